"""The routes that the settings name, as one table."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from fastapi import APIRouter

from haanji.control.dialer.claim import RouteLimits
from haanji.control.routing import RouteEntry, RoutingTable
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.profile import Profile
from haanji.settings import Settings
from haanji.telephony.carrier.account import Account, Site
from haanji.telephony.carrier.settings import CarrierSettings
from haanji.telephony.retell.account import RetellAccount
from haanji.telephony.route import Incoming
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.shared import SharedPort
from haanji.telephony.streams.exotel import ExotelAccount
from haanji.telephony.streams.plivo import PlivoAccount, VobizAccount
from haanji.telephony.twilio.account import TwilioAccount

logger = logging.getLogger(__name__)


def open_accounts(
    settings: Settings, incoming: Incoming = lambda line, profile: False
) -> dict[str, Account[Any]]:
    """The carriers that have a table in the settings, not yet started."""
    site = Site(incoming, settings.http.public_url, settings.worker.id, settings.recordings.enabled)
    kinds: list[type[Account[Any]]] = [TwilioAccount, PlivoAccount, VobizAccount, ExotelAccount]
    accounts = {kind.name: kind(table, site) for kind in kinds if (table := getattr(settings, kind.name))}
    if settings.retell:
        accounts["retell"] = RetellAccount(settings.retell, site, settings.keys.get("RETELL_API_KEY"))
    for name in accounts.keys() & settings.trunks.keys():
        raise HaanjiError(f"[trunks.{name}] and [{name}] would be routes of one name: rename the trunk")
    return accounts


class Routes:
    def __init__(self, settings: Settings, incoming: Incoming, shared: SharedPort | None = None) -> None:
        self._settings = settings
        self.sip = SipEndpoint(settings.sip, settings.trunks, incoming, shared)
        self.accounts = open_accounts(settings, incoming)
        self.table = RoutingTable()
        self.routers: list[APIRouter] = [account.router for account in self.accounts.values()]
        """Carriers' webhooks and sockets, which check signatures themselves."""
        for name, trunk in settings.trunks.items():
            limits = RouteLimits(trunk.max_calls, trunk.calls_per_second)
            self.table.entries[name] = RouteEntry(
                self.sip.routes[name], limits, trunk.prefixes, trunk.priority
            )
        for name, account in self.accounts.items():
            table, hosted = account.settings, account.hosts_conversation
            if table.caller_id:
                limits = RouteLimits(table.max_calls, table.calls_per_second, last_resort=hosted)
                self.table.entries[name] = RouteEntry(
                    account,
                    limits,
                    table.prefixes,
                    table.priority,
                    fallback=hosted and table.fallback,
                    only_by_name=hosted,
                    hosted=hosted,
                )

    @asynccontextmanager
    async def running(self, *, sip: bool = True) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self.sip.close)
            if sip and self._settings.trunks:
                await self.sip.start()
            for account in self.accounts.values():
                await account.start()
                stack.push_async_callback(account.close)
            yield

    def check(self, catalog: Catalog) -> None:
        """A misspelt name would leave calls waiting, or send them the wrong way."""
        for name in self._settings.twilio.modes if self._settings.twilio else ():
            try:
                catalog.get(name)
            except HaanjiError as error:
                raise HaanjiError(f"twilio.modes: {error}") from None
        for profile in catalog.working():
            for name in set(profile.spec.routes) - self.table.entries.keys():
                logger.warning(
                    "The profile %s names the route %s, which is not set up to dial", profile.name, name
                )

    def inbound_profiles(self) -> Iterator[tuple[str, str]]:
        """Each setting that names a profile for incoming calls, with that profile."""
        tables: dict[str, Any] = {f"trunks.{name}": trunk for name, trunk in self._settings.trunks.items()}
        tables |= {
            name: one.settings
            for name, one in self.accounts.items()
            if isinstance(one.settings, CarrierSettings)
        }
        for name, table in tables.items():
            if table.inbound_profile:
                yield f"{name}.inbound_profile", table.inbound_profile
            for profile in table.inbound_numbers.values():
                yield f"{name}.inbound_numbers", profile

    def needs_speech(self, profile: Profile) -> bool:
        """Whether any of this profile's calls may use our own recognition and voice."""
        if profile.bot:
            return False
        entries = self.table.entries
        names = {name for name in profile.spec.routes if name in entries}
        if not profile.spec.routes:
            names = {name for name, entry in entries.items() if entry.fallback or not entry.only_by_name}
        names |= {
            setting.partition(".")[0] for setting, name in self.inbound_profiles() if name == profile.name
        }
        speak_for_us = {name for name, one in self.accounts.items() if not one.carries_audio(profile.name)}
        return not names or not names <= speak_for_us
