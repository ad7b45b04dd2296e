import asyncio

import pytest

from haanji.telephony.sip.check import check_trunk
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from tests.telephony.sip.carrier import US, Carrier, rig
from tests.telephony.sip.network import network, now, virtual

ACCOUNT = {"username": "shop", "password": "secret", "register": True}
CHALLENGE = {"www-authenticate": 'Digest realm="r", nonce="n", qop="auth"'}


@virtual
async def test_probes_follow_a_trunk_down_and_up():
    async with rig(options_interval_s=30) as r:
        route = r.endpoint.routes["main"]
        r.carrier.reply(await r.carrier.expect("OPTIONS", 31), 404)
        await asyncio.sleep(29)
        assert route.healthy
        await asyncio.sleep(7)
        assert not route.healthy
        r.carrier.inbox.clear()
        r.carrier.reply(await r.carrier.expect("OPTIONS", 6), 200)
        await asyncio.sleep(0.1)
        assert route.healthy


@virtual
async def test_calls_avoid_a_server_that_probes_found_dead():
    async with rig(options_interval_s=30) as r:
        spare = Carrier(5071)
        r.endpoint.agent.trunks["main"].peers.append(spare.peer)
        spare.reply(await spare.expect("OPTIONS", 36), 200)
        await r.dial()
        await spare.expect("INVITE")
        assert r.endpoint.routes["main"].healthy


@virtual
async def test_a_trunk_that_takes_calls_but_ignores_probes_stays_healthy():
    async with rig(options_interval_s=30) as r:
        await r.call()
        await asyncio.sleep(100)
        assert r.carrier.seen("OPTIONS") and r.endpoint.routes["main"].healthy


@virtual
async def test_a_registration_is_refreshed_retried_and_removed():
    async with rig(**ACCOUNT) as r:
        carrier, route = r.carrier, r.endpoint.routes["main"]
        carrier.reply(await carrier.expect("REGISTER"), 423, {"min-expires": "600"})
        carrier.reply(await carrier.expect("REGISTER"), 401, CHALLENGE)
        first = await carrier.expect("REGISTER")
        assert (first.get("expires"), first.recipient.uri) == ("600", "sip:shop@127.0.0.1")
        carrier.reply(
            first, 200, {"contact": f"<sip:shop@10.0.0.1>;expires=9, {first.get('contact')};expires=100"}
        )
        started, refresh = now(), await carrier.expect("REGISTER", 100)
        assert 50 < now() - started < 90 and route.healthy
        assert refresh.call_id == first.call_id and refresh.cseq > first.cseq
        carrier.reply(refresh, 500)
        retry = await carrier.expect("REGISTER")
        assert not route.healthy
        carrier.reply(retry, 200)
        await asyncio.sleep(1)
        assert route.healthy
    assert carrier.history[-1].get("expires") == "0"


@pytest.mark.parametrize(
    ("status", "words"),
    [(401, "rejected the username or password"), (403, "check the username and password")],
)
@virtual
async def test_a_refused_password_is_tried_ever_less_often_until_it_is_accepted(caplog, status, words):
    async with rig(**ACCOUNT) as r:
        carrier, route, waits_min = r.carrier, r.endpoint.routes["main"], []
        request = await carrier.expect("REGISTER")
        for _ in range(6):
            carrier.reply(request, 401, CHALLENGE)
            carrier.reply(await carrier.expect("REGISTER"), status, CHALLENGE)
            refused, request = now(), await carrier.expect("REGISTER", 4000)
            waits_min.append(round((now() - refused) / 60))
        assert waits_min == [5, 10, 20, 40, 60, 60] and not route.healthy
        assert caplog.text.count(words) == 1 and "secret" not in caplog.text
        carrier.reply(request, 200)
        await asyncio.sleep(1)
        assert route.healthy


@pytest.mark.parametrize(
    ("trunk", "statuses", "ok", "words"),
    [
        ({}, [200], True, "responds"),
        ({}, [], False, "firewall"),
        ({}, [403], False, "not on its list"),
        ({}, [401], False, "none is set"),
        ({"srtp": True}, [200], False, "in the clear"),
        (ACCOUNT, [200, 401, 401], False, "rejected the username or password"),
        (ACCOUNT, [200, 401, 200], True, "accepts the account"),
    ],
)
@virtual
async def test_the_check_explains_itself(trunk, statuses, ok, words):
    carrier = Carrier()
    check = asyncio.create_task(
        check_trunk(SipSettings(), "main", TrunkSettings(uri="127.0.0.1:5070", **trunk))
    )
    for index, status in enumerate(statuses):
        request = await carrier.expect("REGISTER" if index else "OPTIONS")
        assert not request.get("contact")
        network().carry(bytes(request.response(status, "t", CHALLENGE)), carrier.peer, US._replace(port=0))
    findings = await check
    assert all(finding.ok for finding in findings) == ok and words in findings[-1].text
