"""Walks every route, socket and file of a whole engine with each kind of key.

A new route is covered without being named here. One with a new kind of id fails until `add_client` makes one.
"""

import re
from contextlib import suppress

import aiohttp
import pytest
from fastapi import APIRouter

from haanji.control.access import rules
from haanji.control.access.keys import add_key
from haanji.control.api.guard import Guard
from haanji.control.console.pages import STATIC
from haanji.control.ids import new_id
from haanji.simulator.rig import loopback
from tests.control.console.conftest import read_until
from tests.control.console.conversations import tone
from tests.control.gateway.support import STEEL, agreed, live, load_sample

THEIRS = "zebra"
NOT_IDS = {"suffix": "csv", "action": "cancel", "name": "cod-confirm", "run_id": new_id(), "file": "none.js"}
BODIES = [
    {},
    {"status": "done"},
    {"phone": "+919800000001"},
    {"name": "x", "role": "owner", "tenant": THEIRS},
]

_CLIENT = """
update calls set tenant = '{0}', payload = '{{"customer_name": "Asha {0}"}}',
    profile_version = '{0}', campaign_id = '{1}' where id = '{1}';
insert into campaigns (id, profile, name, fields, tenant) values ('{1}', 'p', '{0}', '{{}}', '{0}');
insert into turns (attempt_id, index, role, text, interrupted)
values ('{2}', 0, 'caller', 'I am {0}', false);
update attempts set end_reason = 'completed', lease_until = null, answered = true,
    recording = '{0}.flac' where id = '{2}';
update calls set status = 'done', outcome = 'human', finished_at = moment() where id = '{1}';
insert into outbox (kind, call_id, status, error) values ('hooks', '{1}', 'failed', '{0} is away');
insert into calls (id, profile, tenant, phone, lang, status, due_at)
values (gen_random_uuid(), 'cod-confirm', '{0}', '+919800000009', 'en-IN', 'queued',
        now() + interval '1 day')"""


async def add_client(engine, tenant):
    """One of each thing that a tenant can have, by the name of its id in routes."""
    store = engine.store
    gateway = await live(store, "site-procurement")
    await agreed(gateway, "request_material", STEEL | {"quantity": len(tenant) + 1})
    call = gateway.call
    await store.pool.execute(_CLIENT.format(tenant, call.id, call.attempt_id))
    (store.data_dir / "recordings" / f"{tenant}.flac").write_bytes(tone())
    of_call = "select id from {} where call_id = $1"
    return {
        "call_id": call.id,
        "campaign_id": call.id,
        "attempt_id": call.attempt_id,
        "approval_id": await store.pool.fetchval(of_call.format("approvals join audit using (id)"), call.id),
        "delivery_id": await store.pool.fetchval(
            of_call.format("outbox") + " and status = 'failed'", call.id
        ),
        "follow_up_id": await store.pool.fetchval(of_call.format("follow_ups"), call.id),
        "key_id": (await add_key(store, tenant, "viewer", tenant))["id"],
    }


async def stored(store, tenant):
    """All that is the tenant's or, with None, everyone's."""
    own = "($1::text is null or tenant = $1)"
    of_calls = f"call_id in (select id from calls where {own})"
    tables = [f"{name} t where {own}" for name in ("calls", "campaigns", "follow_ups", "access_keys")]
    tables += [
        f"(select * from {name} where {of_calls}) t"
        for name in ("attempts", "approvals join audit using (id)")
    ]
    tables += [
        f"outbox t where kind = 'hooks' and {of_calls}",
        f"(select *, $1::text as tenant from do_not_call) t where {own}",
    ]
    return [await store.pool.fetch(f"select t::text from {table} order by 1", tenant) for table in tables]


def guarded_routes(engine):
    """(method, path) of every route that is not public."""
    (guard,) = [each.kwargs for each in engine._app().user_middleware if each.cls is Guard]
    routes = [route for route in guard["routes"] if route not in guard["public"]]
    return [
        (method, route.path_format) for route in routes for method in getattr(route, "methods", ["SOCKET"])
    ]


