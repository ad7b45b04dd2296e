"""The webhook through which a call that Bland runs asks for actions. Its variables grant nothing."""

import hashlib
import hmac
import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field, ValidationError

from haanji.control.calls.attempts import end_attempt, open_call
from haanji.control.gateway.collector import NO_TOOL, RequestCollector
from haanji.control.gateway.core import Gateway
from haanji.control.gateway.live import LiveLedger
from haanji.control.gateway.messages import vocabulary
from haanji.control.gateway.retries import WHOLE_CALL, Retries, digest, turn_of
from haanji.control.gateway.settings import BlandSettings, tool_settings
from haanji.control.gateway.transcript_proof import TranscriptProof
from haanji.control.ids import new_id
from haanji.control.phones import zones_of
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import CallInfo
from haanji.pipeline.toolbox import ActionResult
from haanji.telephony.events import HostedTurn

MAX_BODY_BYTES = 1_000_000


class Spoken(BaseModel):
    user: str = ""
    text: str | None = None


class BlandRequest(BaseModel):
    """A pathway's webhook node, or the call object that Bland posts afterwards. Other keys are ignored."""

    call_id: str = Field(min_length=1, max_length=200, pattern=r"^[\w.:-]+$")
    caller: str | None = Field(default=None, alias="from")
    to: str | None = None
    inbound: bool = True
    profile: str | None = None
    lang: str | None = None
    request_id: str | None = Field(default=None, max_length=200)
    """Tells a new request from a retry, where the transcript is not sent."""
    action: str | None = None
    fields: dict[str, Any] | None = None
    variables: dict[str, Any] | None = None
    identity: dict[str, Any] | None = None
    transcripts: list[Spoken] | None = Field(default=None, max_length=500)


def _secret(settings: BlandSettings) -> bytes:
    return settings.webhook_secret.get_secret_value().encode() if settings.webhook_secret else b""


def _is_signed(settings: BlandSettings, body: bytes, signature: str) -> bool:
    """Bland's sample signs the JSON written again compactly, which may not be the bytes that it sends."""
    if not (secret := _secret(settings)):
        return False

    def signs(content: bytes) -> bool:
        expected = hmac.new(secret, content, hashlib.sha256).hexdigest()
        return hmac.compare_digest(expected.encode(), signature.lower().encode())

    try:
        return signs(body) or signs(
            json.dumps(json.loads(body), separators=(",", ":"), ensure_ascii=False).encode()
        )
    except (ValueError, RecursionError):
        return False


def _transcript(profile: Profile, request: BlandRequest) -> list[HostedTurn]:
    """The conversation up to its last real exchange: a closing "no, that's all" takes back no yes."""
    roles = {"user": "caller", "assistant": "agent"}
    turns = [
        HostedTurn(roles[t.user], t.text) for t in request.transcripts or () if t.user in roles and t.text
    ]
    while turns:
        last, before = turns[-1], turns[-2].text if len(turns) > 1 else ""
        meaning = profile.understander.understand(last.text, yes_no=True)
        nothing_more = vocabulary(profile).has(before, "anything_else") and meaning.answer == "no"
        leaving = meaning.intents == ("goodbye",) and meaning.answer is None
        if last.role == "caller" and not ((nothing_more or leaving) and not meaning.unknown):
            break
        turns.pop()
    return turns


async def _act(gateway: Gateway, request: BlandRequest) -> list[ActionResult]:
    await gateway.connect()
    turns, results = _transcript(gateway.profile, request), []
    if request.identity and gateway.policy.identity:
        entry = await gateway.act(gateway.policy.identity.tool, request.identity, source="bland")
        results.append(entry.result())
    variables = request.variables or {}
    if action := request.action or variables.get("action"):
        tool, fields = gateway.tools.get(str(action)), request.fields
        if fields is None:  # Bland adds variables of its own.
            fields = {k: v for k, v in variables.items() if tool and k in tool.arguments.model_fields}
        heard = [(turn.role, gateway.secrets.hear(turn.role, turn.text)) for turn in turns]
        words = " ".join(text for role, text in heard if role == "caller")[-2000:]  # For the screens.
        gateway.retries.turn, proof = digest(request.request_id, turn_of(turns)), TranscriptProof(turns)
        entry = await gateway.act(str(action), fields, source="bland", words=words, proof=proof)
        return [*results, entry.result()]
    collector = RequestCollector(gateway, None, "bland")
    gateway.retries.turn = WHOLE_CALL
    for turn in turns:
        gateway.secrets.hear(turn.role, turn.text)
        if turn.role == "caller":  # A yes counts only if it is the caller's last word on the matter.
            proof = TranscriptProof(turns if turn is turns[-1] else ())
            results.append(await collector.hear(turn.text, proof=proof))
    return results


async def _handle(
    store: Store,
    catalog: Catalog,
    sections: Mapping[str, Any],
    settings: BlandSettings,
    request: BlandRequest,
) -> dict[str, Any]:
    """Each request is stored as a call on the route `bland`, with Bland's call id as its reference."""
    name = request.profile or next(iter(settings.profiles), "")
    if name not in settings.profiles:
        raise HaanjiError(f"the profile {name[:40]!r} is not in `profiles` under [bland]")
    profile = catalog.get(name)
    phone = (request.caller if request.inbound else request.to) or ""
    phone = phone if re.fullmatch(r"\+[0-9]{7,15}", phone) else "anonymous"
    lang, zone = profile.language(request.lang), zones_of(phone, None, "IN")[0]
    direction: Literal["inbound", "outbound"] = "inbound" if request.inbound else "outbound"
    call = CallInfo(new_id(), new_id(), name, phone, lang, {}, datetime.now(UTC), zone, direction)
    known: dict[str, Any] = {"profile": name, "phone": phone, "lang": lang, "direction": direction}
    async with store.transaction() as connection:
        await open_call(connection, call_id=call.id, attempt_id=call.attempt_id, route="bland", **known)
        await connection.execute("update calls set reference = $2 where id = $1", call.id, request.call_id)
    ledger, own = LiveLedger(store, profile), tool_settings(profile, sections)
    retries = Retries(request.call_id, salt=_secret(settings))
    try:
        results = await _act(Gateway(profile, call, ledger, settings=own, retries=retries), request)
    finally:
        await store.journal.commit(end_attempt, attempt_id=call.attempt_id, reason="completed")
    telling = [r for r in results if r.tool != NO_TOOL or r.status == "blocked"] or results
    last = telling[-1] if telling else ActionResult("ask", guardrail="extraction_failed")
    return {"call": call.id, "action": last.tool, **last.brief(), "timeline": last.timeline}


def bland_router(
    store: Store, catalog: Catalog, sections: Mapping[str, Any], settings: BlandSettings
) -> APIRouter:
    """Needs no token, as each request is signed."""
    router = APIRouter(tags=["webhooks"])

    @router.post("/webhook/bland")
    async def webhook(request: Request) -> dict[str, Any]:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise HTTPException(413, f"the body is over {MAX_BODY_BYTES:,} bytes")
        if not _is_signed(settings, bytes(body), request.headers.get("X-Webhook-Signature", "")):
            raise HTTPException(401, "X-Webhook-Signature does not match `webhook_secret` under [bland]")
        try:
            asked = BlandRequest.model_validate_json(body)
        except ValidationError as error:
            fault = error.errors()[0]
            raise HaanjiError(f"{'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}") from None
        return await _handle(store, catalog, sections, settings, asked)

    return router
