"""Faults that the schema cannot see: names that point nowhere, broken templates, endless loops."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from jinja2 import TemplateSyntaxError

from haanji.pipeline.profile.flow import Place, Step
from haanji.pipeline.profile.profile import HUMAN, Profile, built_in_lines
from haanji.pipeline.profile.templates import BUILT_IN

Faults = Iterator[tuple[Place, str]]
STATUSES = ("blocked", "approval", "escalated", "failed")
_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", re.DOTALL)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    guess = get_close_matches(name, known, n=1)
    hint = f"did you mean `{guess[0]}`?" if guess else f"there are: {', '.join(known) or 'none'}"
    return f"there is no {kind} `{name}`; {hint}"


def faults(profile: Profile) -> Faults:
    yield from _names(profile)
    for name, step in profile.spec.flow.steps.items():
        yield from ((("flow", "steps", name, *place), fault) for place, fault in _step(profile, step))
    yield from _loops(profile)
    yield from _texts(profile)
    yield from ((("policy", *place), fault) for place, fault in profile.policy.problems(profile.tools))


def template_faults(profile: Profile, source: str, *, spoken: bool = True) -> Iterator[tuple[int, str]]:
    """Each fault in a template, with its line in the template."""
    try:
        used = profile.templates.names(source)
    except TemplateSyntaxError as error:
        yield error.lineno, f"broken template: {error.message}"
        return
    for name in sorted(used - _values(profile)):
        line = source[: max(source.find(name), 0)].count("\n") + 1
        yield line, unknown("value", name, _values(profile))
    plain = _JINJA.sub(lambda found: "\n" * found[0].count("\n"), source)
    if stray := re.search(r"[{}]" if spoken else r"\{\w+\}", plain):
        yield plain[: stray.start()].count("\n") + 1, "a placeholder has two braces, as in {{ name }}"
    if spoken:
        for name in sorted(used & {name for name, slot in profile.spec.fields.items() if slot.secret}):
            yield 1, f"`{name}` is secret, so it cannot be spoken"


def _values(profile: Profile) -> set[str]:
    return {*BUILT_IN, *profile.spec.payload, *profile.spec.fields, *profile.tools}


def _refer(place: Place, kind: str, name: str, known: Iterable[str]) -> Faults:
    if name and name not in known:
        yield place, unknown(kind, name, known)


def _names(profile: Profile) -> Faults:
    spec, flow = profile.spec, profile.spec.flow
    yield from _refer(("flow", "start"), "step", flow.start, flow.steps)
    yield from _refer(("flow", "give_up"), "step", flow.give_up, flow.steps)
    for intent, target in flow.anytime.items():
        yield from _refer(("flow", "anytime", intent), "step", target, flow.steps)
        yield from _intent(profile, ("flow", "anytime", intent), intent)
    for intent in flow.answers:
        yield from _intent(profile, ("flow", "answers", intent), intent)
    if flow.withhold:
        for name in flow.withhold.fields:
            yield from _refer(("flow", "withhold", "fields"), "payload field", name, spec.payload)
        for name in flow.withhold.until:
            yield from _refer(("flow", "withhold", "until"), "step", name, flow.steps)
    for name in spec.lines:
        yield from _refer(("lines", name), "built-in line", name, built_in_lines())
    taken = set(BUILT_IN)
    for section, names in (("payload", spec.payload), ("fields", spec.fields)):
        for name in names:
            if not name.isidentifier():
                yield (section, name), "a name has only letters, digits and underscores"
            elif name in taken or name in profile.tools:
                yield (section, name), f"templates already have a value named `{name}`; choose another name"
            taken.add(name)
    for name, field in spec.payload.items():
        for key, value in (("default", field.default), ("example", field.sample())):
            try:
                if value is not None:
                    field.clean(value)
            except ValueError as error:
                yield ("payload", name, key), str(error)
    for name, slot in spec.fields.items():
        yield from _expression(profile, ("fields", name, "choices_from"), slot.choices_from)


def _intent(profile: Profile, place: Place, key: str) -> Faults:
    if key not in tuple("0123456789*#"):
        yield from _refer(place, "intent", key.removeprefix("not "), profile.intents)


def _step(profile: Profile, step: Step) -> Faults:
    spec = profile.spec
    for place, target in step.exits():
        yield from _refer(place, "step", target, spec.flow.steps)
    for key in step.on:
        if not (step.tool and key in STATUSES):
            yield from _intent(profile, ("on", key), key)
    yield from _refer(("about",), "intent", step.about, profile.intents)
    yield from _refer(("outcome",), "outcome", step.outcome, [*spec.outcomes, HUMAN])
    for key in ("collect", "forget"):
        for name in getattr(step, key):
            yield from _refer((key,), "field", name, spec.fields)
    for name in step.open.tools if step.open else ():
        yield from _refer(("open", "tools"), "tool", name, profile.tools)
    yield from _refer(("tool",), "tool", step.tool, profile.tools)
    for name, source in step.arguments.items():
        known = profile.tools[step.tool].arguments.model_fields if step.tool in profile.tools else ()
        yield from _refer(("with", name), "argument", name, known)
        yield from _expression(profile, ("with", name), source)
    for index, branch in enumerate(step.branch):
        yield from _expression(profile, ("branch", index, "if"), branch.when)
    rule = profile.policy.tools.get(step.tool)
    if step.tool and step.confirm and not (rule and rule.confirm):
        yield ("confirm",), f"this would never be asked: add `confirm: true` under policy.tools.{step.tool}"


def _expression(profile: Profile, place: Place, source: str) -> Faults:
    try:
        for name in sorted(profile.templates.expression_names(source)) if source else ():
            yield from _refer(place, "value", name, _values(profile))
    except TemplateSyntaxError as error:
        yield place, f"broken expression (write it without braces): {error.message}"


def _loops(profile: Profile) -> Faults:
    steps = profile.spec.flow.steps
    silent = {
        name: [step.next]
        for name, step in steps.items()
        if not (step.waits or step.tool or step.branch or step.transfer)
    }
    try:
        TopologicalSorter(silent).prepare()
    except CycleError as error:
        names = error.args[1][::-1]
        yield ("flow", "steps", names[0]), f"these steps go round for ever: {' -> '.join(names)}"


def _texts(profile: Profile) -> Faults:
    unsaid: dict[str, list[str]] = {}
    for place, text in profile.texts():
        versions = text if isinstance(text, dict) else {"": text}
        for code, source in versions.items():
            for _, fault in template_faults(profile, source, spoken=place[-1] != "goal"):
                yield (*place, code), fault
        given = {code.partition("-")[0] for code in versions}
        for lang in profile.languages:
            if not given & {"", lang.partition("-")[0]}:
                if place[0] == "lines":
                    unsaid.setdefault(lang, []).append(str(place[1]))
                else:
                    yield place, f"there is no text for {lang}"
    for lang, names in unsaid.items():
        yield ("languages",), f"for {lang}, give these under `lines`: {', '.join(names)}"
