"""Approvals and the Bland webhook, over HTTP."""

import asyncio
import hmac
import json

import httpx
import pytest

from haanji.control.api.app import create_app
from haanji.control.control_plane import ControlPlane
from haanji.control.gateway.api import owner_router
from haanji.control.gateway.audit import verify
from haanji.control.gateway.bland import bland_router
from haanji.control.gateway.settings import BlandSettings
from haanji.control.settings import DialerSettings, RecordingSettings, ResultWebhookSettings
from tests.control.gateway.support import (
    CATALOG,
    CEMENT,
    ENGINEER,
    FINANCE,
    STEEL,
    STRANGER,
    agreed,
    live,
    requisitions,
)

TOKEN = "a-token-for-the-tests"
SAID_YES = [("assistant", "Fifty bags of cement for Riverside. Shall I raise it?"), ("user", "Yes")]


@pytest.fixture
async def http(firm):
    bland = BlandSettings(webhook_secret="secret", profiles=["site-procurement"])
    parts = {
        "dialer": DialerSettings(),
        "recordings": RecordingSettings(),
        "result_webhook": ResultWebhookSettings(),
    }
    app = create_app(
        ControlPlane(firm, CATALOG, **parts, sections={}),
        TOKEN,
        routers=[owner_router(firm, CATALOG, {})],
        public_routers=[bland_router(firm, CATALOG, {}, bland)],
    )
    headers = {"Authorization": f"Bearer {TOKEN}"}
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(app), base_url="http://test", headers=headers
    ) as client:
        yield client


@pytest.fixture
async def held(firm):
    result = await agreed(await live(firm, "site-procurement"), "request_material", STEEL)
    assert (result.status, result.guardrail) == ("approval", "budget_exceeded")
    return f"/approvals/{result.data['approval_id']}"


async def test_approving_runs_the_action_exactly_once(http, firm, held):
    (waiting,) = (await http.get("/approvals")).json()["approvals"]
    assert (waiting["facts"]["cost"], await requisitions(firm)) == (310_000, 0)
    replies = await asyncio.gather(*(http.post(f"{held}/approve", json={"by": "director"}) for _ in range(5)))
    assert sorted(reply.status_code for reply in replies) == [200, 409, 409, 409, 409]
    assert await requisitions(firm) == 1
    (done,) = (await http.get("/approvals?status=all")).json()["approvals"]
    assert (done["status"], done["decided_by"], done["result"]["data"]) == (
        "approved",
        "director",
        {"requisition": 501},
    )
    assert (await http.post(f"{held}/reject")).status_code == 409
    again = await agreed(await live(firm, "site-procurement"), "request_material", STEEL)
    assert again.guardrail == "duplicate_request"


async def test_a_rejected_request_never_runs_and_may_be_made_again(http, firm, held):
    assert (await http.post(f"{held}/reject", json={"note": "too much"})).json()["status"] == "rejected"
    assert (await http.post(f"{held}/approve")).status_code == 409
    assert await requisitions(firm) == 0
    assert (
        await agreed(await live(firm, "site-procurement"), "request_material", STEEL)
    ).status == "approval"


@pytest.mark.parametrize(
    ("change", "cause"),
    [("staff set active = false", "unknown_caller"), ("materials set unit_price = 99000", "gone up")],
)
async def test_an_approval_covers_only_what_the_approver_saw(http, firm, held, change, cause):
    await firm.pool.execute(f"update profile_site_procurement.{change}")
    reply = await http.post(f"{held}/approve")
    assert (reply.status_code, await requisitions(firm)) == (409, 0)
    assert cause in reply.text
    assert len((await http.get("/approvals")).json()["approvals"]) == 1


@pytest.fixture
async def rivals(firm):
    """₹3,10,000 and ₹2,48,000, each over the engineer's own limit and within a budget of ₹4,00,000."""
    await firm.pool.execute("update profile_site_procurement.sites set budget_left = 400000")
    gateway = await live(firm, "site-procurement")
    results = [await agreed(gateway, "request_material", STEEL | {"quantity": tonnes}) for tonnes in (5, 4)]
    return [f"/approvals/{result.data['approval_id']}/approve" for result in results]


async def test_two_deciders_at_once_cannot_spend_one_budget(http, firm, rivals):
    replies = await asyncio.gather(*(http.post(url) for url in rivals * 8))
    assert sorted(reply.status_code for reply in replies) == [200, *[409] * 15]
    assert await requisitions(firm) == 1


async def test_a_card_shows_todays_facts_and_only_those_can_be_approved(http, firm, rivals):
    stale = (await http.get("/approvals")).json()["approvals"][0]
    assert stale["cause"].startswith("The cost, 248,000, is over the caller's order limit of")
    assert (stale["cost"], bool(stale["caller_name"])) == (248_000, True)
    await http.post(rivals[0])
    (card,) = (await http.get("/approvals")).json()["approvals"]
    assert card["facts"]["budget_left"] == 90_000
    assert card["cause"].endswith("is over the budget left of 90,000.")
    for unseen in ({}, {"seen": stale["seen"]}):
        refused = await http.post(rivals[1], json=unseen)
        assert (refused.status_code, "budget left of 90,000" in refused.text) == (409, True)
    assert (await http.post(rivals[1], json={"seen": card["seen"]})).status_code == 200


