"""Haanji as a library for Pipecat bots. It needs no server and no database."""

from haanji.pipeline.bots.call import BotCall
from haanji.pipeline.bots.phone import CallFailed, SipPhone
from haanji.pipeline.bots.strategies import BackchannelUserTurnStartStrategy, ShortAnswerUserTurnStopStrategy
from haanji.pipeline.bots.transport import PhoneTransport

__all__ = [
    "BackchannelUserTurnStartStrategy",
    "BotCall",
    "CallFailed",
    "PhoneTransport",
    "ShortAnswerUserTurnStopStrategy",
    "SipPhone",
]
