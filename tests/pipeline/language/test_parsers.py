from datetime import date, datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haanji.pipeline.language.choices import parse_choice
from haanji.pipeline.language.numbers import parse_digits, parse_number
from haanji.pipeline.language.speakable import say_digits, say_when, speakable
from haanji.pipeline.language.when import parse_callback, parse_date, parse_time

ZONE = ZoneInfo("Asia/Kolkata")
NOW = datetime(2027, 1, 5, 15, 10, tzinfo=ZONE)  # A Tuesday.
quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
languages = st.sampled_from(["en-IN", "hi-IN"])

DIGITS = {
    "five six double zero three four": "560034",
    "it's 560 034.": "560034",
    "५६००३४": "560034",
    "paanch chhe shunya shunya teen char": "560034",
    "five, six, oh, oh, three, for": "560034",
    "for one won double oh one": "411001",
    "fifty six double zero thirty four": "560034",
    "four hundred, triple one": "400111",
    "change it to five six": "56",
    "oh, 560034 for delivery": "560034",
    "one two three sorry one two four": "124",
    "it is 560035 not 560034": "560035",
    "ek minute, likh do do teen": "23",
    "one second please": "",
    "I do": "",
}
NUMBERS = {
    "dedh sau": "150",
    "ढाई हज़ार": "2500",
    "saadhe teen lakh": "350000",
    "sava sau": "125",
    "two thousand three fifty": "2350",
    "a hundred and five bags": "105",
    "Rs. 1,25,000.50": "125000.50",
    "two point five tonnes": "2.5",
    "two and a half": "2.5",
    "half a dozen": "6",
    "do kilo bhej do": "2",
    "twenty, no, thirty": "30",
    "for": "4",
    "-5": "-5",
    "five or six": None,
    "not five": None,
    "none": None,
}
CALLBACKS = {
    "kal shaam paanch baje": "01-06 17:00",
    "कल सुबह साढ़े दस बजे कॉल करना": "01-06 10:30",
    "after six": "01-05 18:00",
    "chhe baje ke baad": "01-05 18:00",
    "I'm busy till 6": "01-05 18:00",
    "call me at 9": "01-05 21:00",
    "at two": "01-06 14:00",
    "tomorrow at 9": "01-06 09:00",
    "tomorrow 5:30 p.m.": "01-06 17:30",
    "five thirty": "01-05 17:30",
    "quarter to five": "01-05 16:45",
    "half past four": "01-05 16:30",
    "dedh baje": "01-06 13:30",
    "sava baje": "01-06 13:15",
    "paune chhe baje": "01-05 17:45",
    "between 5 and 6": "01-05 17:00",
    "5 to 6 pm": "01-05 17:00",
    "5-6 baje": "01-05 17:00",
    "in an hour": "01-05 16:10",
    "in half an hour": "01-05 15:40",
    "do ghante baad": "01-05 17:10",
    "10 minute mein": "01-05 15:20",
    "thodi der baad": "01-05 15:40",
    "do din baad": "01-07 11:00",
    "tomorrow": "01-06 11:00",
    "parso": "01-07 11:00",
    "tonight": "01-05 20:00",
    "this afternoon": "01-05 15:55",
    "in the morning": "01-06 10:00",
    "tomorrow at noon": "01-06 12:00",
    "Friday evening": "01-08 18:00",
    "next week Wednesday": "01-13 11:00",
    "aaj nahi kal": "01-06 11:00",
    "abhi nahi shaam ko": "01-05 18:00",
    "abhi busy hoon kal call karna": "01-06 11:00",
    "not today, tomorrow at four": "01-06 16:00",
    "I am busy call me tomorrow": "01-06 11:00",
    "I can't talk now call tomorrow": "01-06 11:00",
    "tomorrow at five, no, six": "01-06 18:00",
    "kal paanch baje nahi, chhe baje": "01-06 18:00",
    "don't call tomorrow": None,
    "not tomorrow morning": None,
    "kal call mat karna": None,
    "Monday or Wednesday": None,
    "yesterday": None,
    "today at 10 am": None,
    "at 25:00": None,
    "I ordered two shirts": None,
    "later": None,
    "call kar do": None,
}
DATES = {
    "the twenty first of March": date(2027, 3, 21),
    "Jan 3rd": date(2028, 1, 3),
    "15 tareekh": date(2027, 1, 15),
    "on the 2nd": date(2027, 2, 2),
    "पंद्रह अगस्त": date(2027, 8, 15),
    "4/2/2027": date(2027, 2, 4),
    "2026-12-25": date(2026, 12, 25),
    "25 December twenty twenty six": date(2026, 12, 25),
    "Friday the 15th": date(2027, 1, 15),
    "Tuesday": date(2027, 1, 12),
    "last Friday": date(2027, 1, 1),
    "day after tomorrow": date(2027, 1, 7),
    "31 February": None,
    "I may go": None,
}
SITES = {"A": ["site a", "Andheri"], "B": ["site b", "Bandra East"], "C": ["tower 2", "Powai"]}
CHOICES = {
    "site B please": "B",
    "A": "A",
    "a please": "A",
    "it's for andheri": "A",
    "andhery": "A",
    "bandra": "B",
    "tower two": "C",
    "the second one": "B",
    "aakhri wala": "C",
    "3": "C",
    "not Andheri, Powai": "C",
    "andheri nahi powai": "C",
    "Andheri, no, Powai": "C",
    "not Powai": None,
    "andheri or powai": None,
    "maybe Powai": None,
    "give me a moment": None,
    "site": None,
    "the fourth": None,
}


