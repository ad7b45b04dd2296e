"""The `payload` section of profile.yaml, and the check that each dispatch gets."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from haanji.pipeline.actions.policy import Section
from haanji.pipeline.errors import HaanjiError

MAX_ITEMS = 100
MAX_NUMBER = 10**12
_CONTROL = re.compile(r"[\s\x00-\x1f\x7f\ud800-\udfff]+")
_RUPEES = r"(?:₹|rs\.?|inr|rupees?|रु\.?|रुपये|रुपए)?"
_MONEY = re.compile(
    rf"{_RUPEES}\s*(-?(?:\d{{1,3}}(?:,\d{{2,3}})*,\d{{3}}|\d+)(?:\.\d+)?)\s*(?:/-)?\s*{_RUPEES}\s*(?:/-|only)?",
    re.IGNORECASE,
)
_NUMBER: TypeAdapter[Decimal] = TypeAdapter(Annotated[Decimal, Field(allow_inf_nan=False)])
_BOOLEAN = TypeAdapter(bool)
_WANTED = {
    "text": "text",
    "number": "a number, such as 2350 or 2,350.50",
    "integer": "a whole number",
    "boolean": "true or false",
    "date": "a date, such as 2027-03-31",
    "datetime": "a date and time, such as 2027-03-31T17:30",
}


class PayloadField(Section):
    type: Literal["text", "number", "integer", "boolean", "date", "datetime", "list"] = Field(
        "text", description="What it holds. Text that spells the value is accepted too."
    )
    of: Literal["text", "date", "datetime"] = Field("text", description="What a list's items hold.")
    description: str = Field("", description="What it is for.")
    required: bool = Field(True, description="A dispatch without it is refused, unless it has a default.")
    default: Any = Field(None, description="Its value when it is left out.")
    example: Any = Field(None, description="Its value in a trial. `+2d 10:30` is two days from now.")
    max_length: int = Field(300, ge=1, le=20_000, description="The most characters in a text.")
    minimum: float = Field(-MAX_NUMBER, description="The least number.")
    maximum: float = Field(MAX_NUMBER, description="The greatest number.")
    identifies: bool = Field(
        False, description="It names what the call is about, so a file and a trigger never both ring for it."
    )
    private: bool = Field(False, description="For tools only: a model is not told it.")

    def sample(self) -> Any:
        """The example, with relative days worked out so that it never goes stale."""

        def dated(value: Any) -> Any:
            ahead = (
                re.match(r"\+(\d{1,4})d", str(value)) if {self.type, self.of} & {"date", "datetime"} else None
            )
            if not ahead:
                return value
            return f"{datetime.now(UTC).date() + timedelta(int(ahead[1]))}{value[ahead.end() :]}"

        return (
            [dated(item) for item in self.example] if isinstance(self.example, list) else dated(self.example)
        )

    def clean(self, value: Any) -> Any:
        """The value as it is stored. The `ValueError` completes a sentence about the field."""
        try:
            cleaned = self._convert(self.type, value)
        except (ValidationError, TypeError, ValueError):
            wanted = f"a list, each item {_WANTED[self.of]}" if self.type == "list" else _WANTED[self.type]
            raise ValueError(f"must be {wanted}, not {repr(value)[:60]}") from None
        if isinstance(cleaned, Decimal):
            if cleaned < self.minimum:
                raise ValueError(f"must be at least {self.minimum:g}")
            if cleaned > self.maximum:
                raise ValueError(f"must be at most {self.maximum:g}")
            return int(cleaned) if cleaned == int(cleaned) else float(cleaned)
        if isinstance(cleaned, list) and len(cleaned) > MAX_ITEMS:
            raise ValueError(f"has {len(cleaned)} items, and the limit is {MAX_ITEMS}")
        for text in cleaned if isinstance(cleaned, list) else [cleaned]:
            if isinstance(text, str) and len(text) > self.max_length:
                raise ValueError(f"has {len(text)} characters, and the limit is {self.max_length}")
        return cleaned

    def _convert(self, kind: str, value: Any) -> Any:
        match kind:
            case "number" | "integer":
                number = parse_amount(value)
                if kind == "integer" and number != number.to_integral_value():
                    raise ValueError
                return number
            case "boolean":
                return _BOOLEAN.validate_python(value)
            case "date":
                return date.fromisoformat(str(value).strip().removesuffix(" 00:00:00")).isoformat()
            case "datetime":
                if ":" not in str(value):  # A bare date would be spoken as midnight.
                    raise ValueError
                return datetime.fromisoformat(str(value).strip()).isoformat()
            case "list":
                if not isinstance(items := value.split(",") if isinstance(value, str) else value, list):
                    raise TypeError
                return [self._convert(self.of, item) for item in items]
        return _text(value)


def parse_amount(value: Any) -> Decimal:
    """A number as people write rupees, such as `₹1,25,000` or `2350 Rs`. It raises `ValueError`."""
    if isinstance(value, str) and len(value) < 60:
        if value.isdecimal():
            return Decimal(value)
        if spelled := _MONEY.fullmatch(value.strip()):
            return Decimal(spelled[1].replace(",", ""))
    try:
        return _NUMBER.validate_python(value)
    except ValidationError:
        raise ValueError(f"must be {_WANTED['number']}, not {repr(value)[:60]}") from None


def _text(value: Any) -> str:
    if type(value) is str and value.isprintable() and "  " not in value:  # Nearly all, in a long import.
        return value.strip()
    if isinstance(value, bool) or not isinstance(value, str | int | float | date):
        raise TypeError
    return _CONTROL.sub(" ", str(value)).strip()


def clean_payload(fields: Mapping[str, PayloadField], payload: Mapping[str, Any]) -> dict[str, Any]:
    """Check a payload, naming every fault at once. Blank values count as left out."""
    faults = []
    for name in [name for name in payload if name not in fields][:5]:
        guess = get_close_matches(str(name)[:60], fields, n=1)
        hint = f"did you mean `{guess[0]}`?" if guess else f"the fields are {', '.join(fields) or 'none'}"
        faults.append(f"`{str(name)[:60]}` is not a field ({hint})")
    cleaned = {}
    for name, field in fields.items():
        value = payload.get(name)
        if type(value) is str and (text := _text(value)) and field.type == "text":
            if len(text) <= field.max_length:
                cleaned[name] = text
                continue
        elif value is None or (isinstance(value, str) and not _text(value)):
            value = field.default
        if value is None:
            faults += [f"`{name}` is missing"] if field.required else []
            continue
        try:
            cleaned[name] = field.clean(value)
        except ValueError as error:
            faults.append(f"`{name}` {error}")
    if faults:
        raise HaanjiError("; ".join(faults))
    return cleaned
