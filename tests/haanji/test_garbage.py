import asyncio
import gc

import pytest

from haanji import garbage
from haanji.control.store import background
from tests.support import until


@pytest.fixture
def full_collections(monkeypatch):
    def note(phase, info):
        seen.extend([phase] * (phase == "stop" and info["generation"] == 2))

    seen = []
    monkeypatch.setattr(garbage, "_LOOK_S", 0.001)
    gc.callbacks.append(note)
    yield seen
    gc.callbacks.remove(note)


async def test_a_full_collection_waits_for_the_last_call_to_end(full_collections):
    calls, usual = [1], gc.get_threshold()
    gc.collect()
    async with background(garbage.collect_between_calls(lambda: len(calls))):
        await asyncio.sleep(0)
        full_collections.clear()
        for _ in range(usual[2] + 1):
            gc.collect(1)
        await asyncio.sleep(0.05)
        assert not full_collections
        calls.clear()
        await until(lambda: full_collections)
    assert gc.get_threshold() == usual


async def test_it_does_not_wait_once_much_has_piled_up(full_collections, monkeypatch):
    monkeypatch.setattr(garbage, "_MOST_NEW_BLOCKS", 10_000)
    async with background(garbage.collect_between_calls(lambda: 1)):
        await asyncio.sleep(0)
        full_collections.clear()
        pile = [object() for _ in range(50_000)]
        await until(lambda: full_collections)
        del pile