@pytest.mark.parametrize(("text", "digits"), DIGITS.items())
def test_digits(text, digits):
    assert parse_digits(text) == digits


@pytest.mark.parametrize(("text", "number"), NUMBERS.items())
def test_numbers(text, number):
    assert parse_number(text) == (number and Decimal(number))


@pytest.mark.parametrize(("text", "moment"), CALLBACKS.items())
def test_callback_times(text, moment):
    found = parse_callback(text, NOW)
    assert (found and found.strftime("%m-%d %H:%M")) == moment
    assert found is None or found.tzinfo is ZONE


@pytest.mark.parametrize(("text", "day"), DATES.items())
def test_dates(text, day):
    assert parse_date(text, NOW) == day


@pytest.mark.parametrize(("text", "key"), CHOICES.items())
def test_choices(text, key):
    assert parse_choice(text, SITES) == key


def test_times_of_day():
    assert parse_time("nine oh five") == time(9, 5)
    assert parse_time("raat baarah baje") == time(0, 0)
    assert parse_time("07:15") == time(7, 15)
    assert parse_time("tomorrow") is None


def test_a_delay_is_real_time_across_a_clock_change():
    now = datetime(2027, 3, 14, 1, 30, tzinfo=ZoneInfo("America/New_York"))
    assert parse_callback("in one hour", now).strftime("%H:%M") == "03:30"


@quick
@given(st.integers(0, 10**10), languages)
def test_spoken_amounts_are_read_back(number, lang):
    assert parse_number(speakable(f"₹{number}", lang)) == number


@quick
@given(st.text("0123456789", min_size=1, max_size=12), languages)
def test_spoken_digits_are_read_back(digits, lang):
    assert parse_digits(say_digits(digits, lang)) == digits


@quick
@given(st.dates(date(2027, 1, 6), date(2027, 9, 1)), st.integers(5, 22), st.integers(0, 59), languages)
def test_spoken_moments_are_read_back(day, hour, minute, lang):
    moment = datetime.combine(day, time(hour, minute), ZONE)
    assert parse_callback(speakable(say_when(moment, lang, NOW), lang), NOW) == moment


PIECES = """kal nahi not no at to half past saadhe sava baje 5 12 0 99 1,2 5:30 1.5
hundred lakh point may 31 / - , in hour week"""


@settings(quick, max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=4), max_size=9).map(" ".join))
def test_any_words_give_an_answer_or_none(text):
    assert not parse_digits(text).strip("0123456789")
    assert isinstance(parse_number(text), Decimal | None)
    assert parse_choice(text, SITES) in (*SITES, None)
    assert (moment := parse_callback(text, NOW)) is None or moment > NOW
