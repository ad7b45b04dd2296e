"""Runs the hooks of profiles."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from haanji.control.calls.dispatch import Dispatcher
from haanji.control.calls.records import get_call
from haanji.control.calls.retry import CONVERSED, Tried, is_our_fault
from haanji.control.outbox.worker import Delivery, describe
from haanji.control.phones import zones_of
from haanji.control.settings import DialerSettings
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import AfterCall, BeforeDial, Call, CallRequest, Dispatched, Hourly, NoAnswer
from haanji.pipeline.profile.catalog import Catalog

if TYPE_CHECKING:
    import aiohttp

logger = logging.getLogger(__name__)
_BEFORE_DIAL_TIMEOUT_S = 20
_HOURLY_TIMEOUT_S = 600
_AS_STORED = (
    *("id", "phone", "lang", "payload", "tenant", "reference", "outcome", "reason"),
    *("fields", "field_words", "remarks", "analysis", "profile_version"),
)

_LOCK_KEPT = """
insert into kept (profile, name) values ($1, $2)
on conflict (profile, name) do update set value = kept.value returning value"""


@dataclass(frozen=True, slots=True)
class ProfileHost:
    """The `Host` that hooks are given."""

    _hooks: "Hooks"
    _profile: str
    state: dict[str, Any]

    @property
    def settings(self) -> Mapping[str, Any]:
        return self._hooks.sections

    @property
    def public_url(self) -> str | None:
        return self._hooks.public_url

    @property
    def http(self) -> "aiohttp.ClientSession":
        return self._hooks.http()

    @property
    def test_numbers(self) -> Sequence[str]:
        return self._hooks.dialer.test_numbers

    def for_profile(self, name: str) -> "ProfileHost":
        return self._hooks.host(self._hooks.catalog.get(name).name)

    async def profile_calling(self, reference: str, *, tenant: str | None = None) -> str | None:
        profile: str | None = await self._hooks.store.pool.fetchval(
            """select profile from calls where reference = $1 and tenant is not distinct from $2
               and phone <> '' and key is not null and status <> 'dry_run' limit 1""",
            *(reference, tenant),
        )
        return profile

    @asynccontextmanager
    async def kept(self, name: str) -> AsyncIterator[dict[str, Any]]:
        # The block may wait on another system, so it holds none of the connections that calls need.
        connection = await self._hooks.store.database.connect()
        try:
            await connection.execute("begin; set local idle_in_transaction_session_timeout = '60s'")
            value = await connection.fetchval(_LOCK_KEPT, self._profile, name)
            yield value
            row = "profile = $1 and name = $2"
            if value:
                await connection.execute(
                    f"update kept set value = $3 where {row}", self._profile, name, value
                )
            else:  # Merely looking must leave a new database empty, for a restore.
                await connection.execute(f"delete from kept where {row}", self._profile, name)
            await connection.execute("commit")
        finally:
            connection.terminate()

    def phone(self, text: str, country: str | None = None) -> str:
        return self._hooks.dispatcher.phone(text, country)

    async def dispatch(self, request: CallRequest, *, redo_dry_run: bool = False) -> Dispatched:
        dispatcher = self._hooks.dispatcher
        return await dispatcher.dispatch(self._profile, request, from_hook=True, redo_dry_run=redo_dry_run)

    async def withdraw(self, reference: str, *, tenant: str | None = None, reason: str) -> int:
        return await self._hooks.dispatcher.withdraw(self._profile, reference, tenant, reason)

    async def give_up(
        self, reference: str, payload: Mapping[str, Any], *, tenant: str | None = None, reason: str
    ) -> None:
        await self._hooks.dispatcher.give_up(self._profile, reference, payload, tenant, reason)

    async def skip(
        self, reference: str, payload: Mapping[str, Any], *, tenant: str | None = None, reason: str
    ) -> None:
        await self._hooks.dispatcher.skip(self._profile, reference, payload, tenant, reason)


@dataclass(slots=True)
class Hooks:
    store: Store
    catalog: Catalog
    dispatcher: Dispatcher
    dialer: DialerSettings
    sections: Mapping[str, Any]
    public_url: str | None
    http: "Callable[[], aiohttp.ClientSession]"
    _states: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))

    def host(self, profile: str) -> ProfileHost:
        return ProfileHost(self, profile, self._states[profile])

    async def before_dial(self, name: str, call_id: str) -> bool:
        """False if the number changed, so that the call has to be claimed afresh."""
        profile = self.catalog.get(name)
        dispatcher = self.dispatcher
        for hook in profile.members(BeforeDial):
            call = self.call(await get_call(self.store, call_id, full=False))
            try:
                revision = await asyncio.wait_for(hook.run(self.host(name), call), _BEFORE_DIAL_TIMEOUT_S)
            except TimeoutError:
                raise HaanjiError("the check before dialling timed out") from None
            if revision is None:
                continue
            kept = {key: value for key, value in call.payload.items() if key in profile.spec.payload}
            payload = dispatcher.payload(profile, {**kept, **revision.payload}, call.lang)
            phone = dispatcher.phone(revision.phone) if revision.phone else call.phone
            await self.store.pool.execute(
                "update calls set payload = $2, phone = $3 where id = $1", call_id, payload, phone
            )
            if phone != call.phone:
                return False
        return True

    async def after_call(self, delivery: Delivery) -> bool:
        record = await get_call(self.store, str(delivery.call_id), full=False)
        profile = self.catalog.get(record["profile"])
        hung_up = record["reason"] == "caller_hangup" and not profile.spec.outcomes
        reached = record["outcome"] or record["reason"] in CONVERSED or record["direction"] == "inbound"
        hooks = profile.members(AfterCall) if reached or hung_up else profile.members(NoAnswer)
        for hook in hooks:
            await hook.run(self.host(profile.name), self.call(record))
        return bool(hooks)

    async def hourly(self) -> None:
        for profile in self.catalog.working():
            for hook in profile.members(Hourly):
                try:
                    await asyncio.wait_for(hook.run(self.host(profile.name)), _HOURLY_TIMEOUT_S)
                except Exception as error:
                    logger.error("An hourly hook of %s failed: %s", profile.name, describe(error))

    def call(self, record: dict[str, Any]) -> Call:
        zone = zones_of(record["phone"], record["zone"], self.dialer.default_country)[0]
        callback_at = record["callback_at"]
        transcript = [turn for attempt in record["attempts"] for turn in attempt["turns"]]
        runs = [turn for turn in transcript if (turn["tool_result"] or {}).get("status") == "done"]
        history = [Tried(attempt["end_reason"], attempt["rung"]) for attempt in record["attempts"]]
        return Call(
            **{name: record[name] for name in _AS_STORED},
            zone=zone,
            callback_at=datetime.fromisoformat(callback_at).astimezone(zone) if callback_at else None,
            attempts=sum(attempt["rung"] for attempt in record["attempts"]),
            tools={turn["tool_name"]: turn["tool_arguments"] or {} for turn in runs},
            results={turn["tool_name"]: turn["tool_result"].get("data", {}) for turn in runs},
            transcript=transcript,
            our_fault=is_our_fault(record["reason"], history),
        )
