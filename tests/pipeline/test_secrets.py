import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haanji.control.calls.log import AttemptLog
from haanji.control.gateway.audit import audit_of
from haanji.pipeline.record import Turn
from haanji.pipeline.secrets import Secrets
from tests.control.gateway.support import live, make_profile

TOOLS = """
from pydantic import SecretStr

@tool
async def unlock(ctx: ToolContext, pin: SecretStr):
    return {"open": pin.get_secret_value() == "4821", "echo": f"got {pin.get_secret_value()}"}

@tool
async def note(ctx: ToolContext, text: str):
    return {"length": len(text)}
"""


def stored(words, question="", **profile):
    secrets = Secrets(**profile)
    secrets.agent_said(question)
    return secrets.mask(words)


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("my UPI PIN is 482913", "my UPI PIN is ****"),
        ("482913 is my ATM pin, okay?", "**** is my ATM pin, okay?"),
        ("the PIN for my debit card is 4 8 2 1.", "the PIN for my debit card is ****."),
        ("My PIN? Let me check. It's 48-21", "My PIN? Let me check. It's ****"),
        ("pin double four two one for the card", "pin **** for the card"),
        (
            "my pin is 4821, no sorry, 4812, and I need 5000 bags",
            "my pin is ****, no sorry, ****, and I need 5000 bags",
        ),
        ("I got the OTP. It says 482913", "I got the OTP. It says ****"),
        ("I need 2000 safety pins", "I need 2000 safety pins"),
        ("My PIN is 4821 and I need 50 bags", "My PIN is **** and I need 50 bags"),
        ("pin number four eight two one, stock please", "pin number ****, stock please"),
        ("मेरा पिन है चार आठ दो एक", "मेरा पिन है ****"),
        ("the OTP is 123456.", "the OTP is ****."),
        ("cvv 123", "cvv ****"),
        ("my pin code is 4821", "my pin code is ****"),
        ("mera UPI ka pin 482913 hai", "mera UPI ka pin **** hai"),
        ("मेरा यूपीआई पिन ४८२९१३ है", "मेरा यूपीआई पिन **** है"),
        ("चार आठ दो एक मेरा पिन है", "**** मेरा पिन है"),
        ("আমার পিন ৪৮২১", "আমার পিন ****"),
    ],
)
def test_a_volunteered_pin_is_hidden(words, kept):
    assert stored(words, names=["address"]) == kept


@pytest.mark.parametrize(
    ("question", "words", "kept"),
    [
        ("What's your PIN?", "4821", "****"),
        (
            "I need your six digit PIN. Go ahead.",
            "it's 482913 and check my balance",
            "it's **** and check my balance",
        ),
        ("Please tell me the code that we sent.", "four eight", "****"),
        ("कृपया अपना पिन बताइए।", "चार आठ दो एक", "****"),
        ("Please enter your PIN code.", "4821", "****"),
        ("What is your PIN code?", "411001", "411001"),
        ("What is the address, with its PIN?", "14 MG Road, PIN 411001", "14 MG Road, PIN 411001"),
        ("Your PIN is verified. Which order is it?", "1042", "1042"),
        ("You'll get an OTP by text. How many bags?", "2000", "2000"),
        ("How can I help?", "send the OTP to 98765 43210", "send the OTP to 98765 43210"),
    ],
)
def test_the_question_decides_what_a_number_is(question, words, kept):
    assert stored(words, question, in_tools=True) == kept


@pytest.mark.parametrize(
    "words",
    [
        "PIN 560034",
        "new address, pin code 5600",
        "I forgot my PIN, send 2000 bricks",
        "pink 4821",
        "spin 4821",
    ],
)
def test_other_numbers_stay(words):
    assert stored(words, names=["address"]) == words


def test_six_digits_are_a_postal_code_only_where_addresses_come_up():
    assert stored("the PIN is 560034", names=["delivery_address"]) == "the PIN is 560034"
    assert stored("the PIN is 560034", names=["table"]) == "the PIN is ****"


def test_a_pin_is_still_expected_after_a_nudge_or_an_offer():
    secrets = Secrets()
    for line in ("What's your PIN?", "Are you still there?"):
        secrets.agent_said(line)
    assert secrets.for_model("yes, 4821") == "yes, [secret 1]"
    secrets.for_model("let me give you the other PIN")
    secrets.agent_said("Go ahead.")
    assert secrets.for_model("7733") == "[secret 2]"


def test_a_password_reaches_its_tool_whole():
    secrets = Secrets()
    assert secrets.for_model("my password is Tiger@2024, thanks") == "my password is [secret 1], thanks"
    assert secrets.reveal("[secret 1]") == "Tiger@2024"


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(
            ["pin", "otp", "48", "4821", "for", "two", ",", "?", "a1b2", "-", "१", "double", "no"]
        )
        | st.text(max_size=3)
    )
)
def test_any_words_can_be_masked(words):
    for text in (" ".join(words), "".join(words)):
        assert "773399" not in stored(f"{text} so 773399", "What's your PIN?")
        assert "773399" not in stored(f"My OTP is 773399 please {text}")


def test_a_profiles_own_language_is_heeded(tmp_path):
    (tmp_path / "es").mkdir()
    (tmp_path / "es" / "secrets.yaml").write_text("secret: clave\n")
    assert stored("mi clave es 4821", folder=tmp_path) == "mi clave es ****"


async def test_a_tool_gets_the_pin_that_a_model_never_saw(store, tmp_path):
    gateway = await live(store, make_profile(tmp_path, tools=TOOLS))
    shown = gateway.secrets.for_model("my PIN is four eight two one")
    assert shown == "my PIN is [secret 1]"
    result = await gateway.run("unlock", {"pin": "[secret 1]"}, source="model", words=shown)
    assert result.data == {"open": True, "echo": "got ****"}
    assert (await gateway.run("note", {"text": shown}, source="model")).data == {"length": len(shown)}
    assert (await gateway.run("unlock", {"pin": "[secret 7]"}, source="model")).missing == ("pin",)


async def test_a_pin_known_only_when_a_tool_takes_it_is_removed_from_what_was_stored(store, tmp_path):
    gateway = await live(store, make_profile(tmp_path, tools=TOOLS))
    log = AttemptLog(store.journal, gateway.call.id, gateway.call.attempt_id)
    gateway.secrets.watch(log.redact)
    log.turn(Turn("caller", "the magic number is four eight two one"))
    log.event("reading", text="it is 4821")
    log.flush()
    await gateway.run("note", {"text": "says 4821"}, source="model", words="it is 4821")
    await gateway.run("unlock", {"pin": 4821}, source="model")
    await gateway.run("note", {"text": "done"}, source="model")
    assert await store.pool.fetchval("select text from turns") == "the magic number is ****"
    assert await store.pool.fetchval("select data from events") == {"text": "it is ****"}
    first = (await audit_of(store, gateway.call.id))[0]
    assert "4821" not in json.dumps([first["words"], first["arguments"]])
