"""What Twilio is told to do with a call."""

from xml.etree.ElementTree import Element

from haanji.telephony.carrier.line import TRANSFER_RING_S, CarrierLine
from haanji.telephony.carrier.markup import verb
from haanji.telephony.carrier.settings import TwilioSettings
from haanji.telephony.streams.attach import SocketLine

RETRIES = "#rc=2&rp=all"
"""By default Twilio repeats a callback only if it could not connect."""


def stream(line: SocketLine) -> Element:
    token = verb("Parameter", name="token", value=line.token)
    return verb("Connect", verb("Stream", token, url=line.socket_url("/twilio/stream")))


def relay(line: SocketLine, settings: TwilioSettings, lang: str | None) -> Element:
    attributes: dict[str, str | bool | None] = {
        "language": lang,
        "dtmfDetection": True,
        "ignoreBackchannel": True,
        "reportInputDuringAgentSpeech": "any",
        **settings.relay,
        "url": line.socket_url("/relay/ws"),
    }
    token = verb("Parameter", name="token", value=line.token)
    return verb(
        "Connect", verb("ConversationRelay", token, **attributes), action=f"{line.origin}/twilio/ended"
    )


def recording() -> Element:
    """ConversationRelay ignores `Record=true`, and trimming would shift the transcript's times."""
    return verb("Start", verb("Recording", channels="dual", trim="do-not-trim"))


def transfer(line: CarrierLine) -> Element:
    target = verb(
        "Sip" if line.transfer_target.startswith("sip") else "Number",
        line.transfer_target,
        statusCallback=line.url("/twilio/bridged") + RETRIES,
        statusCallbackEvent="answered",
    )
    return verb(
        "Dial",
        target,
        action=line.url("/twilio/dialled"),
        timeout=TRANSFER_RING_S,
        callerId=line.info.local or None,
    )
