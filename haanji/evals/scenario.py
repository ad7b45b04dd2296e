"""Scenario files."""

import difflib
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator
from pydantic import model_validator as validator

from haanji.control.ids import new_id
from haanji.control.phones import zones_of
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import CallInfo
from haanji.pipeline.yaml_file import YamlFile

MAX_JSON_BYTES = 50_000_000
DEFAULT_PHONE = "+919800000001"


class Skip(Exception):
    """A scenario needs something that is not configured."""


@dataclass(frozen=True, slots=True)
class Voice:
    """Speak the scenarios over a real loopback call, on a line this bad."""

    noise_db: float | None = None
    loss: float = 0


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @validator(mode="before")
    @classmethod
    def _suggest(cls, given: Any) -> Any:
        if isinstance(given, dict):
            known = [info.alias or name for name, info in cls.model_fields.items()]
            for key in given.keys() - known:
                close = difflib.get_close_matches(str(key), known, 1)
                hint = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(known)}"
                raise ValueError(f"unknown key `{key}`; {hint}")
        return given


def _spelled_out(items: Any, key: str) -> Any:
    """A bare string in a list is short for `{key: string}`, and a bare string for a list of one."""
    items = [items] if isinstance(items, str) else [] if items is None else items
    return (
        [{key: item} if isinstance(item, str) else item for item in items]
        if isinstance(items, list)
        else items
    )


class Step(Part):
    say: str | None = None
    audio: Path | None = None
    press: str | None = Field(default=None, pattern=r"^[0-9*#]+$")

    @validator(mode="after")
    def _one_thing(self) -> "Step":
        if [self.say, self.audio, self.press].count(None) != 2:
            raise ValueError("a step has exactly one of `say`, `audio` and `press`")
        return self


class ScriptedCall(Part):
    name: str
    arguments: dict[str, Any] = {}


class ModelReply(Part):
    """One answer of a scripted model."""

    say: str = ""
    tools: list[ScriptedCall] = []
    extract: dict[str, Any] | None = None

    _tools = field_validator("tools", mode="before")(lambda items: _spelled_out(items, "name"))


class Called(Part):
    tool: str
    arguments: dict[str, Any] = Field(default={}, alias="with")
    times: int | None = Field(default=None, ge=0)


class Expect(Part):
    outcome: str | None = None
    """Checked only if it is given; `null` means that there must be none."""
    called: list[Called] = []
    not_called: list[str] = []
    guardrails: list[str] = []
    says: list[str] = []
    never_says: list[str] = []
    changes: int | None = Field(default=None, ge=0)
    end_reason: str | None = None

    _called = field_validator("called", mode="before")(lambda items: _spelled_out(items, "tool"))

    @field_validator("not_called", "guardrails", "says", "never_says", mode="before")
    @classmethod
    def _one_is_a_list(cls, items: Any) -> Any:
        return [items] if isinstance(items, str) else items or []


class Scenario(Part):
    name: str = Field(min_length=1)
    description: str = ""
    profile: str | None = None
    lang: str | None = None
    phone: str = DEFAULT_PHONE
    payload: dict[str, Any] | None = None
    """The default is the profile's example payload."""
    settings: dict[str, Any] = {}
    now: datetime | None = None
    critical: bool = False
    needs_model: bool = False
    caller: list[Step] = Field(default=[], max_length=500)
    persona: str | None = None
    """After the steps, a model plays a caller of this description."""
    model: list[ModelReply] | None = None
    expect: Expect = Expect()

    _caller = field_validator("caller", mode="before")(lambda items: _spelled_out(items, "say"))
    _model = field_validator("model", mode="before")(lambda items: _spelled_out(items, "say"))

    def call(self, profile: Profile, lang: str) -> CallInfo:
        """The trial call that it describes. A `now` with no offset is the callee's."""
        payload = profile.example_payload() if self.payload is None else self.payload
        zone, now = _zone(self.phone), self.now or datetime.now(UTC)
        who = (profile.name, self.phone, lang, profile.check_payload(payload, lang))
        began = now if now.tzinfo else now.replace(tzinfo=zone)
        return CallInfo(new_id(), new_id(), *who, began, zone, trial=True)


@cache
def _zone(phone: str) -> ZoneInfo:
    return zones_of(phone, None, "IN")[0]


_SCENARIOS = TypeAdapter(list[Scenario])


def _read_json(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_JSON_BYTES:
            raise HaanjiError(f"{path}: the file is larger than the limit of {MAX_JSON_BYTES:,} bytes")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise HaanjiError(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise HaanjiError(f"{path}:{error.lineno}: this is not JSON: {error.msg}") from None
    except (UnicodeDecodeError, RecursionError):
        raise HaanjiError(f"{path}: this is not UTF-8 JSON") from None


def load_scenarios(path: Path) -> list[Scenario]:
    """Read a YAML or JSON list, making `audio` paths absolute."""
    source = None if path.suffix.lower() == ".json" else YamlFile(path, listing=True)
    data = source.data if source else _read_json(path)
    if not isinstance(data, list) or not data:
        raise HaanjiError(f"{path}: expected a list of one or more scenarios")
    try:
        scenarios = _SCENARIOS.validate_python(data)
    except ValidationError as error:
        lines = []
        for fault in error.errors()[:10]:
            place, cause = fault["loc"], fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "missing":
                cause = f"`{place[-1]}` is missing"
            elif fault["type"] == "model_type":
                cause = "expected `key: value` pairs here"
            within = "".join(f", {part}" for part in place[1:])
            in_json = f"{path}: scenario {int(place[0]) + 1}{within}: {cause}"
            lines.append(source.fault(place, cause) if source else in_json)
        raise HaanjiError("\n".join(lines)) from None
    for step in (step for scenario in scenarios for step in scenario.caller):
        if step.audio:
            step.audio = path.absolute().parent / step.audio.expanduser()
    return scenarios
