"""Tools declared in profile.yaml that make one HTTP request."""

import json
import re
from collections.abc import AsyncIterable, Callable
from datetime import date
from typing import Any, Literal
from urllib.parse import quote, urlsplit

from pydantic import Field, SecretStr, create_model, field_validator
from pydantic_core import to_jsonable_python

from haanji.pipeline.actions.connections import connection
from haanji.pipeline.actions.context import Result, ServiceError, Text, ToolContext, in_language
from haanji.pipeline.actions.policy import Section
from haanji.pipeline.actions.tool import ARGUMENTS, Tool
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.pins import MASK

MAX_REPLY_BYTES = 256 * 1024
MAX_ERROR_BYTES = 2000
_SHORTEST_KEY = 8
TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "date": date,
    "secret": SecretStr,
}
_PLACEHOLDER = re.compile(r"\{([\w.]+)\}")


def lookup(values: Any, path: str) -> Any:
    for key in path.split("."):
        try:
            values = values[int(key)] if isinstance(values, list) else values[key]
        except (LookupError, TypeError, ValueError):
            raise HaanjiError(f"there is no value for {{{path}}}") from None
    return values.get_secret_value() if isinstance(values, SecretStr) else values


def fill(template: str, values: dict[str, Any], escape: Callable[[str], str] = str) -> str:
    """Fill `{a.b}` in one pass, so that a value is never read as a template."""
    return _PLACEHOLDER.sub(lambda found: escape(str(lookup(values, found[1]))), template)


def _segment(value: str) -> str:
    if value in ("", ".", ".."):
        raise HaanjiError(f"{value!r} cannot be part of an address")
    return quote(value, safe="")


def _fill_json(template: Any, values: dict[str, Any]) -> Any:
    if isinstance(template, dict):
        return {key: _fill_json(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [_fill_json(item, values) for item in template]
    if not isinstance(template, str):
        return template
    whole = _PLACEHOLDER.fullmatch(template)
    return to_jsonable_python(lookup(values, whole[1])) if whole else fill(template, values)


class Parameter(Section):
    type: Literal["string", "integer", "number", "boolean", "date", "secret"] = Field(
        "string", description="A `secret` is never stored."
    )
    description: str = Field("", description="What a model reads.")
    choices: list[str] = Field([], description="The only values allowed.")
    required: bool = Field(True, description="Whether it is asked for when missing.")


class HttpTool(Section):
    """`{name}` is an argument; also `{call.id}`, `{call.phone}`, `{payload.x}` and `{settings.x}`."""

    description: str = Field(description="What a model reads.")
    url: str = Field(description="Starts with a fixed host or with `{settings.x}`. Other values are escaped.")
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = Field("POST", description="The HTTP method.")
    parameters: dict[str, Parameter] = Field({}, description="The tool's arguments.")
    headers: dict[str, str] = Field({}, description="Keep keys in the settings: `Bearer {settings.key}`.")
    body: dict[str, Any] | None = Field(None, description="JSON to send. The default is the arguments.")
    read_only: bool | None = Field(
        None, description="It changes nothing. The default for a `GET` with no `outcome`."
    )
    timeout_s: float = Field(5, gt=0, le=30, description="How long the caller can be kept waiting.")
    say: Text = Field("", description="What to say afterwards. `{reply.x}` is from the JSON reply.")
    outcome: str | None = Field(None, description="The call's outcome, once the request succeeds.")
    trial: dict[str, Any] = Field({}, description="The reply in chat and evals, which send nothing.")

    @field_validator("url")
    @classmethod
    def _host_is_fixed(cls, url: str) -> str:
        if not re.match(r"(https?://[^/?{}]+|\{settings\.[\w.]+\})([/?]|$)", url):
            raise ValueError("must start with http(s)://host or {settings.name}, so no caller picks the host")
        return url

    def as_tool(self, name: str) -> Tool:
        fields: dict[str, Any] = {}
        for key, parameter in self.parameters.items():
            kind: Any = Literal[tuple(parameter.choices)] if parameter.choices else TYPES[parameter.type]
            info = Field(... if parameter.required else None, description=parameter.description or None)
            fields[key] = (kind if parameter.required else kind | None, info)
        arguments = create_model(name, __config__=ARGUMENTS, **fields)
        read_only = (self.method == "GET" and not self.outcome) if self.read_only is None else self.read_only
        return Tool(
            name, self.description, arguments, self._run, outside=True, read_only=read_only, trial=True
        )

    async def _run(self, ctx: ToolContext, /, **arguments: Any) -> Result:
        call = {"id": ctx.call.id, "phone": ctx.call.phone, "lang": ctx.lang}
        values = {**arguments, "call": call, "payload": ctx.call.payload}
        if ctx.call.trial:
            reply = self.trial
        else:
            given = [key for key, value in arguments.items() if value is not None]
            reply = await self._send({**values, "settings": ctx.settings}, given, ctx.key)
        try:
            say = fill(in_language(self.say, ctx.lang), {**values, "reply": reply})
        except HaanjiError:
            if self.method == "GET":
                raise
            say = ""  # The write happened, and must be recorded as done whatever the reply lacks.
        return Result(reply, say, outcome=self.outcome)

    async def _send(self, values: dict[str, Any], given: list[str], key: str) -> dict[str, Any]:
        import aiohttp

        from haanji.telephony.replies import http_session, read_reply

        base = _PLACEHOLDER.match(self.url)
        url = fill(base[0], values).rstrip("/") if base else ""
        url += fill(self.url[base.end() if base else 0 :], values, _segment)
        unused = {name: f"{{{name}}}" for name in given if f"{{{name}}}" not in self.url}
        body = _fill_json(unused if self.body is None else self.body, values)
        query = {k: v if isinstance(v, str) else json.dumps(v) for k, v in body.items()}
        headers = {"Idempotency-Key": key} | {k: fill(v, values) for k, v in self.headers.items()}
        content: dict[str, Any] = {"params": query} if self.method == "GET" else {"json": body}
        options = {"headers": headers, "timeout": aiohttp.ClientTimeout(self.timeout_s), **content}
        try:
            session = await connection("http", http_session)
            async with session.request(self.method, url, allow_redirects=False, **options) as response:
                if response.status >= 300:
                    said = await _start_of(response.content.iter_any())
                    raise ServiceError(parsed(self._without_keys(said, values)), response.status)
                raw = await read_reply(response.content.iter_any(), response.url.host, MAX_REPLY_BYTES)
        except aiohttp.ClientError as error:  # Its own text may quote a key in the URL.
            raise HaanjiError(
                f"the request to {urlsplit(url).hostname} failed: {type(error).__name__}"
            ) from None
        reply = parsed(raw.decode(errors="replace") or "{}")
        return reply if isinstance(reply, dict) else {"text" if isinstance(reply, str) else "items": reply}

    def _without_keys(self, error: str, values: dict[str, Any]) -> str:
        """Some services quote the key that they refuse."""
        for path in _PLACEHOLDER.findall(str([self.url, self.headers, self.body])):
            if path.startswith("settings.") and len(key := str(lookup(values, path))) >= _SHORTEST_KEY:
                error = error.replace(key, MASK)
        return error


async def _start_of(chunks: AsyncIterable[bytes]) -> str:
    body = b""
    async for chunk in chunks:
        if len(body := body + chunk) > MAX_ERROR_BYTES:
            break
    return body[:MAX_ERROR_BYTES].decode(errors="replace")


def parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
