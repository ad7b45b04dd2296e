"""Text as a voice should get it. Fast voices skip or misread numerals, so none is left."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from functools import cache
from pathlib import Path

from haanji.pipeline.language import packs
from haanji.pipeline.language.wording import Wording, wording
from haanji.pipeline.language.words import LETTER, ascii_digits

_NUMBER = r"(?:\d{1,3}(?:,\d{2,3}){0,8},\d{3}(?!\d)|\d+)(?:\.\d+)?"
_START = r"(?<!\d)(?<!\d[.,:/-])"
_END = r"(?![.:/-]?\d)"
_WORD_START = rf"(?<!{LETTER})"
_WORD_END = rf"(?!{LETTER})"
_PLACEHOLDER = re.compile(r"\{\{[\w .|%-]{0,60}\}\}|\{[a-z_]{2,40}\}|[{}]")
_ADDRESS = re.compile(
    r"(?<![\w.@+-])(?:(?:https?://|www\.)[^\s,;)]+|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|(?:[a-z0-9-]{2,63}\.){1,4}(?:com|org|net|in|io)\b(?:/[^\s,;)]*)?)(?<![.!?।:])"
)
_SIGN = re.compile(
    r"(?<=\w)_(?=\w)|(?<=\d) ?[*×] ?(?=\d)|(?<=\d) x (?=\d)|(?<![\d.])(?<=\s)×(?=\s)"
    r"|(?:[<>]=?|[≤≥~≈])(?= ?[\d₹$£€])|(?<![=<>!])=(?!=)|(?<=\d)°"
    r"|(?<=\d) ?\+ (?=\d)|(?<=\d)\+(?!\d{6})|(?<=\s)[@+](?=\s)"
)
_SAME_SIGN = {"×": "*", "x": "*", "≈": "~", "<=": "≤", ">=": "≥"}
_BRACKETS = str.maketrans("[]", "()")
_HAS_DIGIT = re.compile(r"\d")
_LOOSE_SPACE = re.compile(r" (?=[,.;:!?।](?: |$))")

Rule = Callable[[re.Match[str]], str | None]


def _any_of(options: Iterable[str]) -> str:
    return "(?:" + ("|".join(map(re.escape, sorted(options, key=len, reverse=True))) or "(?!)") + ")"


class _Reader:
    """Rules run in order, most particular first. One that returns None leaves its match to later ones."""

    def __init__(self, words: Wording) -> None:
        self.words = words
        table = words.table
        symbol = _any_of(table["currencies"])
        rupees = _any_of(words.listed("rupee_words")) + _WORD_END
        scale = _any_of([*(word for _, word in words.scales), "lakh", "crore", "million"]) + _WORD_END
        month = _any_of(words.months) + _WORD_END
        code_word = _WORD_START + _any_of(packs.entries(table.get("code_words", ""))) + _WORD_END
        after_clock = _any_of(table["clock"].get("after", "").split())
        meridiem = rf" ?(?P<half>[ap])(?:m|\.m\.?){_WORD_END}"
        old_year = r"(?P<year>1[1-9]\d\d)"
        any_year = r"(?:,? (?P<year>[12]\d{3})(?!\d))?"
        day = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
        amount = rf"(?P<sum>{_NUMBER})"
        currency = rf"(?:(?P<symbol>{symbol})|\b(?:rs\.?|inr))"
        clock = r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?!\d)"
        code_lead = rf"(?P<lead>{code_word}(?: (?:is|was|in|with|है|था))?[ :-]{{1,3}})"
        ending = _any_of(words.listed("ordinal_endings"))
        before_year, after_year = _any_of(words.listed("before_year")), _any_of(words.listed("after_year"))
        rules: list[tuple[str, Rule]] = [
            (rf"{currency} ?{amount}(?: (?P<scale>{scale}))?(?:/-)?(?: {rupees})?", self._money),
            (
                rf"{_START}{amount} ?(?:/-(?: {rupees})?|{rupees}|(?:rs|inr)\b|(?P<symbol>{symbol}))",
                self._money,
            ),
            (rf"{_START}(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d)(?:T(?=\d)|(?!\d))", self._date),
            (rf"{_START}(?P<day>\d\d?)([/.-])(?P<month>\d\d?)\2(?P<year>\d{{4}}){_END}", self._date),
            (rf"{_START}(?P<day>\d\d)/(?P<month>\d\d)/(?P<year>2\d){_END}", self._date),
            (rf"{_START}(?=0|\d\d-0)(?P<day>\d\d)-(?P<month>\d\d){_END}", self._date),
            (rf"{_START}(?P<month>0[1-9]|1[0-2])-(?P<year>(?:19|20)\d\d){_END}", self._month),
            (rf"{_START}{day} (?:of )?(?P<name>{month}){any_year}", self._date),
            (rf"{_WORD_START}(?P<name>{month}) {day}\b{_END}{any_year}", self._date),
            (
                rf"(?:(?<=\d)(?<!\d{{3}})|(?<=[ap]m)) ?[-–] ?(?=\d\d?(?::\d\d|{meridiem}))",
                self._sign("range"),
            ),
            (rf"(?<![\d:]){clock}(?:{meridiem})?(?: {after_clock})?", self._time),
            (rf"{_START}(?P<hour>\d\d?)(?:\.(?P<minute>[0-5]\d))?{meridiem}", self._time),
            (r"\+\d(?:[ ()-]{0,2}\d){6,}", lambda match: f"{words.signs['plus']} {words.digits(match[0])}"),
            (
                rf"{_START}(?:\(0\d{{1,4}}\)|0 ?\(\d{{2,4}}\)|0\d{{2,4}})(?:[ -]?\d){{6,8}}(?!\d)",
                self._digits,
            ),
            (
                rf"{_START}(?:(?:91[ -])?[6-9]\d{{4}}[ -]?\d{{5}}|\d{{3,4}}[ -]\d{{3}}[ -]?\d{{3,4}}){_END}",
                self._digits,
            ),
            (r"# ?(?P<lead>[a-z]{0,6})-?(?P<code>\d+(?:-\d+)*)", self._code),
            (rf"{code_lead}(?P<code>\d{{3,}}(?:[ -]\d{{3,}})*)(?![.,]?\d)", self._code),
            (r"(?P<lead>\b(?-i:[A-Z]{1,4}))[/-]?(?P<code>\d{3,})(?![.,]?\d)", self._code),  # OD1234, B-1204
            # Six digits after a place's name are a PIN code, even with no space between.
            (
                rf"(?P<lead>{LETTER}[ ,.:;/()–-]{{0,4}})(?P<code>[1-9]\d\d ?(?!000)\d{{3}})(?![.,]?\d)",
                self._code,
            ),
            (rf"{_START}(?P<number>\d{{1,9}})(?P<ending>{ending}){_WORD_END}", self._ordinal),
            (rf"(?P<lead>{_WORD_START}(?:{before_year}|{month}) ){old_year}(?![.,]?\d)", self._year),
            (rf"{_START}{old_year}(?= {after_year}{_WORD_END})", self._year),
            (r"(?<=\d)[-–](?=\d)", self._dash),
            (r"(?<=\d)/(?=\d)", self._sign("slash")),
            (r"(?<=\d) ?%", self._sign("percent")),
            (r"(?<![^ (])[-−](?=\d)", self._sign("minus")),
            (rf"(?:(?<={LETTER})-)?({_NUMBER})", lambda match: words.number(match[1])),
        ]
        self._rules = [(re.compile(pattern, re.IGNORECASE), _spaced(rule)) for pattern, rule in rules]
        self._anywhere: dict[str, str] = table.get("abbreviations", {})
        self._by_numbers: dict[str, str] = table.get("beside_numbers", {})
        short = _any_of(self._anywhere | self._by_numbers)
        self._short_form = re.compile(rf"{_WORD_START}(?P<short>{short}){_WORD_END}(?:\.(?!$))?(?:-(?=\d))?")

    def read(self, text: str) -> str:
        text = ascii_digits(text).replace("&", f" {self.words.signs['and']} ")
        text = _SIGN.sub(self._mark, _ADDRESS.sub(self._address, text)).translate(_BRACKETS)
        text = " ".join(self._short_form.sub(self._in_full, text).split())
        for pattern, rule in self._rules:
            if not _HAS_DIGIT.search(text):
                break
            text = pattern.sub(rule, text)
        return text

    def _mark(self, match: re.Match[str]) -> str:
        sign = match[0].strip()
        return f" {self.words.marks.get(_SAME_SIGN.get(sign, sign), sign)} "

    def _address(self, match: re.Match[str]) -> str:
        """A web or email address, with its signs as words and its digits one by one."""
        address = re.sub(r"^https?://|/$", "", match[0]).replace("www.", "W W W.")
        address = re.sub(r"\d+", lambda digits: f" {self.words.digits(digits[0])} ", address)
        return re.sub(r"[@._/=+#?-]", self._mark, address).replace(" ? ", " ")

    def _in_full(self, match: re.Match[str]) -> str:
        """Some words, such as "Jan", are short forms only beside a number."""
        before, after = (
            match.string[max(0, match.start() - 5) : match.start()],
            match.string[match.end() :][:3],
        )
        short = match["short"]
        if short in self._anywhere:
            return self._anywhere[short] + " "
        beside = re.match(r"[ :-]*\d", after) or re.search(r"\d(?:st|nd|rd|th)? ?$", before)
        return f" {self._by_numbers[short]} " if beside else match[0]

    def _sign(self, name: str) -> Rule:
        return lambda _: self.words.signs[name]

    def _dash(self, match: re.Match[str]) -> str:
        """A range, unless it is a house number such as 8-2-293."""
        before, after = (
            match.string[max(0, match.start() - 12) : match.start()],
            match.string[match.end() : match.end() + 12],
        )
        in_chain = re.search(r"[-/]\d+$", before) or re.match(r"\d+[-/]", after)
        return self.words.signs.get("dash", "") if in_chain else self.words.signs["range"]

    def _money(self, match: re.Match[str]) -> str | None:
        symbol = match["symbol"] or "₹"
        if symbol not in self.words.table["currencies"]:
            return None
        return self.words.money(match["sum"], symbol, match.groupdict().get("scale") or "")

    def _date(self, match: re.Match[str]) -> str | None:
        parts = match.groupdict()
        names = [name.casefold() for name in self.words.months]
        if parts.get("name") == "may":  # The verb.
            return None
        day = int(parts["day"])
        month = names.index(parts["name"].casefold()) + 1 if "name" in parts else int(parts["month"])
        if month > 12:  # Written month first.
            day, month = month, day
        if not (1 <= day <= 31 and 1 <= month <= 12):
            return None
        year = int(parts.get("year") or 0)
        return self.words.date(day, month, year + 2000 if 0 < year < 100 else year)

    def _month(self, match: re.Match[str]) -> str:
        return f"{self.words.months[int(match['month']) - 1]} {self.words.year(int(match['year']))}"

    def _year(self, match: re.Match[str]) -> str:
        return match.groupdict().get("lead", "") + self.words.year(int(match["year"]))

    def _time(self, match: re.Match[str]) -> str | None:
        hour, minute, second = (
            int(match.groupdict().get(name) or 0) for name in ("hour", "minute", "second")
        )
        if hour > 23:
            return None
        if match["half"] and hour <= 12:
            hour = hour % 12 + 12 * (match["half"].lower() == "p")
        part = self.words.day_part(hour) if match["half"] or not 0 < hour <= 12 else ""
        if part and part in match.string[max(0, match.start() - 10) : match.start()].split():
            part = ""
        ends_sentence = match[0].endswith(".") and match.end() == len(match.string)
        return self.words.clock(hour, minute, second, part) + "." * ends_sentence

    def _digits(self, match: re.Match[str]) -> str:
        return self.words.digits(match[0])

    def _code(self, match: re.Match[str]) -> str:
        return f"{match['lead'].rstrip(' -')} {self.words.digits(match['code'])}"

    def _ordinal(self, match: re.Match[str]) -> str:
        number = int(match["number"])
        said = self.words.ordinal(number, match["ending"].lower())
        return said.replace(self.words.cardinal(number), self.words.year(number))


def _spaced(rule: Rule) -> Callable[[re.Match[str]], str]:
    """Keep what a rule says from running into the letters or digits around it."""

    def replace(match: re.Match[str]) -> str:
        said = rule(match)
        if said is None:
            return match[0]
        starts_inside_word = bool(match.groupdict().get("lead")) and not match[0].startswith("#")
        before = "" if starts_inside_word or match.string[match.start() - 1 : match.start()] == "(" else " "
        return before + said + ("" if match.string[match.end() : match.end() + 1] in ")-" else " ")

    return replace


@cache
def _reader(words: Wording) -> _Reader:
    return _Reader(words)


def speakable(text: str, lang: str, folder: Path | None = None) -> str:
    """`folder` holds a profile's own languages. One with no `speech.yaml` keeps its numerals."""
    text = " ".join(_PLACEHOLDER.sub("", text).split())
    if words := wording(lang, folder):
        text = _reader(words).read(text)
    return _LOOSE_SPACE.sub("", " ".join(text.split()))


