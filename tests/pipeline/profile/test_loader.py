import json
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from haanji.pipeline.actions.tool import Tool
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.loader import load_profile
from haanji.pipeline.profile.source import ProfileError
from haanji.pipeline.profile.spec import ProfileSpec
from tests.pipeline.dialogue.talk import make_profile, write_profile

GOOD = """\
persona: Sam
languages: [en-IN]
payload:
  name:
flow:
  steps:
    hello:
      ask: Hello {{ name }}, all well?
      yes: desk
      no: bye
    desk: {transfer: +918040000000, next: bye}
    bye: {say: Goodbye., end: true}
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("yes: desk", "yes: dsek", 9, "no step `dsek`; did you mean `desk`?"),
        ("      ask:", "      aks:", 8, "no key `aks`; did you mean `ask`?"),
        ("{{ name }}", "{{ nmae }}", 8, "no value `nmae`; did you mean `name`?"),
        ("{{ name }}", "{name}", 8, "two braces"),
        ("{{ name }}", "{{ name | shout }}", 8, "shout"),
        ("{{ name }}", "{{ name", 8, "broken template"),
        ("Hello {{ name }}, all well?", "{{ name }}", 8, "put quotes"),
        ("Hello {{ name }},", "Note: hello,", 8, "put quotes"),
        ("      no: bye", "      yes: bye", 10, "given twice"),
        ("      no: bye", "\tno: bye", 10, "tabs"),
        ("      no: bye", "      on: {hmuan: bye}", 10, "no intent `hmuan`; did you mean `human`?"),
        ("transfer: +918040000000", "tool: pay", 11, "no tool `pay`"),
        ("transfer: +918040000000", "collect: [day]", 11, "no field `day`"),
        ("say: Goodbye.", "outcome: won", 12, "no outcome `won`"),
        ("say: Goodbye.", "say: Thanks, goodbye.", 12, "quotes around text with a comma"),
        ("languages: [", "languages:\xa0[", 3, "no-break space"),
        (", end: true", "", 12, "leads nowhere"),
        ("end: true", "next: bye", 12, "go round for ever"),
        ("[en-IN]", "[English]", 2, "such as en-IN"),
        ("[en-IN]", "[en-IN, te-IN]", 2, "for te-IN, give these under `lines`"),
        ("Hello {{ name }}, all well?", "{hi: ठीक?}", 8, "no text for en-IN"),
        ("persona: Sam\n", "", 1, "`persona` is missing"),
        ("  name:\n", "  name: {type: number, default: lots}\n", 4, "must be a number"),
        ("flow:", "policy: {tools: {pay: {}}}\nflow:", 5, "no tool named pay"),
        ("flow:", "calling: {dealy: 5m}\nflow:", 5, "did you mean `delay`?"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, old, new, line, cause):
    with pytest.raises(ProfileError) as raised:
        make_profile(tmp_path, GOOD.replace(old, new))
    assert any(f"profile.yaml:{line}: " in one and cause in one for one in str(raised.value).splitlines())


def test_yaml_does_not_guess_at_words_and_numbers(tmp_path):
    steps = make_profile(tmp_path, GOOD).spec.flow.steps
    assert (steps["hello"].yes, steps["desk"].transfer) == ("desk", "+918040000000")


def test_a_file_saved_on_windows_is_the_same(tmp_path):
    clean = make_profile(tmp_path, GOOD)
    (clean.folder / "profile.yaml").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_profile(clean.folder).spec == clean.spec
    (clean.folder / "profile.yaml").write_bytes(GOOD.encode("utf-16"))
    assert load_profile(clean.folder).spec == clean.spec
    (clean.folder / "profile.yaml").write_bytes(f"{GOOD}\n# café".encode("cp1252"))
    with pytest.raises(ProfileError, match="save it as UTF-8"):
        load_profile(clean.folder)


@settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.integers(0, len(GOOD)), st.integers(0, 12), st.text(":-{}[]&*!|>#'\"\n ab", max_size=4))
def test_a_damaged_file_loads_or_is_refused_with_its_name(tmp_path, at, cut, added):
    try:
        assert make_profile(tmp_path, GOOD[:at] + added + GOOD[at + cut :]).spec.flow.steps
    except ProfileError as error:
        assert "profile.yaml" in str(error)


def test_python_files_are_one_private_package(tmp_path):
    tools = """
        from haanji import tool
        from .prices import PRICE

        @tool
        async def quote(ctx):
            return {"price": PRICE}
    """
    path = list(sys.path)
    one = make_profile(tmp_path, GOOD, name="one", tools_py=tools, prices_py="PRICE = 1.5")
    two = make_profile(tmp_path, GOOD, name="two", tools_py=tools, prices_py="PRICE = 2.5")
    assert (one.members(float), two.members(float)) == ([1.5], [2.5])
    assert [tool.name for tool in one.members(Tool)] == ["quote"]
    assert sys.path == path and "prices" not in sys.modules


@pytest.mark.parametrize("code", ["x = 1\ndef broken(:\n", "x = 1\nimport not_installed\n", "x = 1\nx / 0\n"])
def test_broken_python_is_named_with_its_line(tmp_path, code):
    with pytest.raises(ProfileError, match=r"tools\.py:2: \w+Error"):
        make_profile(tmp_path, GOOD, tools_py=code)


def test_a_broken_profile_leaves_the_others_working(tmp_path):
    write_profile(tmp_path, GOOD, name="good")
    write_profile(tmp_path, "flow: [", name="bad")
    catalog = Catalog([tmp_path])
    assert {"good", "cod-confirm"} <= {profile.name for profile in catalog.working()}
    assert list(catalog.broken()) == ["bad"]
    with pytest.raises(HaanjiError, match="Did you mean good"):
        catalog.get("goood")


def test_the_users_profile_wins_over_a_bundled_one(tmp_path):
    folder = write_profile(tmp_path, GOOD, name="cod-confirm")
    assert Catalog([folder]).get("cod-confirm").spec.persona == "Sam"


def test_a_private_prompt_overrides_the_example_and_is_checked(tmp_path):
    folder = write_profile(tmp_path, GOOD)
    (folder / "prompts").mkdir()
    (folder / "prompts/en-IN-prompt.example.txt").write_text("Example for {{ name }}")
    assert load_profile(folder).prompt("en-IN", {"name": "Asha"}) == "Example for Asha"
    private = folder / "prompts/en-IN-prompt.txt"
    private.write_text("Private for {{ name }}")
    assert load_profile(folder).prompt("en-IN", {"name": "{{ 6 * 7 }}"}) == "Private for {{ 6 * 7 }}"
    private.write_text("Hello\nYou sell {{ wares }}")
    with pytest.raises(ProfileError, match=r"en-IN-prompt\.txt:2: there is no value `wares`"):
        load_profile(folder)


def test_templates_cannot_reach_python(tmp_path):
    templates = make_profile(tmp_path, GOOD).templates
    with pytest.raises(HaanjiError):
        templates.render("{{ name.__class__.__mro__ }}", {"name": "Asha"})


def test_the_schema_describes_every_key_of_the_flow():
    schema = json.loads(json.dumps(ProfileSpec.model_json_schema()))
    assert {"with", "yes", "on"} <= schema["$defs"]["ToolStep"]["properties"].keys()
    for name in ("Step", "Slot", "Flow", "PayloadField"):
        assert all("description" in key for key in schema["$defs"][name]["properties"].values())


def test_an_empty_prompt_does_not_silently_replace_the_example(tmp_path):
    text = "persona: Sam\nlanguages: [en-IN]\nflow: {steps: {bye: {say: Bye, end: true}}}"
    folder = write_profile(tmp_path, text)
    (folder / "prompts").mkdir()
    (folder / "prompts" / "en-prompt.txt").write_text("\n")
    with pytest.raises(ProfileError, match=r"en-prompt\.txt:1: the prompt is empty"):
        load_profile(folder)
