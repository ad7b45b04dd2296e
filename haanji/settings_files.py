"""Reading `haanji.toml` and `.env`. An error names the line but never quotes it, as it may hold a secret."""

import re
import tomllib
import unicodedata
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream

from haanji.pipeline.errors import HaanjiError

_CURLY_QUOTES = "\u201c\u201d\u2018\u2019"


def read_toml(file: Path) -> dict[str, Any]:
    text = _read(file)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise HaanjiError(f"{file} is not valid TOML: {error}{_hint(text, str(error))}") from None


def read_env(file: Path) -> dict[str, str]:
    """Nothing is expanded, as a password may hold `${`. A skipped line could lose `DATABASE_URL`."""
    values = {}
    for entry in parse_stream(StringIO(_read(file) if file.exists() and not file.is_dir() else "")):
        text = entry.original.string
        line = entry.original.line + text[: -len(text.lstrip()) or None].count("\n")
        if entry.error or (entry.key and entry.value is None):
            raise HaanjiError(f"line {line} of {file} is not NAME=value, or has a quote that is not closed")
        if entry.key and entry.value is not None:
            if entry.value.startswith(tuple(_CURLY_QUOTES)):
                raise HaanjiError(f'line {line} of {file} has curly quotes; use straight ones (") or none')
            values[entry.key] = entry.value
    return values


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise HaanjiError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise HaanjiError(f"{file} is not UTF-8 text; save it as UTF-8") from None


def _hint(text: str, error: str) -> str:
    if "twice" in error:
        return "; put these keys under the first heading of that name"
    place = re.search(r"at line (\d+), column (\d+)", error)
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if found and found in _CURLY_QUOTES:
        return '; use straight quotes ("), not curly ones'
    if not found.isascii() and not found.isalnum():
        return f"; retype the line, which has a {unicodedata.name(found, 'hidden character').lower()}"
    if found.isalpha() and error.startswith("Invalid value"):
        return '; text goes in "quotes", and true and false are in lower case'
    return ""
