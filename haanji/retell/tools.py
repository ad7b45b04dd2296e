"""A profile's tools as Retell's custom functions, which all post to the gateway."""

from typing import Any

from haanji.control.hosted_call import flow_outcomes
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.toolbox import ToolSpec
from haanji.telephony.events import OUTCOME_TOOL
from haanji.telephony.retell.account import TOOL_PATH, TOOL_TIMEOUT_S, WORKER_VARIABLE

STATUS_VARIABLE = "tool_status"


def declare_tools(profile: Profile, public_url: str) -> list[dict[str, Any]]:
    specs = [
        *(tool.spec for tool in profile.tools.values()),
        ToolSpec("do_not_call", "Never ring this number again.", {}),
        *(
            ToolSpec(OUTCOME_TOOL + name, f"Record the outcome `{name}`.", {})
            for name in sorted(flow_outcomes(profile))
        ),
    ]
    return [
        {
            "type": "custom",
            "tool_id": spec.name,
            "name": spec.name,
            "description": spec.description,
            "url": public_url + TOOL_PATH,
            "query_params": {"worker": f"{{{{{WORKER_VARIABLE}}}}}"},
            "parameters": {
                "type": "object",
                "properties": spec.parameters.get("properties", {}),
                "required": spec.parameters.get("required", []),
            },
            "args_at_root": False,  # With it, a request would bring neither the call nor its transcript.
            "response_variables": {STATUS_VARIABLE: "status"},
            "timeout_ms": TOOL_TIMEOUT_S * 1000,
        }
        for spec in {spec.name: spec for spec in specs}.values()
    ]
