"""Names, email addresses and phone numbers, as callers say, spell and correct them."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from haanji.pipeline.language.dictation import Word, after_answer, ruled_out, runs, trimmed
from haanji.pipeline.language.phrases import UNKNOWN
from haanji.pipeline.language.words import MARKS, QUESTION

EMAIL = re.compile(r"[a-z0-9](?:[a-z0-9_+-]|\.(?!\.))*(?<!\.)@(?:[a-z0-9][a-z0-9-]*\.)+[a-z]{2,}")
MOST_NAME_WORDS = 5
_SIGNS = {"at": "@", "dot": ".", "underscore": "_", "dash": "-", "plus": "+"}
_AROUND_A_NAME = ("lead_in", "filler", "space", "first", "last")
_MAY_BE_NAMES = ("glue", "loose")
"""The sections of words.yaml that hold words such as "Will"."""
_SPELT = "spelt"
_ALIKE = 0.45
_INITIALS = 2


def parse_phone(digits: str, own_number: str) -> str | None:
    """A valid number: without prefixes if it is in the caller's own country, and else as `+44...`."""
    import phonenumbers  # Slow to import, and few profiles ask for a number.

    def parsed(text: str, region: str | None) -> phonenumbers.PhoneNumber | None:
        try:
            number = phonenumbers.parse(text, region)
        except phonenumbers.NumberParseException:
            return None
        return number if phonenumbers.is_valid_number(number) else None

    own = parsed(own_number, None)
    region = phonenumbers.region_code_for_number(own) if own else "IN"
    number = parsed(digits, region) or (None if digits[:1] == "+" else parsed(digits.lstrip("0"), region))
    if number is None:
        return None
    if number.country_code == phonenumbers.country_code_for_region(region or ""):
        return phonenumbers.national_significant_number(number)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def parse_name(said: list[Word]) -> str | None:
    """As in "It's Asha Rao, R A O". A spelling replaces the word that it sounds like."""
    if any(word.key == QUESTION or word.symbol == "@not" for word in said):
        return None
    words = _before_other_answers(trimmed(_spelt_out(said)))
    kept = [word for word in words if word.mark not in _AROUND_A_NAME and word.role not in MARKS]
    kept = [word for word in kept if word.symbol != "@and"]
    strange = sum(word.role == UNKNOWN for word in kept)
    looks_named = bool(kept) and kept[0].text.istitle() and (kept[0].start > 0 or len(kept) == len(said))
    if len(kept) - strange > 1 or not (strange or (looks_named and kept[0].role in _MAY_BE_NAMES)):
        return None  # These are common words, so this is a sentence.
    parts: list[str] = []
    for word in kept:
        if parts and any(one.mark == "dash" and one.end == word.start for one in words):
            parts[-1] += f"-{word.text}"
        elif word.mark != _SPELT:
            parts.append(word.text)
        elif len(word.text) > _INITIALS:
            parts = _respelt(parts, word.text) or [*filter(str.isascii, parts), word.text]
        else:
            parts += list(word.text)
    is_name = len(parts) <= MOST_NAME_WORDS and not any(char.isdecimal() for char in "".join(parts))
    return _capitalised(parts) if is_name else None


def _before_other_answers(said: list[Word]) -> list[Word]:
    """Drops the ", for tomorrow" of "Asha Rao, for tomorrow". "Das" and "May" are names until then."""
    for at, word in enumerate(said):
        is_break = word.role in MARKS or word.mark == "as_in" or word.symbol in ("@and", "@filler", "@at")
        if at and is_break and any(one.digits or one.is_dated for one in said[at:]):
            return said[:at]
    return said


def correct_name(old: str, said: list[Word]) -> str | None:
    """As in "Rao, not Rau", "K, not C", "the surname is Rao" or a part spelt out."""
    said, parts = _spelt_out(said), old.split()
    if swapped := _swap(old, said):
        return _capitalised(swapped.split())
    if not (new := parse_name(said)):
        return None
    if len(parts) == 1 or " " in new:
        return new
    marks = {word.mark for word in said}
    if "last" in marks:
        return _capitalised([*parts[:-1], new])
    if "first" in marks:
        return _capitalised([new, *parts[1:]])
    return _capitalised(_respelt(parts, new) or [new])


def parse_email(said: list[Word]) -> str | None:
    said = _spelt_out(said)
    if not (ats := runs(said, lambda word: word.mark == "at")):
        return None
    at = said.index(ats[-1][0])
    start = max((n + 1 for n in range(at - 1) if said[n].mark in ("lead_in", "at")), default=0)
    local, domain = after_answer(said[start:at]), said[at:]
    if said[at].text == "@":  # It was written out, so common words before it are not part of it.
        apart = (
            n + 1 for n, word in enumerate(local[:-1]) if word.end < local[n + 1].start and _is_common(word)
        )
        local = local[max(apart, default=0) :]
    dots = [place for place, word in enumerate(domain) if word.mark == "dot"]
    address = _joined(local) + _joined(domain[: dots[-1] + 2]) if dots else ""
    return address if EMAIL.fullmatch(address) else None


