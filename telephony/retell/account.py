"""The Retell route."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
from fastapi import HTTPException, Request, Response
from pydantic import SecretStr

from haanji.telephony.carrier.account import Account, Site
from haanji.telephony.carrier.line import CarrierLine
from haanji.telephony.carrier.refusals import Refused, describe, error_for_status
from haanji.telephony.carrier.settings import RetellSettings
from haanji.telephony.events import EndReason
from haanji.telephony.line import LineInfo
from haanji.telephony.replies import ReplyTooLarge
from haanji.telephony.retell.line import RetellLine
from haanji.telephony.route import Dial, RouteError

if TYPE_CHECKING:
    from retell import AsyncRetell

WEBHOOK_PATH = "/retell/webhook"
TOOL_PATH = "/retell/tool"
WORKER_VARIABLE = "haanji_worker"
TOOL_TIMEOUT_S = 45
CREATE_TRIES = 3


def agent_name(profile: str, lang: str) -> str:
    return f"haanji {profile} {lang}"


class RetellAccount(Account[RetellSettings]):
    name = "retell"
    title = "Retell"
    hosts_conversation = True

    def __init__(self, settings: RetellSettings, site: Site, key: SecretStr | None) -> None:
        super().__init__(settings, site)
        if key is None:
            raise RouteError("[retell] needs RETELL_API_KEY: the key that Retell marks as its webhook key")
        self._key = key.get_secret_value()
        self._agents: dict[str, str] = {}
        self.serve(WEBHOOK_PATH, self._webhook)
        self.serve(TOOL_PATH, self._tool)

    async def start(self) -> None:
        await super().start()
        self.sdk = await asyncio.to_thread(self._open_client)

    def _open_client(self) -> "AsyncRetell":
        from retell import AsyncRetell
        from retell.lib import verify

        from haanji.telephony.retell.client import LimitedClient

        self._verify: Callable[[str, str, str], bool] = verify
        settings = self.settings
        sdk = AsyncRetell(
            api_key=self._key,
            base_url=settings.api_url,
            max_retries=0,
            timeout=settings.timeout_s,
            http_client=LimitedClient(),
        )
        # These are imported on first use, which takes seconds.
        _ = sdk.call.with_raw_response, sdk.agent.with_raw_response
        return sdk

    async def close(self) -> None:
        await super().close()
        await self.sdk.close()

    async def ask(self, request: Awaitable[Any]) -> Any:
        """The JSON of a `with_raw_response` request. The SDK's models are too slow to build beside calls."""
        import httpx
        from retell import APIConnectionError, APIStatusError

        try:
            body = await (await request).read()
        except APIStatusError as error:
            raise error_for_status(error.status_code, f"Retell says: {describe(error)}") from None
        except APIConnectionError as error:
            if isinstance(error.__cause__, ReplyTooLarge):
                raise RouteError(str(error.__cause__)) from None
            detail = f"cannot reach Retell: {describe(error.__cause__ or error)}"
            unsent = isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout)
            raise (Refused(EndReason.FAILED, detail) if unsent else RouteError(detail)) from None
        return orjson.loads(body) if body else None

    async def find_agent(self, profile: str, lang: str) -> str | None:
        name = agent_name(profile, lang)
        found = await self.ask(self.sdk.agent.with_raw_response.list(filter_criteria={"query": name}))
        return next((agent["agent_id"] for agent in found["items"] if agent["agent_name"] == name), None)

    def new_line(self, profile: str, info: LineInfo, origin: str, dial: Dial | None) -> CarrierLine:
        return RetellLine(self, info, origin, dial)

    async def place(self, line: CarrierLine) -> None:
        """The idempotency key makes it safe to ask again. Once in doubt, no refusal proves anything."""
        assert line.dial
        was_cached = agent_name(line.dial.profile, line.dial.lang) in self._agents
        await self._know_agent(line.dial)
        for tries in range(CREATE_TRIES):
            try:
                await super().place(line)
                return
            except Exception as error:
                if isinstance(error, Refused) and not tries:
                    self._agents.clear()  # The agent may have been deleted and made anew.
                    error.permanent = error.permanent and not was_cached
                    raise
                if tries == CREATE_TRIES - 1 or line.provider_id or line.ended.done():
                    raise RouteError(describe(error)) from None
            await asyncio.sleep(self.settings.poll_s / 5)

    async def _know_agent(self, dial: Dial) -> None:
        try:
            if (name := agent_name(dial.profile, dial.lang)) not in self._agents:
                if (found := await self.find_agent(dial.profile, dial.lang)) is None:
                    raise RouteError(f"there is no agent `{name}`: run `haanji retell apply {dial.profile}`")
                self._agents[name] = found
        except Exception as error:
            raise Refused(EndReason.FAILED, describe(error)) from None

    async def create(self, line: CarrierLine) -> None:
        assert line.dial
        dial = line.dial
        await self._know_agent(dial)
        call = await self.ask(
            self.sdk.call.with_raw_response.create_phone_call(
                from_number=line.info.local,
                to_number=dial.phone,
                override_agent_id=self._agents[agent_name(dial.profile, dial.lang)],
                override_agent_version="latest_published",
                idempotency_key=dial.attempt_id,
                metadata={"haanji": line.key},
                retell_llm_dynamic_variables={**dial.variables, WORKER_VARIABLE: self.site.worker or "any"},
                extra_body={
                    "agent_override": {"agent": {"webhook_url": self.url(line.origin, WEBHOOK_PATH)}}
                },
            )
        )
        line.advance(None, call["call_id"])

    async def reconcile(self, line: CarrierLine) -> None:
        assert isinstance(line, RetellLine)
        calls = self.sdk.call.with_raw_response
        if not line.provider_id:
            ours = {"metadata": [{"key": "haanji", "op": "eq", "type": "string", "value": line.key}]}
            for call in (await self.ask(calls.list(extra_body={"filter_criteria": ours})))["items"]:
                line.advance(None, call["call_id"])
        if line.provider_id:
            line.update(await self.ask(calls.retrieve(line.provider_id)))

    async def end(self, line: CarrierLine) -> None:
        try:
            await self.ask(self.sdk.call.with_raw_response.stop(line.provider_id))
        except Refused:
            await self.reconcile(line)
            if not line.over:
                raise

    async def examine(self) -> str:
        await self.ask(self.sdk.agent.with_raw_response.list(limit=1))
        return "the key is accepted"

    async def fetch_recording(self, provider_id: str, target: Path) -> Path | None:
        call = await self.ask(self.sdk.call.with_raw_response.retrieve(provider_id))
        url = call.get("recording_multi_channel_url") or call.get("recording_url")
        return await self.download(url, target) if url else None

    async def erase_recording(self, provider_id: str) -> bool:
        await self.ask(self.sdk.call.with_raw_response.delete(provider_id))
        return True

    async def _read(self, request: Request) -> tuple[dict[str, Any], RetellLine | None]:
        text = (await request.body()).decode(errors="replace")
        if not self._verify(text, self._key, request.headers.get("x-retell-signature", "")):
            raise HTTPException(403, "X-Retell-Signature does not match")
        try:
            body = orjson.loads(text)
            line = self.lines.get((body["call"].get("metadata") or {}).get("haanji", ""))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise HTTPException(400, "the body holds no `call`") from None
        return body, line if isinstance(line, RetellLine) else None

    async def _webhook(self, request: Request) -> Response:
        body, line = await self._read(request)
        if line:
            line.update(body["call"])
        return Response(status_code=204)

    async def _tool(self, request: Request) -> Response:
        body, line = await self._read(request)
        transcript = line.update(body["call"]) if line else None
        if line is None or transcript is None or line.ended.done():
            raise HTTPException(404, "this worker holds no such call")
        reply = line.request_tool(str(body.get("name")), body.get("args") or {}, transcript)
        result = await asyncio.wait_for(reply, TOOL_TIMEOUT_S)
        return Response(orjson.dumps(result, default=str), media_type="application/json")
