"""Notices a model's call that is going nowhere, such as a hold line that plays a film."""

MAX_IDLE_TURNS = 80
"""With no tool used and no document found."""
MAX_UNHEEDED = 30
_TALKED_OVER, _HELD, _HEARD_OUT = 3, 1, -3


class Progress:
    """A person mostly lets the agent finish, and a recording does not."""

    def __init__(self) -> None:
        self.on_hold = False
        """The model's last move was to wait in silence."""
        self._idle_turns = self._unheeded = 0

    def made(self) -> None:
        """A tool was used or a document found, so someone is getting somewhere."""
        self._idle_turns = self._unheeded = 0

    def is_lost(self, *, talked_over: bool) -> bool:
        """Counts one more turn."""
        change = _HELD if self.on_hold else _TALKED_OVER if talked_over else _HEARD_OUT
        self._unheeded = max(self._unheeded + change, 0)
        self._idle_turns += 1
        self.on_hold = False
        return self._unheeded >= MAX_UNHEEDED or self._idle_turns > MAX_IDLE_TURNS
