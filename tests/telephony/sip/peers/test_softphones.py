import pytest

from haanji.telephony.events import EndReason, Hold
from tests.support import until
from tests.telephony.sip.live import baresip, certificate, free_ports, it_hears, phone, softphone

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("transport", ["udp", "tcp", "tls"])
@pytest.mark.parametrize("it_calls", [False, True])
async def test_baresip(transport, it_calls, tmp_path):
    port, pem, tls = free_ports(2), certificate(tmp_path), transport == "tls"
    uri = f"sip:127.0.0.1:{port + tls};transport={transport}"
    async with phone(sip={"tls_certificate": pem}, uri=uri, ca_file=pem) as us:
        us.may_answer = (tmp_path / "dialled").exists  # baresip-python misses an answer that comes sooner.
        ours = us.endpoint.tls_port if tls else us.endpoint.port
        options = {
            "port": port,
            "their_port": ours,
            "transport": transport,
            "pem": str(pem),
            "calls": it_calls,
        }
        async with softphone("baresip", tmp_path, **options) as tell:
            leg = await (us.rung() if it_calls else us.dial())
            await leg.hears(400)
            await it_hears(700, tmp_path)
            assert leg.line.report()["quality"]["srtp"] == tls

            tell("send_dtmf 1#")
            leg.line.send_digits("9*")
            digits = tmp_path / "digits"
            await until(lambda: leg.digits == "1#" and digits.exists() and digits.read_text() == "9*")

            tell("hold")
            await until(lambda: Hold(True) in leg.events)
            await until(lambda: "ACK" in leg.line.report()["trace"][-1]["text"][:3])
            tell("resume")
            await until(lambda: Hold(False) in leg.events)
            await leg.hears(400)
            await it_hears(700, tmp_path)

            if it_calls:
                await until((tmp_path / "rtcp").exists)
                await until(lambda: leg.line.report()["quality"]["remote_jitter_ms"] is not None)
                await leg.line.hangup()
                await until(lambda: leg.line.report()["trace"][-1]["text"].startswith("SIP/2.0 200"))
            else:
                tell("hangup")
                assert (await leg.line.wait_ended()).reason is EndReason.CALLER_HANGUP


@pytest.mark.parametrize("it_calls", [False, True])
async def test_pyvoip(it_calls, tmp_path):
    port = free_ports(4)
    # When pyVoIP agrees to A-law, it sends mu-law all the same.
    async with phone(uri=f"127.0.0.1:{port}", codecs="PCMU") as us:
        options = {"port": port, "their_port": us.endpoint.port, "rtp_port": port + 2, "calls": it_calls}
        async with softphone("pyVoIP", tmp_path, **options) as tell:
            leg = await (us.rung() if it_calls else us.dial())
            await leg.hears(400)
            await it_hears(700, tmp_path)
            tell("hangup")
            assert (await leg.line.wait_ended()).reason is EndReason.CALLER_HANGUP


async def test_baresip_answers_our_digest_challenges(tmp_path):
    async with phone(inbound_username="+919800000001", inbound_password="secret") as us:
        us.may_answer = (tmp_path / "dialled").exists
        async with baresip(tmp_path, free_ports(2), us.endpoint.port, calls=True, password="secret"):
            await (await us.rung()).hears(400, 5)
