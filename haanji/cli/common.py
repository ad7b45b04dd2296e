"""What the commands share: options, the event loop, and how errors are shown."""

import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from haanji.pipeline.errors import HaanjiError

T = TypeVar("T")
WRONG_FOLDER = (
    "there is no haanji.toml or database in this folder: "
    "run this where the server runs, give --config, or start with `haanji init`"
)

PhoneArgument = Annotated[list[str], typer.Argument(help="One number. It may have spaces.")]
ConfigOption = Annotated[
    Path | None, typer.Option("--config", help="The settings file.", show_default="./haanji.toml")
]


def invoke(app: typer.Typer, name: str, arguments: list[str]) -> None:
    app._add_completion = False
    app.pretty_exceptions_enable = False  # A traceback's locals could show keys.
    try:
        app(arguments, prog_name=name)
    except Exception as error:
        from haanji.telephony.route import RouteError  # It brings numpy, which most commands do without.

        if not isinstance(error, HaanjiError | RouteError):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def run(main: Coroutine[Any, Any, T]) -> T:
    import uvloop

    from haanji.logs import configure_logging

    configure_logging()
    return uvloop.run(main)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Makes the folder that `path` is in, and names `path` if the block cannot write it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise HaanjiError(f"cannot write {path}: {error.strerror}") from None


def parse_pairs(pairs: list[str] | None) -> dict[str, str]:
    """Turn repeated `--set key=value` options into a payload."""
    payload = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise HaanjiError(f"--set takes key=value, not {pair!r}")
        payload[key.strip()] = value
    return payload
