"""Tests a trunk without placing a call, and says what is wrong in plain words."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from ipaddress import ip_address

from haanji.telephony.route import RouteError
from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.driver import Driver
from haanji.telephony.sip.exchange import Exchange
from haanji.telephony.sip.locate import is_literal
from haanji.telephony.sip.registration import Registration
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from haanji.telephony.sip.transaction import NoResponse, Result
from haanji.telephony.sip.trunk import Trunk

MAX_SERVERS_TRIED = 3


@dataclass(frozen=True, slots=True)
class Finding:
    ok: bool
    text: str


async def check_trunk(settings: SipSettings, name: str, trunk: TrunkSettings) -> list[Finding]:
    """Uses a port of its own and changes no registration, so it is safe beside a running server."""
    driver = Driver(settings.model_copy(update={"port": 0, "tls_port": 0}), {name: trunk}, lambda *_: None)
    driver.agent.draining = True
    try:
        await driver.sockets.open()
        return await _check(driver, driver.agent.trunks[name], settings)
    except RouteError as error:
        return [Finding(False, str(error))]
    finally:
        await driver.close()


async def _check(driver: Driver, trunk: Trunk, settings: SipSettings) -> list[Finding]:
    await driver.locate(trunk)
    if trunk.problem:
        return [Finding(False, trunk.problem)]
    findings = []
    for peer in trunk.peers[:MAX_SERVERS_TRIED]:
        exchange, result = await _ask(driver, partial(trunk.options, peer))
        findings.append(_judge_options(exchange, result))
        if not isinstance(result, NoResponse):
            if trunk.settings.registers:
                findings.append(await _check_registration(driver, trunk, peer))
            elif trunk.settings.password and not exchange.logged_in:
                findings.append(Finding(True, "the trunk asked for no password, so only a call can test it"))
            break
    return findings + _check_settings(settings, trunk.settings, peer, driver.sockets.local(peer)[0])


async def _ask(
    driver: Driver, send: Callable[[Callable[[Result], None]], Exchange]
) -> tuple[Exchange, Result]:
    result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
    with driver.step():
        exchange = send(result.set_result)
    return exchange, await asyncio.shield(result)


def _judge_options(exchange: Exchange, result: Result) -> Finding:
    peer = exchange.transaction.peer
    if isinstance(result, NoResponse):
        hint = (
            "; check the port and transport, any firewall, and that the carrier allows this machine's address"
            " (a trunk that merely ignores OPTIONS looks the same, and still carries calls)"
        )
        return Finding(False, result.detail + (hint if result.maybe_received else ""))
    if problem := exchange.login_problem(result):
        return Finding(False, problem)
    if result.status == 403:
        cause = "the password is wrong, or " if exchange.logged_in else ""
        return Finding(
            False, f"{peer} refuses us ({result}): {cause}this machine's address is not on its list"
        )
    if result.status == 503:
        return Finding(False, f"{peer} says that it is out of service ({result})")
    verified = " with a valid certificate" if peer.transport == "tls" else ""
    return Finding(True, f"{peer} responds{verified} ({result})")


async def _check_registration(driver: Driver, trunk: Trunk, peer: Peer) -> Finding:
    exchange, result = await _ask(driver, partial(Registration(trunk).send, peer, None))
    if isinstance(result, NoResponse):
        return Finding(False, f"REGISTER failed: {result}")
    if result.status < 300:
        return Finding(True, f"the trunk accepts the account {trunk.settings.username}")
    refused = f"REGISTER was refused ({result}); check the account, and that this trunk takes registrations"
    return Finding(False, exchange.login_problem(result) or refused)


def _check_settings(settings: SipSettings, trunk: TrunkSettings, peer: Peer, own_host: str) -> list[Finding]:
    problems = []
    public = ip_address(peer.host).is_global
    behind_nat = is_literal(own_host) and not (
        ip_address(own_host).is_global or ip_address(own_host).is_loopback
    )
    if public and behind_nat:
        problems.append(
            f"the carrier is told to send audio to {own_host}, a private address; set sip.advertised_host to "
            f"the public one, and forward port {settings.port} and UDP ports {settings.rtp_ports}"
        )
    if public and not trunk.caller_id:
        problems.append("caller_id is not set, and carriers refuse calls without a number rented from them")
    if trunk.preset == "exotel" and not (trunk.from_domain or ".pstn.exotel.com" in trunk.uri):
        problems.append("Exotel knows the account by From, so set from_domain to YOUR_SID.pstn.exotel.com")
    if trunk.srtp and peer.transport != "tls":
        problems.append("srtp is on without TLS, so its keys travel in the clear; use a sips: uri")
    return [Finding(False, text) for text in problems]
