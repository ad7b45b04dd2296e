"""The phrases here are model-written. Real people's answers are in test_public_data.py."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.cues import holds_turn, listener_kind, machine_kind, may_end
from haanji.pipeline.language.understand import Understander, understand


def cases(table):
    return [(text.strip(), label) for label, texts in table.items() for text in texts.split("|")]


TO_CONFIRM = {
    "yes": """Yes, go ahead | YESSS! | that's right | sure, why not | no problem
        | please confirm it | हाँ जी | जी
        | क्यों नहीं | ठीक है भेज दो | कंपं | कंफर्म | यस | ओके | haan bhejo na | koi dikkat nahi
        | cancel नहीं करना
        | don't cancel, send it | मैंने ही किया था | haan address sahi hai | yes thanks bye
        | ha | ha ji | hello, yes, confirm it | got it, send it | ha ha kar do""",
    "no": """no | no thanks | that isn't correct | absolutely not | I don't want it | जी नहीं | नहीं चाहिए
        | mat bhejo | confirm nahi karna | ठीक नहीं है | कंपं नहीं | नहीं कैंसल कर दो
        | no, I bought one elsewhere""",
    "mixed": "yes but not to that address | हाँ लेकिन पता बदलना है | yes no | kal bhej do"
    " | yes wait | yes cancel it",
    "conditional": "yes if it comes today | हाँ अगर कल आ जाए | sahi hai to bhej do | only in blue",
    "unsure": "maybe | I'm not sure | I think so | पता नहीं | सोच के बताता हूँ | pakka nahi | ok I will confirm",
    None: """hmm | अच्छा | it's okay | I'm good | I'm all right, thanks
        | yes? | is that right | yes the blue one | ok bye | जी कहिए
        | send me the details | order kyun nahi aaya | मैंने नहीं किया था | no hurry | thank you
        | hello, yes | हेलो हाँ | हा हा हा | yeah right | wow okay | oh great | सही है ना | okay so
        | yes I | हाँ अब सही है | yes this is Priya | oh confirm | wonderful | yes continue | हां दो
        | | ... | 👍""",
}
TO_CANCEL = {
    "yes": """yes | yes I'm sure | हाँ | cancel it | cancel kar do na
        | nahi chahiye cancel kar do | हाँ नहीं चाहिए
        | I want to cancel | I don't want it cancel it""",
    "no": """no | keep it | cancel नहीं करना | cancel na karo | mat cancel karo | I don't want it cancelled
        | no need to cancel | cancel karne ki zaroorat nahi | nahi chahta cancel karna | nahi karna cancel
        | cancel karna nahi chahta | मैंने ही किया था | order theek hai""",
}
INTENTS = {
    "do_not_call": """never call me again | stop calling | दोबारा फोन मत करना | remove my number
        | don't call me or I will report you""",
    "no_recording": "I don't want to be recorded | call record mat karo",
    "wrong_number": "you have the wrong number | गलत नंबर है",
    "human": "let me speak to a real person | किसी इंसान से बात कराओ",
    "robot": "are you a robot? | am I talking to a real person | क्या आप रोबोट हैं",
    "who": "who is this | कौन बोल रहा है",
    "callback": "I'm driving | don't call me now | अभी नहीं | kal shaam paanch baje call karna",
    "repeat": "sorry? | say that again | फिर से बोलिए | samajh nahi aaya",
    "wait": "hold on | रुको | ek minute",
    "not_ordered": "I never ordered this | मैंने नहीं किया था",
    "cancel": "can you cancel it? | cancel it, it is too expensive | ऑर्डर रद्द कर दो",
    "goodbye": "ok bye",
    "hello": "hello? | नमस्ते जी",
    None: """can I cancel it later? | cancel it if it is late | cancel नहीं करना | send it to my office
        | I don't need to speak to a manager | I'm not busy | no cancel""",
}


@pytest.mark.parametrize(("text", "answer"), cases(TO_CONFIRM))
def test_answers_to_shall_i_confirm(text, answer):
    meaning = understand(text, about="confirm")
    assert meaning.answer == answer
    assert answer == "yes" or "confirm" not in meaning.intents


@pytest.mark.parametrize(("text", "answer"), cases(TO_CANCEL))
def test_answers_to_shall_i_cancel(text, answer):
    assert understand(text, about="cancel").answer == answer


@pytest.mark.parametrize(
    "text",
    [
        *("मैंने नहीं किया था", "कंपं", "confirm", "no problem", "go on", "yes I want it", "हेलो हाँ", "hi yes"),
        *("yes the address is correct", "जी", "जी ठीक है", "haan samajh gaya", "yes it is mine", "ha ha"),
        *("yes my order", "अच्छा कैंसिल", "cancelled", "yes very good", "cancel that I want it"),
    ],
)
def test_what_could_mean_either_cancels_nothing(text):
    meaning = understand(text, about="cancel")
    assert meaning.answer not in ("yes", "no")
    assert "cancel" not in meaning.intents


@pytest.mark.parametrize(("text", "intent"), cases(INTENTS))
def test_intents(text, intent):
    assert understand(text).intent == intent


def test_a_garbled_loanword_needs_a_yes_no_question():
    assert understand("कंपं", yes_no=False) == understand("कंपं", yes_no=False, about="confirm")
    assert understand("कंपं", yes_no=False).answer is None


