import asyncio
import socket
import ssl

import dns.message
import dns.resolver
import dns.rrset
import pytest
import uvloop

from haanji.telephony.events import EndReason
from haanji.telephony.route import RouteError
from haanji.telephony.sip import sockets
from haanji.telephony.sip.check import check_trunk
from haanji.telephony.sip.message import PING, PONG, Request, parse
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from tests.support import until
from tests.telephony.sip.carrier import DIAL
from tests.telephony.sip.live import certificate, free_ports, phone


@pytest.mark.parametrize("transport", ["udp", "tcp", "tls"])
@pytest.mark.parametrize("leaver", [0, 1])
def test_two_endpoints_talk_and_press_keys(transport, leaver, tmp_path):
    (uvloop.run if leaver else asyncio.run)(talk(transport, leaver, certificate(tmp_path)))


async def talk(transport, leaver, pem):
    async with phone(400, {"tls_certificate": pem}) as callee:
        port = callee.endpoint.tls_port if transport == "tls" else callee.endpoint.port
        async with phone(uri=f"sip:localhost:{port};transport={transport}", ca_file=pem) as caller:
            legs = await caller.dial(), await callee.rung()
            await asyncio.gather(legs[0].hears(400, 5), legs[1].hears(700, 5))
            legs[0].line.send_digits("#")
            assert await until(lambda: legs[1].digits) == "#"
            await legs[leaver].line.hangup()
            assert (await legs[1 - leaver].line.wait_ended()).reason is EndReason.CALLER_HANGUP
            report = legs[0].line.report()
            assert report["quality"]["srtp"] == ("inline:[removed]" in str(report)) == (transport == "tls")


@pytest.mark.parametrize(
    "fault", ["unknown authority", "other name", pytest.param("not TLS", marks=pytest.mark.slow), "closed"]
)
async def test_a_connection_that_fails_is_explained_and_rang_nobody(fault, tmp_path):
    pem = certificate(tmp_path, "other.example" if fault == "other name" else "localhost")
    async with phone(sip={"tls_certificate": pem}) as callee:
        port = {"not TLS": callee.endpoint.port, "closed": free_ports()}.get(fault, callee.endpoint.tls_port)
        trunk = {"uri": f"sips:localhost:{port}", "ca_file": None if fault == "unknown authority" else pem}
        async with phone(**trunk) as caller:
            ended = await (await caller.dial()).line.wait_ended()
        (finding,) = await check_trunk(SipSettings(), "t", TrunkSettings(**trunk))
    words = {"not TLS": "check th", "closed": "nothing listens"}.get(fault, "not trusted for localhost")
    assert (ended.reason, ended.rung, finding.ok, callee.taken) == (EndReason.FAILED, False, False, [])
    assert words in ended.detail and words in finding.text


async def test_srv_records_are_tried_in_order_of_priority(monkeypatch):
    class Dns(asyncio.DatagramProtocol):
        def datagram_received(self, data, source):
            response = dns.message.make_response(query := dns.message.from_wire(data))
            records = f"20 0 {callee.endpoint.port} localhost.", f"10 0 {dead} localhost."
            if query.question[0].name.to_text() == "_sip._tcp.carrier.test.":
                response.answer.append(dns.rrset.from_text(query.question[0].name, 60, "IN", "SRV", *records))
            server.sendto(response.to_wire(), source)

    server, _ = await asyncio.get_running_loop().create_datagram_endpoint(Dns, local_addr=("127.0.0.1", 0))
    resolver, dead = dns.resolver.Resolver(configure=False), free_ports()
    resolver.port = server.get_extra_info("sockname")[1]
    resolver.nameservers = ["127.0.0.1"]
    monkeypatch.setattr(dns.resolver, "default_resolver", resolver)
    async with phone(400) as callee, phone(uri="sip:carrier.test;transport=tcp") as caller:
        leg = await caller.dial()
        await leg.hears(400, 5)
        tried = [entry["peer"] for entry in leg.line.report()["trace"][:2]]
        assert tried == [f"tcp:127.0.0.1:{dead}", f"tcp:127.0.0.1:{callee.endpoint.port}"]
    server.close()


