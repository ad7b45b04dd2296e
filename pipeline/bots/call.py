"""What a `bot:` profile's function is told about its call."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from pipecat.adapters.llm.schemas.function_schema import FunctionSchema
from pipecat.adapters.llm.schemas.tools_schema import ToolsSchema
from pipecat.services.llm_service import FunctionCallParams

from haanji.pipeline.record import CallInfo
from haanji.pipeline.toolbox import ToolSpec
from haanji.telephony.events import OUTCOME_TOOL

RunTool = Callable[[str, dict[str, Any]], Awaitable[dict[str, Any]]]


class BotCall:
    """The second argument of `async def run(transport, call)`."""

    def __init__(self, info: CallInfo, specs: Sequence[ToolSpec], run_tool: RunTool) -> None:
        self.id, self.profile, self.phone, self.lang = info.id, info.profile, info.phone, info.lang
        self.direction, self.payload, self.zone, self.trial = (
            info.direction,
            info.payload,
            info.zone,
            info.trial,
        )
        self._run_tool = run_tool
        self.tools = ToolsSchema(standard_tools=[self._schema(spec) for spec in specs])
        """The profile's tools with their handlers, for `LLMContext(tools=call.tools)`."""

    async def run_tool(self, name: str, arguments: dict[str, Any] | None = None) -> dict[str, Any]:
        """Run a tool through the gateway. The reply has a `status`, and perhaps `data` and words to `say`."""
        return await self._run_tool(name, arguments or {})

    async def set_outcome(self, outcome: str) -> None:
        """Set one of the profile's `outcomes`. The model is not offered this: it can only use tools."""
        if (await self.run_tool(OUTCOME_TOOL + outcome))["status"] != "done":
            raise ValueError(f"{outcome!r} is not one of the profile's outcomes")

    def _schema(self, spec: ToolSpec) -> FunctionSchema:
        async def handle(params: FunctionCallParams) -> None:
            await params.result_callback(await self.run_tool(spec.name, dict(params.arguments)))

        properties, required = spec.parameters.get("properties", {}), spec.parameters.get("required", [])
        return FunctionSchema(spec.name, spec.description, properties, required, handler=handle)
