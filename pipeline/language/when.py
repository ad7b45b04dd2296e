"""Spoken dates and times as real ones. `now` is in the caller's zone, and so is every result."""

from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from haanji.pipeline.language.mentions import Mention, mentions

_PARTS = {"morning": (10, 12), "afternoon": (14, 17), "evening": (18, 20), "night": (20, 22)}
"""The hour that a part of the day stands for, and the hour at which it is over."""
_UNIT_MINUTES = {"minutes": 1, "hours": 60, "days": 24 * 60, "weeks": 7 * 24 * 60}
_COUNTS = {"@a": 1.0, "@half": 0.5, "@quarter": 0.25}
_DAY_ONLY = timedelta(hours=11)
_WAKING = (timedelta(hours=8), timedelta(hours=22))
_DAY = timedelta(days=1)
_ROUNDED_FROM = timedelta(minutes=10)


class _UnclearError(ValueError):
    """The words name an impossible time, or two different ones."""


def parse_date(text: str, now: datetime, folder: Path | None = None) -> date | None:
    """Without a year or month, the next such date. It is past only if the caller said so."""
    try:
        return day_named(mentions(text, folder), now)
    except ValueError:
        return None


def parse_time(text: str, folder: Path | None = None) -> time | None:
    """With no am or pm, 8 to 11 is the morning and the rest the afternoon."""
    try:
        readings = _times(mentions(text, folder))
    except ValueError:
        return None
    return (datetime(2000, 1, 1, tzinfo=UTC) + readings[0]).time() if readings else None


def parse_callback(text: str, now: datetime, folder: Path | None = None) -> datetime | None:
    """When to ring again, always after `now`. A day alone means late morning."""
    found = mentions(text, folder)
    try:
        moment, day = _moment(found, now), day_named(found, now)
    except ValueError:
        return None
    if moment is None and day and day != now.date():
        moment = _at(day, _DAY_ONLY, now)
    return moment if moment and moment > now else None


def round_time(moment: datetime) -> datetime:
    """Up to the next five minutes, since nobody says "at 9:01"."""
    return moment.replace(second=0, microsecond=0) + timedelta(minutes=-moment.minute % 5)


def _moment(found: list[Mention], now: datetime) -> datetime | None:
    day, readings = day_named(found, now), _times(found)
    delays = {_delay(mention) for mention in found if mention.kind == "delay"}
    if short := [delay for delay in delays if delay < _DAY]:
        if len(delays) > 1 or readings or day:
            raise _UnclearError
        later = (now.astimezone(UTC) + short[0]).astimezone(now.tzinfo)
        return round_time(later) if short[0] >= _ROUNDED_FROM else later.replace(microsecond=0)
    if not readings:
        return None
    first = day or now.date()
    if ahead := [moment for reading in readings if (moment := _at(first, reading, now)) > now]:
        return ahead[0]
    parts = {mention.parts.get("part") for mention in found} - {None}
    if first == now.date() and not any(mention.kind == "clock" for mention in found):
        soon = round_time(now + timedelta(minutes=45))
        if soon.date() == first and any(soon.hour < _PARTS[part][1] for part in parts if part):
            return soon  # "In the evening", said early in the evening.
    return _at(day or first + _DAY, readings[0], now)


def _at(day: date, since_midnight: timedelta, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo) + since_midnight


def day_named(found: list[Mention], now: datetime) -> date | None:
    """Raises `ValueError` for two different days, or one that does not exist."""
    today = now.date()
    days, weekdays = set(), []
    for mention in found:
        if mention.kind == "date":
            days.add(_calendar_date(mention.parts, today))
        elif mention.kind == "day":
            days.add(today + int(mention.parts["ahead"]) * _DAY)
        elif mention.kind == "delay" and _delay(mention) >= _DAY:
            days.add(today + _delay(mention).days * _DAY)
        elif mention.kind == "weekday":
            weekdays.append((int(mention.parts["weekday"]), mention.parts.get("which")))
    next_week = any(mention.kind == "week" for mention in found)
    for weekday, which in weekdays:
        ahead = weekday - today.weekday()
        if not any(day.weekday() == weekday for day in days):  # "Monday the 4th" is one day.
            ahead = ahead + 7 if next_week else ahead % 7 - 7 if which == "@last" else ahead % 7 or 7
            days.add(today + ahead * _DAY)
    if len(days) > 1:
        raise _UnclearError
    return days.pop() if days else today + 7 * _DAY if next_week else None


def _calendar_date(parts: dict[str, str], today: date) -> date:
    day = int(parts["day"])
    if "year" in parts:
        year = parts["year"]
        return date(
            int(year) if year.isdecimal() and len(year) == 4 else 2000 + int(year[-2:]),
            int(parts["month"]),
            day,
        )
    if "month" in parts:
        month = int(parts["month"])
        return date(today.year + ((month, day) < (today.month, today.day)), month, day)
    years, month = divmod(today.month - 1 + (day < today.day), 12)
    return date(today.year + years, month + 1, day)


def _delay(mention: Mention) -> timedelta:
    parts = mention.parts
    first, _, whole = parts["count"].partition(" ")
    count = _COUNTS.get(first) or (float(first[1:]) + int(whole or 1) if first[0] == "+" else float(first))
    count += 0.5 * ("more" in parts or "tail" in parts)
    return timedelta(minutes=count * _UNIT_MINUTES[parts["unit"]] + int(parts.get("minutes", 0)))


def _times(found: list[Mention]) -> list[timedelta]:
    """What the time of day may be, since midnight, likeliest first."""
    parts = {mention.parts["part"] for mention in found if mention.kind == "part"}
    if len(parts) > 1:
        raise _UnclearError
    part = parts.pop() if parts else None
    clocks = {tuple(clock_readings(mention.parts, part)) for mention in found if mention.kind == "clock"}
    if len(clocks) > 1:
        raise _UnclearError
    return list(clocks.pop()) if clocks else [timedelta(hours=_PARTS[part][0])] if part else []


def clock_readings(clock: dict[str, str], part: str | None) -> list[timedelta]:
    """What a clock time may be, since midnight, likeliest first."""
    hours, minute = float(clock["hour"]), int(clock.get("minute", 0))
    hour, half = int(hours), clock.get("half")
    if hour > 23 or minute > 59:
        raise _UnclearError
    shift = timedelta(hours=hours - hour + float(clock.get("fraction", "+0")[1:]), minutes=minute)
    if offset := clock.get("offset"):
        shift += timedelta(minutes=_COUNTS[offset] * 60 if offset in _COUNTS else int(offset)) * (
            1 if clock["way"] == "@past" else -1
        )
    if clock.get("lead") == "@before" or clock.get("trail") == "@earlier":
        shift -= timedelta(hours=1)
    if half == "pm" and hour % 12 > int(clock.get("upto", hour)) % 12:  # "11 to 1 pm"
        half = "am"
    if hour > 12 or (clock["hour"][0] == "0" and not half and not part):
        options = [hour]
    elif half:
        options = [hour % 12 + 12 * (half == "pm")]
    elif part == "night":
        options = [hour % 12 + (24 if hour % 12 < 5 else 12)]
    elif part:
        before_noon = (part == "morning" and hour != 12) or (part == "afternoon" and hour in (10, 11))
        options = [hour % 12 + 12 * (not before_noon)]
    else:
        options = [
            hour for hour in (hour % 12, hour % 12 + 12) if _WAKING[0] <= timedelta(hours=hour) < _WAKING[1]
        ]
    return [timedelta(hours=hour) + shift for hour in options]
