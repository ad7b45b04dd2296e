"""Commands that profiles add with `@command`."""

import argparse
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.control_plane import with_plane
from haanji.control.hooks import declared_commands
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import Command
from haanji.pipeline.profile.catalog import Catalog
from haanji.settings import load_profiles, load_settings

app = typer.Typer()


@app.command()
def commands(config: ConfigOption = None) -> None:
    """List the commands that profiles add."""
    for command, _ in declared_commands(load_profiles(load_settings(config))):
        summary = (inspect.getdoc(command.run) or "").partition("\n")[0]
        print(f"{f'haanji {command.group} {command.name}':<26} {summary}")


def find(group: str, arguments: list[str]) -> typer.Typer | None:
    """The settings say where the profiles are, so `--config` is read before the other arguments."""
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--config", type=Path)
    try:
        catalog = load_profiles(load_settings(early.parse_known_args(arguments)[0].config))
    except HaanjiError:  # The command itself reports it.
        catalog = Catalog()
    found = typer.Typer(callback=lambda: None, no_args_is_help=True)
    for command, profile in declared_commands(catalog):
        if command.group == group:
            found.command(command.name)(_adapt(command, profile.name))
    return found if found.registered_commands else None


def _adapt(command: Command, profile: str) -> Callable[..., None]:
    def run(config: Path | None, **options: Any) -> None:
        if text := with_plane(config, lambda plane: command.run(plane.hooks.host(profile), **options)):
            print(text)

    _, *own = inspect.signature(command.run, eval_str=True).parameters.values()
    config = inspect.Parameter(
        "config", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=ConfigOption
    )
    run.__dict__["__signature__"] = inspect.Signature([*own, config])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, config)}
    run.__doc__ = command.run.__doc__
    return run
