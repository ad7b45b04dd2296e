"""`haanji call`."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any
from zoneinfo import ZoneInfo

import typer

from haanji.cli.common import WRONG_FOLDER, ConfigOption, PhoneArgument, parse_pairs, run
from haanji.pipeline.errors import HaanjiError

if TYPE_CHECKING:
    from haanji.settings import Settings

app = typer.Typer()
_POLL_S = 0.2


@app.command()
def call(
    profile: str,
    phone: PhoneArgument,
    pairs: Annotated[list[str] | None, typer.Option("--set", help="A payload field, as key=value.")] = None,
    lang: Annotated[str | None, typer.Option(help="The call's language, such as en-IN.")] = None,
    config: ConfigOption = None,
) -> None:
    """Dispatch a call to the running server and follow it live."""
    from haanji.settings import load_settings

    request = {"profile": profile, "phone": " ".join(phone), "lang": lang, "payload": parse_pairs(pairs)}
    run(_call(load_settings(config), request))


async def _call(settings: "Settings", request: dict[str, Any]) -> None:
    import aiohttp
    from rich.console import Console

    from haanji.cli.transcript import Transcript
    from haanji.web import local_url, owner_token

    if settings.is_stray and not settings.token:
        raise HaanjiError(WRONG_FOLDER)
    url = local_url(settings.http.host, settings.http.port)
    headers = {"Authorization": f"Bearer {owner_token(settings)}"}
    view = Transcript(Console())
    async with aiohttp.ClientSession(url, headers=headers, timeout=aiohttp.ClientTimeout(total=30)) as http:

        async def ask(method: str, path: str, body: object = None) -> Any:
            try:
                async with http.request(method, path, json=body) as response:
                    answer = await response.json()
            except (aiohttp.ClientError, TimeoutError):
                raise HaanjiError(
                    f"no Haanji server answers at {url}; start one with `haanji serve`"
                ) from None
            if not response.ok:
                raise HaanjiError(answer["detail"])
            return answer

        record = await ask("POST", "/calls/dispatch", request)
        view.row("call", record["id"])
        while record["status"] == "active" or (record["status"] == "queued" and not _is_later(record)):
            await asyncio.sleep(_POLL_S)
            record = await ask("GET", f"/calls/{record['id']}")
            view.update(record)
    if record["status"] == "queued":
        view.row("queued", f"it will be dialled at {_due(record)}", record["reason"] or "")
    elif record["status"] == "dry_run":
        view.row("dry run", 'not dialled: add the number to dialer.test_numbers, or set dialer.mode = "live"')
    else:
        view.row("outcome", record["outcome"] or "none", record["reason"] or "", "bold")


def _due(record: dict[str, Any]) -> str:
    return (
        f"{datetime.fromisoformat(record['due_at']).astimezone(ZoneInfo(record['zone'])):%H:%M on %d %B (%Z)}"
    )


def _is_later(record: dict[str, Any]) -> bool:
    """Whether the next attempt is too far off to wait for."""
    return datetime.fromisoformat(record["due_at"]) > datetime.now(UTC) + timedelta(minutes=1)
