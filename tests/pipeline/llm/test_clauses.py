import random
import re

import pytest

from haanji.pipeline.llm.clauses import ClauseSplitter


def split(text, size):
    splitter = ClauseSplitter()
    pieces = [text[at : at + size] for at in range(0, len(text), size)]
    return [clause for piece in pieces for clause in splitter.feed(piece)] + splitter.finish()


CASES = {
    "जी हाँ।आपका ऑर्डर कल आएगा। धन्यवाद।": ["जी हाँ।", "आपका ऑर्डर कल आएगा।", "धन्यवाद।"],
    "It costs Rs. 2,350.50. Is that fine?": ["It costs Rs. 2,350.50.", "Is that fine?"],
    "Of course, it ships today, by air. Bye.": ["Of course,", "it ships today, by air.", "Bye."],
    "Sure, it ships today.": ["Sure,", "it ships today."],
    "Pune, 411001 it is.": ["Pune, 411001 it is."],
    "It goes to Pune, 411001 for Dr. Rao.": ["It goes to Pune, 411001 for Dr. Rao."],
    "No. It is flat No. 4.": ["No.", "It is flat No. 4."],
    "<think>They said {yes}. So...</think>Done.": ["Done."],
    "<think>never closed. Still thinking.": [],
    'Sure. <tool_call>{"name": "x"}</tool_call> Done.': ["Sure.", "Done."],
    '<function=confirm_order>{"a": 1}</function>Done.': ["Done."],
    'Okay {"reason": "a } b. c", "n": {"m": 1}} then.': ["Okay then."],
    'Okay functions.cancel_order(reason="too late. (really)") done.': ["Okay done."],
    '[TOOL_CALLS][{"name": "x"}]Done.': ["Done."],
    "<|channel|>analysis<|message|>Hmm. So.<|end|><|start|>assistant<|channel|>final<|message|>Hi.": ["Hi."],
    "```json\nnot. this\n```Here.": ["Here."],
    "## Steps\n1. **Open** the _box_ 🙂\n- See [our page](http://a.example/x) `now`": [
        "Steps",
        "Open the box",
        "See our page now",
    ],
    "Order #1042 (two item(s)) is < 5 kg.": ["Order #1042 (two item(s)) is < 5 kg."],
    "Write to a_b@shop.example today.": ["Write to a_b@shop.example today."],
    'Bye {"cut": "of': ["Bye"],
    'Done. [TOOL_CALLS]book[ARGS]{"a": 1}': ["Done."],
    'Okay book_table(guests=2) and lookup(city="Pune") done. [interrupted]': ["Okay and done."],
    "It is <b>very</b> *good* and __new__.<br/><|im_end|>": ["It is very good and new."],
    "Press <Enter> now.": ["Press Enter now."],
}
ORDINARY = [
    "The rug is 5*3 metres.",
    "That is 5 * 3 or 2**8 in all.",
    "Parcels of <5 kg or >10 kg cost ~200.",
    "> 5 kg is heavy.",
    "If a<b and b>c then stop.",
    "Weigh it <less than 5 kg> first.",
    "The price(including tax) is fair.",
    "Use SAVE_20 or new_user at checkout.",
    "Use SAVE_20(valid today) now.",
    "Your seat is [14B] today.",
    "Take gate [2](upstairs) now.",
    "The sizes {S or M} are left.",
    "See https://shop.example/a_b?x=1 or www.shop.example/help today.",
    "It is 30°C and ±2% with Brand™ gel.",
    "Dial *123# or press * now.",
    "It fell to -5 or .5 there.",
    "An open [bracket or <sign stays",
    "यह <5 किलो [14B] है।",
]
CASES |= {text: [text] for text in ORDINARY}


@pytest.mark.parametrize("size", [1, 2, 5, 1000])
@pytest.mark.parametrize(("text", "clauses"), CASES.items())
def test_clauses_do_not_depend_on_how_the_stream_is_cut(text, clauses, size):
    assert split(text, size) == clauses


@pytest.mark.parametrize("first", ["जी हाँ।", "It ships today,", "It ships today.", "Really?"])
def test_the_first_clause_waits_for_no_further_token(first):
    assert ClauseSplitter().feed(first) == [first]


def test_a_reply_without_punctuation_still_starts_and_keeps_amounts_whole():
    first, second = split("word " * 11 + "Rs 2350 rupees and more words", 3)
    assert first.endswith("Rs 2350 rupees")
    assert second == "and more words"


def test_any_mixture_of_words_and_marks_keeps_its_words_however_it_is_cut():
    chance = random.Random(3)
    marks = [*"<>[](){}*_#~|,.:?-", " ", " ", " ", "\n"]
    for _ in range(300):
        words = [f"W{number}x" for number in range(12)]
        text = "".join(f"{word} {''.join(chance.choices(marks, k=2))} " for word in words)
        assert re.findall(r"W\d+x", " ".join(split(text, chance.randint(1, 9)))) == words, text
