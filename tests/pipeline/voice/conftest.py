import asyncio

import pytest

from haanji.media.vad import VoiceBank


@pytest.fixture(autouse=True)
def loud_is_speech(monkeypatch):
    """The stage's words are bursts of noise, which the real model rightly ignores."""
    analyse = VoiceBank.analyse

    def by_level(bank, frames):
        levels, _, _, *rest = analyse(bank, frames)
        return levels, [-66.0] * len(levels), [float(level > -40) for level in levels], *rest

    monkeypatch.setattr(VoiceBank, "analyse", by_level)
    monkeypatch.setattr(VoiceBank, "_infer", lambda bank: None)


@pytest.fixture(autouse=True)
async def no_task_is_left():
    yield
    await asyncio.sleep(0)
    assert asyncio.all_tasks() == {asyncio.current_task()}