async def test_a_connection_is_kept_alive_and_registered_again_when_it_drops(monkeypatch):
    monkeypatch.setattr(sockets, "KEEP_ALIVE_S", 0.2)
    pinged = []

    async def registrar(reader, writer):
        while (data := await reader.readuntil(PING)) == PING:
            pass
        writer.write(bytes(parse(data).response(200, "t")))
        pinged.append(await reader.read(4))
        writer.close()

    async with await asyncio.start_server(registrar, "127.0.0.1", 0) as server:
        uri = f"sip:127.0.0.1:{server.sockets[0].getsockname()[1]};transport=tcp"
        async with phone(uri=uri, username="shop", register=True):
            await until(lambda: len(pinged) >= 2)
    assert pinged[:2] == [PING, PING]


@pytest.mark.parametrize("leaver", [0, 1])
async def test_a_call_outlives_its_connection(leaver):
    async with phone(400) as callee, phone(uri=f"127.0.0.1:{callee.endpoint.port};transport=tcp") as caller:
        legs = await caller.dial(), await callee.rung()
        await legs[1].hears(700, 2)
        for connection in list(callee.endpoint._driver.sockets._connections.values()):
            connection.abort()
        await until(lambda: not caller.endpoint.agent.layer.connections)
        await legs[leaver].line.hangup()
        assert (await legs[1 - leaver].line.wait_ended()).reason is EndReason.CALLER_HANGUP


async def test_pings_get_pongs_and_an_endless_message_closes_the_connection():
    async with phone() as callee:
        reader, writer = await asyncio.open_connection("127.0.0.1", callee.endpoint.port)
        writer.write(PING)
        assert await reader.readexactly(2) == PONG
        writer.write(b"A" * 40_000)
        await until(lambda: not callee.endpoint.agent.layer.connections)
        assert callee.endpoint.counters["malformed"] == 1
        writer.close()


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
@pytest.mark.parametrize("tls", [False, True])
def test_a_burst_on_one_connection_is_answered_in_full_and_in_order(run, tls, tmp_path):
    async def burst(pem):
        async with phone(sip={"tls_certificate": pem}) as callee:
            port = callee.endpoint.tls_port if tls else callee.endpoint.port
            context = ssl.create_default_context(cafile=pem) if tls else None
            reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=context)
            headers = {"via": "SIP/2.0/TCP h", "from": "<sip:a@h>;tag=1", "to": "<sip:b@h>", "call-id": "c"}
            requests = [Request("OPTIONS", "sip:h", headers | {"cseq": f"{n} OPTIONS"}) for n in range(300)]
            writer.write(b"".join(map(bytes, requests)))
            for request in requests:
                response = parse(await reader.readuntil(PING))
                assert (response.status, response.cseq) == (200, request.cseq)
            writer.close()

    run(burst(certificate(tmp_path)))


async def test_running_out_of_rtp_ports_is_congestion_on_either_side():
    first, second = free_ports(2), free_ports(2)
    async with phone(400, {"rtp_ports": f"{first}-{first + 1}"}) as callee:
        uri = f"127.0.0.1:{callee.endpoint.port}"
        async with (
            phone(sip={"rtp_ports": f"{second}-{second + 1}"}, uri=uri) as one,
            phone(uri=uri) as other,
        ):
            leg = await one.dial()
            await leg.hears(400, 2)
            for caller in (one, other):
                ended = await (await caller.endpoint.routes["t"].dial(DIAL)).wait_ended()
                assert (ended.reason, ended.rung) == (EndReason.CONGESTION, False)
            await leg.line.hangup()
            await (await one.dial()).hears(400, 2)


async def test_a_start_that_fails_says_why(tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", port := free_ports()))
        for options, words in [
            ({"sip": {"port": port}}, "another program has that port"),
            ({"sip": {"tls_certificate": tmp_path / "none.pem"}}, "tls_certificate"),
            ({"uri": "sips:localhost:9", "ca_file": tmp_path / "none.pem"}, "ca_file"),
        ]:
            with pytest.raises(RouteError, match=words):
                async with phone(**options):
                    pass