def say_digits(digits: str, lang: str, folder: Path | None = None) -> str:
    """An identifier, one character at a time."""
    words = wording(lang, folder)
    return " ".join(
        words.digits(char) if words and char.isdecimal() else char for char in digits if char.isalnum()
    )


def spell(value: str, lang: str, folder: Path | None = None) -> str:
    """A name or an email address letter by letter. An address's domain is said as words."""
    words = wording(lang, folder) or wording("en")
    signs = words.marks if words else {}
    local, at, domain = value.partition("@")
    parts = re.findall(r"[A-Za-z]+|[0-9]+|[._+-]|[^\s._+-]+", local)
    said = ", ".join(
        signs.get(part) or (" ".join(part.upper()) if part.isascii() else part) for part in parts
    )
    host = " ".join(signs.get(part, part) for part in re.split(r"([@.-])", at + domain) if part)
    return f"{said}, {host}" if at else said


def say_when(
    when: datetime | date | time, lang: str, now: datetime | None = None, folder: Path | None = None
) -> str:
    """A date or time as it is written in a transcript. With `now`, near days are "today" and "tomorrow"."""
    words = wording(lang, folder)
    if words is None:
        return when.isoformat(" ", "minutes") if isinstance(when, datetime) else when.isoformat()
    forms: dict[str, str] = words.table["written"]
    if isinstance(when, datetime):
        local = when.astimezone(now.tzinfo) if now and when.tzinfo else when
        day, clock = say_when(local.date(), lang, now, folder), say_when(local.time(), lang, now, folder)
        return forms["both"].format(date=day, time=clock)
    if isinstance(when, time):
        clock = f"{when.hour % 12 or 12}" + (f":{when.minute:02}" if when.minute else "")
        return forms["time"].format(clock=clock, part=words.day_part(when.hour))
    near = words.listed("near_days")
    if now and 0 <= (ahead := (when - now.date()).days) < len(near):
        return near[ahead]
    weekday = words.listed("weekdays")[when.weekday()]
    said = forms["date"].format(weekday=weekday, day=when.day, month=words.months[when.month - 1])
    return f"{said} {when.year}" if now and not 0 <= (when - now.date()).days < 300 else said
