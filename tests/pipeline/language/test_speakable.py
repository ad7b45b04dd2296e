import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.numbers import parse_number
from haanji.pipeline.language.preload import preload
from haanji.pipeline.language.products import Products
from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.profile.profile import built_in_lines
from tests.support import ROOT

HINDI = {
    "₹2,350": "दो हज़ार तीन सौ पचास रुपए",
    "₹1,25,000.": "एक लाख पच्चीस हज़ार रुपए.",
    "₹1.50 और ₹0.5": "एक रुपया पचास पैसे और पचास पैसे",
    "₹499 रुपये": "चार सौ निन्यानबे रुपए",
    "PIN 560034": "PIN पाँच छह शून्य शून्य तीन चार",
    "पुणे 411001 पर": "पुणे चार एक एक शून्य शून्य एक पर",
    "कल शाम 5:30 बजे": "कल शाम पाँच बजकर तीस मिनट",
    "नमस्ते {name} जी": "नमस्ते जी",
}
ENGLISH = {
    "Rs. 2,350.50": "two thousand three hundred fifty rupees and fifty paise",
    "₹1.5 crore": "one point five crore rupees",
    "order #1042, Flat B-204": "order one zero four two, Flat B two zero four",
    "98765 43210": "nine eight seven six five four three two one zero",
    "2027-01-05 at 17:05": "fifth of January two thousand twenty seven at five oh five PM",
    "2-3 days, 10% off": "two to three days, ten percent off",
    "10 am-6 pm": "ten AM to six PM",
    "the 21st": "the twenty first",
}


@pytest.mark.parametrize(("text", "spoken"), HINDI.items())
def test_hindi(text, spoken):
    assert speakable(text, "hi-IN") == spoken


@pytest.mark.parametrize(("text", "spoken"), ENGLISH.items())
def test_english(text, spoken):
    assert speakable(text, "en-IN") == spoken


def test_lakhs_are_indian():
    assert speakable("$1,200,000", "en-US") == "one million two hundred thousand dollars"


def test_an_unfinished_language_is_refused_before_any_call(tmp_path):
    (tmp_path / "te").mkdir()
    (tmp_path / "te" / "speech.yaml").write_text("months: a b")
    with pytest.raises(HaanjiError, match=r"speech.yaml needs the sections numbers"):
        preload(["te-IN"], tmp_path)


def test_a_profiles_own_numbers_replace_a_bundled_languages(tmp_path):
    (tmp_path / "ta").mkdir()
    numbers = " ".join("n" + "x" * n for n in range(100))
    (tmp_path / "ta" / "speech.yaml").write_text(f"numbers: {numbers}\nscales: {{100: hundred}}")
    assert speakable("201", "ta-IN", tmp_path) == "nxx hundred nx"


@pytest.mark.parametrize(
    ("text", "lang", "said"),
    [
        ("₹2,350", "mr-IN", "दोन हजार तीनशे पन्नास रुपये"),
        ("₹100, ₹1,25,101", "mr-IN", "शंभर रुपये, एक लाख पंचवीस हजार एकशे एक रुपये"),
        ("2027-03-02", "mr-IN", "दोन मार्च दोन हजार सत्तावीस"),
        ("₹2,350", "ta-IN", "இரண்டாயிரத்து முந்நூற்று ஐம்பது ரூபாய்"),
        ("₹900, ₹1,00,042", "ta-IN", "தொள்ளாயிரம் ரூபாய், ஒரு லட்சத்து நாற்பத்து இரண்டு ரூபாய்"),
        ("India226401", "en-IN", "India two two six four zero one"),
        ("5*3 metres, <5 kg", "en-IN", "five times three metres, less than five kg"),
        ("SAVE_20 at [14B]", "en-IN", "SAVE underscore twenty at (fourteen B)"),
        ("See https://shop.in/faq.", "en-IN", "See shop dot in slash faq."),
        ("a.rao92@gmail.com", "en-IN", "a dot rao nine two at gmail dot com"),
    ],
)
def test_amounts_signs_and_addresses(text, lang, said):
    assert speakable(text, lang) == said


