"""`haanji keys`"""

import json
import sys
from typing import Annotated

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.database import with_store
from haanji.control.access.keys import Role, add_key, list_keys, revoke_key
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError
from haanji.settings import load_settings

app = typer.Typer(help="Add, list and revoke access keys for the API and the console.")

Tenant = Annotated[str | None, typer.Option(help="A client's name, such as the KEY of [shops.KEY].")]


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="Recorded on whatever is done with the key.")],
    role: Annotated[Role, typer.Option(help="A viewer reads, an operator acts, an owner manages keys.")],
    tenant: Tenant = None,
    config: ConfigOption = None,
) -> None:
    """Print a new key. Without --tenant, it sees every tenant."""
    settings = load_settings(config)
    print(with_store(settings, lambda store: add_key(store, name, role, tenant))["key"])
    print(f"It sees {tenant or 'every tenant'}. Keep it now: it is not shown again.", file=sys.stderr)
    if tenant and role != "viewer" and not (tenant in settings.tenants and settings.tenants[tenant].profiles):
        print(f"It cannot start calls until [tenants.{tenant}] lists `profiles`.", file=sys.stderr)


@app.command("list")
def list_(
    tenant: Tenant = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
    config: ConfigOption = None,
) -> None:
    """Show each key's name, role and tenant."""
    keys = with_store(load_settings(config), lambda store: list_keys(store, tenant))
    lines = [
        f"{key['name']}  {key['role']}  {key['tenant'] or 'every tenant'}  "
        + (f"revoked {key['revoked_at'][:10]}" if key["revoked_at"] else f"added {key['created_at'][:10]}")
        for key in keys
    ]
    print(json.dumps({"keys": keys}) if as_json else "\n".join(lines) or "There are no keys.")


@app.command()
def revoke(name: str, tenant: Tenant = None, config: ConfigOption = None) -> None:
    """Refuse a key and end its console sessions, at once."""

    async def work(store: Store) -> None:
        named = [
            key for key in await list_keys(store, tenant) if key["name"] == name and not key["revoked_at"]
        ]
        if len(named) > 1:
            named = [key for key in named if key["tenant"] == tenant]
            if not named:
                raise HaanjiError(f"several tenants have a key named {name!r}: add --tenant")
        if not named:
            raise HaanjiError(f"no key in use is named {name!r}: see `haanji keys list`")
        await revoke_key(store, named[0]["id"])

    with_store(load_settings(config), work)
    print(f"{name} is revoked.")
