"""`haanji do-not-call`."""

from contextlib import suppress

import typer

from haanji.cli.common import ConfigOption, PhoneArgument
from haanji.cli.database import with_store
from haanji.control.calls import blocklist
from haanji.control.phones import parse_phone
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError
from haanji.settings import load_settings

app = typer.Typer(no_args_is_help=True)
_MOST_GROUPS = 6


@app.command("list")
def show(config: ConfigOption = None) -> None:
    """Show the numbers that are never rung."""
    for entry in with_store(load_settings(config), blocklist.list_blocked):
        print(f"{entry['phone']}  since {entry['created_at']:%Y-%m-%d}")


@app.command()
def add(phones: list[str], config: ConfigOption = None) -> None:
    """Never ring these numbers, even for calls that are already waiting."""
    settings = load_settings(config)
    numbers = _numbers(phones, settings.dialer.default_country)

    async def block_all(store: Store) -> None:
        for number in numbers:
            await blocklist.block(store, number)

    with_store(settings, block_all)
    print(f"Added {', '.join(numbers)}.")


@app.command()
def remove(phone: PhoneArgument, config: ConfigOption = None) -> None:
    """Allow calls to a number again."""
    settings = load_settings(config)
    number = parse_phone(" ".join(phone), settings.dialer.default_country)[0]
    with_store(settings, lambda store: blocklist.unblock(store, number))
    print(f"Removed {number}.")


def _numbers(arguments: list[str], country: str) -> list[str]:
    """The shell splits `+91 98000 00001` in three, so arguments are joined until they make a number."""
    parts = [part for argument in arguments for part in argument.split(",") if part.strip()] or [""]
    numbers, start = [], 0
    while start < len(parts):
        for end in range(start + 1, start + 1 + _MOST_GROUPS):
            with suppress(HaanjiError):
                numbers.append(parse_phone(" ".join(parts[start:end]), country)[0])
                break
        else:
            parse_phone(parts[start], country)  # Raises, with the cause.
        start = end
    return numbers
