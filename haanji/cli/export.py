"""`haanji export`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.control_plane import with_plane
from haanji.pipeline.errors import HaanjiError

if TYPE_CHECKING:
    from haanji.control.control_plane import ControlPlane

app = typer.Typer()


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(help="Gets corpus.jsonl and audio/.")] = Path("export"),
    profile: Annotated[str | None, typer.Option(help="Only this profile's calls.")] = None,
    since: Annotated[datetime | None, typer.Option(help="Only calls from this local time on.")] = None,
    config: ConfigOption = None,
) -> None:
    """Write each recorded attempt's audio, timed turns and outcome."""
    from haanji.control.db.pool import to_json
    from haanji.control.recordings.corpus import corpus

    async def work(plane: "ControlPlane") -> int:
        name = profile and plane.catalog.get(profile).name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "audio").mkdir(exist_ok=True)
        written = missed = 0
        with (folder / "corpus.jsonl").open("w", encoding="utf-8") as lines:
            async for item in corpus(plane.store, name, since and since.astimezone()):
                audio = f"audio/{Path(item['audio']).name}"
                try:
                    await plane.recordings.copy_to(item["audio"], folder / audio)
                except HaanjiError as error:
                    print(f"Left out: {error}", file=sys.stderr)
                    missed += 1
                    continue
                lines.write(to_json(item | {"audio": audio}) + "\n")
                written += 1
        print(f"Wrote {written:,} recorded attempts to {folder / 'corpus.jsonl'}.")
        return missed

    try:
        missed = with_plane(config, work)
    except OSError as error:
        raise HaanjiError(f"cannot write to {folder}: {error.strerror}") from error
    raise typer.Exit(1 if missed else 0)
