"""Sandboxed templates. Only a profile's own text is ever compiled, so what users send stays text."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import ChainableUndefined, TemplateError, meta, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.products import Products
from haanji.pipeline.language.speakable import say_digits, say_when, spell
from haanji.pipeline.profile.payload import PayloadField

RESERVED = frozenset({"persona", "lang", "now", "today", "result", "labels", "choices"})
"""Names that no payload field or field may have."""
BUILT_IN = RESERVED | {"settings", "offered", "has_knowledge"}
"""Names that every template has, beside the payload, the fields and each tool's result."""
_NUMBER = PayloadField.model_validate({"type": "number"})
FIXED = frozenset({"settings", "has_knowledge"})
"""Names whose values are the same on every call."""
_PRODUCT_TABLES = ("products.yaml", "products.local.yaml")


class MissingValue(HaanjiError):
    def __init__(self, name: str) -> None:
        super().__init__(f"`{name}` has no value")
        self.name = name


class _Absent(ChainableUndefined):
    """False in a test, so that `or` gives a fallback, but never spoken as an empty gap."""

    __slots__ = ()

    def __str__(self) -> NoReturn:
        raise MissingValue(str(self._undefined_name))


def _present(value: Any) -> Any:
    if value is None:
        raise MissingValue("a value in the line")
    return value


def _number(value: Any) -> Any:
    """Jinja's own `int` and `float` would take "7 days" for zero."""
    return _NUMBER.clean(value)


def _rupees(amount: Any) -> str:
    whole, _, paise = f"{Decimal(str(_number(amount) if isinstance(amount, str) else amount)):.2f}".partition(
        "."
    )
    grouped = re.sub(r"(?<=\d)(?=(?:\d\d)*\d{3}$)", ",", whole)
    return f"₹{grouped}" if paise == "00" else f"₹{grouped}.{paise}"


def moment(value: Any, now: datetime) -> datetime | date | time:
    """An ISO date, time or both, in the caller's zone. Raises `ValueError` for anything else."""
    text = str(value)
    if len(text) == len("2027-01-05") and "-" in text:
        return date.fromisoformat(text)
    if text[2:3] == ":":
        return time.fromisoformat(text)
    both = datetime.fromisoformat(text)
    return both.astimezone(now.tzinfo) if both.tzinfo else both.replace(tzinfo=now.tzinfo)


def _listed(items: Any, last: str) -> str:
    *others, final = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


class Templates:
    def __init__(self, *folders: Path) -> None:
        """`folders` are a profile's own, then its bases'."""
        self.languages = next(filter(Path.is_dir, (folder / "languages" for folder in folders)), None)
        """The folder of the profile's own vocabulary, if it has one."""
        products = Products.load(*(folder / name for folder in reversed(folders) for name in _PRODUCT_TABLES))
        noun = lru_cache(maxsize=1024)(products.noun)  # Also warns once of each unknown title.
        self._env = ImmutableSandboxedEnvironment(undefined=_Absent, finalize=_present)
        self._env.globals.clear()
        self._env.filters.update(
            number=_number,
            rupees=_rupees,
            when=self._when,
            listed=_listed,
            spelled=pass_context(lambda context, value: spell(str(value), context["lang"], self.languages)),
            digits=pass_context(
                lambda context, value: say_digits(str(value), context["lang"], self.languages)
            ),
            noun=pass_context(lambda context, title: noun(str(title), context["lang"])),
        )
        self._compiled: dict[str, Callable[..., str]] = {}
        self._expressions: dict[str, Callable[..., Any]] = {}
        self._names: dict[str, set[str]] = {}

    @pass_context
    def _when(self, context: Context, value: Any) -> str:
        return say_when(moment(value, context["now"]), context["lang"], context["now"], self.languages)

    def names(self, source: str) -> set[str]:
        """The names that a template uses. Compiles it, so that no call has to. Raises `TemplateError`."""
        if "{" not in source:
            return set()
        if source not in self._names:
            parsed = self._env.parse(source)
            names = meta.find_undeclared_variables(parsed)
            self._compiled[source] = self._env.from_string(parsed).render
            self._names[source] = names
        return self._names[source]

    def expression_names(self, source: str) -> set[str]:
        self._expressions[source] = self._env.compile_expression(source)
        return meta.find_undeclared_variables(self._env.parse(f"{{{{ {source} }}}}"))

    def render(self, source: str, values: Mapping[str, Any]) -> str:
        self.names(source)
        return self._apply(self._compiled[source], source, values).strip() if "{" in source else source

    def evaluate(self, source: str, values: Mapping[str, Any]) -> Any:
        if source not in self._expressions:
            self.expression_names(source)
        return self._apply(self._expressions[source], source, values)

    @staticmethod
    def _apply(function: Callable[..., Any], source: str, values: Mapping[str, Any]) -> Any:
        try:
            return function(values)
        except (TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise HaanjiError(f"cannot work out {source[:60]!r}: {type(error).__name__}: {error}") from error
