"""Whether a call may ring now. It is asked when the call is claimed, and again as it is dialled."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import asyncpg

from haanji.control.calls.dispatch import DRY_RUN
from haanji.control.phones import country_of, zones_of
from haanji.control.settings import DialerSettings

FACTS = """
moment() as now,
(select true from do_not_call where phone = c.phone) as blocked,
(select reason from withdrawn
 where reference = c.reference and tenant = coalesce(c.tenant, '') and profile = c.profile) as withdrawn,
(select count(*) > 0 from attempts where phone = c.phone and end_reason is null and call_id <> c.id)
    as engaged,
(select started_at + interval '24 h'
 from (select * from attempts where phone = c.phone offset 0) own  -- Not through all of the day's attempts.
 where started_at > moment() - interval '24 h' and dialled and rung
 order by started_at desc offset $1::integer - 1 limit 1) as capped_until"""
"""Columns to select beside `calls c`, with the daily cap as the first parameter."""


@dataclass(frozen=True, slots=True)
class Close:
    status: str
    reason: str


@dataclass(frozen=True, slots=True)
class Wait:
    until: datetime
    reason: str


def objection(call: asyncpg.Record, settings: DialerSettings) -> Close | Wait | None:
    now, phone = call["now"], call["phone"]
    own_phone = phone in settings.test_numbers
    if call["withdrawn"] is not None:
        return Close("cancelled", call["withdrawn"])
    if settings.mode == "dry_run" and not own_phone:
        return Close("dry_run", DRY_RUN)
    if call["blocked"]:
        return Close("done", "do_not_call")
    if call["expires_at"] and call["expires_at"] < now:
        return Close("done", "expired")
    if call["engaged"]:
        return Wait(now + timedelta(seconds=1 if own_phone else 30), "on_another_call")
    if own_phone:
        return None
    if not settings.allows(country_of(phone)):
        return Close("done", "country_not_allowed")
    earliest = call["capped_until"] or now
    opens = settings.quiet.next_open(earliest, zones_of(phone, call["zone"], settings.default_country))
    if opens is None:
        return Close("done", "always_quiet_hours")
    return Wait(opens, "daily_cap" if call["capped_until"] else "quiet_hours") if opens > now else None
