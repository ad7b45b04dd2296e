"""What customers say at each of cod-confirm's questions, through the whole dialogue. `-s` shows misses."""

import re
from pathlib import Path

import pytest

from tests.pipeline.dialogue.talk import talking

TO_REACH = {
    "greeting": [],
    "read_back": ["ok"],
    "why": ["ok", "no"],
    "cancel": ["ok", "no", "costly"],
    "time": ["busy"],
    "confirmed": ["ok", "ok"],
    "cancelled": ["ok", "no", "costly", "yes"],
}
REPLIES = {
    "read_back": "MG Road",
    "callback": "call you back|कॉल करूँ|कॉल करेंगे",
    "why": "ask why|जान सकती|Understood|समझ गई",
    "cancel": "Understood|समझ गई",
    "kept": "won't cancel|कैंसिल नहीं करूँगी",
}
SETTLED = ("confirmed", "cancelled")


def phrases():
    for line in Path(__file__).with_name("customer_phrases.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("@"):
            _, question, expected = line.split()
        elif line and not line.startswith("#"):
            lang, _, texts = line.partition(": ")
            yield from ((question, expected, lang, text) for text in texts.split(" | "))


def went_as(expected, talk, time):
    if expected in SETTLED:
        return talk.outcome == expected
    if expected == "withheld":
        return not re.search("MG Road|2,350|sunglasses|चश्मे", talk.reply)
    return re.search(REPLIES.get(expected, ""), talk.reply) and re.search(time, talk.reply)


@pytest.mark.slow
async def test_nothing_settles_an_order_wrongly_and_little_is_missed():
    wrong, missed, rows = [], [], list(phrases())
    for question, expected, lang, row in rows:
        text, _, time = row.partition("=>")
        async with talking(lang=lang) as talk:
            await talk.say(*TO_REACH[question], text)
            if talk.outcome in SETTLED and talk.outcome != expected:
                wrong.append((question, text))
            elif not went_as(expected, talk, time):
                missed.append((question, text))
    print(f"{len(rows)} phrases, {len(wrong)} wrong, {len(missed)} missed: {missed}")
    assert wrong == []
    assert len(missed) < 0.03 * len(rows)
