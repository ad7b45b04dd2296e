import asyncio

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haanji.pipeline.failover import ProviderError, first_answer
from haanji.pipeline.speech.local.answers import as_digits
from haanji.pipeline.speech.local.models import clauses
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.silence import SilenceTrimmer

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@seeded
@given(st.text("ab M,.?। \n", max_size=700))
def test_clauses_lose_nothing(text):
    parts = clauses(text)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(len(part) <= 210 for part in parts)


def test_clauses_keep_titles_numbers_and_short_ends():
    text = "Good morning Mr. Rao, it costs 2,350.50 today, sir."
    assert clauses(text) == ["Good morning Mr. Rao,", "it costs 2,350.50 today, sir."]


@seeded
@given(st.lists(st.integers(0, 14_000), max_size=12))
def test_trimming_keeps_inner_pauses_however_the_stream_is_cut(cuts):
    word, quiet = np.full(1000, 5000, np.int16), np.zeros(4000, np.int16)
    trimmer = SilenceTrimmer()
    chunks = np.split(np.concatenate([quiet, word, quiet, word, quiet]), sorted(cuts))
    trimmed = np.concatenate([trimmer.feed(chunk) for chunk in chunks])
    assert np.array_equal(np.trim_zeros(trimmed), np.concatenate([word, quiet, word]))
    assert 7120 <= len(trimmed) <= 7160 and 495 <= trimmer.lead_ms <= 500


@pytest.mark.parametrize(
    ("text", "expected"),
    [("56, for.", "five six four"), ("Double oh 7", "double zero seven"), ("Oh.", "Oh."), ("to me", "to me")],
)
def test_digits_are_spelt_out_only_when_nothing_else_was_said(text, expected):
    assert as_digits(text) == expected


def race(*plans):
    """Each plan is a provider's name, its delay, and whether it answers. Runs in virtual time."""
    loop, now = asyncio.new_event_loop(), [0.0]
    loop.time = lambda: now[0]
    loop._selector.select = lambda timeout: now.append(now.pop() + timeout) or []

    async def ask(provider, afresh):
        _, delay_s, answers = next(plan for plan in plans if plan[0] == provider.name)
        await asyncio.sleep(delay_s)
        if not answers:
            raise ProviderError("refused")
        return provider.name

    async def main():
        try:
            chain = [Provider("voice", plan[0], "en") for plan in plans]
            return await first_answer(chain, ask, 2.5, is_local=lambda each: each.is_local)
        except ProviderError:
            return None

    try:
        outcome = loop.run_until_complete(main()), pytest.approx(now[0])
        loop.run_until_complete(asyncio.sleep(0))
        return outcome
    finally:
        loop.close()


@pytest.mark.parametrize(
    ("plans", "winner", "at_s"),
    [
        ([("a", 0.1, True), ("b", 0, True)], "a", 0.1),
        ([("a", 0.1, False), ("b", 0.1, True)], "b", 0.2),
        ([("a", 99, True), ("b", 0.1, True)], "b", 1.35),
        ([("a", 1.5, True)], "a", 1.5),
        ([("a", 99, True), ("b", 99, True), ("c", 99, True), ("d", 0.1, True)], "d", 1.975),
        ([("a", 99, True), ("b", 99, True), ("c", 99, True)], None, 2.5),
        ([("a", 99, True)], None, 2.5),
        ([("a", 99, True), ("local", 4, True)], "local", 5.25),
    ],
)
def test_failover_timing(plans, winner, at_s):
    assert race(*plans) == (winner, at_s)
