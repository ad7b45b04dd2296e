"""Fixtures for a real Postgres: one embedded server a run, and a fresh copy of the schema for each test."""

import asyncio
import itertools
from concurrent.futures import ThreadPoolExecutor

import asyncpg
import pytest

from haanji.control.db.embedded import EmbeddedServer
from haanji.control.db.migrate import migrate
from haanji.control.store import open_store

_numbers = itertools.count()


def _on(url, work):
    """Run `work(connection)` on a loop of its own, so that the fixtures suit plain and async tests."""

    async def main():
        connection = await asyncpg.connect(url)
        try:
            await work(connection)
        finally:
            await connection.close()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, main()).result()


def _named(url, name):
    return url.replace("/postgres?", f"/{name}?")


@pytest.fixture(scope="session")
def postgres_url(tmp_path_factory):
    server = EmbeddedServer(tmp_path_factory.getbasetemp() / "postgres", durable=False)
    url = server.start()
    try:
        _on(_named(url, "template1"), migrate)
        yield url
    finally:
        server.stop()


@pytest.fixture
def database_url(postgres_url):
    name = f"test_{next(_numbers)}"
    _on(postgres_url, lambda admin: admin.execute(f"create database {name} strategy file_copy"))
    yield _named(postgres_url, name)
    _on(postgres_url, lambda admin: admin.execute(f"drop database {name} with (force)"))


@pytest.fixture
async def store(database_url, tmp_path):
    async with open_store(tmp_path / "data", database_url) as store:
        yield store


async def set_clock(store, moment):
    """Stop the database's clock, which all scheduling reads, at `moment`."""
    await store.pool.execute(
        "create or replace function moment() returns timestamptz language sql stable"
        f" as $$ select '{moment.isoformat()}'::timestamptz $$"
    )
