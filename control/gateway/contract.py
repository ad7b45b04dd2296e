"""Each action's fields and possible answers, for whoever builds a pathway on a hosted platform."""

from typing import Any

from haanji.control.gateway.consent import Subject, confirmation
from haanji.pipeline.actions.policy import Guardrail, Policy, Rule
from haanji.pipeline.actions.tool import Tool
from haanji.pipeline.profile.profile import Profile


def _answers(policy: Policy, tool: Tool, rule: Rule) -> dict[str, list[str]]:
    """Each status that the action can give, with the guardrail events that go with it."""
    is_identity = policy.identity is not None and policy.identity.tool == tool.name
    known = (policy.known_caller and not rule.anyone) or rule.roles or rule.scopes
    blocked = [
        Guardrail.INVALID_ARGUMENTS,
        *([Guardrail.UNKNOWN_CALLER] if known else []),
        *(screen.guardrail for screen in policy.screens if not rule.escalate),
        *([rule.role_guardrail] if rule.roles else []),
        *([Guardrail.IDENTITY_REQUIRED] if rule.verified else []),
        *([Guardrail.IDENTITY_FAILED, Guardrail.IDENTITY_LOCKED] if is_identity else []),
        *(f"{name}_access_denied" for name in rule.scopes),
        *([Guardrail.DUPLICATE_REQUEST] if rule.duplicates else []),
        *(limit.guardrail for limit in rule.limits if limit.then == "block"),
    ]
    answers: dict[str, list[str]] = {"blocked": list(dict.fromkeys(blocked)), "failed": []}
    repeat: list[str] = (
        [] if rule.read_only or is_identity or rule.duplicates else [Guardrail.DUPLICATE_REQUEST]
    )
    if rule.escalate:
        answers["escalated"] = [Guardrail.EMERGENCY_ESCALATION, *repeat]
    else:
        answers["done"] = repeat
    if tool.arguments.model_fields:
        answers["ask"] = [Guardrail.MISSING_REQUIRED_FIELDS, Guardrail.INVALID_ARGUMENTS]
    if rule.confirm:
        answers["confirm"] = [Guardrail.CONFIRMATION_REQUIRED]
    if held := [limit.guardrail for limit in rule.limits if limit.then == "approval"]:
        answers["approval"] = list(dict.fromkeys(held))
    return answers


def contract(profile: Profile) -> dict[str, Any]:
    policy, actions = profile.policy, []
    for name, tool in profile.tools.items():
        rule, fields = policy.rule(tool), tool.spec.parameters
        required = list(dict.fromkeys([*fields.get("required", []), *rule.required, *rule.from_caller]))
        body = {"call_id": "{{call_id}}", "from": "{{from}}", "profile": profile.name, "action": name}
        actions.append(
            {
                "name": name,
                "description": tool.description,
                "read_only": rule.read_only,
                "fields": {**fields, "required": required},
                "needs_identity": rule.verified,
                "needs_yes_to_a_question_with": Subject(profile, name, profile.language(None)).names
                if confirmation(rule)
                else None,
                "outcomes": _answers(policy, tool, rule),
                "body": body
                | {"fields": {field: f"{{{{{field}}}}}" for field in tool.arguments.model_fields}},
            }
        )
    return {"profile": profile.name, "webhook": "POST /webhook/bland", "actions": actions}
