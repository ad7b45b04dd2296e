"""Runs the actions that a profile offers a person on a finished call."""

import asyncio
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from haanji.control.calls.follow_ups import note_action
from haanji.control.calls.records import UNFINISHED, get_call
from haanji.control.control_plane import ControlPlane
from haanji.control.db.signals import notify
from haanji.control.outbox.queue import RESULT, enqueue
from haanji.control.store import Conflict, NotFound
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import OperatorAction

_TIMEOUT_S = 45
_LONGEST_VALUE = 500

_RECORD = """
insert into events (attempt_id, index, kind, data)
select $1, coalesce(max(index), -1) + 1, 'operator_action', $2 from events where attempt_id = $1"""


async def offered_actions(plane: ControlPlane, call_id: str) -> list[dict[str, Any]]:
    """What can be done about a call, each with the values that the person should check."""
    record = await get_call(plane.store, call_id, full=False)
    if record["status"] in UNFINISHED or record["trial"] or not record["attempts"]:
        return []
    profile = plane.catalog.get(record["profile"])
    host, call = plane.hooks.host(profile.name), plane.hooks.call(record)
    return [
        {"name": action.name, "label": action.label, "values": dict(values)}
        for action in profile.members(OperatorAction)
        if (values := await action.offer(host, call)) is not None
    ]


async def apply_action(
    plane: ControlPlane, call_id: str, name: str, edits: Mapping[str, str], *, by: str
) -> dict[str, Any]:
    """Runs an action with the offered values and the person's `edits`, and records who did it."""
    # The lock is held while another system answers, so it takes none of the connections that calls need.
    lock = await plane.store.database.connect()
    try:
        if not await lock.fetchval("select pg_try_advisory_lock(2, hashtext($1))", call_id):
            raise Conflict("someone is acting on this call right now")
        async with asyncio.timeout(_TIMEOUT_S):
            return await _apply(plane, call_id, name, edits, by)
    except TimeoutError:
        raise HaanjiError("the action timed out, and may be half done: try it again") from None
    finally:
        lock.terminate()


async def _apply(
    plane: ControlPlane, call_id: str, name: str, edits: Mapping[str, str], by: str
) -> dict[str, Any]:
    record = await get_call(plane.store, call_id, full=False)
    profile = plane.catalog.get(record["profile"])
    action = next((each for each in profile.members(OperatorAction) if each.name == name), None)
    if action is None:
        raise NotFound(f"{profile.name} has no operator action {name[:60]!r}")
    offer = next((each for each in await offered_actions(plane, call_id) if each["name"] == name), None)
    if offer is None:
        raise Conflict(f"{name} does not apply to this call, or was done already")
    for key, value in edits.items():
        if key not in offer["values"]:
            raise HaanjiError(f"{name} takes {', '.join(offer['values']) or 'no values'}, not {key[:60]!r}")
        if len(value) > _LONGEST_VALUE:
            raise HaanjiError(f"{key} is over {_LONGEST_VALUE} characters")
    values = offer["values"] | {key: " ".join(value.split()) for key, value in edits.items()}
    applied = await action.run(plane.hooks.host(profile.name), plane.hooks.call(record), values)
    outcome, attempt_id = applied.outcome or record["outcome"], record["attempts"][-1]["id"]
    done = {"action": name, "values": values, "by": by, "message": applied.message, "outcome": outcome}
    async with plane.store.transaction() as connection:
        await connection.execute(
            "update calls set outcome = $2, outcome_attempt = coalesce(outcome_attempt, $3) where id = $1",
            *(call_id, outcome, attempt_id if outcome else None),
        )
        before = {"outcome_before": record["outcome"], "at": datetime.now(UTC).isoformat()}
        await connection.execute(_RECORD, attempt_id, done | before)
        await note_action(connection, call_id, by=by, note=applied.message, done=applied.finished)
        subject = (
            f"{profile.name}/{record['tenant']}/{record['reference']}" if record["reference"] else call_id
        )
        await enqueue(connection, RESULT, call_id, {"operator_action": done}, series=f"{RESULT}/{subject}")
        await notify(connection, call_id)
    return done