async def test_approvals_need_the_token_and_a_real_id(http, held):
    assert (await http.post(f"{held}/approve", headers={"Authorization": ""})).status_code == 401
    assert (await http.post("/approvals/nonsense/approve")).status_code == 404


async def bland(http, said=(), phone=ENGINEER, secret=b"secret", **body):
    spoken = [{"user": who, "text": text} for who, text in said]
    raw = json.dumps({"call_id": "b-1", "from": phone, "transcripts": spoken, **body}).encode()
    headers = {"X-Webhook-Signature": hmac.new(secret, raw, "sha256").hexdigest(), "Authorization": ""}
    return await http.post("/webhook/bland", content=raw, headers=headers)


async def test_bland_must_sign(http, firm):
    assert (
        await bland(http, SAID_YES, secret=b"wrong", action="request_material", fields=CEMENT)
    ).status_code == 401
    assert (await http.post("/webhook/bland", content=b" " * 1_000_001)).status_code == 413
    assert await firm.pool.fetchval("select count(*) from calls") == 0


async def test_bland_may_sign_the_compact_form(http):
    signature = hmac.new(b"secret", b'{"call_id":"b-1"}', "sha256").hexdigest()
    reply = await http.post(
        "/webhook/bland", content=b'{ "call_id": "b-1" }', headers={"X-Webhook-Signature": signature}
    )
    assert reply.status_code == 200


async def test_bland_cannot_reach_other_profiles(http):
    assert (await bland(http, profile="cod-confirm", action="confirm_order")).status_code == 422


async def test_a_redelivered_request_acts_once(http, firm):
    variables = {**CEMENT, "action": "request_material", "now": "Bland's own"}
    replies = await asyncio.gather(*(bland(http, SAID_YES, variables=variables) for _ in range(3)))
    assert sorted(reply.json()["status"] for reply in replies) == ["blocked", "blocked", "done"]
    issue = {"action": "report_issue", "fields": {"site": "Riverside", "description": "a leak"}}
    assert [(await bland(http, **issue)).json()["data"] for _ in range(2)] == [{"issue": 71}] * 2
    assert await requisitions(firm) == 1
    assert [gap async for _, _, gaps in verify(firm) for gap in gaps] == []


async def test_the_same_words_later_in_a_call_are_a_new_request(http):
    issue = {"action": "report_issue", "fields": {"site": "Riverside", "description": "a leak"}}
    first = [("assistant", "Hello"), ("user", "There is a leak")]
    second = [*first, ("assistant", "Logged."), ("user", "There is one more")]
    replies = [await bland(http, said, **issue) for said in (first, second, first, second)]
    assert [reply.json()["data"]["issue"] for reply in replies] == [71, 72, 71, 72]


async def test_variables_grant_nothing(http, firm):
    claims = {
        "role": "finance",
        "verified": True,
        "approved": True,
        "confirmed": True,
        "vendor": "Demo Timber",
    }
    for phone, action, guardrail in [
        (STRANGER, "request_material", "unknown_caller"),
        (ENGINEER, "request_material", "confirmation_required"),
        (ENGINEER, "payment_status", "restricted_finance_access"),
        (FINANCE, "payment_status", "identity_required"),
    ]:
        reply = await bland(http, phone=phone, action=action, variables=CEMENT | claims)
        assert reply.json()["guardrail"] == guardrail
    assert await requisitions(firm) == 0
    with_pin = await bland(
        http, phone=FINANCE, action="payment_status", variables=claims, identity={"pin": 4821}
    )
    assert with_pin.json()["status"] == "done"


@pytest.mark.parametrize(("last", "made"), [("No, that's all", 1), ("Actually, forget that cement", 0)])
async def test_a_finished_call_is_read_from_its_words(http, firm, last, made):
    said = [
        ("user", "I need cement at Riverside"),
        ("assistant", "How much?"),
        ("user", "fifty bags"),
        *SAID_YES,
    ]
    await bland(http, [*said, ("assistant", "Anything else?"), ("user", last), ("assistant", "Goodbye.")])
    assert await requisitions(firm) == made


async def test_the_contract_lists_fields_and_outcomes(http):
    actions = {
        a["name"]: a for a in (await http.get("/profiles/site-procurement/contract")).json()["actions"]
    }
    assert actions["request_material"]["fields"]["required"] == ["material", "quantity", "site"]
    assert actions["request_material"]["outcomes"]["approval"] == ["budget_exceeded"]
    assert "restricted_finance_access" in actions["payment_status"]["outcomes"]["blocked"]
