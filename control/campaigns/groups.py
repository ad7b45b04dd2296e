"""Brings together the rows that make one call, wherever they are in the file, in constant memory."""

import asyncio
import marshal
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice
from operator import itemgetter

Row = tuple[int, list[str]]
_ROWS_BETWEEN_YIELDS = 20  # About a millisecond, since calls may share this event loop.
_LARGEST_SUBJECT = 5000

_SORT = """
create table places as
select number, case subject when '' then number else min(number) over (partition by subject) end as first
from rows order by first, number"""
_IN_ORDER = (
    "select first, number, owner, cells from places cross join rows using (number) order by places.rowid"
)


async def grouped(
    rows: Iterator[Row], group: Callable[[list[str]], tuple[str, str]] | None
) -> AsyncIterator[list[Row]]:
    """Each call's rows. `group` gives a row's subject and owner, as `Layout.group` does."""
    # With no name, SQLite keeps its tables in a temporary file that nobody else can open.
    with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
        groups: Iterable[list[Row]] = ([row] for row in rows)
        if group:
            scratch.execute("create table rows (number integer primary key, subject, owner, cells)")
            while some := list(islice(rows, 2 * _ROWS_BETWEEN_YIELDS)):
                scratch.executemany(
                    "insert into rows values (?, ?, ?, ?)",
                    [(number, *group(cells), marshal.dumps(cells)) for number, cells in some],
                )
                await asyncio.sleep(0)
            await asyncio.to_thread(scratch.execute, _SORT)
            subjects = groupby(scratch.execute(_IN_ORDER), itemgetter(0))
            groups = (each for _, subject in subjects for each in _by_owner(subject))
        for count, each in enumerate(groups):
            if count % _ROWS_BETWEEN_YIELDS == 0:
                await asyncio.sleep(0)
            yield each


def _by_owner(subject: Iterator[tuple[int, int, str, bytes]]) -> Iterator[list[Row]]:
    while some := list(islice(subject, _LARGEST_SUBJECT)):
        if len(some) == 1:
            yield [(some[0][1], marshal.loads(some[0][3]))]
            return
        owners: dict[str, list[Row]] = {}
        current = next((owner for _, _, owner, _ in some if owner), "")
        for _, number, owner, cells in some:
            current = owner or current
            owners.setdefault(current, []).append((number, marshal.loads(cells)))
        yield from owners.values()
