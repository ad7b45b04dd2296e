"""Narrows options that have a day or a time, by words such as "Tuesday afternoon" or "after four"."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path

from haanji.pipeline.language.mentions import Mention, mentions
from haanji.pipeline.language.when import clock_readings, day_named, parse_time

_HOURS = {
    "morning": range(4, 12),
    "afternoon": range(12, 17),
    "evening": range(16, 21),
    "night": (*range(19, 24), *range(4)),
}


@dataclass(frozen=True, slots=True)
class Timing:
    """What is known of when an option is."""

    day: date | None = None
    weekday: int | None = None
    clock: time | None = None

    @classmethod
    def of(cls, moment: datetime | date | time) -> "Timing":
        if isinstance(moment, datetime):
            return cls(moment.date(), moment.weekday(), moment.time())
        return cls(clock=moment) if isinstance(moment, time) else cls(moment, moment.weekday())

    @classmethod
    def of_label(cls, label: str, now: datetime, folder: Path | None) -> "Timing":
        """For a label such as "Tuesday 3 PM". A bare number in a label is neither a day nor an hour."""
        found = mentions(label, folder)
        weekday = next((int(one.parts["weekday"]) for one in found if one.kind == "weekday"), None)
        day = day_named([one for one in found if one.kind == "day" or "month" in one.parts], now)
        timed = any(one.kind == "part" or one.parts.keys() & {"half", "oclock"} for one in found)
        clock = parse_time(label, folder) if timed or ":" in label else None
        return cls(day, day.weekday() if day else weekday, clock)

    @property
    def order(self) -> tuple[date, time]:
        return self.day or date.min, self.clock or time.min


def fitting(text: str, options: Mapping[str, Timing], now: datetime, folder: Path | None) -> list[str] | None:
    """The options that suit every day and time that the words name. None if they name none."""
    has_days = any(one.weekday is not None for one in options.values())
    has_clocks = any(one.clock is not None for one in options.values())
    wanted = [
        one
        for one in mentions(text, folder)
        if (has_clocks if one.kind in ("clock", "part") else has_days and one.kind != "now")
    ]
    if not wanted:
        return None
    try:
        return [key for key, timing in options.items() if _fits(timing, wanted, now)]
    except ValueError:
        return []


def _fits(timing: Timing, wanted: list[Mention], now: datetime) -> bool:
    by_slot: dict[str, bool] = {}
    for one in wanted:  # Of "Monday or Tuesday" either will do.
        by_slot[one.kind] = by_slot.get(one.kind, False) or _suits(timing, one, now)
    return all(by_slot.values())


def _suits(timing: Timing, mention: Mention, now: datetime) -> bool:
    if mention.kind == "weekday":
        return timing.weekday == int(mention.parts["weekday"])
    if mention.kind == "week":
        return timing.day is not None and 7 <= (timing.day - now.date()).days + now.weekday() < 14
    if mention.kind not in ("clock", "part"):
        day = day_named([mention], now)
        return day is not None and (timing.day == day if timing.day else timing.weekday == day.weekday())
    if timing.clock is None:
        return False
    if mention.kind == "part":
        return timing.clock.hour in _HOURS[mention.parts["part"]]
    at = timedelta(hours=timing.clock.hour, minutes=timing.clock.minute)
    lead, trail = mention.parts.get("lead"), mention.parts.get("trail")
    plain = {name: part for name, part in mention.parts.items() if name not in ("lead", "trail")}
    readings = clock_readings(plain, None)
    if lead == "@after" or trail == "@later":
        return at >= readings[0]
    if lead == "@before" or trail == "@earlier":
        return at < readings[0]
    half_day = timedelta(hours=12)
    return at in readings if "half" in plain else any(at % half_day == one % half_day for one in readings)
