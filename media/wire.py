"""What the shared clock needs from a transport."""

from typing import Protocol

from haanji.media.samples import Samples


class Wire(Protocol):
    """One call's audio transport. The clock calls `receive`, then `send`, once a tick. Neither may block."""

    def receive(self, now: float) -> Samples | None:
        """The caller's next 20 ms frame, or None for silence."""

    def send(self, frame: Samples | None, now: float) -> None:
        """Send the agent's next 20 ms frame. None is silence."""

    def clear(self) -> None:
        """Drop audio that was sent but is still buffered at the far end."""

    @property
    def unheard_ms(self) -> int:
        """How much of the audio sent so far has not yet been played to the caller."""
