"""Calls both ways with Linphone, whose SIP stack (belle-sip) shares no code with baresip's or Kamailio's."""

from contextlib import asynccontextmanager

import numpy as np
import pytest
import soundfile

from haanji.telephony.events import EndReason
from tests.support import program, until
from tests.telephony.sip.audio import frames_of, tone
from tests.telephony.sip.live import certificate, free_ports, phone, running

pytestmark = pytest.mark.slow

# Its TLS library checks our certificate, but cannot match a name that is an IP address.
CONFIG = """
[sip]
bind_address=127.0.0.1
contact=sip:+919800000001@127.0.0.1
guess_hostname=0
use_ipv6=0
sip_port={udp}
sip_tcp_port={tcp}
sip_tls_port={tls}
root_ca={pem}
media_encryption={encryption}
use_rfc2833=1
default_proxy=0
verify_server_cn=0
[rtp]
bind_address=127.0.0.1
audio_rtp_port={rtp}
[net]
ice_enabled=0
[sound]
echocancellation=0
[storage]
uri=null
[proxy_0]
reg_proxy=<sip:127.0.0.1:{ours};transport={transport}>
reg_route=<sip:127.0.0.1:{ours};transport={transport};lr>
reg_identity=sip:+919800000001@127.0.0.1
reg_sendregister=0
[auth_info_0]
username=+919800000001
passwd=secret
realm=haanji
"""


@asynccontextmanager
async def linphone(folder, transport, port, ours, pem):
    ports = {name: port if name == transport else 0 for name in ("udp", "tcp", "tls")}
    encryption = "srtp" if transport == "tls" else "none"
    config = CONFIG.format(
        **ports, rtp=port + 2, ours=ours, transport=transport, pem=pem, encryption=encryption
    )
    (folder / "linphonerc").write_text(config)
    (folder / ".local/share/linphone").mkdir(parents=True)
    soundfile.write(folder / "tone.wav", tone(400, 1500), 8000)
    command = "env", f"HOME={folder}", program("linphonec"), "-c", "linphonerc", "-a"
    async with running(*command, folder=folder) as process:

        def tell(*commands):
            process.stdin.write("".join(f"{command}\n" for command in commands).encode())

        tell("soundcard use files", "play tone.wav", "record heard.wav")
        yield tell


def frames_heard(folder):
    path = folder / "heard.wav"
    return frames_of(700, np.frombuffer(path.read_bytes()[44:], np.int16)) if path.exists() else 0


@pytest.mark.parametrize("transport", ["udp", "tcp", "tls"])
async def test_linphone(transport, tmp_path):
    port, pem, tls = free_ports(4), certificate(tmp_path), transport == "tls"
    uri = f"sips:127.0.0.1:{port}" if tls else f"sip:127.0.0.1:{port};transport={transport}"
    login = {"inbound_username": "+919800000001", "inbound_password": "secret"}
    async with phone(sip={"tls_certificate": pem}, uri=uri, **login) as us:
        ours, agent = us.endpoint.tls_port if tls else us.endpoint.port, us.endpoint.agent
        async with linphone(tmp_path, transport, port, ours, pem) as tell:
            tell("call 100")
            leg = await us.rung()
            await leg.hears(400)
            await until(lambda: frames_heard(tmp_path) >= 25)
            assert leg.line.report()["quality"]["srtp"] == tls
            tell("1#")
            await until(lambda: leg.digits == "1#")
            tell("terminate")
            assert (await leg.line.wait_ended()).reason is EndReason.CALLER_HANGUP

            if tls:  # Linphone does not listen for TLS, so it is rung over the connection that it opened.
                agent.trunks["t"].peers = [leg.line.call.dialog.flow]
            before = frames_heard(tmp_path)
            leg = await us.dial()
            await leg.hears(400)
            await until(lambda: frames_heard(tmp_path) >= before + 25)
            await leg.line.hangup()
            await until(lambda: leg.line.report()["trace"][-1]["text"].startswith("SIP/2.0 200"))
