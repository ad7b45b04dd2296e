"""Erases a person from profiles' own tables. It asks the database, so a removed profile's are reached too."""

import asyncpg
import phonenumbers

from haanji.control.store import Conflict

_ROUTINES = r"""
select format('%I', nspname) from pg_proc join pg_namespace n on n.oid = pronamespace
where nspname like 'profile\_%' and proname = 'forget' and pronargs = 1 order by 1"""

_TABLES = r"""
select format('%I.%I', nspname, relname) as name,
       exists (select from pg_attribute where attrelid = c.oid and attname = 'phone') as has_phone
from pg_class c join pg_namespace n on n.oid = relnamespace
where nspname like 'profile\_%' and relkind = 'r' order by 1"""

_IS_THEIRS = r"ltrim(regexp_replace(phone::text, '\D', '', 'g'), '0') = any($1::text[])"


async def forget_in_tables(connection: asyncpg.Connection, phone: str) -> list[str]:
    """Run each profile's `forget` function, then delete the rows whose `phone` is this number.

    Returns the tables that still hold it.
    """
    national = str(phonenumbers.parse(phone).national_number)
    tables = await connection.fetch(_TABLES)
    # In one statement, a person's rows may refer to one another.
    deletes = ", ".join(
        f"t{place} as (delete from {table['name']} where {_IS_THEIRS})"
        for place, table in enumerate(tables)
        if table["has_phone"]
    )
    try:
        for (schema,) in await connection.fetch(_ROUTINES):
            await connection.execute(f"set local search_path = {schema}")
            await connection.execute(f"select {schema}.forget($1::text)", phone)
            await connection.execute("set local search_path to default")
        if deletes:
            await connection.execute(f"with {deletes} select", [phone.removeprefix("+"), national])
    except (asyncpg.IntegrityConstraintViolationError, asyncpg.SyntaxOrAccessError) as error:
        raise Conflict(
            f"nothing was erased, as a profile's tables refuse it: {error.message}."
            " Put that right in the `forget` function of its tables.sql"
        ) from None
    digits = "[ .()-]*".join
    spaced = rf"(?<!\d)(0*{digits(phone[1:])}|0*{digits(national)})(?!\d)"
    return [
        table["name"]
        for table in tables
        if await connection.fetchval(
            f"select exists (select from {table['name']} t where row(t.*)::text ~ $1)", spaced
        )
    ]
