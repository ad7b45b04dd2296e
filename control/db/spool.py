"""The files in which the journal's writes wait while the database is away. Every method blocks."""

import fcntl
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from haanji.control.ids import new_id


class Spool:
    """A file holds one write a line, and files sort in the order that each process wrote them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rejected_folder = folder / "rejected"
        """Writes that this version could not read, or that the database would not take."""
        self._id = new_id()
        self._numbers = count(1)

    def add(self, lines: list[str], *, rejected: bool = False) -> Path:
        folder = self.rejected_folder if rejected else self.folder
        for needed in (self.folder, folder):
            needed.mkdir(mode=0o700, parents=True, exist_ok=True)
        return _write(folder / f"{self._id}-{next(self._numbers):010}.jsonl", lines)

    def waiting(self) -> list[Path]:
        return sorted(self.folder.glob("*.jsonl"))

    def rejected(self) -> list[Path]:
        return sorted(self.rejected_folder.glob("*.jsonl"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lets one process deliver at a time. Raises `BlockingIOError` if another is doing so."""
        with (self.folder / "lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield

    def erase_rejected(self, mentioning: Collection[str]) -> None:
        """Erase the rejected writes that hold any of these texts, such as a number or a call's id."""
        for path in self.rejected():
            if kept := [line for line in read(path) if not any(text in line for text in mentioning)]:
                _write(path, kept)
            else:
                path.unlink(missing_ok=True)


def read(path: Path) -> list[str]:
    """Damaged bytes survive a round trip, so that a line which cannot be read is still kept as it was."""
    return [line for line in path.read_text("utf-8", "surrogateescape").split("\n") if line]


def _write(path: Path, lines: list[str]) -> Path:
    draft = path.with_suffix(".part")
    try:
        with draft.open("w", encoding="utf-8", errors="surrogateescape") as file:
            file.write("\n".join(lines))
            file.flush()
            os.fsync(file.fileno())
        return draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)  # On a full disk, each try would leave one.
