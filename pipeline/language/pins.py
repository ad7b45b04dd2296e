"""Hiding a PIN that a caller gives before being asked for one."""

import re
from itertools import islice

from haanji.pipeline.language.numbers import parse_digits

MASK = "****"
_LEAD = re.compile(
    r"(?<!\w)(?:(?P<pin>pin|पिन)|passcode|password|otp|पासवर्ड|ओटीपी)(?![a-z]| ?(?:code|कोड))"
    r"(?:[\s,:-]+(?:number|no\.?|is|its|it's|hai|नंबर|है)(?![a-z]))*[\s,:-]*",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\s,.?!।]+")
_SHORTEST, _POSTAL, _MOST_WORDS = 4, 6, 12


def without_pin(text: str) -> str:
    """Six digits after "PIN" are left alone, since in India they are a postal code."""
    for lead in reversed(list(_LEAD.finditer(text))):
        digits, end = "", lead.end()
        for word in islice(_WORD.finditer(text, lead.end()), _MOST_WORDS):
            if len(longer := parse_digits(text[lead.end() : word.end()]) or "") > len(digits):
                digits, end = longer, word.end()
            elif len(digits) >= _SHORTEST or parse_digits(f"{word[0]} 1") == "1":  # "Double" goes on.
                break
        if len(digits) >= _SHORTEST and not (lead["pin"] and len(digits) == _POSTAL):
            text = f"{text[: lead.end()]}{MASK}{text[end:]}"
    return text
