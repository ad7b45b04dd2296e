"""Compares a profile's generated agent with the live one, and publishes it."""

import difflib
import json
import re
from dataclasses import dataclass
from typing import Any

from haanji.pipeline.profile.profile import Profile
from haanji.retell.flow import generate_flow
from haanji.telephony.retell.account import WEBHOOK_PATH, RetellAccount, agent_name

Config = dict[str, Any]
REDACTED = "[redacted]"
_SECRET_TABLES = ("headers", "query_params", "custom_sip_headers")
_SECRET_NAME = re.compile(r"password|secret|api_?key|(^|_)token$|authorization", re.IGNORECASE)
_IN_URL = re.compile(r"(?<=://)[^/@\s]+(?=@)|(?<=\?)\S+")


@dataclass(frozen=True, slots=True)
class Plan:
    name: str
    wanted: Config
    live: Config | None
    """Each holds `agent` and `flow`. The live one is the latest version, which may be a draft."""

    @property
    def diff(self) -> str:
        live = _only(self.live, self.wanted) if self.live else {}
        old, new = (to_json(redact(config)).splitlines() for config in (live, self.wanted))
        lines = list(
            difflib.unified_diff(old, new, f"{self.name} (live)", f"{self.name} (profile)", lineterm="")
        )
        if not lines and live != self.wanted:
            return f"{self.name}: a redacted value differs"
        if not lines and self.live and not self.live["agent"].get("is_published"):
            return f"{self.name}: the latest version is a draft, and is to be published"
        return "\n".join(lines)


def to_json(config: Config) -> str:
    return json.dumps(config, indent=2, sort_keys=True, ensure_ascii=False)


def redact(value: Any, key: str = "") -> Any:
    if isinstance(value, dict) and key in _SECRET_TABLES:
        return {
            name: part if re.fullmatch(r"\{\{\w+\}\}", str(part)) else REDACTED
            for name, part in value.items()
        }
    if isinstance(value, dict):
        return {name: redact(part, name) for name, part in value.items()}
    if isinstance(value, list):
        return [redact(part, key) for part in value]
    if isinstance(value, str) and _SECRET_NAME.search(key):
        return REDACTED
    return _IN_URL.sub(REDACTED, value) if isinstance(value, str) and key.endswith("url") else value


def _only(live: Any, wanted: Any) -> Any:
    """The part of the live config that we set, without Retell's ids, versions and defaults."""
    if isinstance(live, dict) and isinstance(wanted, dict):
        return {key: _only(live[key], wanted[key]) for key in wanted if key in live}
    if isinstance(live, list) and isinstance(wanted, list):
        by_name = {_name(item): item for item in wanted if isinstance(item, dict)}
        return [_only(item, by_name.get(_name(item))) if isinstance(item, dict) else item for item in live]
    return live


def _name(item: Config) -> Any:
    return item.get("id") or item.get("name")


async def fetch_live(account: RetellAccount, profile: Profile, lang: str) -> Config | None:
    if (agent_id := await account.find_agent(profile.name, lang)) is None:
        return None
    agent = await account.ask(account.sdk.agent.with_raw_response.retrieve(agent_id))
    flows = account.sdk.conversation_flow.with_raw_response
    return {
        "agent": agent,
        "flow": await account.ask(flows.retrieve(agent["response_engine"]["conversation_flow_id"])),
    }


async def plan(account: RetellAccount, profile: Profile, lang: str) -> Plan:
    settings, public_url = account.settings, account.site.public_url or ""
    flow = generate_flow(profile, lang, public_url)
    if settings.model:
        flow["model_config"] = {"type": "cascading", "primary": {"model": settings.model}}
    agent = {
        "agent_name": agent_name(profile.name, lang),
        "language": lang,
        "voice_id": settings.voices.get(lang, settings.voice_id),
        "webhook_url": public_url + WEBHOOK_PATH,
        "voicemail_option": {"action": {"type": "hangup"}},
        "allow_user_dtmf": True,
        "end_call_after_silence_ms": 30_000,
        "max_call_duration_ms": round(min(max(profile.spec.turns.max_call_s, 60), 7200) * 1000),
    }
    return Plan(
        agent_name(profile.name, lang),
        {"agent": agent, "flow": flow},
        await fetch_live(account, profile, lang),
    )


async def publish(account: RetellAccount, plan: Plan) -> None:
    """Only a draft can be edited. If this stops half way, the next plan shows what is left."""
    agents, flows = account.sdk.agent.with_raw_response, account.sdk.conversation_flow.with_raw_response
    # A flow goes as `extra_body`, since the SDK takes seconds to match its nodes to their types.
    if plan.live is None:
        flow = await account.ask(
            flows.create(nodes=[], start_speaker="agent", extra_body=plan.wanted["flow"])
        )
        engine = {"type": "conversation-flow", "conversation_flow_id": flow["conversation_flow_id"]}
        agent = await account.ask(agents.create(**plan.wanted["agent"] | {"response_engine": engine}))
    else:
        agent = plan.live["agent"]
        if agent.get("is_published"):
            await account.ask(agents.create_version(agent["agent_id"], base_version=agent["version"]))
        await account.ask(
            flows.update(plan.live["flow"]["conversation_flow_id"], extra_body=plan.wanted["flow"])
        )
        agent = await account.ask(agents.update(agent["agent_id"], **plan.wanted["agent"]))
    await account.ask(agents.publish(agent["agent_id"], version=agent["version"]))
