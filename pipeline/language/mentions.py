"""The days, times and delays that an utterance names, less those that it takes back or rules out."""

import re
from dataclasses import dataclass
from pathlib import Path

from haanji.pipeline.language.symbols import symbols
from haanji.pipeline.language.words import ascii_digits

_N = r"\d\d?"
_DAY = rf"#?(?P<day>{_N})"
_YEAR = r"(?: (?:, )?(?P<year>20\d\d|20 \d\d|2 \*1000 (?:@and )?\d\d))?"
_SUFFIX = r"@(?:oclock|am|pm)"
_NO_UNIT = r"(?! @(?:minutes|hours|days|weeks|date|m\d)| \*)"
_FORMS = [
    ("date", r"(?P<year>\d{4}) @dash (?P<month>\d\d?) @dash (?P<day>\d\d?)"),
    ("date", rf"{_DAY} @dash (?P<month>{_N})(?: @dash (?P<year>\d\d(?:\d\d)?))?"),
    ("date", rf"(?:@filler )?{_DAY} (?:@date )?(?:@filler )?@m(?P<month>\d+){_YEAR}"),
    ("date", rf"@m(?P<month>\d+) (?:@filler )?{_DAY}(?! {_SUFFIX})(?: @date)?{_YEAR}"),
    ("date", rf"(?:#(?={_N})|(?={_N} @date))(?P<day>{_N})(?: @date)?"),
    ("day", r"@d(?P<ahead>-?\d)"),
    ("weekday", r"(?:(?P<which>@last|@next) )?@w(?P<weekday>\d)"),
    ("week", r"@next @weeks"),
    ("now", r"@now"),
    ("part", r"@(?P<part>morning|afternoon|evening|night)"),
    (
        "delay",
        r"(?:@in |@after )?(?:@at )?(?:\d\d? (?:@until |\?2 )?(?=\d))?"
        r"(?P<count>\+-?[\d.]+(?: \d\d?)?|\d{1,3}(?:\.\d)?|@a|@half|@quarter)(?P<more> @and_half)?"
        r" @(?P<unit>minutes|hours|days|weeks)(?P<tail> @and_half)?"
        r"(?: (?:@and )?(?P<minutes>\d\d?) @minutes)?(?: @later)?",
    ),
    (
        "clock",
        r"(?:(?P<lead>@at|@after|@before) ){0,3}"
        r"(?:(?P<offset>@half|@quarter|\d\d?(?= (?:@minutes )?@past)"
        r"|\d\d?(?= @minutes \?2)|(?:10|20|25)(?= \?2 \d ))"
        r" (?:@minutes )?(?P<way>@past|\?2) |(?P<fraction>\+-?[\d.]+) )?"
        rf"(?P<hour>[12]\.5|{_N})"
        rf"(?:(?:[:.]| (?:@oclock_and |\?0 |0 |(?=\d\d)))?(?P<minute>\d\d|(?<= )\d)(?: @minutes)?)?{_NO_UNIT}"
        rf"(?: (?:@oclock )?(?:@until|@and|\?2) (?P<upto>{_N})(?::\d\d)?)?"
        r"(?P<oclock> @oclock)?(?: @(?P<half>am|pm))?(?: (?P<trail>@later|@earlier))?",
    ),
]
_MARKERS = ("@not", "@busy", "@not_that", "@sorry", "@call", ",")
_COMPILED = [(kind, re.compile(rf"(?:{form})(?= )")) for kind, form in _FORMS]
_NUMERIC_DATE = re.compile(
    r"(?<![\d:])(?:\d{4}-\d\d?-\d\d?|\d\d?([/.-])\d\d?\1\d\d(?:\d\d)?|\d\d?/\d\d?)(?![\d:])"
)
_RANGE = re.compile(r"(?<=\d) ?[-–] ?(?=\d)")
_NEIGHBOURS = re.compile(r"(?<![^ ])(\d\d?) (?:, )?(\d\d?)(?= @oclock )")
_NOT_BEFORE = re.compile(r"(?<!@now )(@call @not_that @word (?:(?!@word|,)\S+ ){1,8})@earlier (?=(?:, )?$)")
"""In "फोन मत करना छह बजे से पहले" the time is an afterthought, and the negative still covers it."""
_SLOTS = {"date": "day", "day": "day", "weekday": "day", "week": "day", "now": "day", "delay": "day"}