async def ask(http, secret, method, path, body=None):
    headers = {"Authorization": f"Bearer {secret}"}
    if method != "SOCKET":
        async with http.request(method, path, headers=headers, json=body) as response:
            return response.status, (await response.read()).decode(errors="replace")
    with suppress(aiohttp.WSServerHandshakeError):
        async with http.ws_connect(path, headers=headers) as socket:
            await socket.send_json({"type": "start", "profile": "site-procurement"})
            return (403 if (await read_until(socket, "started", "error"))[-1]["type"] == "error" else 200), ""
    return 403, ""


@pytest.mark.slow
async def test_no_key_reads_or_changes_what_is_not_its_own(tmp_path, database_url):
    tables = {"database_url": database_url, "tenants": {"acme": {"profiles": ["cod-confirm"]}}}
    async with loopback(tmp_path, **tables) as (engine, _), aiohttp.ClientSession(engine.url) as http:
        store, routes = engine.store, guarded_routes(engine)
        await load_sample(store)
        theirs, ours = await add_client(engine, THEIRS), await add_client(engine, "acme")
        assert all([*theirs.values(), *ours.values()])
        listed = {
            route
            for table in (rules.FOR_TENANTS, rules.WHOLE_SERVER)
            for each in table.values()
            for route in each
        }
        assert listed <= {f"{method} {path}" for method, path in routes}

        async def key(role, tenant):
            return (await add_key(store, f"a {role}", role, tenant))["key"]

        for secret, ids in ((await key("viewer", None), theirs), (await key("viewer", "acme"), ours)):
            everything = await stored(store, None)
            for method, path in routes:
                if method not in ("GET", "HEAD") and path != "/console/session":
                    assert (await ask(http, secret, method, path.format(**ids | NOT_IDS), {}))[0] == 403, path
            assert await stored(store, None) == everything

        before, readable = await stored(store, THEIRS), set()
        secrets = [await key(role, "acme") for role in ("operator", "owner")] + [secret]
        for method, path in routes:
            url, has_id = (
                path.format(**theirs | NOT_IDS),
                bool(set(re.findall(r"{(\w+)}", path)) & set(theirs)),
            )
            if method == "GET" and THEIRS in (await ask(http, engine.token, method, url))[1]:
                readable.add(path)
            for secret in secrets:
                for query in ("", f"?tenant={THEIRS}", "?q=asha", f"?call_id={theirs['call_id']}"):
                    for body in BODIES if method == "POST" and not query else [None]:
                        status, text = await ask(http, secret, method, url + query, body)
                        assert THEIRS not in text and status < 500, f"{method} {url}{query}"
                        if has_id or method == "SOCKET" or f"{method} {path}" not in listed:
                            assert status in (403, 404), f"{method} {url}{query}"
        assert await stored(store, THEIRS) == before
        assert len(readable) >= 12, "the owner's token shows that there was something to find"

        for method, path in map(str.split, rules.FOR_TENANTS["viewer"]):
            if method == "GET" and "{file}" not in path:
                assert (await ask(http, secrets[-1], "GET", path.format(**ours | NOT_IDS)))[0] == 200, path
        status = await (
            await http.get("/console/status", headers={"Authorization": f"Bearer {secret}"})
        ).json()
        assert [status[name] for name in ("queued", "follow_ups", "approvals")] == [1, 1, 1]
        overview = await (
            await http.get("/console/overview", headers={"Authorization": f"Bearer {secret}"})
        ).json()
        assert overview["total"]["calls"] == 1

        for file in STATIC.glob("*/*"):
            path = f"/console/{file.parent.name}/{file.name}"
            assert await ask(http, secret, "GET", path) == (200, file.read_text())
            assert (await ask(http, "hk_wrong", "GET", path))[0] == (
                200 if file.parent.name == "open" else 401
            )


async def test_a_new_route_is_refused_to_every_key_but_a_server_owners(rig):
    added = APIRouter()
    added.get("/calls/added")(lambda: "secret")
    async with rig.client(routers=[added]) as client:
        for role, tenant, status in [("owner", "acme", 403), ("operator", None, 403), ("owner", None, 200)]:
            key = await add_key(rig.store, f"a {role}", role, tenant)
            reply = await client.get("/calls/added", headers={"Authorization": f"Bearer {key['key']}"})
            assert reply.status_code == status
