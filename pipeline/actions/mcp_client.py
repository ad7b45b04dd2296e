"""Tools of an MCP server, reached through the official SDK."""

import asyncio
import importlib
import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, SecretStr, create_model, model_validator

from haanji.pipeline.actions.connections import connection, retire
from haanji.pipeline.actions.context import Result, ServiceError, ToolContext
from haanji.pipeline.actions.http import MAX_ERROR_BYTES, MAX_REPLY_BYTES, TYPES, fill, parsed
from haanji.pipeline.actions.policy import Section
from haanji.pipeline.actions.tool import ARGUMENTS, Tool
from haanji.pipeline.errors import HaanjiError

if TYPE_CHECKING:
    from mcp import Client, types

MAX_TOOLS = 500
_CONNECT_S = 20
_TYPES = {**TYPES, "array": list, "object": dict}


class McpServer(Section):
    """Give `url` or `command`. `{settings.x}` is filled in everywhere."""

    url: str = Field("", description="The server's Streamable HTTP address.")
    headers: dict[str, str] = Field({}, description="Sent to `url`. Keep keys in the settings.")
    command: list[str] = Field([], description="A program and its arguments, run in the profile's folder.")
    env: dict[str, str] = Field({}, description="Environment variables for `command`.")
    tools: list[str] | None = Field(
        None, description="The tools to take from it. The default is all of them."
    )
    secrets: list[str] = Field([], description="Arguments that are never stored, such as `pin`.")
    timeout_s: float = Field(10, gt=0, le=30, description="How long the caller can be kept waiting.")

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either `url` or `command`")
        return self

    def client(self, settings: Mapping[str, Any], folder: Path) -> "McpClient":
        filled = partial(fill, values={"settings": settings})
        pairs = self.headers if self.url else self.env
        given = tuple((name, filled(value)) for name, value in pairs.items())
        options = (None if self.tools is None else tuple(self.tools), tuple(self.secrets), self.timeout_s)
        return McpClient(filled(self.url), tuple(map(filled, self.command)), given, folder, *options)


@dataclass(frozen=True, repr=False)
class McpClient:
    """Equal clients share one connection."""

    url: str
    command: tuple[str, ...]
    headers_or_env: tuple[tuple[str, str], ...]
    folder: Path
    wanted: tuple[str, ...] | None
    secrets: tuple[str, ...]
    timeout_s: float

    async def tools(self) -> dict[str, Tool]:
        listed: dict[str, types.Tool] = {}
        async with self._session(_CONNECT_S) as client:
            cursor = None
            while len(listed) <= MAX_TOOLS:
                page = await client.list_tools(cursor=cursor, cache_mode="refresh")
                listed |= {tool.name: tool for tool in page.tools}
                if not (cursor := page.next_cursor):
                    break
        if len(listed) > MAX_TOOLS:
            raise HaanjiError(f"it has more than the limit of {MAX_TOOLS} tools")
        if lacking := [name for name in self.wanted or () if name not in listed]:
            raise HaanjiError(f"it has no tool named {lacking[0]}; it has {', '.join(listed)}")
        tools = [self._as_tool(listed[name]) for name in (listed if self.wanted is None else self.wanted)]
        return {tool.name: tool for tool in tools}

    def _as_tool(self, listed: "types.Tool") -> Tool:
        """Arguments are checked by name and plain type here, and against the whole schema by the server."""
        schema = {"properties": {}, **listed.input_schema}
        fields: dict[str, Any] = {}
        for name, described in schema["properties"].items():
            kind = SecretStr if name in self.secrets else _type_of(described)
            fields[name] = (kind, ...) if name in schema.get("required", ()) else (kind | None, None)
            if kind is SecretStr:  # A model has only a placeholder to give, whatever the real type.
                schema["properties"] = {**schema["properties"], name: {"type": "string"}}
        name = re.sub(r"[^\w-]", "_", listed.name)  # Models' APIs refuse a dot.
        return Tool(
            name,
            listed.description or name,
            create_model(name, __config__=ARGUMENTS, **fields),
            partial(self._call, listed.name),
            outside=True,
            read_only=bool(listed.annotations and listed.annotations.read_only_hint),
            schema=schema,
        )

    async def _call(self, name: str, ctx: ToolContext, /, **arguments: Any) -> Result:
        given = {
            key: value.get_secret_value() if isinstance(value, SecretStr) else value
            for key, value in arguments.items()
            if value is not None
        }
        async with self._session(self.timeout_s) as client:
            result = await client.call_tool(name, given)
        text = "\n".join(block.text for block in result.content if block.type == "text")
        if result.is_error:
            raise ServiceError(text[:MAX_ERROR_BYTES])
        data = parsed(text) if result.structured_content is None else result.structured_content
        if len(json.dumps(data)) > MAX_REPLY_BYTES:  # It ran, so it must not be reported as failed.
            return Result({"text": text[:MAX_ERROR_BYTES], "truncated": True})
        return Result(
            data if isinstance(data, dict) else {"text" if isinstance(data, str) else "items": data}
        )

    @asynccontextmanager
    async def _session(self, timeout_s: float) -> AsyncIterator["Client"]:
        """After any fault the next request connects afresh, as the server may have been restarted."""
        try:
            async with asyncio.timeout(timeout_s):
                yield await connection(self, self._connect)
        except Exception as error:
            retire(self)
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
            raise HaanjiError(
                f"the MCP server did not answer ({cause})"
            ) from None  # Its text may hold a key.

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator["Client"]:
        await asyncio.to_thread(importlib.import_module, "mcp")  # Slow, and the loop carries calls' audio.
        from httpx2 import AsyncClient, Timeout
        from mcp import Client, StdioServerParameters
        from mcp.client.streamable_http import streamable_http_client

        given = dict(self.headers_or_env)
        async with AsyncExitStack() as stack:
            server: Any
            if self.url:
                http = await stack.enter_async_context(
                    AsyncClient(headers=given, timeout=Timeout(30, read=300))
                )
                server = streamable_http_client(self.url, http_client=http)
            else:
                program, *rest = self.command
                server = StdioServerParameters(command=program, args=rest, env=given, cwd=self.folder)
            async with asyncio.timeout(_CONNECT_S):
                client = await stack.enter_async_context(Client(server))
            yield client


def _type_of(described: Any) -> Any:
    options = described.get("anyOf", [described]) if isinstance(described, dict) else [{}]
    kinds = [option for option in options if option.get("type") != "null"]
    if len(kinds) == 1 and kinds[0].get("format") == "password":
        return SecretStr
    return _TYPES.get(str(kinds[0].get("type")), Any) if len(kinds) == 1 else Any