@dataclass(frozen=True, slots=True)
class Mention:
    kind: str
    parts: dict[str, str]

    @property
    def slot(self) -> str:
        """Mentions of one slot compete: a second day replaces or contradicts the first."""
        return _SLOTS.get(self.kind, self.kind)


def mentions(text: str, folder: Path | None = None) -> list[Mention]:
    return _standing(_scan(_symbols(ascii_digits(text), folder)))


def _symbols(text: str, folder: Path | None) -> list[str]:
    found, at = [], 0
    for match in _NUMERIC_DATE.finditer(text):
        found += symbols(_RANGE.sub(" to ", text[at : match.start()]), folder)
        found += re.sub(r"\D", " @dash ", match[0]).split()
        at = match.end()
    return found + symbols(_RANGE.sub(" to ", text[at:]), folder)


def _as_range(match: re.Match[str]) -> str:
    """Two hours in a row, as in "दस ग्यारह बजे", are a rough time and not 10:11."""
    return f"{match[1]} @until {match[2]}" if int(match[1]) % 12 + 1 == int(match[2]) else match[0]


def _scan(heard: list[str]) -> list[Mention]:
    line = _NEIGHBOURS.sub(_as_range, " ".join(heard) + " ")
    line = _NOT_BEFORE.sub(r"\1@later ", line)
    found, at = [], 0
    while at < len(line):
        for kind, form in _COMPILED:
            if (match := form.match(line, at)) and match.end() > at:
                parts = {name: part.strip() for name, part in match.groupdict().items() if part}
                if kind == "clock" and parts.keys() == {"hour"} and _among_words(line, at, match.end()):
                    continue
                found.append(Mention(kind, parts))
                at = match.end() + 1
                break
        else:
            end = line.index(" ", at)
            if line[at:end] in _MARKERS:
                found.append(Mention(line[at:end], {}))
            at = end + 1
    return found


def _among_words(line: str, start: int, end: int) -> bool:
    """A bare number beside other words is a count, not an hour: "I ordered two"."""
    near = line[max(0, start - 20) : start].split()[-1:] + line[end : end + 20].split()[:1]
    timely = any(
        re.match(r"@(d-?\d|w\d|morning|afternoon|evening|night|sorry|in|filler)", symbol) for symbol in near
    )
    return "@word" in near and not timely


def _standing(found: list[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    phrase: list[Mention] = []
    """The mentions since the last break, which a negative rules out together."""
    ruled_out: set[str] | None = None
    correcting = False
    for at, mention in enumerate(found):
        following = found[at + 1] if at + 1 < len(found) else None
        previous = found[at - 1].kind if at else ""
        if mention.kind in ("@not", "@busy"):
            ruled_out, phrase = set(), []
        elif mention.kind == "@not_that":
            # "kal paanch baje nahi, chhe baje" takes back only the hour.
            upcoming = next((later for later in found[at + 1 : at + 3] if later.kind != ","), None)
            swaps = phrase and upcoming and upcoming.slot == phrase[-1].slot
            del kept[len(kept) - (1 if swaps or (phrase and phrase[-1].kind == "now") else len(phrase)) :]
            phrase, correcting = [], correcting or not phrase
        elif mention.kind == "@sorry":
            correcting, ruled_out, phrase = True, None, []
        elif mention.kind in _MARKERS:
            if mention.kind == "," or previous != "@not":
                ruled_out = None
            if mention.kind == "," or not (following and following.kind == "@not_that"):
                phrase = []
        elif ruled_out is not None and mention.slot not in ruled_out:
            ruled_out = None if mention.kind == "now" else ruled_out | {mention.slot}
        else:
            if correcting:
                kept = [earlier for earlier in kept if earlier.slot != mention.slot or earlier in phrase]
            if any(earlier.slot == mention.slot for earlier in phrase):
                phrase = []
            ruled_out = None
            kept.append(mention)
            phrase.append(mention)
    return kept
