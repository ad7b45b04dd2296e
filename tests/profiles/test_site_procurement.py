"""site-procurement's own tables."""

from haanji.control.gateway.forget import forget_in_tables
from haanji.control.gateway.tables import create_tables, schema_of
from tests.pipeline.dialogue.talk import bundled


async def test_a_forgotten_person_is_no_longer_named_in_site_records(store):
    profile = bundled("site-procurement")
    async with store.transaction() as connection:
        await create_tables(connection, profile, schema_of(profile), sample=True)
    schema = schema_of(profile)
    async with store.transaction() as connection:
        for name in ("Riverside engineer", "Area supervisor"):
            await connection.execute(
                f"INSERT INTO {schema}.site_issues VALUES (DEFAULT, 'Riverside', 'A leak', $1, now())", name
            )
        assert await forget_in_tables(connection, "+919800000001") == []
        names = await connection.fetch(f"SELECT reported_by FROM {schema}.site_issues ORDER BY number")
    assert [name for (name,) in names] == ["erased", "Area supervisor"]
