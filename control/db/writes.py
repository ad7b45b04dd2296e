"""The writes that may go through the journal, under the names that the spool keeps them by.

A spooled record outlives the code that wrote it. So a name is never changed or reused, and its function keeps
accepting the arguments that a released version gave it. The functions themselves may move.
"""

from collections.abc import Awaitable, Callable
from pkgutil import resolve_name
from typing import Any

Write = Callable[..., Awaitable[Any]]

_FUNCTIONS = {
    "open_call": "haanji.control.calls.attempts:open_call",
    "append": "haanji.control.calls.attempts:append",
    "rewrite": "haanji.control.calls.attempts:rewrite",
    "attach_recording": "haanji.control.calls.attempts:attach_recording",
    "end_attempt": "haanji.control.calls.attempts:end_attempt",
    "release_claim": "haanji.control.calls.attempts:release_claim",
    "commit_outcome": "haanji.control.calls.outcome:commit_outcome",
    "block_number": "haanji.control.calls.outcome:block_number",
    "write_entry": "haanji.control.gateway.live:write_entry",
    "amend_entry": "haanji.control.gateway.live:amend_entry",
    "request_copy": "haanji.control.recordings.carriers:request_copy",
}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}


def name_of(write: Write) -> str:
    return _NAMES[f"{write.__module__}:{write.__name__}"]


def write_named(name: str) -> Write:
    """Raises `KeyError` for a name that this version does not know. Format 1 put a module before the name."""
    write: Write = resolve_name(_FUNCTIONS[name.rpartition(":")[2]])
    return write
