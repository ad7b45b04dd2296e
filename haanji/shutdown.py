"""How far a serving process has been asked to stop."""

import asyncio


class Shutdown:
    """Asking once lets calls finish. Asking again hangs them up."""

    def __init__(self) -> None:
        self.asked, self.hurried = asyncio.Event(), asyncio.Event()

    def ask(self) -> None:
        (self.hurried if self.asked.is_set() else self.asked).set()
