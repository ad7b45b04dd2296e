"""The control plane of one process."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import Any

import aiohttp

from haanji.control.calls.analysis import ANALYSIS, Analyst
from haanji.control.calls.dispatch import Dispatcher, Outage, Ready
from haanji.control.campaigns.manage import merge_counts
from haanji.control.host import Hooks
from haanji.control.outbox.queue import ERASE, HOOKS, RESULT, UPLOAD
from haanji.control.outbox.result import send_result
from haanji.control.outbox.worker import Outbox
from haanji.control.phones import parse_phone
from haanji.control.recordings.storage import Recordings
from haanji.control.settings import (
    DialerSettings,
    RecordingSettings,
    ResultWebhookSettings,
    RetentionSettings,
    TenantSettings,
)
from haanji.control.store import Store, background, repeat
from haanji.control.tidy import tidy
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.llm.contract import ChatModel
from haanji.pipeline.profile.catalog import Catalog
from haanji.telephony.replies import http_session


class ControlPlane:
    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        *,
        dialer: DialerSettings | None = None,
        recordings: RecordingSettings | None = None,
        retention: RetentionSettings | None = None,
        result_webhook: ResultWebhookSettings | None = None,
        tenants: Mapping[str, TenantSettings] | None = None,
        sections: Mapping[str, Any] | None = None,
        public_url: str | None = None,
        ready: Ready = lambda profile, lang: None,
        outage: Outage = lambda profile, lang: None,
        model: ChatModel | None = None,
    ) -> None:
        self.store = store
        self.catalog = catalog
        self.dialer = dialer or DialerSettings()
        self.tenants = tenants or {}
        for name, tenant in self.tenants.items():
            for missing in set(tenant.profiles) - set(catalog.names()):
                raise HaanjiError(f"tenants.{name}.profiles: there is no profile {missing}")
        self.sections = sections or {}
        self.public_url = public_url
        self.dispatcher = Dispatcher(
            store, catalog, self.dialer, ready, has_model=model is not None, outage=outage
        )
        self.recordings = Recordings(store, recordings or RecordingSettings())
        self.hooks = Hooks(
            store, catalog, self.dispatcher, self.dialer, self.sections, public_url, lambda: self.http
        )
        self.outbox = Outbox(store)
        self._retention = retention or RetentionSettings()
        webhook = result_webhook or ResultWebhookSettings()
        analyst = Analyst(store, catalog, model)
        self.outbox.handle(ANALYSIS, analyst.retry)
        self.outbox.handle(HOOKS, analyst.before(self.hooks.after_call))
        self.outbox.handle(
            RESULT,
            analyst.before(lambda delivery: send_result(store, self.http, webhook, delivery, self.tenants)),
        )
        self.outbox.handle(UPLOAD, self.recordings.upload)
        self.outbox.handle(ERASE, self.recordings.erase)

    def tenant(self, name: str | None) -> TenantSettings:
        """A tenant needs no table in the settings."""
        return self.tenants.get(name or "") or TenantSettings()

    def tenant_at(self, number: str) -> str | None:
        """The one tenant whose caller id this is, however the trunk writes it."""
        with suppress(HaanjiError):
            phone = parse_phone(number, self.dialer.default_country)[0]
            found = [name for name, tenant in self.tenants.items() if tenant.caller_id == phone]
            return found[0] if len(found) == 1 else None
        return None

    @cached_property
    def http(self) -> aiohttp.ClientSession:
        return http_session(timeout=aiohttp.ClientTimeout(15))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Deliver the outbox, and run the regular jobs."""
        store = self.store
        try:
            async with (
                background(self.outbox.run()),
                background(repeat("merge campaigns' counts", 60, lambda: merge_counts(store))),
                background(repeat("clear out old records", 3600, lambda: tidy(store, self._retention))),
                background(repeat("store rejected records", 3600, store.journal.retry_rejected)),
                background(repeat("run the hourly hooks", 3600, self.hooks.hourly)),
            ):
                yield
        finally:
            await self.close()

    async def close(self) -> None:
        if http := self.__dict__.pop("http", None):
            await http.close()
