"""An account, served over HTTP, and the double that it talks to."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

from fastapi import FastAPI
from pydantic import SecretStr

from haanji.connections import serving
from haanji.settings import HttpSettings
from haanji.telephony.carrier import settings
from haanji.telephony.carrier.account import Site
from haanji.telephony.events import Answered
from haanji.telephony.retell.account import RetellAccount
from haanji.telephony.route import Dial
from haanji.telephony.streams.exotel import ExotelAccount
from haanji.telephony.streams.plivo import PlivoAccount, VobizAccount
from haanji.telephony.twilio.account import TwilioAccount
from haanji.web import listen
from tests.doubles.carrier import CALLER, PUBLIC_URL
from tests.doubles.retell import KEY, RetellDouble
from tests.doubles.streams import ExotelDouble, PlivoDouble, VobizDouble
from tests.doubles.twilio import TwilioDouble
from tests.support import until

KINDS = {
    "twilio": (TwilioDouble, TwilioAccount, settings.TwilioSettings),
    "plivo": (PlivoDouble, PlivoAccount, settings.PlivoSettings),
    "vobiz": (VobizDouble, VobizAccount, settings.VobizSettings),
    "exotel": (ExotelDouble, ExotelAccount, settings.ExotelSettings),
}
HOSTED = {"retell": (RetellDouble, partial(RetellAccount, key=SecretStr(KEY)), settings.RetellSettings)}


@dataclass
class Rig:
    double: object
    account: object = None
    incoming: list = field(default_factory=list)
    full: bool = False

    def take(self, line, profile):
        self.incoming.append(line)
        return not self.full

    async def dial(self, ring_timeout_s=45):
        line = await self.account.dial(Dial("attempt", CALLER, "profile", "en-US", ring_timeout_s))
        line.events = []
        line.listen(line.events.append)
        return line

    async def answered(self):
        line, call = await self.dial(), await self.double.rung()
        await call.answer()
        await until(lambda: Answered() in line.events)
        return line, call

    async def settled(self):
        await until(lambda: not self.account.lines)


@asynccontextmanager
async def carrier(kind="twilio", callbacks="prompt", public_url=PUBLIC_URL, **table):
    make_double, make_account, shape = (KINDS | HOSTED)[kind]
    async with make_double(callbacks=callbacks) as double:
        rig = Rig(double)
        table = shape.model_validate(double.settings(**{"poll_s": 0.05, "timeout_s": 30} | table))
        rig.account = make_account(table, Site(rig.take, public_url, worker="7"))
        app = FastAPI()
        app.include_router(rig.account.router)
        with listen(HttpSettings(port=0)) as listener:
            double.engine_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            await rig.account.start()
            async with serving(app, listener):
                try:
                    yield rig
                finally:
                    await rig.account.close()