def test_known_names_do_not_spoil_a_yes():
    assert understand("yes Priya").answer is None
    assert understand("yes I ordered the watch", names=["Steel Watch"]).answer == "yes"
    assert understand("yes Priya", names=["Priya"]).answer == "yes"


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["yes", "haan ji", "ठीक है", "confirm it", "cancel it"]),
    st.sampled_from(["but", "if", "लेकिन", "agar", "maybe", "शायद", "zzqx", "?"]),
    st.text(max_size=20),
    st.sampled_from([None, "confirm", "cancel"]),
)
def test_nothing_said_after_a_reservation_restores_a_yes(yes, reservation, rest, about):
    assert understand(f"{yes} {reservation} {rest}", about=about).answer != "yes"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("can you speak in English", "en"),
        ("हिंदी में बोलिए", "hi"),
        ("english nahi aati", "hi"),
        ("I don't know Hindi", "en"),
    ],
)
def test_language_requests(text, code):
    meaning = understand(text)
    assert (meaning.intent, meaning.language) == ("language", code)


SPOKEN_IN = {
    "en-IN": "when will you deliver this to my house",
    "hi-IN": "ये कितने दिन में आएगा | mujhe ye order nahi chahiye",
    None: "okay | yes sir | ओके थैंक यू | haan ji | order cancel please",
}


@pytest.mark.parametrize(("text", "lang"), cases(SPOKEN_IN))
def test_only_a_real_sentence_shows_a_language(text, lang):
    assert Understander().detect_language(text, ["hi-IN", "en-IN"]) == lang


def test_a_profiles_own_intents():
    reader = Understander({"stock": ["check stock", "kitna bacha hai"], "cancel": ["scrap"]})
    assert reader.understand("सीमेंट kitna bacha है?").intent == "stock"
    assert reader.understand("don't check stock").negated == {"stock"}
    assert reader.understand("scrap it", about="cancel").answer == "yes"
    assert understand("kitna bacha hai").intent is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_new_language_is_a_folder(tmp_path, encoding):
    (tmp_path / "ta").mkdir()
    lines = "yes: ஆமாம், சரி\r\nnot_after: [வேண்டாம்]\r\ncontrast: ஆனால்\r\ntrailing: ஆனால்\r\n"
    (tmp_path / "ta" / "words.yaml").write_bytes(lines.encode(encoding))
    reader = Understander(folder=tmp_path)
    assert reader.understand("ஆமாம் sir").answer == "yes"
    assert reader.understand("cancel வேண்டாம்").negated == {"cancel"}
    assert holds_turn("சரி ஆனால்", tmp_path)


def test_a_mistyped_section_is_named(tmp_path):
    (tmp_path / "ta").mkdir()
    (tmp_path / "ta" / "words.yaml").write_text("unsrue: x")
    with pytest.raises(HaanjiError, match=r"words.yaml.*`unsrue`.*`unsure`"):
        Understander(folder=tmp_path)


OVER_THE_AGENT = {
    "backchannel": "haan haan haan | ji ji | Mm-hmm. | uh-huh | अच्छा ठीक है | no problem"
    " | thanks, bye | go ahead",
    "objection": "no | नहीं | ruko | nahi chahiye | stop | wait | that's wrong | yes but | sorry what",
    "other": "hello | my son took the phone",
    "empty": "...",
}
RECORDINGS = {
    "voicemail": "Hi, you've reached Asha | please leave a message after the tone | बीप के बाद अपना संदेश छोड़ें",
    "network": "The number you are calling is switched off | आप जिस नंबर से संपर्क करना चाहते हैं",
    "screening": "If you record your name and reason for calling, I'll see if this person is available",
    "hold": "the person you are speaking with has put your call on hold | कृपया लाइन पर बने रहें",
    None: "I am busy, call later | I am not available now | who is calling | hold on | मैं अभी व्यस्त हूँ",
}


@pytest.mark.parametrize(("text", "kind"), cases(OVER_THE_AGENT))
def test_words_spoken_over_the_agent(text, kind):
    assert listener_kind(text) == kind


@pytest.mark.parametrize(("text", "kind"), cases(RECORDINGS))
def test_recordings_are_told_from_people(text, kind):
    assert machine_kind(text) == kind


@pytest.mark.parametrize(
    ("text", "holds"), cases({True: "Yes, but... | हाँ लेकिन | और | send it to", False: "yes | what for? |"})
)
def test_trailing_words_hold_the_turn(text, holds):
    assert holds_turn(text) == holds


def test_a_preposition_may_end_a_sentence_but_a_conjunction_may_not():
    assert may_end("what is it for") and holds_turn("what is it for")
    assert not any(may_end(text) for text in ("yes but", "हाँ लेकिन", "instead of", "sahi hai to", "yes"))


@pytest.mark.parametrize(
    ("text", "consents"),
    [
        *((text, False) for text in ["okay", "hmm okay", "right", "ठीक है", "yes that's my address"]),
        *((text, True) for text in ["yes", "okay go ahead", "ठीक है कर दो", "okay cancel it"]),
    ],
)
def test_an_acknowledgement_confirms_but_only_an_explicit_yes_cancels(text, consents):
    assert (understand(text, about="cancel").answer == "yes") == consents
    assert consents or understand(text, about="confirm").answer == "yes"
