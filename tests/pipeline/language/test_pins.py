import pytest

from haanji.pipeline.language.pins import without_pin


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("My PIN is 4821 and I need 50 bags", "My PIN is **** and I need 50 bags"),
        ("pin number four eight two one, stock please", "pin number ****, stock please"),
        ("मेरा पिन है चार आठ दो एक", "मेरा पिन है ****"),
        ("the OTP is 123456.", "the OTP is ****."),
    ],
)
def test_a_pin_is_hidden(text, kept):
    assert without_pin(text) == kept


@pytest.mark.parametrize(
    "text", ["PIN 560034", "pin code 5600", "I forgot my PIN, send 2000 bricks", "pink 4821", "spin 4821"]
)
def test_other_numbers_stay(text):
    assert without_pin(text) == text
