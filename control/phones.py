"""Phone numbers as people type them, and the time zones that they may ring in."""

import re
from functools import cache
from zoneinfo import ZoneInfo

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberType

from haanji.pipeline.errors import HaanjiError

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+?\d+", re.IGNORECASE)
_AS_DECIMAL = re.compile(r"(\d{8,})[.,]0{1,2}")
_LETTERS_AFTER_DIGIT = re.compile(r"\d.*[^\W\d_]")
_LONGEST = 60


def parse_phone(text: str, country: str) -> tuple[str, str]:
    """The number in E.164, and its country. `country` is assumed where the text has no code."""
    if (home := _home_mobile(country)) and (
        plain := home[1].fullmatch(text.replace(" ", "").replace("-", ""))
    ):
        return home[0] + plain["national"], country
    return parse_any_phone(text, country)


@cache
def _home_mobile(country: str) -> tuple[str, re.Pattern[str]] | None:
    """The library's own pattern for the country's mobiles, which is far faster than its parser.

    There is none where a prefix could be read in two ways, or the country shares its code.
    """
    about = phonenumbers.PhoneMetadata.metadata_for_region(country)
    if not (about and about.mobile and about.premium_rate and about.general_desc and about.country_code):
        return None
    shared = len(phonenumbers.region_codes_for_country_code(about.country_code)) > 1
    if shared or len(about.mobile.possible_length) != 1 or about.national_prefix_for_parsing != "0":
        return None
    premium, mobile = about.premium_rate.national_number_pattern, about.mobile.national_number_pattern
    code, any_national = about.country_code, about.general_desc.national_number_pattern
    prefix = rf"\+{code}|0|(?!(?:{any_national})$){code}"
    return f"+{code}", re.compile(rf"(?:{prefix})?(?!(?:{premium})$)(?P<national>{mobile})", re.ASCII)


def parse_any_phone(text: str, country: str) -> tuple[str, str]:
    """`parse_phone` without its short cut."""
    text = text.strip()
    if not text:
        raise HaanjiError("the phone number is missing")
    if len(text) > _LONGEST:
        raise HaanjiError("the phone number is too long")
    if _ROUNDED.fullmatch(text.lstrip("+")):
        raise HaanjiError(
            f"the phone number {text} was rounded by a spreadsheet: "
            "format the column as text and enter it again"
        )
    if whole := _AS_DECIMAL.fullmatch(text):
        text = whole[1]
    # The library would dial letters as keypad digits, and drop a second number or an extension.
    if not _LETTERS_AFTER_DIGIT.search(text):
        # Ten digits that are wrong at home are a slip, not a foreign number that has lost its plus.
        for candidate in (text, f"+{text}") if sum(map(str.isdigit, text)) > 10 else (text,):
            try:
                number = phonenumbers.parse(candidate, country)
            except phonenumbers.NumberParseException:
                continue
            if not number.extension and (region := _dialable_region(number)):
                return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164), region
    raise HaanjiError(f"{text!r} is not a valid phone number: write it like +91 98000 00001")


def _dialable_region(number: PhoneNumber) -> str | None:
    kind = phonenumbers.number_type(number)
    if kind == PhoneNumberType.PREMIUM_RATE:
        raise HaanjiError("the phone number is a premium-rate number, which is never dialled")
    return None if kind == PhoneNumberType.UNKNOWN else phonenumbers.region_code_for_number(number)


def country_of(phone: str) -> str | None:
    try:
        return phonenumbers.region_code_for_number(phonenumbers.parse(phone))
    except phonenumbers.NumberParseException:
        return None


def zones_of(phone: str, zone: str | None, country: str) -> list[ZoneInfo]:
    """Every zone that the callee may be in. For a withheld number, those of `country`."""
    from phonenumbers import timezone

    if zone:
        return [ZoneInfo(zone)]
    number = phonenumbers.parse(phone) if country_of(phone) else phonenumbers.example_number(country)
    names = timezone.time_zones_for_number(number) if number else ()
    if number and timezone.UNKNOWN_TIMEZONE in names:  # A caller's number may be newer than the library.
        names = timezone.time_zones_for_geographical_number(number)
    return [ZoneInfo(name) for name in names if name != timezone.UNKNOWN_TIMEZONE] or [ZoneInfo("UTC")]
