"""`haanji actions`"""

import json
from typing import Annotated

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.database import with_store
from haanji.control.gateway.audit import audit_of
from haanji.control.gateway.contract import contract
from haanji.control.gateway.tables import create_tables, schema_of
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError
from haanji.settings import load_profiles, load_settings

app = typer.Typer(help="A profile's action contract and tables, and a call's audit trail.")

Name = Annotated[str, typer.Argument(metavar="PROFILE")]


@app.command("contract")
def show_contract(name: Name, config: ConfigOption = None) -> None:
    """Print each action's fields and outcomes as JSON, for building a Bland pathway."""
    print(json.dumps(contract(load_profiles(load_settings(config)).get(name)), indent=2, ensure_ascii=False))


@app.command()
def audit(call_id: Annotated[str, typer.Argument(metavar="CALL ID")], config: ConfigOption = None) -> None:
    """Print a call's audit rows, with their timelines, as JSON."""
    rows = with_store(load_settings(config), lambda store: audit_of(store, call_id))
    print(json.dumps(rows, indent=2, ensure_ascii=False))


@app.command()
def tables(
    name: Name,
    sample: Annotated[bool, typer.Option("--sample", help="Also load its sample.sql.")] = False,
    config: ConfigOption = None,
) -> None:
    """Create a profile's tables in the real database, so that you can fill them."""
    settings = load_settings(config)
    profile = load_profiles(settings).get(name)
    schema = schema_of(profile)
    if schema is None:
        raise HaanjiError(f"{name} has no tables.sql")

    async def create(store: Store) -> None:
        async with store.transaction() as connection:
            await create_tables(connection, profile, schema, sample=sample)

    with_store(settings, create)
    typer.echo(
        f"The tables of {name} are in the schema {schema}{', with the sample data' if sample else ''}."
    )