@pytest.mark.parametrize("lang", ["mr-IN", "ta-IN"])
def test_an_amount_is_heard_as_it_was_said(lang):
    for amount in (*range(0, 1200, 7), 2350, 10_000, 21_000, 99_999, 125_000):
        assert parse_number(speakable(f"₹{amount}", lang)) == amount


def test_every_bundled_language_has_every_built_in_line():
    assert all(texts.keys() == {"en", "hi", "mr", "ta"} for texts in built_in_lines(None).values())


PIECES = [*"0123456789०५₹$#{}.,:-/+% ", "am", "PIN ", "th", "वां", " May ", "Rs", "9" * 30]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join), st.sampled_from(["hi-IN", "en-IN"]))
def test_no_numeral_or_brace_reaches_the_voice(text, lang):
    assert not any(char.isdecimal() or char in "{}" for char in speakable(text, lang))


def command(*arguments, given):
    program = [sys.executable, "-c", "from haanji.cli import main; main()", "speakable", *arguments]
    return subprocess.run(program, input=given, capture_output=True, cwd=ROOT, timeout=120)


def test_the_command_gives_a_line_for_each_line():
    done = command("--lang", "hi-IN", given="\ufeff₹5\r\n\r\n12".encode())
    assert done.stdout.decode() == "पाँच रुपए\n\nबारह\n"


def test_the_command_names_a_language_that_it_lacks():
    done = command("--lang", "xx", given=b"1")
    assert done.returncode == 2
    assert b"'xx'" in done.stderr


TABLE = ROOT / "profiles" / "cod-confirm" / "products.yaml"


@pytest.mark.parametrize(
    ("title", "lang", "noun"),
    [
        ("Brand Polarized UV400 Gold Frame Aviator Sunglasses for Men and Women", "hi-IN", "चश्मे"),
        ("Retro SUNGLASSES with Leather Case", "en-IN", "sunglasses"),
        ("Acme | Steel Watches (Pack of 2)", "en-IN", "watch"),
        ("Silicone Watch Strap - Black", "en-IN", "watch strap"),
        ("Gold Sunglasses; Slim Wallet; 3 more", "en-IN", "sunglasses, wallet and 3 more items"),
        ("Blue Kurta; Red Kurta", "hi-IN", "कुर्ते और 1 अन्य चीज़"),
    ],
)
def test_a_title_becomes_its_noun(title, lang, noun):
    assert Products.load(TABLE).noun(title, lang) == noun


def test_an_unknown_title_is_cut_short_with_a_warning(caplog):
    assert Products.load(TABLE).noun("Acme Pro Cleaning Kit for Sunglasses", "en-IN") == "Acme Cleaning Kit"
    title = "Trending 2-fold classy Steel Garlic Press (Pack of 2) 250g"
    assert Products.load(TABLE).noun(title, "en-IN") == "Steel Garlic Press"
    assert "Acme Pro Cleaning Kit" in caplog.text


def test_a_shops_table_wins(tmp_path):
    own = tmp_path / "products.local.yaml"
    own.write_text("sunglasses: {en: shades}")
    assert Products.load(TABLE, own, tmp_path / "absent.yaml").noun("Big Sunglasses", "en-IN") == "shades"
    own.write_text("sunglasses: shades")
    with pytest.raises(HaanjiError, match=r"products.local.yaml.*sunglasses"):
        Products.load(own)


@pytest.mark.parametrize(
    ("text", "lang", "said"),
    [
        ("Opp. Bus Stn, MG Rd.", "en-IN", "opposite Bus Station, MG Road."),
        ("Sec-7, Thane (W) 400601", "en-IN", "Sector seven, Thane (W) four zero zero six zero one"),
        ("H.No. 8-2-9", "en-IN", "House number eight dash two dash nine"),
        ("OD1234567", "en-IN", "OD one two three four five six seven"),
        ("No. Jan said 2", "en-IN", "No. Jan said two"),
        ("Rs.10 lakh, 15 Jan", "hi-IN", "दस लाख रुपए, पंद्रह जनवरी"),
        ("31/12/26", "hi-IN", "इकतीस दिसंबर दो हज़ार छब्बीस"),
    ],
)
def test_short_forms_and_codes(text, lang, said):
    assert speakable(text, lang) == said
