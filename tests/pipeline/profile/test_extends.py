"""Profiles that extend another, their translations and their version."""

import pytest

from haanji import Section
from haanji.pipeline.hooks import AfterCall, Trigger
from haanji.pipeline.profile.loader import load_profile
from haanji.pipeline.profile.source import ProfileError
from tests.pipeline.dialogue.talk import bundled, make_profile, talking, write_profile

BASE = """
persona: Sam
languages: [en-IN]
intents: {hours: [when do you open]}
flow:
  answers: {hours: At nine.}
  steps:
    hello: {say: "Hello, I'm {{ persona }}.", ask: "Coming?", yes: bye, no: bye}
    bye: {say: Bye., end: true}
"""


@pytest.mark.parametrize("lang", ["en", "hi", "mr", "ta"])
async def test_a_persona_renames_the_agent_everywhere(tmp_path, lang):
    profile = make_profile(tmp_path, "extends: cod-confirm\npersona: Rahul")
    async with talking(profile, lang) as talk:
        said = [talk.reply, await talk.say("who is this?"), await talk.cue("screener")]
    assert all("Rahul" in words for words in said)
    assert not any(name in str(list(profile.texts())) for name in ("Priya", "प्रिया", "பிரியா"))


def test_gender_picks_the_verbs(tmp_path):
    male = make_profile(tmp_path, "extends: cod-confirm\ngender: male")
    his, hers = (str([*one.texts(), one.prompts]) for one in (male, bundled("cod-confirm")))
    feminine = ("रही हूँ", "सकती हूँ", "करूँगी", "दूँगी", "चाहती", "पाई", "पाती", "लेती", "समझ गई", "ठेवते", "कळवते")
    assert [form for form in feminine if form in his] == []
    assert [form for form in feminine if form not in hers] == []
    assert "बोल रहा हूँ" in his and "<" not in his + hers


async def test_only_what_differs_is_given_and_the_base_is_followed(tmp_path):
    base = write_profile(tmp_path, BASE, "base")
    own = """
    extends: base
    intents: {hours: [what are your timings]}
    flow:
      steps:
        bye: {next: thanks}
        thanks: {say: Thanks., end: true}
    """
    before = make_profile(tmp_path, own)
    assert before.spec.intents["hours"] == ["when do you open", "what are your timings"]
    write_profile(tmp_path, BASE.replace("Bye.", "Goodbye."), base.name)
    after = load_profile(before.folder)
    async with talking(after) as talk:
        assert await talk.say("yes") == "Goodbye. Thanks."
    assert after.version != before.version and after.bases == ("base",)


def test_an_empty_value_removes_a_key(tmp_path):
    write_profile(tmp_path, BASE, "base")
    assert make_profile(tmp_path, "extends: base\nflow:\n  answers:\n    hours: ~").spec.flow.answers == {}


def test_the_version_follows_what_a_call_depends_on(tmp_path):
    folder = write_profile(tmp_path, BASE)
    first = load_profile(folder).version
    (folder / "evals.yaml").write_text("- {name: x}")
    assert (
        load_profile(folder).version == first == load_profile(write_profile(tmp_path, BASE, "copy")).version
    )
    (folder / "tools.py").write_text("RATE = 2")
    assert load_profile(folder).version != first


def test_call_hooks_are_inherited_and_triggers_stay_with_the_base(tmp_path):
    tools = '''
    from haanji import Result, ToolContext, tool

    @tool
    async def confirm_order(ctx: ToolContext) -> Result:
        """Mine."""
        return Result(outcome="confirmed")
    '''
    shop, base = make_profile(tmp_path, "extends: cod-confirm", tools_py=tools), bundled("cod-confirm")
    assert shop.tools.keys() == base.tools.keys() and shop.tools["confirm_order"].description == "Mine."
    assert len(shop.members(AfterCall)) == len(base.members(AfterCall)) > 0 and shop.members(Section)
    assert base.members(Trigger) and not shop.members(Trigger)
    replacement = load_profile(write_profile(tmp_path, "extends: cod-confirm", "cod-confirm"))
    assert len(replacement.members(Trigger)) == len(base.members(Trigger))


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ("extends: cod-confrim", r"agent/profile.yaml:1: .*did you mean `cod-confirm`"),
        ("extends: cod-confirm\nsettings:\n  return_day: 7", r"yaml:3: .*did you mean `return_days`"),
        ("extends: cod-confirm\nsettings:\n  return_days: a week", r"yaml:3: .*must be a number"),
        ("extends: agent", "extend each other: agent -> agent"),
        ("extends: base\nflow:\n  steps:\n    hello: {yes: by}", r"agent/profile.yaml:4: .*no step `by`"),
        ("extends: base\nflow:\n  steps:\n    bye: ~", r"base/profile.yaml:7: .*no step `bye`"),
    ],
)
def test_a_fault_names_the_file_that_holds_it(tmp_path, own, message):
    write_profile(tmp_path, BASE, "base")
    with pytest.raises(ProfileError, match=message):
        make_profile(tmp_path, own)


async def test_a_translation_is_one_more_file(tmp_path):
    folder = write_profile(tmp_path, BASE.replace("[en-IN]", "[en-IN, mr-IN]"))
    (folder / "translations").mkdir()
    path = folder / "translations" / "mr.yaml"
    path.write_text(
        "flow:\n  steps:\n    hello:\n      say: नमस्कार.\n      ask: येणार का?\n", encoding="utf-8"
    )
    for lang, greeting in (("mr", "नमस्कार. येणार का?"), ("en", "Hello, I'm Sam. Coming?")):
        async with talking(load_profile(folder), lang) as talk:
            assert talk.reply == greeting
    path.write_text("flow:\n  steps:\n    helo: {say: x}\n")
    with pytest.raises(ProfileError, match=r"mr.yaml:3: .*did you mean `hello`"):
        load_profile(folder)
