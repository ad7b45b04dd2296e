"""Fitting raw settings to their types, with errors that name the key and suggest the right one."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError

from haanji.pipeline.errors import HaanjiError

_SEQUENCES = (list, tuple, set, frozenset)
_PLAINER = {
    "string_type": 'it takes text, in "quotes"',
    "list_type": 'it takes a list, as in ["one", "two"]',
    "dict_type": "it takes a table, with a heading in single brackets",
    "model_type": "it takes a table of its own, with a heading such as [trunks.main]",
    "url_parsing": "it takes a whole URL, such as https://voice.example",
}


def validate(shape: Any, raw: Any, folder: Path, name: str = "", siblings: Iterable[str] = ()) -> Any:
    """Build `shape` from `raw`, which is the setting `name`. With no shape, the setting is unknown."""
    if shape is None:
        raise _unknown("", name, siblings)
    try:
        return TypeAdapter(shape).validate_python(_prepare(shape, raw, folder, name))
    except ValidationError as error:
        # Pydantic's own text would quote the value, which may be a secret.
        problems = (
            f"{_dotted(name, *problem['loc'])}: "
            + _PLAINER.get(problem["type"], problem["msg"].removeprefix("Value error, "))
            for problem in error.errors()
        )
        raise HaanjiError("bad setting " + "; ".join(problems)) from None


def bare(shape: Any) -> Any:
    """The type without `Annotated` or `| None`."""
    if get_origin(shape) is Annotated:
        return bare(get_args(shape)[0])
    options = [option for option in get_args(shape) if option is not NoneType]
    return bare(options[0]) if get_origin(shape) in (Union, UnionType) and len(options) == 1 else shape


def is_model(shape: Any) -> bool:
    return isinstance(shape, type) and issubclass(shape, BaseModel)


def _prepare(shape: Any, raw: Any, folder: Path, name: str) -> Any:
    """Refuse unknown keys, anchor relative paths, and read lists and tables that came as text."""
    shape = bare(shape)
    origin = get_origin(shape)
    if shape is Path and isinstance(raw, str | Path):
        try:
            return folder / Path(raw).expanduser()
        except RuntimeError:
            raise HaanjiError(f"bad setting {name}: {Path(raw).parts[0]} is nobody's home folder") from None
    if shape in (int, float) and isinstance(raw, bool):  # `calls_days = true` would erase after one day.
        raise HaanjiError(f"bad setting {name}: it takes a number, not true or false")
    if isinstance(raw, str) and (origin in (*_SEQUENCES, dict) or is_model(shape)):
        raw = _from_text(raw, name, listed=origin in _SEQUENCES)
    if origin in _SEQUENCES and isinstance(raw, list):
        return [_prepare(get_args(shape)[0], item, folder, name) for item in raw]
    if origin is dict and isinstance(raw, dict):
        return {
            key: _prepare(get_args(shape)[1], item, folder, _dotted(name, key)) for key, item in raw.items()
        }
    if is_model(shape) and isinstance(raw, dict):
        fields = {field.alias or key: field.annotation for key, field in shape.model_fields.items()}
        for key in raw.keys() - fields.keys():
            if not (table := _named_table(shape, raw[key])):
                raise _unknown(name, key, fields)
            fields[key] = table
        return {key: _prepare(fields[key], item, folder, _dotted(name, key)) for key, item in raw.items()}
    return raw


def _named_table(shape: Any, raw: Any) -> Any:
    """The type of a table that the user names, such as `[speech.mine]`, if `raw` looks like one."""
    if extra := shape.__annotations__.get("__pydantic_extra__"):
        table = get_args(extra)[1]
        if isinstance(raw, dict) and raw.keys() & table.model_fields.keys():
            return table
    return None


def _from_text(text: str, name: str, *, listed: bool) -> Any:
    if text.lstrip().startswith(("[", "{")):
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            raise HaanjiError(f"bad setting {name}: not valid JSON ({error.msg})") from None
    return [item.strip() for item in text.split(",") if item.strip()] if listed else text


def _unknown(table: str, key: str, known: Iterable[str]) -> HaanjiError:
    known = list(known)
    close = get_close_matches(key.lower(), known, n=1)
    hint = f"did you mean {_dotted(table, close[0])}?" if close else f"the known ones are {', '.join(known)}"
    return HaanjiError(f"unknown setting {_dotted(table, key)}; {hint}")


def _dotted(*parts: str | int) -> str:
    return ".".join(str(part) for part in parts if part != "")
