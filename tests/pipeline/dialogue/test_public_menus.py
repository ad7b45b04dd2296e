"""HINT3: real users' messages to two shops, at a menu made of each shop's training phrases."""

import csv
import json
import math
from collections import Counter, defaultdict

import pytest

from haanji.pipeline.dialogue.contract import StopRecording
from tests.pipeline.dialogue.talk import make_profile, talking
from tests.support import public_data

pytestmark = pytest.mark.slow
NONE = "no_nodes_detected"


def labelled(shop, split):
    with (public_data("hint3") / f"{shop}_{split}.csv").open(encoding="utf-8", newline="") as lines:
        return [(row["sentence"], row["label"].lower()) for row in csv.DictReader(lines)]


def menu(folder, shop):
    intents = defaultdict(list)
    for sentence, label in labelled(shop, "train"):
        intents[f"about_{label}"].append(sentence)
    steps = {name: {"say": name.removeprefix("about_"), "end": True} for name in intents}
    steps = {"menu": {"ask": "How can I help?", "on": {name: name for name in intents}}, **steps}
    spec = {"persona": "Sam", "languages": ["en-IN"], "intents": intents, "flow": {"steps": steps}}
    return make_profile(folder, json.dumps(spec, ensure_ascii=False))


def matthews(wanted, got):
    total, right = len(wanted), sum(one == other for one, other in zip(wanted, got, strict=True))
    wanted, got = Counter(wanted), Counter(got)
    spreads = [total**2 - sum(count**2 for count in counts.values()) for counts in (wanted, got)]
    return (right * total - sum(wanted[label] * got[label] for label in got)) / math.sqrt(math.prod(spreads))


@pytest.mark.parametrize(("shop", "least"), [("sofmattress", 0.66), ("powerplay11", 0.44)])
async def test_a_menu_of_examples_routes_real_messages_and_declines_the_rest(tmp_path, shop, least):
    profile, rows, got = menu(tmp_path, shop), labelled(shop, "test"), []
    for sentence, _ in rows:
        async with talking(profile) as talk:
            await talk.say(sentence)
            assert StopRecording() not in talk.acts and not talk.done("do_not_call"), sentence
            got.append(talk.reply if talk.hung_up else NONE)
    correlation = matthews([label for _, label in rows], got)
    print(f"{shop}: Matthews correlation {correlation:.3f}")
    assert correlation >= least
