"""How a profile adds its own Pipecat processors and observers to each of its calls."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, get_args

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.record import CallInfo

if TYPE_CHECKING:
    from pipecat.observers.base_observer import BaseObserver
    from pipecat.processors.frame_processor import FrameProcessor

PlaceName = Literal["audio_in", "transcripts", "replies", "audio_out"]
PLACES: tuple[PlaceName, ...] = get_args(PlaceName)


@dataclass(frozen=True, slots=True)
class ProcessorFactory:
    place: PlaceName
    make: Callable[[CallInfo], Any]


def processors(place: PlaceName) -> Callable[[Callable[[CallInfo], Any]], ProcessorFactory]:
    """Marks a function that takes a call, and returns a list of new Pipecat processors or observers."""
    if place not in PLACES:
        raise HaanjiError(f"@processors takes one of {', '.join(map(repr, PLACES))}")
    return lambda make: ProcessorFactory(place, make)


@dataclass(frozen=True, slots=True)
class CallProcessors:
    """What a profile's factories made for one call. It is false if that is nothing."""

    places: dict[PlaceName, list["FrameProcessor"]] = field(
        default_factory=lambda: {one: [] for one in PLACES}
    )
    observers: list["BaseObserver"] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(map(self.watch, PLACES))

    def watch(self, place: PlaceName) -> bool:
        """Whether anything has asked to see this place's frames."""
        return bool(self.observers or self.places[place])


def make_processors(factories: Iterable[ProcessorFactory], call: CallInfo) -> CallProcessors:
    made = CallProcessors()
    for factory in factories:
        try:
            _add(made, factory.place, factory.make(call))
        except Exception as error:
            name = getattr(factory.make, "__name__", "a function")
            raise HaanjiError(f"@processors {name} failed: {type(error).__name__}: {error}") from error
    return made


def _add(made: CallProcessors, place: PlaceName, parts: Any) -> None:
    from pipecat.observers.base_observer import BaseObserver
    from pipecat.processors.frame_processor import FrameProcessor

    if not isinstance(parts, list | tuple | None):
        raise TypeError(f"it must return a list, not {type(parts).__name__}")
    for part in parts or ():
        if isinstance(part, BaseObserver):
            made.observers.append(part)
        elif not isinstance(part, FrameProcessor):
            raise TypeError(f"{part!r} is not an instance of a Pipecat FrameProcessor or observer")
        elif part.next is not None or any(part in others for others in made.places.values()):
            raise ValueError(f"{part} is already in a pipeline, so make a new one each time")
        else:
            made.places[place].append(part)
