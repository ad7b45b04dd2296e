import json

import aiohttp
import pytest

from haanji.control.access.keys import add_key, revoke_key
from haanji.control.api import guard
from haanji.control.calls.records import get_call
from tests.control.console.conftest import read_until, serve_console
from tests.support import until

START = {"type": "start", "profile": "cod-confirm", "lang": "en-IN"}


async def open_call(site, **changes):
    socket = await site.owner.ws_connect("/calls/socket")
    await socket.send_json(START | changes)
    return socket, await read_until(socket, "listening", "error")


async def say(socket, text, until="listening"):
    await socket.send_json({"type": "text", "text": text})
    return await read_until(socket, until)


async def finished(store, call_id):
    async def record():
        call = await get_call(store, call_id)
        return call if call["status"] != "active" else None

    await until(lambda: store.pool.fetchval("select true from calls where id = $1", call_id))
    return await until(record)


async def test_a_typed_trial_reaches_its_outcome_and_changes_nothing_real(site, store):
    socket, (started, *greeting) = await open_call(site, lang="hi", payload={"customer_name": "मीरा"})
    assert (started["lang"], started["persona"]) == ("hi-IN", "प्रिया")
    assert "मीरा" in greeting[-2]["text"]
    await say(socket, "हाँ जी")
    seen = await say(socket, "हाँ, कन्फ़र्म कर दीजिए", until="ended")
    assert [message["tool_name"] for message in seen if message.get("role") == "tool"] == ["confirm_order"]
    assert all(message["gap_ms"] is not None for message in seen if message["type"] == "caption")
    assert (seen[-1]["reason"], seen[-1]["outcome"]) == ("completed", "confirmed")

    call = await finished(store, started["call_id"])
    assert (call["trial"], call["outcome"], call["deliveries"]) == (True, "confirmed", [])
    assert await store.pool.fetchval("select count(*) from audit") == 0
    assert not (await site.get("/console/overview"))["profiles"]


async def test_choices_are_offered_and_a_label_picks_one(site):
    socket, _ = await open_call(site, profile="appointment-remind")
    seen = await say(socket, "I need to reschedule")
    assert "language" not in [message.get("kind") for message in seen]
    (offer,) = (message for message in seen if message.get("kind") == "choices")
    seen = await say(socket, offer["choices"][1]["label"])
    assert [m["value"] for m in seen if m.get("kind") == "field"] == [offer["choices"][1]["value"]]


async def test_a_revoked_key_sees_no_more_of_a_call_that_it_was_watching(site, store, monkeypatch):
    monkeypatch.setattr(guard, "RECHECK_S", 0)
    socket, (started, *_) = await open_call(site)
    await until(lambda: store.pool.fetchval("select count(*) from calls"))
    key = await add_key(store, "Meena", "viewer", None)
    headers, seen = {"Authorization": f"Bearer {key['key']}"}, []
    async with site.stranger.get(f"/calls/{started['call_id']}/live", headers=headers) as stream:
        assert b"active" in await stream.content.readline()
        await revoke_key(store, key["id"])
        await say(socket, "Yes, go ahead")
        with pytest.raises(aiohttp.ClientPayloadError):
            async for line in stream.content:
                seen.append(line)
    assert b"go ahead" not in b"".join(seen)


async def test_another_process_watches_a_call_and_hangs_it_up(site, store):
    socket, (started, *_) = await open_call(site)
    await until(lambda: store.pool.fetchval("select count(*) from calls"))
    path = f"/calls/{started['call_id']}"
    async with serve_console(store) as other, other.owner.get(f"{path}/live") as stream:
        await say(socket, "Yes, go ahead")
        async for line in stream.content:
            if b"Yes, go ahead" in line:
                break
        assert json.loads(line.removeprefix(b"data:"))["status"] == "active"
        (await other.owner.post(f"{path}/cancel")).raise_for_status()
        assert (await read_until(socket, "ended"))[-1]["reason"] == "operator_hangup"
        last = (await stream.read()).strip().splitlines()[-1]
    assert json.loads(last.removeprefix(b"data:"))["status"] == "cancelled"


async def test_closing_the_socket_ends_the_call(site, store):
    socket, (started, *_) = await open_call(site)
    await socket.close()
    assert (await finished(store, started["call_id"]))["reason"] == "caller_hangup"


async def test_a_bad_start_names_its_cause_and_stores_nothing(site, store):
    for changes, cause in [
        ({"profile": "cod-confrim"}, "cod-confirm"),
        ({"profile": None}, "name the profile"),
        ({"lang": "fr"}, "fr"),
        ({"payload": {"amount": "lots"}}, "amount"),
        ({"phone": "12"}, "phone"),
        ({"mode": "video"}, "mode"),
        ({"mode": "pcm", "lang": "hi-IN"}, "SARVAM_API_KEY"),
        ({"mode": "webrtc", "sdp": "hello"}, "one audio section"),
        ({"mode": "webrtc", "sdp": "v=0\r\nm=audio nonsense"}, "offer cannot be used"),
        ({"colour": "red"}, "colour"),
    ]:
        _, (refusal,) = await open_call(site, **changes)
        assert cause in refusal["detail"]
    assert await store.pool.fetchval("select count(*) from calls") == 0


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("{", "Invalid JSON"),
        (b"\0\0", "pcm"),
        (json.dumps(START), "one call"),
        (json.dumps({"type": "text", "text": "a" * 2001}), "2000"),
    ],
    ids=["broken", "audio", "restart", "long"],
)
async def test_a_bad_message_ends_the_call_with_its_cause(site, message, cause):
    socket, _ = await open_call(site)
    await (socket.send_str if isinstance(message, str) else socket.send_bytes)(message)
    seen = await read_until(socket, "ended")
    assert cause in seen[0]["detail"]
    assert seen[-1]["reason"] == "failed"


async def test_a_full_worker_refuses_a_trial(start):
    _, (refusal,) = await open_call(await start(has_room=lambda: False))
    assert "too busy" in refusal["detail"]


async def test_capabilities_say_which_languages_can_be_spoken(site):
    profiles = {profile["name"]: profile for profile in (await site.get("/calls/capabilities"))["profiles"]}
    hindi, english, *_ = profiles["cod-confirm"]["languages"]
    assert "SARVAM_API_KEY" in hindi["voice_problem"] and english["voice_problem"] is None
    assert (
        profiles["cod-confirm"]["payload"][0].items() >= {"name": "customer_name", "required": True}.items()
    )
