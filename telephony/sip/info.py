"""Key presses carried by INFO, for trunks without RFC 4733."""

import re

from haanji.telephony.events import Digit
from haanji.telephony.sip.leg import Leg
from haanji.telephony.sip.transaction import ServerTransaction

KEYS = "0123456789*#ABCD"
_RELAY = "application/dtmf-relay"
_SIGNAL = re.compile(rb"(?:^\s*+|signal\s*+=\s*+)(1[0-5]|[0-9*#a-d])(?!\w)", re.IGNORECASE)


def receive(call: Leg, transaction: ServerTransaction) -> None:
    request = transaction.request
    if request.body and request.content_type not in (_RELAY, "application/dtmf"):
        transaction.reply(415, {"accept": _RELAY})
        return
    transaction.reply(200)
    if match := _SIGNAL.search(request.body):
        signal = match[1].decode().upper()
        call.emit(Digit(KEYS[int(signal)] if signal.isdigit() else signal))


def send(call: Leg, keys: str) -> None:
    """One at a time, so that they cannot arrive out of order."""
    if keys and call.up:
        body = f"Signal={keys[0]}\r\nDuration=160\r\n".encode()
        call.request("INFO", lambda _: send(call, keys[1:]), {"content-type": _RELAY}, body)
