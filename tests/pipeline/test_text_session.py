import pytest

from haanji.pipeline.text_session import run_text_session
from haanji.pipeline.turns.settings import TurnSettings
from haanji.telephony.events import Answered, Digit, Ended, EndReason, Interrupted, MachineDetected, Words
from haanji.telephony.line import LineInfo, TextLine
from tests.pipeline.dialogue.talk import make_profile, talking
from tests.pipeline.dialogue.test_steps import PROFILE, TOOLS

HANG_UP = Ended(EndReason.CALLER_HANGUP)


class Caller(TextLine):
    """Takes one step each time that the agent's turn ends. A step is words, an event, or a list of them."""

    def __init__(self, steps, first=None, transfers=False):
        super().__init__(LineInfo("test", "outbound", "+919800000001"))
        self.steps, self.heard, self.transfers = list(steps), [], transfers
        self.emit(first or Answered())

    async def say(self, text, lang):
        self.heard.append(text)

    async def end_turn(self):
        step = self.steps.pop(0) if self.steps else []
        for event in step if isinstance(step, list) else [step]:
            self.emit(Words(event) if isinstance(event, str) else event)

    async def transfer(self, target, summary=None):
        return self.transfers

    async def hangup(self):
        self.emit(Ended(EndReason.COMPLETED))


async def call(line, profile="cod-confirm", **options):
    async with talking(profile, greet=False) as talk:
        ending = await run_text_session(line, talk.dialogue, talk.log, **options)
    assert line.ended.done()
    return ending, talk


async def test_a_whole_call_is_logged_in_order():
    line = Caller(["Yes", "Yes"])
    line.voiced = True
    ending, talk = await call(line)
    assert [turn.role for turn in talk.log.turns] == ["agent", "caller", "agent", "caller", "tool", "agent"]
    assert (ending.reason, talk.outcome) == (EndReason.COMPLETED, "confirmed")
    assert "₹2,350" in talk.log.turns[2].text and "₹" not in " ".join(line.heard)


async def test_a_chat_is_sent_the_written_form():
    await call(line := Caller(["Yes", HANG_UP]))
    assert "₹2,350" in " ".join(line.heard)


async def test_only_what_was_heard_is_kept_and_a_yes_over_it_is_no_consent():
    ending, talk = await call(Caller(["Yes", [Interrupted("Thank you. Your order"), "Yes"], HANG_UP]))
    assert (talk.log.turns[2].text, talk.log.turns[2].interrupted) == ("Thank you. Your order", True)
    assert (ending.reason, talk.outcome) == (EndReason.CALLER_HANGUP, None)


@pytest.mark.parametrize("twice", [["Yes", "Yes"], [Digit("1"), Digit("1")]])
async def test_a_yes_sent_before_the_question_is_no_consent(twice):
    _, talk = await call(Caller([twice, [], HANG_UP]))
    assert talk.outcome is None


@pytest.mark.parametrize(
    ("after", "outcome"),
    [("Thanks", "confirmed"), ("No, wait", "human"), ([Interrupted("Thank"), HANG_UP], "human")],
)
async def test_words_over_the_farewell(after, outcome):
    _, talk = await call(Caller(["Yes", "Yes", after, HANG_UP]))
    assert talk.outcome == outcome


async def test_silence_and_the_time_limit_end_the_call():
    (line := Caller([])).silence_s = 6
    ending, _ = await call(line, settings=TurnSettings.model_construct(silence_s=0.01))
    assert ending.reason == EndReason.SILENCE and line.heard.count("Do you have a minute?") == 3
    ending, _ = await call(line := Caller([]), settings=TurnSettings.model_construct(max_call_s=0.02))
    assert ending.reason == EndReason.TIME_LIMIT and line.heard[-1] == "Goodbye."


@pytest.mark.parametrize("machine", [MachineDetected(), "Please leave a message after the tone"])
async def test_a_machine_hears_no_details(machine):
    ending, _ = await call(line := Caller([machine]))
    assert ending.reason == EndReason.VOICEMAIL and "sunglasses" not in " ".join(line.heard)


@pytest.mark.parametrize("machine", [MachineDetected(), "Please leave a message after the tone"])
async def test_machine_detection_can_be_turned_off(machine):
    steps = [[machine, HANG_UP]]
    ending, _ = await call(Caller(steps), settings=TurnSettings(detect_machines=False))
    assert ending.reason == EndReason.CALLER_HANGUP


@pytest.mark.parametrize(
    "words", ["I can't take your call now because I'm driving", "Please try after some time"]
)
async def test_a_person_who_talks_like_a_recording_is_answered(words):
    ending, talk = await call(Caller([words, HANG_UP]))
    assert ending.reason in (EndReason.CALLER_HANGUP, EndReason.COMPLETED)
    assert talk.log.turns[-1].role == "agent"


async def test_a_mailbox_behind_a_screener_is_found():
    steps = ["State your name and the reason for calling", "Thanks", "Please reply after the tone", HANG_UP]
    ending, _ = await call(line := Caller(steps))
    assert ending.reason == EndReason.VOICEMAIL and "sunglasses" not in " ".join(line.heard)


async def test_too_few_keys_are_a_turn_after_next_digit_ms(tmp_path):
    profile = make_profile(tmp_path, PROFILE, tools_py=TOOLS)
    line = Caller(["Balance", [Digit("4"), Digit("8")], HANG_UP])
    settings = TurnSettings.model_construct(next_digit_ms=10, max_call_s=2.4)  # Under the default wait.
    _, talk = await call(line, profile, settings=settings)
    assert [turn.text for turn in talk.log.turns if turn.role == "caller"] == ["Balance", "[secret]"]


async def test_a_call_that_is_not_answered():
    ending, talk = await call(Caller([], first=Ended(EndReason.CONGESTION, rung=False)))
    assert (ending.reason, ending.answered, ending.rung, talk.log.turns) == ("congestion", False, False, [])


async def test_a_refused_recording_is_not_kept():
    ending, _ = await call(Caller(["Please don't record this", HANG_UP]))
    assert not ending.may_keep_recording


async def test_keys_make_one_secret_turn_and_transfers_end_the_call(tmp_path):
    profile = make_profile(tmp_path, PROFILE, tools_py=TOOLS)
    line = Caller(["Balance", [Digit(key) for key in "4821#"], Digit("9")], transfers=True)
    ending, talk = await call(line, profile)
    assert [turn.text for turn in talk.log.turns if turn.role == "caller"] == ["Balance", "[secret]", "9"]
    assert "You have 50 points." in line.heard and ending.reason == EndReason.TRANSFERRED


@pytest.mark.parametrize(
    ("steps", "kept"),
    [
        (["Hello"], True),
        (["Balance", "4821"], False),
        (["Balance"], False),  # The caller may have said it and hung up before the carrier sent the words.
        (["My PIN is 4821"], False),
    ],
)
async def test_a_recording_that_may_hold_a_pin_is_not_kept(tmp_path, steps, kept):
    ending, _ = await call(Caller([*steps, HANG_UP]), make_profile(tmp_path, PROFILE, tools_py=TOOLS))
    assert ending.may_keep_recording == kept
