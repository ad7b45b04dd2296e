import asyncio
import io
from datetime import datetime, timedelta

import pytest
import soundfile

from haanji.control.calls.records import get_call
from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.simulator.customer import Customer
from haanji.simulator.phone import NUMBER
from haanji.simulator.rig import loopback
from tests.profiles.shop import cod_module
from tests.seaweed import s3_settings, seaweed
from tests.support import until


@pytest.mark.slow
async def test_from_a_signed_webhook_over_sip_to_the_tag_and_a_recording_in_s3(database_url, tmp_path):
    s3 = s3_settings()
    dialer = {"mode": "live", "quiet_hours": "none", "profiles": {"cod-confirm": {"delay": "2s"}}}
    async with (
        seaweed(tmp_path / "s3", s3) as bucket,
        cod_module("shopify.standin").StandIn().serving() as shop,
    ):
        tables = {"shops": {"demo": shop.settings(lang="en-IN")}, "dialer": dialer, "recordings": s3}
        async with loopback(tmp_path / "data", database_url=database_url, **tables) as (engine, phone):
            answers = ("Yes, go ahead.", "Yes, please confirm it.")
            clips = [await engine.speech.synthesize(words, "en-IN", CUSTOMER_VOICE) for words in answers]
            order = shop.place_order(NUMBER, tags="vip")
            call_id = (await shop.send(engine.url, "orders/create", order))["call_id"]
            await Customer(await asyncio.wait_for(phone.rung(), 60), engine.clock, clips, patient=True).run()

            async def settled():
                record = await get_call(engine.store, call_id)
                return {each["status"] for each in record["deliveries"]} == {"delivered"} and record

            record = await until(settled)
        (attempt,) = record["attempts"]
        stored = await (await bucket.get_async(attempt["recording"])).bytes_async()
    waited = datetime.fromisoformat(attempt["started_at"]) - datetime.fromisoformat(record["created_at"])
    assert waited >= timedelta(seconds=2)
    assert (record["outcome"], order["tags"]) == ("confirmed", "vip, cod-confirmed")
    audio, _ = soundfile.read(io.BytesIO(stored))
    assert audio.shape[1] == 2
    assert all(abs(audio).max(axis=0) > 0.05)
    assert engine.plane.recordings.local_path(attempt["recording"]) is None
