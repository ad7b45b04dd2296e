"""Any number of customers on one SIP trunk. Each says yes."""

import asyncio
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import count

from haanji.media.clock import MediaClock
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import CUSTOMER_VOICE, SpeechSettings
from haanji.simulator.customer import Customer
from haanji.simulator.phone import CALLER_ID
from haanji.telephony.events import Answered, EndReason
from haanji.telephony.route import Dial
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from tests.doubles.speech import KEYS
from tests.support import until

_numbers = count(919800100000)


def new_number():
    return f"+{next(_numbers)}"


@cache
def spoken_yes():
    """A real voice, as the VAD takes no tone for speech. Call it in a thread."""

    async def render():
        settings = SpeechSettings(recognition="sarvam", voice="local", speakers={"local": CUSTOMER_VOICE})
        async with SpeechEngine(settings, {"SARVAM_API_KEY": KEYS["SARVAM_API_KEY"]}) as speech:
            return await speech.synthesize("Yes.", voice=CUSTOMER_VOICE)

    return asyncio.run(render())


@dataclass
class Talk:
    """One call, as the customer had it."""

    number: str
    answered: bool = False
    over: bool = False
    served: bool = False
    """The agent replied, and then hung up."""
    port: int = 0
    """The SIP port that the agent's side gave as its contact."""
    worker: int | None = None
    gap_ms: float | None = None


class Town:
    """While `speaking` is clear, customers stay on the line in silence."""

    def __init__(self, max_calls=50, calls_per_second=50, turns=3):
        self.talks, self.rings = [], Counter()
        self.speaking = asyncio.Event()
        self.speaking.set()
        self.clock = MediaClock()
        self._limits = {"max_calls": max_calls, "calls_per_second": calls_per_second}
        self._turns, self._tasks, self._endpoints = turns, set(), {}

    async def __aenter__(self):
        self.yes = await asyncio.to_thread(spoken_yes)
        self.clock.start()
        port = (await self._endpoint("127.0.0.1:9")).port
        self.trunk = {"uri": f"127.0.0.1:{port}", "caller_id": CALLER_ID, "inbound_profile": "quick"}
        self.trunk |= self._limits
        return self

    async def __aexit__(self, *error):
        for endpoint in self._endpoints.values():
            await endpoint.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.clock.close()

    @property
    def talking(self):
        return [talk for talk in self.talks if talk.answered and not talk.over]

    async def call_in(self, port, transport="udp", **trunk):
        endpoint = await self._endpoint(f"127.0.0.1:{port};transport={transport}", **trunk)
        number = endpoint.agent.trunks["agent"].settings.caller_id = new_number()
        return self._join(await endpoint.routes["agent"].dial(Dial("", CALLER_ID, "", "")), number)

    async def finished(self, timeout_s=60):
        await until(lambda: not self._tasks, timeout_s)

    async def _endpoint(self, uri, **more):
        if uri not in self._endpoints:
            trunk = TrunkSettings(uri=uri, inbound_profile="customer", options_interval_s=0, **more)
            settings = SipSettings(port=0, rtp_ports="20002-30000", media_timeout_s=12)
            self._endpoints[uri] = SipEndpoint(settings, {"agent": trunk}, self._rung)
            await self._endpoints[uri].start()
        return self._endpoints[uri]

    def _rung(self, line, profile):
        self.rings[line.info.local] += 1
        self._join(line, line.info.local)
        return True

    def _join(self, line, number):
        self.talks.append(talk := Talk(number))
        self._tasks.add(task := asyncio.create_task(self._talk(line, talk)))
        task.add_done_callback(self._tasks.discard)
        return talk

    async def _talk(self, line, talk):
        events = []
        line.listen(events.append)
        if line.info.direction == "inbound":
            await line.answer()
        else:
            await until(lambda: Answered() in events or line.ended.done(), 60)
        if not line.ended.done():
            heard = "".join(entry["text"] for entry in line.report()["trace"] if entry["direction"] == "in")
            talk.port = int(re.search(r"\nContact: <sip:\S+:(\d+)", heard)[1])
            talk.worker = int(mark[1]) if (mark := re.search(r"[0-9a-f]{20}w(\d+)", heard)) else None
            talk.answered = True
            customer = HeldCustomer(self, line, [self.yes] * self._turns)
            gaps = [exchange.gap_ms for exchange in await customer.run() if exchange.gap_ms is not None]
            talk.gap_ms = gaps[0] if gaps else None
            talk.served = bool(gaps) and line.ended.result().reason is EndReason.CALLER_HANGUP
        talk.over = True


class HeldCustomer(Customer):
    def __init__(self, town, line, steps):
        super().__init__(line, town.clock, steps)
        self._speaking = town.speaking

    def _take_turn(self, now):
        if self._speaking.is_set():
            super()._take_turn(now)
