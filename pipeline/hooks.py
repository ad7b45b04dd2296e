"""How a profile connects its calls to another system.

The engine finds what these decorators make at the top level of the profile's Python files.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Protocol
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from haanji.pipeline.calling import Calling as Calling
from haanji.pipeline.errors import HaanjiError

if TYPE_CHECKING:
    from collections.abc import AsyncIterator

    import aiohttp


@dataclass(frozen=True, slots=True)
class CallRequest:
    phone: str
    payload: Mapping[str, Any] = field(default_factory=dict)
    lang: str | None = None
    key: str | None = None
    """A second request with the same key gives the first call, and rings nobody."""
    tenant: str | None = None
    """Whose call it is, such as a shop."""
    reference: str | None = None
    """What it is about in the tenant's system, such as an order."""
    country: str | None = None
    """Where a number without a country code is from. The default is `dialer.default_country`."""
    zone: str | None = None
    """The callee's time zone, where the number does not tell it."""
    not_before: datetime | None = None
    """Takes the place of the profile's delay."""
    not_after: datetime | None = None
    """Takes the place of the profile's `expires_after`."""


@dataclass(frozen=True, slots=True)
class Call:
    """A stored call, as hooks see it."""

    id: str
    phone: str
    lang: str
    payload: dict[str, Any]
    tenant: str | None
    reference: str | None
    zone: ZoneInfo
    outcome: str | None
    reason: str | None
    """Why it ended without an outcome."""
    callback_at: datetime | None
    attempts: int
    """How many times the phone rang."""
    tools: dict[str, dict[str, Any]]
    """The arguments of the last successful run of each tool."""
    results: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The data that the last successful run of each tool gave."""
    fields: dict[str, Any] = field(default_factory=dict)
    """What the call collected, by name."""
    field_words: dict[str, str] = field(default_factory=dict)
    """The caller's own words for each of `fields`."""
    remarks: list[dict[str, Any]] = field(default_factory=list)
    """What the caller said that a person should see. Each has its `words`, its `step` and `why`."""
    transcript: list[dict[str, Any]] = field(default_factory=list)
    """The turns of every attempt, in order, as in the call's record."""
    analysis: dict[str, Any] | None = None
    profile_version: str | None = None
    our_fault: bool = False
    """It ended with no outcome because the engine or a carrier failed, so the customer is not to blame."""


class Host(Protocol):
    """The engine, as one profile's hooks see it."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """The sections that profiles declared, by name."""

    @property
    def public_url(self) -> str | None: ...

    @property
    def http(self) -> "aiohttp.ClientSession":
        """A request has 15 s, and reading a reply of over 10 MB raises `aiohttp.ClientPayloadError`."""

    @property
    def state(self) -> dict[str, Any]:
        """The profile's own, for the life of this process: a place for clients and tokens."""

    @property
    def test_numbers(self) -> Sequence[str]:
        """The owner's own phones, in E.164."""

    def for_profile(self, name: str) -> "Host":
        """The engine as another profile sees it, to place that profile's calls or share what it keeps."""

    async def profile_calling(self, reference: str, *, tenant: str | None = None) -> str | None:
        """The profile that already has a real call about `reference`, if one has."""

    def kept(self, name: str) -> AbstractAsyncContextManager[dict[str, Any]]:
        """JSON that all workers share. One block has it at a time, and saves it unless the block raises."""

    def phone(self, text: str, country: str | None = None) -> str:
        """A number as typed, in E.164. Raises `HaanjiError` if it may not be dialled."""

    async def dispatch(self, request: CallRequest, *, redo_dry_run: bool = False) -> "Dispatched":
        """Queue a call. With `redo_dry_run`, a key that was only used in a dry run counts as new."""

    async def withdraw(self, reference: str, *, tenant: str | None = None, reason: str) -> int:
        """Cancel the waiting calls about `reference`, count them, and refuse later ones."""

    async def give_up(
        self, reference: str, payload: Mapping[str, Any], *, tenant: str | None = None, reason: str
    ) -> None:
        """Record that `reference` cannot be called, so that `no_answer` runs. It may be dispatched later.

        Nothing happens if it was withdrawn, or already has a call.
        """

    async def skip(
        self, reference: str, payload: Mapping[str, Any], *, tenant: str | None = None, reason: str
    ) -> None:
        """Like `give_up`, but only lists `reference` as a cancelled call: no hook or webhook follows."""


@dataclass(frozen=True, slots=True)
class Dispatched:
    id: str
    status: str
    new: bool


class Withdrawn(HaanjiError):
    """Raised by `dispatch` for a withdrawn reference, and by a `before_dial` hook to cancel its call."""


class Rejected(HaanjiError):
    """Raised by a trigger to answer with an HTTP error."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class RetryLater(HaanjiError):
    """Raised by a hook that knows how long the other system needs."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class GiveUp(HaanjiError):
    """Raised by a hook when retrying cannot help. The delivery is listed as failed."""


@dataclass(frozen=True, slots=True)
class Webhook:
    body: bytes
    headers: Mapping[str, str]
    """With lower-case names."""
    query: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Revision:
    """What a `before_dial` hook found to have changed."""

    payload: Mapping[str, Any] = field(default_factory=dict)
    phone: str | None = None


TriggerFunction = Callable[[Host, Webhook], Awaitable[Mapping[str, Any] | None]]
CommandFunction = Callable[..., Awaitable[str | None]]


