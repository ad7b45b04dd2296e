"""`haanji profile`: make, list and check profiles."""

import asyncio
import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

from haanji.cli.common import ConfigOption
from haanji.control.gateway.mcp_tools import all_tools
from haanji.control.gateway.settings import tool_settings
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.documents import folder_of, read_folder
from haanji.pipeline.profile.loader import NAME, load_profile
from haanji.pipeline.profile.spec import ProfileSpec
from haanji.settings import load_profiles, load_settings

app = typer.Typer(no_args_is_help=True)
STARTER = Path(__file__).resolve().parents[1] / "starter"
PRIVATE = ("__pycache__", "*-prompt.txt", "*.local.yaml", ".*")


def schema_text() -> str:
    return json.dumps(ProfileSpec.model_json_schema(), indent=2, ensure_ascii=False)


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="Letters, digits and hyphens.")] = "my-agent",
    like: Annotated[str | None, typer.Option("--from", help="Start from a copy of this profile.")] = None,
    extends: Annotated[str | None, typer.Option(help="Hold only what differs from this profile.")] = None,
    prompt: Annotated[
        bool, typer.Option("--prompt", help="Make a prompt agent, not a scripted one.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Make a working profile in your profiles folder."""
    if not NAME.fullmatch(name):
        raise HaanjiError(f"a profile's name has letters, digits, hyphens and underscores, unlike {name!r}")
    if sum(map(bool, (like, extends, prompt))) > 1:
        raise HaanjiError("give only one of --from, --extends and --prompt")
    settings = load_settings(config)
    if not settings.profile_dirs:
        raise HaanjiError("`profile_dirs` is empty, so there is nowhere to put a profile")
    folder = settings.profile_dirs[0] / name
    catalog = load_profiles(settings)
    if name in catalog.names() and not (like or extends) and not folder.exists():
        raise HaanjiError(
            f"that would replace the profile {name} with a blank one; "
            f"choose another name, or add `--from {name}` to change a copy"
        )
    base = like or extends
    source = catalog.get(base).folder if base else STARTER / ("prompt" if prompt else "flow")
    try:
        if extends:
            folder.mkdir(parents=True)
            (folder / "profile.yaml").write_text(f"extends: {extends}\n", encoding="utf-8")
        else:
            ignore = shutil.ignore_patterns(*PRIVATE)
            shutil.copytree(source, folder, ignore=ignore, copy_function=shutil.copyfile)
        (folder / "profile.schema.json").write_text(schema_text(), encoding="utf-8")
        (folder / ".gitignore").write_text("".join(f"{one}\n" for one in PRIVATE[:-1]), encoding="utf-8")
    except FileExistsError:
        raise HaanjiError(f"{folder} already exists; choose another name") from None
    except OSError as error:
        raise HaanjiError(f"cannot write {folder}: {error.strerror}") from None
    print(f"Made {folder}\n\nTalk to it:  haanji chat {name}\nTest it:     haanji eval {name}")


@app.command("list")
def list_profiles(config: ConfigOption = None) -> None:
    """Show the bundled profiles and your own."""
    catalog = load_profiles(load_settings(config))
    broken = catalog.broken()
    width = max(map(len, catalog.names()), default=0)
    for name in catalog.names():
        if name in broken:
            print(f"{name:<{width}}  BROKEN: {broken[name].splitlines()[0]}")
        else:
            spec = catalog.get(name).spec
            print(f"{name:<{width}}  {' '.join(spec.languages):<11}  {spec.description}")


@app.command()
def check(
    profiles: Annotated[
        list[str] | None, typer.Argument(help="Names or folders.", show_default="all")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Load profiles and report each fault with its file and line. Exits with 1 if there is one."""
    settings = load_settings(config)
    catalog = load_profiles(settings)
    failed = False
    for name in profiles or catalog.names():
        path = Path(name).parent if Path(name).is_file() else Path(name)
        try:
            profile = (
                load_profile(path) if name not in catalog.names() and path.is_dir() else catalog.get(name)
            )
            asyncio.run(all_tools(profile, tool_settings(profile, settings.sections)))
            documents = read_folder(folder_of(profile), settings.knowledge.passage_words, profile.vocabulary)
            print(*documents.notes, *documents.problems or [f"{profile.name}: ok"], sep="\n")
            failed |= bool(documents.problems)
        except HaanjiError as error:
            print(error)
            failed = True
    raise typer.Exit(failed)


@app.command()
def schema() -> None:
    """Print the JSON Schema of profile.yaml, for your editor."""
    print(schema_text())
