"""`haanji settings`: the reference, written from the settings' own types so that it cannot go stale."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

import typer

app = typer.Typer()

_INTRODUCTION = """\
# Settings

Haanji reads `./haanji.toml`, or the file given by `--config`. A `.env` file beside it overrides it, and the
environment overrides both: `trunks.main.password` is `HAANJI_TRUNKS__MAIN__PASSWORD`, and a list is JSON or
comma-separated. An unknown key is an error, as is a line of `.env` that is not `NAME=value`. In `.env`,
put single quotes around a value that has a space and then `#`. Relative paths start
at the settings file's folder.

These keep their usual names: `DATABASE_URL`, {keys}.

`haanji settings` prints this page."""


@app.command()
def settings() -> None:
    """Print every setting, with its default and meaning, as Markdown."""
    print(reference())


def reference() -> str:
    from haanji.control.hooks import declared_sections
    from haanji.pipeline.profile.catalog import Catalog
    from haanji.settings import KEY_NAMES, Settings

    tables = list(_tables("", Settings))
    for name, section in declared_sections(Catalog()).items():
        tables += _tables(name, section.shape)
    lines = [_INTRODUCTION.format(keys=", ".join(f"`{name}`" for name in sorted(set(KEY_NAMES))))]
    seen: dict[tuple[str, ...], str] = {}
    for name, rows in tables:
        lines += ["", f"## [{name}]" if name else "## Top level", ""]
        if (first := seen.setdefault(rows, name)) != name:
            lines.append(f"As `[{first}]`.")
        else:
            lines += ["| Key | Default | Meaning |", "|---|---|---|", *rows]
    return "\n".join(lines)


def _tables(name: str, shape: Any) -> Iterator[tuple[str, tuple[str, ...]]]:
    """A table's name and rows, then those of the tables inside it. A plain value has none."""
    from haanji.validation import bare, is_model

    if get_origin(shape := bare(shape)) is dict:
        yield from _tables(f"{name}.NAME", get_args(shape)[1])
    elif is_model(shape):
        rows, inner = [], []
        for key, field in shape.model_fields.items():
            if tables := list(_tables(f"{name}.{field.alias or key}".lstrip("."), field.annotation)):
                inner += tables
                continue
            meaning = field.description or ""
            if get_origin(choice := bare(field.annotation)) is Literal:
                meaning += f" One of {', '.join(f'`{option}`' for option in get_args(choice))}."
            rows.append(f"| `{field.alias or key}` | {_default(field)} | {meaning.strip()} |")
        yield name, tuple(rows)
        yield from inner


def _default(field: Any) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return (
        "" if value in (None, "", [], (), {}) else f"`{json.dumps(value, default=str, ensure_ascii=False)}`"
    )
