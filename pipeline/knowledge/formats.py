"""Reading Markdown, plain text and JSON."""

import json
import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.blocks import Block, Markers, looks_like_heading
from haanji.pipeline.yaml_file import read_text

MAX_BYTES = 20_000_000
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")
_QUESTION_KEYS, _ANSWER_KEYS = ("question", "questions", "q"), ("answer", "answers", "a")
_TITLE_KEYS = ("title", "name")


def _text(path: Path) -> str:
    text = read_text(path, MAX_BYTES)
    if "\0" in text:
        raise HaanjiError(f"{path}: the file is not UTF-8; save it as UTF-8")
    return text.replace("\N{NO-BREAK SPACE}", " ")


def read_plain(path: Path, markers: Markers) -> Iterator[Block]:
    """A few words on their own, with no punctuation, are a heading."""
    parts = re.split(r"\n\s*\n", _text(path).strip())
    for part in parts:
        if len(parts) > 1 and looks_like_heading(part.strip()):
            yield markers.heading(part, 1)
        else:
            yield from markers.paragraph(part.splitlines())


def read_markdown(path: Path, markers: Markers) -> Iterator[Block]:
    """Comments are left out, so that a note to an editor is never read to a caller."""
    tokens = MarkdownIt().enable("table").parse(_FRONT_MATTER.sub("", _text(path)))
    columns: list[str] = []
    cells: list[str] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "inline" and before:
            text = "".join(map(_inline, token.children or ()))
            if before.type == "heading_open":
                yield markers.heading(text, int(before.tag[1]))
            elif before.tag in ("th", "td"):
                (columns if before.tag == "th" else cells).append(text)
            else:
                yield from markers.paragraph(text.splitlines())
        elif token.type == "tr_close" and cells:
            yield from record(dict(zip(columns, cells, strict=False)), 0, markers)
            cells = []
        elif token.type == "table_close":
            columns = []
        elif token.type == "html_block":
            yield from markers.paragraph(
                unescape(_TAG.sub("\n", _COMMENT.sub("", token.content))).splitlines()
            )
        elif token.type in ("fence", "code_block"):
            yield from markers.paragraph(token.content.splitlines())


def _inline(token: Token) -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    return "\n" if token.type.endswith("break") or token.content.startswith("<br") else ""


def read_json(path: Path, markers: Markers) -> Iterator[Block]:
    try:
        yield from _value(json.loads(_text(path), parse_float=str), 1, markers)
    except json.JSONDecodeError as error:
        raise HaanjiError(f"{path}:{error.lineno}: this is not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise HaanjiError(f"{path}: it nests too deeply, or holds an endless number") from None


def _value(value: Any, level: int, markers: Markers) -> Iterator[Block]:
    if isinstance(value, dict):
        yield from record(value, level, markers)
    elif isinstance(value, list):
        for item in value:
            yield from _value(item, level, markers)
    elif text := _scalar(value):
        yield from markers.paragraph(text.splitlines())


def record(values: dict[str, Any], level: int, markers: Markers) -> Iterator[Block]:
    """An object, or with no `level` a table's row: a question and its answer, or else named values."""
    keys = {key.strip().lower(): key for key in values}
    asked, answered, title = (
        next((keys[name] for name in names if name in keys), "")
        for names in (_QUESTION_KEYS, _ANSWER_KEYS, _TITLE_KEYS if level else ())
    )
    if asked and answered:
        yield from _entry(values[asked], values[answered])
        return
    if level:
        yield Block("heading", _scalar(values.get(title)), level=level)
    plain = {key: _scalar(value) for key, value in values.items() if key != title and "?" not in key}
    if named := [f"{key.replace('_', ' ')}: {text.rstrip('.')}" for key, text in plain.items() if text]:
        yield Block("text", ", ".join(named) + ".")
    for key, value in values.items():
        if "?" in key:
            yield from _entry(key, value)
        elif isinstance(value, dict | list) and not plain.get(key):
            yield Block("heading", key.replace("_", " "), level=level + 1)
            yield from _value(value, level + 2, markers)


def _entry(questions: Any, answer: Any) -> Iterator[Block]:
    """A question with no answer is left out, or it would be taken for another wording of the next."""
    if text := _scalar(answer):
        for question in questions if isinstance(questions, list) else [questions]:
            yield Block("question", _scalar(question))
        yield Block("text", text)


def _scalar(value: Any) -> str:
    """A value, or a list of plain ones, as words. Nothing for anything else."""
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        return ", ".join(filter(None, map(_scalar, value))).replace("., ", ". ")
    if value is None or isinstance(value, dict | list):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " ".join(str(value).encode(errors="replace").decode().split())
