"""The manual's links, commands and settings exist."""

import re
import tomllib
from importlib import import_module

import pytest
import typer.main

from haanji.cli import COMMANDS, profile_commands
from haanji.cli.settings import reference
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.loader import load_profile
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
    declared = re.findall(r'Section\("(\w+)"', page.read_text())  # By the page's own example code.
    for example in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL):
        tables = {name: table for name, table in tomllib.loads(example).items() if name not in declared}
        try:
            make_settings(tables, tmp_path)
        except HaanjiError as error:  # An example may be part of a table, or hold a placeholder.
            assert "unknown setting" not in str(error)


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == reference() + "\n"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_the_commands_page_lists_every_command():
    page = (ROOT / "docs/commands.md").read_text()
    assert [name for name in COMMANDS if f"`haanji {name}" not in page] == []


def test_the_readmes_agent_loads_with_its_tool(tmp_path):
    (example,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    (folder := tmp_path / "bistro").mkdir()
    (folder / "profile.yaml").write_text(example)
    assert "book_table" in load_profile(folder).tools
