"""`haanji misses`, over calls that are really stored."""

import asyncio

import yaml

from tests.control.rig import PROFILE, decides
from tests.control.test_commands import haanji  # noqa: F401


async def test_misses_are_grouped_by_meaning_and_paste_as_examples(rig, haanji):  # noqa: F811
    missed = ["Is there a warranty?", "is there a warranty", "Does it have a warranty?", 'My "dog": #1 [sic]']

    async def play(rig, claim):
        for text in missed:
            claim.log.event("reading", text=text, step="read_back", meaning=None, reader="encoder")
        claim.log.event("reading", text="Yes", step="read_back", meaning="yes", reader="rules")
        return await decides("confirmed")(rig, claim)

    assert "No turn was missed" in await asyncio.to_thread(haanji, "misses", PROFILE)
    rig.script = [play]
    await rig.dispatch()
    await rig.run()
    listed = await asyncio.to_thread(haanji, "misses", PROFILE)
    assert "# 2 times" in listed
    assert yaml.safe_load(listed) == {
        "read_back_1": ["Is there a warranty?", "Does it have a warranty?"],
        "read_back_2": ['My "dog": #1 sic'],
    }
