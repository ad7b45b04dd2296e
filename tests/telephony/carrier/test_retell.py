"""What is particular to Retell's client. Its calls are tested with the other routes."""

import pytest
from aiohttp import web
from pydantic import SecretStr

from haanji.telephony.carrier.account import Site
from haanji.telephony.carrier.settings import RetellSettings
from haanji.telephony.retell.account import RetellAccount
from haanji.telephony.route import RouteError
from tests.doubles.carrier import CALLER, CALLER_ID, PUBLIC_URL, oversized
from tests.doubles.retell import KEY, RetellDouble


async def test_a_compressed_reply_is_read_unless_it_is_over_the_limit():
    small = web.json_response({"call_id": "c1"})
    small.enable_compression(web.ContentCoding.gzip)
    async with RetellDouble() as double:
        double.faults += [small, oversized()]
        site = Site(lambda line, profile: False, PUBLIC_URL)
        account = RetellAccount(RetellSettings(**double.settings(timeout_s=60)), site, SecretStr(KEY))
        await account.start()

        def create():
            calls = account.sdk.call.with_raw_response
            return account.ask(
                calls.create_phone_call(
                    from_number=CALLER_ID,
                    to_number=CALLER,
                    idempotency_key="a",
                    retell_llm_dynamic_variables={},
                )
            )

        try:
            assert await create() == {"call_id": "c1"}
            with pytest.raises(RouteError, match="sent a reply of more than 10,000,000 bytes"):
                await create()
        finally:
            await account.close()
