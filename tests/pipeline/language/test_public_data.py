"""Accuracy on other people's words. `pytest -s` prints the figures in docs/languages.md."""

import csv
import unicodedata

from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.language.understand import understand
from tests.support import public_data


def labelled(name, file, label, text):
    with (public_data(name) / file).open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(row[label], row[text]) for row in rows]


def acted_on(texts):
    """Those that would confirm an order, or be the last yes that cancels one."""
    return [
        text
        for text in texts
        if any(understand(text, about=about).answer == "yes" for about in ("confirm", "cancel"))
    ]


def test_clinc_yeses_are_understood_and_nothing_else_is_one():
    rows = labelled("clinc-yes-no", "utterances.tsv", "intent", "text")
    yeses = [understand(text, about="confirm").answer == "yes" for label, text in rows if label == "yes"]
    print(f"CLINC: {sum(yeses)} of {len(yeses)} yeses")
    assert sum(yeses) >= 0.85 * len(yeses) > 0
    assert acted_on(text for label, text in rows if label in ("no", "maybe", "repeat")) == []


def test_no_indirect_refusal_or_condition_is_a_yes():
    rows = labelled("circa", "dev.tsv", "goldstandard1", "answer-Y")
    doubtful = [
        text
        for label, text in rows
        if label.startswith(("No", "Probably no", "Yes, subject", "In the middle", "I am not"))
    ]
    print(f"Circa: {len(doubtful)} answers")
    assert doubtful
    assert acted_on(doubtful) == []


def test_no_spoken_refusal_is_a_yes():
    refusals = [
        text for label, text in labelled("maptask-acts", "moves.tsv", "move", "text") if label == "reply_n"
    ]
    print(f"Map Task: {len(refusals)} refusals")
    assert refusals
    assert acted_on(refusals) == []


def test_hindi_numbers_match_nemos():
    """Dates and phone numbers differ on purpose: the day comes first, and no zero is put before a number."""
    allowed = {"date": 3, "telephone": 4}
    for path in sorted(public_data("nemo-hindi").glob("*.txt")):
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8"))
        pairs = [line.strip().split("~") for line in text.splitlines() if "~" in line]
        wrong = [
            written
            for written, spoken in pairs
            if unicodedata.normalize("NFC", speakable(written, "hi-IN")) != spoken
        ]
        print(f"NeMo {path.stem}: {len(pairs) - len(wrong)} of {len(pairs)}")
        assert len(wrong) <= allowed.get(path.stem, 0) < len(pairs), wrong