def _is_common(word: Word) -> bool:
    return not word.tells and word.mark not in (*_SIGNS, _SPELT)


def correct_email(old: str, said: list[Word]) -> str | None:
    """As in "yahoo, not gmail", "dot in", "at outlook dot com", or a part spelt out."""
    said = _spelt_out(said)
    part, local = _joined(trimmed(after_answer(said))), old.partition("@")[0]
    pieces = re.split(r"([^a-z]+)", old)
    if whole := parse_email(said):
        return whole
    if swapped := _swap(old, said):
        new = swapped
    elif part[:1] == "@":
        new = local + part if "." in part else f"{local}{part}.{old.partition('@')[2].partition('.')[2]}"
    elif part[:1] == ".":
        new = old[: old.index(".", len(local))] + part
    elif re.search(r"[._\d]", part) and _likeness(part, local) > _ALIKE:
        new = part + old[len(local) :]
    else:
        new = "".join(_respelt(pieces, part, alone=True) or "")
    return new if EMAIL.fullmatch(new) else None


def _letters(word: Word) -> str:
    if word.mark[:1] == "=":
        return word.mark[1:]
    return word.text.lower() if len(word.text) == 1 and word.text.isascii() and word.text.isalpha() else ""


def _spelt_out(said: list[Word]) -> list[Word]:
    """Joins letters into one word each: "A, S for sugar, H, double A"."""
    found: list[Word] = []
    at = 0
    while at < len(said):
        letters, end, count, place = "", at, 0, at
        while place < len(said):
            repeat = int(said[place].symbol[1]) if said[place].symbol in ("x2", "x3") else 1
            place += repeat > 1 and place + 1 < len(said)
            if len(letter := _letters(said[place])) != 1:
                break
            example = place + 1
            while example < len(said) and said[example].mark == "as_in":
                example += 1
            is_example = place + 1 < example < len(said)
            end = example + 1 if is_example else place + 1
            letters, count = letters + letter * repeat, count + repeat + is_example
            place = end + (end < len(said) and said[end].role in MARKS and said[end].mark in ("", "dash"))
        if count > 1:
            found.append(Word(letters, said[at].start, said[end - 1].end, letters, UNKNOWN, _SPELT, UNKNOWN))
        else:
            word, end = said[at], at + 1
            is_latin = len(_letters(word)) > 1
            found.append(replace(word, text=_letters(word), role=UNKNOWN, mark="") if is_latin else word)
        at = end
    return found


def _joined(said: list[Word]) -> str:
    parts: list[str] = []
    for at, word in enumerate(said):
        if word.mark in _SIGNS:
            parts += [_SIGNS[word.mark]] if not at or said[at - 1].mark != word.mark else []
        elif word.mark == _SPELT:
            parts = _respelt(parts, word.text, alone=True) or [*filter(str.isascii, parts), word.text]
        elif word.role not in MARKS:
            parts.append(word.digits or word.text.lower())
    return "".join(parts)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()


def _respelt(parts: list[str], spelling: str, *, alone: bool = False) -> list[str] | None:
    """The parts with the one that is most like `spelling` replaced. Unless `alone`, it may cover two."""
    options = [(_likeness(part, spelling), at, [spelling]) for at, part in enumerate(parts)]
    for at in range(0 if alone else len(parts) - 1):
        for cut in range(2, len(spelling) - 1):
            pair = [spelling[:cut], spelling[cut:]]
            options.append((sum(map(_likeness, parts[at:], pair)) / 2, at, pair))
    likeness, at, new = max(options, default=(0.0, 0, []))
    return [*parts[:at], *new, *parts[at + len(new) :]] if likeness >= _ALIKE else None


def _swap(old: str, said: list[Word]) -> str | None:
    """Carries out "this, not that", where that is a word or a letter of the old value."""
    stretches = runs(said, lambda word: word.tells or word.mark in (*_SIGNS, _SPELT) or bool(_letters(word)))
    wrong = [run for run in stretches if ruled_out(said, run)]
    right = [run for run in stretches if run not in wrong]
    if len(wrong) != 1 or len(right) != 1:
        return None
    is_name = "@" not in old
    gone, new = (
        " ".join(_letters(w) or w.text for w in run) if is_name else _joined(run) for run in (*wrong, *right)
    )
    for pattern in (rf"(?<![a-z]){re.escape(gone)}(?![a-z])", re.escape(gone)):
        for end in (len(old.partition("@")[0]), len(old)):
            if len(places := list(re.finditer(pattern, old[:end], re.IGNORECASE))) == 1:
                return old[: places[0].start()] + new + old[places[0].end() :]
    return None


def _capitalised(parts: list[str]) -> str:
    return " ".join(part[0].upper() + (part[1:].lower() if part.isupper() else part[1:]) for part in parts)
