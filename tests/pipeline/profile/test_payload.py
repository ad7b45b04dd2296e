import pytest

from haanji.pipeline.errors import HaanjiError
from tests.pipeline.dialogue.talk import bundled, make_profile


def check(**changes):
    profile = bundled("cod-confirm")
    return profile.check_payload(profile.example_payload() | changes, "en-IN")


@pytest.mark.parametrize(
    ("typed", "amount"),
    [(2350, 2350), ("2350.00", 2350), ("₹2,350.50", 2350.5), ("Rs. 1,25,000/-", 125000), (" 99 ", 99)],
)
def test_amounts_as_people_type_them(typed, amount):
    assert check(amount=typed)["amount"] == amount


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"amount": "lots"}, "`amount` must be a number"),
        ({"amount": "23,50"}, "`amount` must be a number"),
        ({"amount": float("nan")}, "`amount` must be a number"),
        ({"amount": True}, "`amount` must be a number"),
        ({"amount": -1}, "at least 0"),
        ({"amount": "1e999999"}, "at most"),
        ({"address": " \n"}, "`address` is missing"),
        ({"address": "x" * 501}, "501 characters, and the limit is 500"),
        ({"product": {"a": 1}}, "`product` must be text"),
        ({"adress": "here"}, "did you mean `address`"),
    ],
)
def test_a_bad_payload_names_its_cause(changes, cause):
    with pytest.raises(HaanjiError, match=cause):
        check(**changes)


def test_text_is_kept_on_one_line():
    assert check(address="14 MG Road,\r\n Pune\x00")["address"] == "14 MG Road, Pune"


def test_languages():
    profile = bundled("cod-confirm")
    assert [profile.language(code) for code in (None, "en", "EN_us")] == ["hi-IN", "en-IN", "en-IN"]
    with pytest.raises(HaanjiError, match="mr-IN and ta-IN, not 'te-IN'"):
        profile.check_payload(profile.example_payload(), "te-IN")


def test_a_profile_that_needs_a_model_says_so():
    with pytest.raises(HaanjiError, match="needs a language model"):
        bundled("concierge").check_payload({"goal": "Ask"}, None, has_model=False)


def test_an_optional_placeholder_needs_a_value_or_a_fallback(tmp_path):
    profile = make_profile(
        tmp_path,
        """
        persona: Sam
        languages: [en-IN]
        payload: {shop: {required: false}, town: {required: false}}
        flow: {steps: {hello: {say: "From {{ shop or 'a shop' }} in {{ town }}.", end: true}}}
        """,
    )
    assert profile.check_payload({"town": "Pune"}, None) == {"town": "Pune"}
    with pytest.raises(HaanjiError, match=r"`town` is missing, and .* has no fallback"):
        profile.check_payload({"shop": "Acme"}, None)
