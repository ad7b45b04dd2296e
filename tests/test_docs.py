"""The manual's links, commands and settings exist."""

import re
import tomllib
from importlib import import_module

import pytest
import typer.main

from haanji.cli import COMMANDS, profile_commands
from haanji.cli.settings import reference
from haanji.pipeline.errors import HaanjiError
from haanji.settings import make_settings
from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pages
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pages
def test_commands_and_their_options_exist(page):
    for name, rest in re.findall(r"(?:^ *|`)haanji ([a-z-]{2,})([^`\n#|]*)", page.read_text(), re.MULTILINE):
        if name.startswith("--"):
            continue
        app = import_module(COMMANDS[name][0]).app if name in COMMANDS else profile_commands.find(name, [])
        assert app, name
        command = typer.main.get_command(app)
        choices = getattr(command, "commands", {}).values() or [command]
        options = {option for choice in choices for param in choice.params for option in param.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options | {"--help"}, f"haanji {name}{rest}"


@pages
def test_settings_examples_use_real_keys(page, tmp_path):
    for example in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL):
        try:
            make_settings(tomllib.loads(example), tmp_path)
        except HaanjiError as error:  # An example may be part of a table, or hold a placeholder.
            assert "unknown setting" not in str(error)


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == reference() + "\n"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
