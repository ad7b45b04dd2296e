"""Finds a call about the same thing that came another way, such as an order in both a webhook and a file."""

from collections.abc import Mapping
from typing import Any

import asyncpg

from haanji.pipeline.profile.profile import Profile

_CALLS_TO = """
select id, status, phone, payload ->> $2 as subject from calls
where phone = any($1) and payload ? $2 and status in ('queued', 'active', 'done') and not trial
  and (tenant <> $3) is not true
  and case when $4 then campaign_id is not null else reference is not null end"""

Subject = tuple[str, str]
"""A phone number, and what its call is about."""


def subject_field(profile: Profile) -> str | None:
    return next((name for name, field in profile.spec.payload.items() if field.identifies), None)


def subject(phone: str, value: Any) -> Subject:
    """Exports write the order `#0042` as `42` too."""
    return phone, str(value).casefold().lstrip("#0 ")


async def calls_about(
    connection: asyncpg.Connection, field: str, phones: list[str], tenant: str | None, *, imported: bool
) -> Mapping[Subject, asyncpg.Record]:
    """The real calls to these numbers that were `imported` from a file, or else that have a reference."""
    rows = await connection.fetch(_CALLS_TO, phones, field, tenant, imported)
    return {subject(row["phone"], row["subject"]): row for row in rows}
