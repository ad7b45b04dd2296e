"""The four transaction machines of RFC 3261 §17, with RFC 6026's Accepted state, as tables.

A machine maps a state and an input to the next state and the effects to take, and lists the timers that
run in each state. A timer listed for two states keeps running between them. A message from the network
that has no row is a stray, and is absorbed; a response of our own that has none is an `IllegalTransition`.
"""

from enum import Enum, auto
from typing import NamedTuple

from haanji.telephony.sip.timers import T1, T2, T4, TIMEOUT


class IllegalTransition(RuntimeError):
    """Our own code asked for something that the state does not allow."""


class State(Enum):
    CALLING = auto()
    TRYING = auto()
    PROCEEDING = auto()
    ACCEPTED = auto()
    COMPLETED = auto()
    CONFIRMED = auto()
    TERMINATED = auto()


class Input(Enum):
    PROVISIONAL = auto()
    SUCCESS = auto()
    FAILURE = auto()
    REPEAT = auto()  # The request came again.
    ACK = auto()
    RESEND_TIMER = auto()
    END_TIMER = auto()
    TRANSPORT_ERROR = auto()


class Effect(Enum):
    SEND = auto()  # Our latest message: the request, or the last response.
    SEND_ACK = auto()
    DELIVER = auto()  # The response, or the lack of one, goes to the transaction's user.


class Timer(NamedTuple):
    """An RFC timer. With a `ceiling_s` it retransmits over UDP; without, it ends the transaction."""

    letter: str
    udp_s: float
    stream_s: float = 0
    ceiling_s: float | None = None


class Machine(NamedTuple):
    first: State
    rows: dict[tuple[State, Input], tuple[State, tuple[Effect, ...]]]
    timers: dict[State, tuple[Timer, ...]]


CALLING, TRYING, PROCEEDING, ACCEPTED, COMPLETED, CONFIRMED, TERMINATED = State
PROVISIONAL, SUCCESS, FAILURE, REPEAT, ACK, RESEND_TIMER, END_TIMER, TRANSPORT_ERROR = Input
SEND, SEND_ACK, DELIVER = Effect

INVITE_CLIENT = Machine(  # §17.1.1, RFC 6026 figure 5
    CALLING,
    {
        (CALLING, RESEND_TIMER): (CALLING, (SEND,)),
        (CALLING, PROVISIONAL): (PROCEEDING, (DELIVER,)),
        (CALLING, SUCCESS): (ACCEPTED, (DELIVER,)),
        (CALLING, FAILURE): (COMPLETED, (SEND_ACK, DELIVER)),
        (CALLING, END_TIMER): (TERMINATED, (DELIVER,)),
        (CALLING, TRANSPORT_ERROR): (TERMINATED, (DELIVER,)),
        (PROCEEDING, PROVISIONAL): (PROCEEDING, (DELIVER,)),
        (PROCEEDING, SUCCESS): (ACCEPTED, (DELIVER,)),
        (PROCEEDING, FAILURE): (COMPLETED, (SEND_ACK, DELIVER)),
        (PROCEEDING, END_TIMER): (TERMINATED, (DELIVER,)),  # Only once its user gives up (§9.1).
        (ACCEPTED, SUCCESS): (ACCEPTED, (DELIVER,)),
        (ACCEPTED, END_TIMER): (TERMINATED, ()),
        (COMPLETED, FAILURE): (COMPLETED, (SEND_ACK,)),
        (COMPLETED, END_TIMER): (TERMINATED, ()),
    },
    {
        CALLING: (Timer("A", T1, ceiling_s=TIMEOUT), Timer("B", TIMEOUT, TIMEOUT)),
        ACCEPTED: (Timer("M", TIMEOUT, TIMEOUT),),
        COMPLETED: (Timer("D", TIMEOUT),),
    },
)

_E_AND_F = (Timer("E", T1, ceiling_s=T2), Timer("F", TIMEOUT, TIMEOUT))
PLAIN_CLIENT = Machine(  # §17.1.2, figure 6
    TRYING,
    {
        (TRYING, RESEND_TIMER): (TRYING, (SEND,)),
        (TRYING, PROVISIONAL): (PROCEEDING, ()),
        (TRYING, SUCCESS): (COMPLETED, (DELIVER,)),
        (TRYING, FAILURE): (COMPLETED, (DELIVER,)),
        (TRYING, END_TIMER): (TERMINATED, (DELIVER,)),
        (TRYING, TRANSPORT_ERROR): (TERMINATED, (DELIVER,)),
        (PROCEEDING, RESEND_TIMER): (PROCEEDING, (SEND,)),
        (PROCEEDING, SUCCESS): (COMPLETED, (DELIVER,)),
        (PROCEEDING, FAILURE): (COMPLETED, (DELIVER,)),
        (PROCEEDING, END_TIMER): (TERMINATED, (DELIVER,)),
        (PROCEEDING, TRANSPORT_ERROR): (TERMINATED, (DELIVER,)),
        (COMPLETED, END_TIMER): (TERMINATED, ()),
    },
    {TRYING: _E_AND_F, PROCEEDING: _E_AND_F, COMPLETED: (Timer("K", T4),)},
)

INVITE_SERVER = Machine(  # §17.2.1, RFC 6026 figure 7
    PROCEEDING,
    {
        (PROCEEDING, REPEAT): (PROCEEDING, (SEND,)),
        (PROCEEDING, PROVISIONAL): (PROCEEDING, (SEND,)),
        (PROCEEDING, SUCCESS): (ACCEPTED, (SEND,)),
        (PROCEEDING, FAILURE): (COMPLETED, (SEND,)),
        (ACCEPTED, SUCCESS): (ACCEPTED, (SEND,)),
        (ACCEPTED, END_TIMER): (TERMINATED, ()),
        (COMPLETED, REPEAT): (COMPLETED, (SEND,)),
        (COMPLETED, RESEND_TIMER): (COMPLETED, (SEND,)),
        (COMPLETED, ACK): (CONFIRMED, ()),
        (COMPLETED, END_TIMER): (TERMINATED, ()),
        (CONFIRMED, END_TIMER): (TERMINATED, ()),
    },
    {
        ACCEPTED: (Timer("L", TIMEOUT, TIMEOUT),),
        COMPLETED: (Timer("G", T1, ceiling_s=T2), Timer("H", TIMEOUT, TIMEOUT)),
        CONFIRMED: (Timer("I", T4),),
    },
)

PLAIN_SERVER = Machine(  # §17.2.2, figure 8. We answer at once, so it never reaches Proceeding.
    TRYING,
    {
        (TRYING, SUCCESS): (COMPLETED, (SEND,)),
        (TRYING, FAILURE): (COMPLETED, (SEND,)),
        (COMPLETED, REPEAT): (COMPLETED, (SEND,)),
        (COMPLETED, END_TIMER): (TERMINATED, ()),
    },
    {COMPLETED: (Timer("J", TIMEOUT),)},
)
