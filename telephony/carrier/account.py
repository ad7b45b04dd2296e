"""A route through an account at a carrier: its live calls, its URLs and its health."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import aiohttp
from fastapi import APIRouter, Request, Response
from starlette.requests import HTTPConnection

from haanji.telephony.carrier.line import CarrierLine
from haanji.telephony.carrier.refusals import Refused, describe, error_for_status
from haanji.telephony.carrier.settings import AccountSettings
from haanji.telephony.events import EndReason
from haanji.telephony.line import LineInfo
from haanji.telephony.replies import http_session
from haanji.telephony.route import Dial, Incoming, RouteError

log = logging.getLogger(__name__)

S = TypeVar("S", bound=AccountSettings)
Handler = Callable[[Request], Awaitable[Response]]

DOWN_S = 30
CLOSE_S = 3
MAX_RECORDING_BYTES = 600_000_000
"""Four hours on two channels."""


@dataclass(frozen=True, slots=True)
class Site:
    """This process, as carriers see it."""

    incoming: Incoming
    public_url: str | None = None
    worker: str = ""
    record: bool = True


class Account(ABC, Generic[S]):
    """The base of every carrier that is driven by an HTTP API. A subclass fills in the abstract methods."""

    name: ClassVar[str]
    title: ClassVar[str]
    transfers_warmly: ClassVar[bool] = False
    """Whether the person can hear a summary and accept. Otherwise every transfer is a plain one."""
    hosts_conversation: ClassVar[bool] = False
    """Whether the carrier's own agent talks to the caller, so that audio and payload leave the premises."""

    def __init__(self, settings: S, site: Site) -> None:
        if settings.caller_id and not site.public_url:
            raise RouteError(f"set http.public_url: {self.title} has to reach this server during its calls")
        self.settings, self.site = settings, site
        self.router = APIRouter(include_in_schema=False)
        self.lines: dict[str, CarrierLine] = {}
        self._past_keys: deque[str] = deque(maxlen=1000)
        self._tasks: set[asyncio.Task[None]] = set()
        self._down_until = 0.0

    @property
    def healthy(self) -> bool:
        return time.monotonic() >= self._down_until

    def carries_audio(self, profile: str) -> bool:
        """Whether this profile's calls bring us audio, and so need our own recognition and voice."""
        return not self.hosts_conversation

    def may_poll(self, since_last_s: float) -> bool:
        """Whether a line may ask about its call again now. A carrier that limits requests may say no."""
        return True

    async def start(self) -> None:
        self.http = http_session(connector=aiohttp.TCPConnector(limit=0))

    async def close(self) -> None:
        for line in list(self.lines.values()):
            await line.hangup()
        if self._tasks:
            for task in (await asyncio.wait(self._tasks, timeout=CLOSE_S))[1]:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.http.close()

    async def dial(self, dial: Dial) -> CarrierLine:
        info = LineInfo(self.name, "outbound", dial.phone, dial.caller_id or self.settings.caller_id or "")
        line = self.new_line(dial.profile, info, self.site.public_url or "", dial)
        self._follow(line)
        return line

    def take(self, profile: str | None, info: LineInfo, origin: str, provider_id: str) -> CarrierLine | None:
        """An incoming call's line, the same one if the carrier repeats itself. None refuses the call."""
        if known := self.line_of(provider_id):
            return known
        if not (profile and provider_id):
            return None
        line = self.new_line(profile, info, origin, None)
        line.provider_id = provider_id
        if not self.site.incoming(line, profile):
            return None
        self._follow(line)
        return line

    def line_of(self, provider_id: str) -> CarrierLine | None:
        return next(
            (one for one in self.lines.values() if provider_id and one.provider_id == provider_id), None
        )

    async def place(self, line: CarrierLine) -> None:
        """Create the call, and take the route for down for a while if the fault is the account's."""
        try:
            try:
                async with asyncio.timeout(self.settings.timeout_s):
                    await self.create(line)
            except aiohttp.ClientConnectorError as error:  # Nothing was sent.
                raise Refused(EndReason.FAILED, f"cannot reach {self.title}: {describe(error)}") from None
        except Exception as error:
            # A refusal of one tenant's caller id says nothing about the others' calls.
            tenants_fault = (
                isinstance(error, Refused) and error.permanent and line.dial and line.dial.caller_id
            )
            if not isinstance(error, Refused) or (
                error.ended.reason is EndReason.FAILED and not tenants_fault
            ):
                self._down_until = time.monotonic() + DOWN_S
            raise
        self._down_until = 0

    def url(self, origin: str, path: str) -> str:
        """A proxy sends whatever ends in `/w/ID` to that worker."""
        return f"{origin}{path}/w/{self.site.worker}" if self.site.worker else f"{origin}{path}"

    def origin(self, request: HTTPConnection) -> str:
        return self.site.public_url or f"{request.url.scheme.replace('ws', 'http')}://{request.url.netloc}"

    def public_url(self, request: HTTPConnection) -> str:
        """What the carrier asked for, and signed, before any proxy."""
        query = request.scope["query_string"].decode("latin-1")
        return f"{self.origin(request)}{request.scope['path']}{'?' if query else ''}{query}"

    def serve(self, path: str, handler: Handler) -> None:
        self.router.add_api_route(f"{path}{{rest:path}}", handler, methods=["POST"])

    def key_in(self, request: HTTPConnection) -> str:
        return str(request.path_params["rest"]).removeprefix("/").partition("/")[0]

    def issued(self, key: str) -> bool:
        """Whether this is the secret in the URLs of a live or recent call."""
        return key in self.lines or key in self._past_keys

    async def download(self, url: str, target: Path, headers: dict[str, str] | None = None) -> Path:
        async with self.http.get(url, headers=headers) as response:
            if response.status != 200:
                raise RouteError(f"{self.title} answered {response.status} for a recording")
            try:
                with await asyncio.to_thread(target.open, "wb") as file:
                    async for chunk in response.content.iter_chunked(1 << 18):
                        await asyncio.to_thread(file.write, chunk)
                        if response.content.total_bytes > MAX_RECORDING_BYTES:
                            raise RouteError(f"the recording is over {MAX_RECORDING_BYTES:,} bytes")
            except BaseException:
                target.unlink(missing_ok=True)
                raise
        return target

    async def request(self, method: str, url: str, **options: Any) -> dict[str, Any] | None:
        """For carriers that have no SDK here. None if there is no such thing."""
        async with self.http.request(method, url, allow_redirects=False, **options) as response:
            if response.status == 404:
                return None
            if response.status >= 300:
                text = " ".join((await response.text(errors="replace")).split())[:200]
                detail = f"{self.title} answered {response.status}: {text}"
                raise error_for_status(response.status, detail, response.headers.get("Retry-After", ""))
            return dict(await response.json(content_type=None) or {})

    def _follow(self, line: CarrierLine) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            del self.lines[line.key]
            self._past_keys.append(line.key)

        self.lines[line.key] = line
        task = asyncio.create_task(line.follow())
        self._tasks.add(task)
        task.add_done_callback(finished)

    @abstractmethod
    def new_line(self, profile: str, info: LineInfo, origin: str, dial: Dial | None) -> CarrierLine: ...

    @abstractmethod
    async def create(self, line: CarrierLine) -> None:
        """Ask for the call, and `advance` the line. Raises `Refused` only if none was placed."""

    @abstractmethod
    async def reconcile(self, line: CarrierLine) -> None:
        """Ask how the call stands, and `advance` the line."""

    @abstractmethod
    async def end(self, line: CarrierLine) -> None:
        """Stop the call, whether it is queued, ringing, up or already over."""

    @abstractmethod
    async def examine(self) -> str:
        """Check the credentials without placing a call, and say what was found. Raises if they fail."""

    async def redirect(self, line: CarrierLine) -> None:
        """Take the call away from us, to ring its `transfer_target`."""
        raise RouteError(f"{self.title} cannot transfer calls")

    async def stop_recording(self, line: CarrierLine) -> None:
        """The caller is now with a person, who was never told of a recording."""

    async def fetch_recording(self, provider_id: str, target: Path) -> Path | None:
        """Save the carrier's own recording as WAV. None while it is not ready."""
        return None

    async def erase_recording(self, provider_id: str) -> bool:
        """False while there is none to erase."""
        return False