@dataclass(frozen=True, slots=True)
class Trigger:
    path: str
    run: TriggerFunction
    signed: bool
    method: str


def trigger(
    path: str, *, signed: bool = False, method: Literal["GET", "POST"] = "POST"
) -> Callable[[TriggerFunction], Trigger]:
    """Serve `/webhook/<path>`. It needs the owner's token, unless it checks a signature itself."""
    return lambda run: Trigger(path.strip("/"), run, signed, method)


@dataclass(frozen=True, slots=True)
class BeforeDial:
    run: Callable[[Host, Call], Awaitable[Revision | None]]


@dataclass(frozen=True, slots=True)
class AfterCall:
    run: Callable[[Host, Call], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class NoAnswer:
    run: Callable[[Host, Call], Awaitable[None]]


def before_dial(run: Callable[[Host, Call], Awaitable[Revision | None]]) -> BeforeDial:
    """Runs just before each attempt. `Withdrawn` cancels the call; any other error postpones it."""
    return BeforeDial(run)


def after_call(run: Callable[[Host, Call], Awaitable[None]]) -> AfterCall:
    """Runs when a conversation has finished its call. It is retried, so it must be safe to repeat."""
    return AfterCall(run)


def no_answer(run: Callable[[Host, Call], Awaitable[None]]) -> NoAnswer:
    """Runs in place of `after_call` when the dialler has given up on reaching the customer."""
    return NoAnswer(run)


@dataclass(frozen=True, slots=True)
class Applied:
    """What an operator action did."""

    message: str
    outcome: str | None = None
    """Replaces the call's outcome."""
    finished: bool = True
    """False leaves the call's follow-up open, as something is still to be done by hand."""


OfferFunction = Callable[[Host, Call], Awaitable[Mapping[str, str] | None]]
OperatorFunction = Callable[[Host, Call, Mapping[str, str]], Awaitable[Applied]]


@dataclass(frozen=True, slots=True)
class OperatorAction:
    name: str
    label: str
    offer: OfferFunction
    run: OperatorFunction


def operator_action(
    name: str, label: str, *, offer: OfferFunction
) -> Callable[[OperatorFunction], OperatorAction]:
    """Something that a person can do about a finished call.

    `offer` gives the values that the person checks and may edit, or None where the action does not apply.
    """
    return lambda run: OperatorAction(name, label, offer, run)


@dataclass(frozen=True, slots=True)
class Layout:
    """How a profile reads one spreadsheet. Fields that it leaves out are matched by their headings."""

    columns: Mapping[str, Sequence[int]]
    """The columns that each payload field is read from."""
    group: Callable[[list[str]], tuple[str, str]]
    """What a row is about, and whose it is. Rows that agree on both make one call.

    A row about nothing stands alone, and a row that is nobody's continues the one before it.
    """
    read: Callable[[list[list[str]], dict[str, Any]], dict[str, Any]]
    """Given a call's rows and the values matched so far, gives its values. `phone` lists numbers to try.

    It raises `Withdrawn` to skip the rows, and `HaanjiError` to refuse them.
    """


LayoutFunction = Callable[[Host, list[str], Mapping[str, Sequence[int]]], Layout | None]


@dataclass(frozen=True, slots=True)
class Spreadsheet:
    run: LayoutFunction


def spreadsheet(run: LayoutFunction) -> Spreadsheet:
    """Reads a campaign's file, given its headings and the columns that are the user's choice or phones."""
    return Spreadsheet(run)


@dataclass(frozen=True, slots=True)
class Hourly:
    run: Callable[[Host], Awaitable[None]]


def hourly(run: Callable[[Host], Awaitable[None]]) -> Hourly:
    """Runs in every server process, as it starts and then once an hour. An error is logged."""
    return Hourly(run)


@dataclass(frozen=True, slots=True)
class Command:
    group: str
    name: str
    run: CommandFunction


def command(group: str, name: str) -> Callable[[CommandFunction], Command]:
    """Add `haanji <group> <name>`. Parameters after the host become its arguments; the result is printed."""
    return lambda run: Command(group, name, run)


@dataclass(frozen=True, slots=True)
class Check:
    run: "Callable[[Host], AsyncIterator[tuple[bool, str]]]"


def check(run: "Callable[[Host], AsyncIterator[tuple[bool, str]]]") -> Check:
    """For `haanji doctor`: an async generator that yields whether something is well, and what it found."""
    return Check(run)


@dataclass(frozen=True, slots=True)
class Section:
    """A top-level section of the settings. `shape` is a pydantic model, or a dict of them."""

    name: str
    shape: Any

    def validate(self, raw: Any) -> Any:
        return TypeAdapter(self.shape).validate_python(raw)


@dataclass(frozen=True, slots=True)
class Stage:
    """A stand-in for the profile's outside system, running on loopback."""

    settings: dict[str, Any]
    fire: Callable[[str], Awaitable[str]]
    """Given the engine's URL, triggers a call and says what was sent."""
    effect: Callable[[], Awaitable[str]]
    """Waits for the call's effect on the stand-in, and describes it."""


@dataclass(frozen=True, slots=True)
class Demo:
    open: Callable[[str, str], AbstractAsyncContextManager[Stage]]


def demo(run: "Callable[[str, str], AsyncIterator[Stage]]") -> Demo:
    """For `haanji demo`: an async generator that takes a phone number and a language, and yields a stage."""
    return Demo(asynccontextmanager(run))
