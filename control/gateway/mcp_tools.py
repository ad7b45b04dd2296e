"""Adds the tools of a profile's MCP servers to its own. They are known only once a server has been asked."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from haanji.pipeline.actions.mcp_client import McpClient
from haanji.pipeline.actions.tool import Tool
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.profile.steps import OpenStep

log = logging.getLogger(__name__)
_listed: dict[McpClient, dict[str, Tool]] = {}
_refreshing: dict[McpClient, asyncio.Task[None]] = {}


async def all_tools(profile: Profile, settings: Mapping[str, Any]) -> dict[str, Tool]:
    """Raises if a server is away, or if a name fits no tool, since a misspelt rule would guard nothing."""
    tools, spec = dict(profile.tools), profile.spec
    for name, server in spec.mcp_servers.items():
        try:
            served = await _tools_of(server.client({**spec.settings, **settings}, profile.folder))
            if clashes := served.keys() & tools.keys():
                raise HaanjiError(f"there is already a tool named {min(clashes)}; list the others in `tools`")
        except HaanjiError as error:
            raise HaanjiError(f"{profile.name}: mcp_servers.{name}: {error}") from None
        tools |= served
    open_steps = (step for step in spec.flow.steps.values() if isinstance(step, OpenStep))
    offered = [name for step in open_steps for name in step.open.tools]
    faults = [fault for _, fault in profile.policy.problems(tools)]
    faults += [
        f"there is no tool named {name}" for name in (*offered, *(spec.tools or ())) if name not in tools
    ]
    if spec.mcp_servers and faults:
        raise HaanjiError(f"{profile.name}: {faults[0]}")
    return tools


async def usable_tools(profile: Profile, settings: Mapping[str, Any]) -> Mapping[str, Tool]:
    """For a call, which goes on with the profile's own tools if those of its servers cannot be had."""
    if profile.spec.mcp_servers:
        try:
            return await all_tools(profile, settings)
        except HaanjiError as error:
            log.error("No MCP tools are offered: %s", error)
    return profile.tools


async def _tools_of(client: McpClient) -> dict[str, Tool]:
    """Only the first call waits. Later ones ask again in the background, which also wakes the connection."""
    if client not in _listed:
        _listed[client] = await client.tools()
    elif client not in _refreshing:
        _refreshing[client] = asyncio.create_task(_refresh(client))
        _refreshing[client].add_done_callback(lambda _: _refreshing.pop(client))
    return _listed[client]


async def _refresh(client: McpClient) -> None:
    with suppress(HaanjiError):  # A tool that is then used reports the fault.
        _listed[client] = await client.tools()
