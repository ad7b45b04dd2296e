"""When vendors have said that their models, voices and API versions stop working."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date

WARN_DAYS = 120
_SNAPSHOT = re.compile(r"-\d{4}-\d\d-\d\d$")


@dataclass(frozen=True, slots=True)
class EndDate:
    """A published end. One in a profile's Python files is about something that the profile itself uses."""

    vendor: str
    names: tuple[str, ...]
    """The models, voice ids or API versions that end."""
    day: date
    instead: str
    source: str

    def warning(self, name: str, today: date) -> str | None:
        """None while the end is still far off."""
        days = (self.day - today).days
        if days > WARN_DAYS:
            return None
        ends = f"ends in {days} day{'s' * (days > 1)}," if days > 0 else "ended"
        return f"{name} {ends} on {self.day.day} {self.day:%B %Y}: use {self.instead} ({self.source})"


_OPENAI = "developers.openai.com/api/docs/deprecations"
END_DATES = (
    EndDate("openai", ("gpt-3.5-turbo",), date(2026, 10, 23), "gpt-6-luna", _OPENAI),
    EndDate(
        "openai",
        ("gpt-5", "gpt-5-mini", "gpt-5-nano", "gpt-5-pro", "o3", "o3-pro"),
        date(2026, 12, 11),
        "a current model, such as gpt-6-luna",
        _OPENAI,
    ),
    EndDate(
        "openai",
        ("gpt-4o", "gpt-4o-mini", "gpt-4.1", "gpt-4.1-mini"),
        date(2027, 1, 14),
        "gpt-6-luna",
        _OPENAI,
    ),
    EndDate(
        "openai",
        ("whisper-1", "gpt-4o-transcribe", "gpt-4o-mini-transcribe", "gpt-4o-transcribe-diarize"),
        date(2027, 2, 26),
        "gpt-live-transcribe",
        _OPENAI,
    ),
    EndDate(
        "openai",
        ("gpt-5.1", "gpt-5.4-nano"),
        date(2027, 4, 1),
        "a current model, such as gpt-6-luna",
        _OPENAI,
    ),
    EndDate(
        "groq",
        ("llama-3.3-70b-versatile",),
        date(2026, 8, 16),
        "openai/gpt-oss-120b",
        "console.groq.com/docs/deprecations",
    ),
    EndDate(
        "cartesia",
        ("sonic", "sonic-english", "sonic-multilingual", "sonic-2-2025-03-07", "sonic-turbo-2025-03-07"),
        date(2026, 6, 1),
        "a current Sonic model",
        "docs.cartesia.ai/build-with-cartesia/tts-models/api-changes",
    ),
    EndDate(  # All the default voices ended. These are Rachel, Adam, Sarah, Laura, George and Roger.
        "elevenlabs",
        (
            *("21m00Tcm4TlvDq8ikWAM", "pNInz6obpgDQGcFmaJgB", "EXAVITQu4vr4xnSDxMaL"),
            *("FGY2WhTYpPnrIDTdsKH5", "JBFqnCBsd6RMkjVDRZzb", "CwhRBWXzGAHq8TQ4Fs17"),
        ),
        date(2026, 12, 31),
        "a voice from your own library",
        "elevenlabs.io/docs/overview/capabilities/voices",
    ),
    EndDate("retell", ("gpt-4.1",), date(2027, 1, 13), "tell-1", "docs.retellai.com/deprecation-notice"),
    EndDate(
        "retell", ("gpt-4.1-mini",), date(2027, 1, 13), "gpt-6-luna", "docs.retellai.com/deprecation-notice"
    ),
)


def near_ends(
    in_use: Collection[tuple[str, str]], own: Iterable[EndDate], today: date
) -> Iterator[tuple[EndDate, str]]:
    """A warning for each vendor and name `in_use`, and each of the profiles' `own`, whose end is near."""
    used = [
        (end, name)
        for vendor, name in sorted(in_use)
        for end in END_DATES
        if vendor == end.vendor and (name in end.names or _SNAPSHOT.sub("", name) in end.names)
    ]
    used += [(end, name) for end in own for name in end.names]
    for end, name in dict.fromkeys(used):
        if warning := end.warning(name, today):
            yield end, warning
