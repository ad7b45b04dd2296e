import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import phonenumbers
import pytest

from haanji.control.dialer.hours import QuietHours
from haanji.control.phones import parse_any_phone, parse_phone, zones_of
from haanji.pipeline.errors import HaanjiError


@pytest.mark.parametrize(
    "typed",
    [
        *("+91 98765 43210", "098765-43210", "9876543210", "919876543210", "0091 9876543210", "9876543210.0"),
        *(
            "(+91) 98765.43210",
            "+91 098765 43210",
            "९८७६५४३२१०",
            "\u202a+91 98765\u00a043210\u202c",
            "tel:+919876543210",
        ),
    ],
)
def test_numbers_as_people_type_them(typed):
    assert parse_phone(typed, "IN") == ("+919876543210", "IN")


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "9.19E+11",
        "9,19877E+11",
        "987654321",
        "98765 4321O",
        "1800FLOWERS",
        "9876543210/9876543211",
        "9876543210#2",
    ],
)
def test_doubtful_numbers_are_refused(typed):
    with pytest.raises(HaanjiError):
        parse_phone(typed, "IN")


def test_a_slip_of_a_digit_is_not_taken_for_a_foreign_number():
    with pytest.raises(HaanjiError, match="not a valid"):
        parse_phone("5112345678", "US")


def test_the_short_cut_for_mobiles_agrees_with_the_library():
    dice = random.Random(3)

    def read(parse, text, country):
        try:
            return parse(text, country)
        except HaanjiError:
            return None

    for country in [*sorted(phonenumbers.SUPPORTED_REGIONS), *["IN"] * 100]:
        example = phonenumbers.example_number_for_type(country, phonenumbers.PhoneNumberType.MOBILE)
        for _ in range(10 if example else 0):
            digits = "".join(
                d if dice.random() < 0.5 else dice.choice("0123456789") for d in str(example.national_number)
            )
            text = dice.choice(["", "0", f"+{example.country_code} ", str(example.country_code)]) + digits
            assert read(parse_phone, text, country) == read(parse_any_phone, text, country), (text, country)


def test_any_text_gives_a_number_or_a_clear_error():
    dice = random.Random(1)
    for _ in range(2000):
        text = "".join(dice.choices("0123456789999+-. ()eE,;x#\0९", k=dice.randrange(18)))
        try:
            phone, _ = parse_phone(text, "IN")
        except HaanjiError:
            continue
        assert parse_phone(phone, "US")[0] == phone


@pytest.mark.parametrize("span", ["20:00-10:00", "13:00-14:30", "21:00-24:00", "0:00-8:00"])
def test_the_next_opening_is_the_first_time_that_is_quiet_nowhere(span):
    hours, dice = QuietHours.parse(span), random.Random(2)
    zones = [ZoneInfo("America/New_York"), ZoneInfo("America/Los_Angeles")]
    start, end = (part.zfill(5) for part in span.split("-"))

    def quiet(moment):
        clocks = [f"{moment.astimezone(zone):%H:%M}" for zone in zones]
        return any(start <= clock < end if start < end else not end <= clock < start for clock in clocks)

    for _ in range(100):  # Across the night when the clocks go forward.
        moment = expected = datetime(2027, 3, 13, tzinfo=UTC) + timedelta(minutes=30 * dice.randrange(144))
        while quiet(expected):
            expected += timedelta(minutes=30)
        assert hours.next_open(moment, zones) == expected


@pytest.mark.parametrize("span", ["8pm-10am", "8:00-10:00", "25:00-10:00", "20:61-10:00", "20:00"])
def test_bad_quiet_hours(span):
    with pytest.raises(ValueError, match="20:00-10:00"):
        QuietHours.parse(span)


def test_a_number_that_is_too_new_to_be_known_keeps_its_countrys_hours():
    assert [zone.key for zone in zones_of("+915000000001", None, "US")] == ["Asia/Calcutta"]
