"""`haanji models`: the local models."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from haanji.cli.common import ConfigOption, writing

app = typer.Typer()


@app.callback()
def models() -> None:
    """Manage the local models."""


@app.command()
def download(
    to: Annotated[
        Path | None,
        typer.Option(help="Copy them into this folder, for speech.models_dir.", show_default="models_dir"),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Download every model that the settings and profiles use, for a machine with no internet."""
    from haanji.pipeline.knowledge.settings import LOCAL_FILES
    from haanji.pipeline.language.encoder import MODEL_FILES
    from haanji.pipeline.speech.models import fetch, files_in_use
    from haanji.settings import load_profiles, load_settings

    settings = load_settings(config)
    choices = [settings.speech, *(profile.spec.speech for profile in load_profiles(settings).working())]
    files = (
        files_in_use(choices)
        + MODEL_FILES
        + (LOCAL_FILES if settings.knowledge.embeddings == "local" else [])
    )
    folder = to or settings.speech.models_dir
    for repo, name in files:
        if folder is None:
            fetch(repo, name)
        elif not (target := folder.expanduser() / repo / name).is_file():
            _copy(fetch(repo, name), target)
    print(f"{len(files)} model files are ready in {folder or 'the Hugging Face cache'}.")
    if to:
        print("To use them, set models_dir under [speech] to that folder.")


def _copy(source: Path, target: Path) -> None:
    """Under another name first, so that an interrupted copy is never taken for a model."""
    with writing(target):
        shutil.copyfile(source, target.with_name(f"{target.name}.part")).replace(target)
