"""What a tool is given, and the ways it can answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.packs import language_code
from haanji.pipeline.record import CallInfo

Text = str | dict[str, str]
"""Words for the caller: one string, or one for each language."""


def in_language(text: Text, lang: str) -> str:
    """The exact language if it is there, else the same language from another region, else the first."""
    if isinstance(text, str):
        return text
    alike = (words for code, words in text.items() if language_code(code) == language_code(lang))
    return text.get(lang) or next(alike, None) or next(iter(text.values()), "")


class Tables(Protocol):
    """The profile's own tables, through asyncpg's query methods."""

    async def execute(self, query: str, *args: Any) -> str: ...

    async def fetch(self, query: str, *args: Any) -> list[Any]: ...

    async def fetchrow(self, query: str, *args: Any) -> Any: ...

    async def fetchval(self, query: str, *args: Any) -> Any: ...


@dataclass(frozen=True, slots=True)
class Caller:
    """Who the profile's own records say is on the line. Nothing that a caller or a model says sets this."""

    id: str
    name: str = ""
    roles: tuple[str, ...] = ()
    scopes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """What they may act on, such as `{"site": ("baner", "wakad")}`. `"*"` stands for every value."""
    limits: Mapping[str, float] = field(default_factory=dict)


@dataclass(slots=True)
class ToolContext:
    call: CallInfo
    lang: str
    now: datetime
    """In the caller's time zone."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """This profile's section of the settings."""
    state: dict[str, Any] = field(default_factory=dict)
    """Lasts for the call. A run that fails or is refused leaves it as it was."""
    caller: Caller | None = None
    verified: bool = False
    facts: dict[str, Any] = field(default_factory=dict)
    """What the tool's `facts` function worked out."""
    key: str = ""
    """The same for every retry of this request: give it to outside systems as an idempotency key."""
    words: str = ""
    """The caller's turn that led here. It is masked for a tool that takes a secret."""
    tables: Tables | None = None

    @property
    def db(self) -> Tables:
        """The profile's tables, in the transaction that the audit row commits in."""
        if self.tables is None:
            raise HaanjiError(f"the profile {self.call.profile} has no tables.sql, so it has no ctx.db")
        return self.tables


@dataclass(frozen=True, slots=True)
class Result:
    """A tool may also return a dict, which is `data`, or nothing."""

    data: dict[str, Any] = field(default_factory=dict)
    say: Text = ""
    follow_up: str = ""
    """A written confirmation, stored with the audit row. It defaults to `say`."""
    outcome: str | None = None
    callback_at: datetime | None = None
    do_not_call: bool = False
    verified: bool = False
    """From the policy's `identity.tool`: the caller proved who they are. Anything else costs a try."""


class Refused(Exception):
    """Raised by a tool that will not act. Its changes to tables and state are undone."""

    def __init__(self, say: Text, guardrail: str | None = None) -> None:
        super().__init__(say)
        self.say = say
        self.guardrail = guardrail


class ServiceError(HaanjiError):
    """An outside system answered with an error. What it said goes to the model and the record."""

    def __init__(self, error: Any, http_status: int | None = None) -> None:
        super().__init__(f"the service answered {http_status or 'with an error'}")
        self.http_status = http_status
        self.data = {"http_status": http_status, "error": error} if http_status else {"error": error}


class Ask(Exception):
    """Raised by a tool that cannot use one of its arguments, to have the caller asked for it again."""

    def __init__(self, name: str, say: Text = "") -> None:
        super().__init__(name)
        self.name = name
        self.say = say
