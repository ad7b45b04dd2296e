"""What Twilio is told to do with a call."""

from xml.etree.ElementTree import Element

from haanji.telephony.carrier.line import TRANSFER_RING_S, CarrierLine
from haanji.telephony.carrier.markup import verb
from haanji.telephony.carrier.settings import TwilioSettings
from haanji.telephony.line import ACCEPT_WAIT_S, SUMMARY_PLAYS, TransferSummary
from haanji.telephony.streams.attach import SocketLine

MAX_SAY_CHARACTERS = 4096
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
    """A warm transfer's `url` is run for the person alone, while the caller goes on hearing it ring."""
    if line.transfer_summary:
        callback = {"url": line.url("/twilio/summary") + RETRIES}
    else:
        callback = {
            "statusCallback": line.url("/twilio/bridged") + RETRIES,
            "statusCallbackEvent": "answered",
        }
    target = verb(
        "Sip" if line.transfer_target.startswith("sip") else "Number", line.transfer_target, **callback
    )
    return verb(
        "Dial",
        target,
        action=line.url("/twilio/dialled"),
        timeout=TRANSFER_RING_S,
        callerId=line.info.local or None,
    )


def summary(line: CarrierLine, said: TransferSummary, settings: TwilioSettings) -> list[Element]:
    """Twilio joins the two calls when this ends, so it must end by hanging up."""
    say = verb(
        "Say", said.text[:MAX_SAY_CHARACTERS], language=said.lang, voice=settings.voices.get(said.lang)
    )
    action = line.url("/twilio/accepted") + RETRIES
    ask = verb("Gather", say, input="dtmf", numDigits=1, finishOnKey="", timeout=ACCEPT_WAIT_S, action=action)
    return [*[ask] * SUMMARY_PLAYS, verb("Hangup")]
