"""Faults that the schema cannot see: names that point nowhere, broken templates, endless loops."""

import inspect
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from jinja2 import TemplateSyntaxError

from haanji.pipeline.actions.context import in_language
from haanji.pipeline.errors import HaanjiError, unknown
from haanji.pipeline.language.packs import language_code
from haanji.pipeline.profile.profile import HUMAN, Profile, built_in_lines
from haanji.pipeline.profile.steps import BranchStep, OpenStep, Step, ToolStep
from haanji.pipeline.profile.templates import BUILT_IN, FIXED, RESERVED, MissingValue
from haanji.pipeline.yaml_file import Place

Faults = Iterator[tuple[Place, str]]
STATUSES = ("blocked", "approval", "escalated", "failed")
FOR_A_MODEL = ("goal", "prompt", "rules")
ESSENTIAL_LINES = """clarify yes_or_no be_sure here wait working nudge still_there silence robot who withheld
screener one_language unknown anything_else go_ahead not_done what_to_change past out_of_range correction
give_up do_not_call no_recording apology time_limit transfer_failed goodbye"""
"""Every language must give these. The other built-in lines are rarer, and fall back to English."""
_MISSPELT = 0.85
_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", re.DOTALL)


def faults(profile: Profile) -> Faults:
    yield from _names(profile)
    for name, step in profile.spec.flow.steps.items():
        yield from ((("flow", "steps", name, *place), fault) for place, fault in _step(profile, step))
    yield from _bot(profile)
    yield from _loops(profile)
    yield from _texts(profile)
    yield from _settings(profile)
    complete = not profile.spec.mcp_servers  # Their tools are checked once the servers have been asked.
    problems = profile.policy.problems(profile.tools, complete=complete)
    yield from ((("policy", *place), fault) for place, fault in problems)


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
    assigned = [name for step in profile.spec.flow.steps.values() for name in step.assign]
    return {*BUILT_IN, *profile.spec.payload, *profile.spec.fields, *profile.tools, *assigned}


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
    for name in spec.tools if spec.tools and not spec.mcp_servers else ():
        yield from _refer(("tools",), "tool", name, profile.tools)
    for name in spec.lines:
        yield from _refer(("lines", name), "built-in line", name, built_in_lines(None))
    taken = set(RESERVED)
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
        yield from _expression(profile, ("fields", name, "starts_as"), slot.starts_as)
        texts = [other for other, field in spec.fields.items() if field.type == "text"]
        yield from _refer(("fields", name, "sorts"), "text field", slot.sorts, texts)


def _bot(profile: Profile) -> Faults:
    if not profile.spec.bot:
        return
    file, _, name = profile.spec.bot.partition(":")
    if profile.bot is None:
        yield ("bot",), f"the profile has no file {file} with a function `{name}`"
    elif not inspect.iscoroutinefunction(profile.bot):
        yield ("bot",), f"write it as `async def {name}(transport, call)`"
    else:
        try:
            inspect.signature(profile.bot).bind(None, None)
        except TypeError:
            yield ("bot",), f"`{name}` must take two arguments, `transport` and `call`"


def _intent(profile: Profile, place: Place, key: str) -> Faults:
    if key not in tuple("0123456789*#"):
        yield from _refer(place, "intent", key.removeprefix("not "), profile.intents)


def _step(profile: Profile, step: Step) -> Faults:
    spec = profile.spec
    for place, target in step.exits():
        yield from _refer(place, "step", target, spec.flow.steps)
    for key in step.on:
        if not (isinstance(step, ToolStep) and key in STATUSES):
            yield from _intent(profile, ("on", key), key)
    yield from _refer(("about",), "intent", step.about, profile.intents)
    yield from _refer(("outcome",), "outcome", step.outcome, [*spec.outcomes, HUMAN])
    for name in step.forget:
        yield from _refer(("forget",), "field", name, spec.fields)
    for name in step.assign:
        if not name.isidentifier() or name in {*RESERVED, *spec.payload, *profile.tools}:
            yield ("set", name), "choose a name of letters, digits and underscores that templates do not have"
    for name in step.wanted:
        yield from _refer(("collect",), "field", name, spec.fields)
        if name in spec.fields and spec.fields[name].sorts:
            yield ("collect",), f"`{name}` is never asked: it is filled along with the field that it sorts"
    match step:
        case OpenStep() if not spec.mcp_servers:
            for name in step.open.tools:
                yield from _refer(("open", "tools"), "tool", name, profile.tools)
        case BranchStep():
            for index, branch in enumerate(step.branch):
                yield from _expression(profile, ("branch", index, "if"), branch.when)
        case ToolStep():
            yield from _tool_step(profile, step)


def _tool_step(profile: Profile, step: ToolStep) -> Faults:
    yield from _refer(("tool",), "tool", step.tool, profile.tools)
    for name, source in step.arguments.items():
        known = profile.tools[step.tool].arguments.model_fields if step.tool in profile.tools else ()
        yield from _refer(("with", name), "argument", name, known)
        yield from _expression(profile, ("with", name), source)
    rule = profile.policy.tools.get(step.tool)
    if step.confirm and not (rule and rule.confirm):
        yield ("confirm",), f"this would never be asked: add `confirm: true` under policy.tools.{step.tool}"


def _expression(profile: Profile, place: Place, source: str) -> Faults:
    try:
        for name in sorted(profile.templates.expression_names(source)) if source else ():
            yield from _refer(place, "value", name, _values(profile))
    except TemplateSyntaxError as error:
        yield place, f"broken expression (write it without braces): {error.message}"


def _settings(profile: Profile) -> Faults:
    """A misspelt setting would be ignored, and one of the wrong kind would end a call."""
    given = profile.spec.settings
    if not given:
        return
    used = set(re.findall(r"settings\.(\w+)", repr(profile.spec) + repr(profile.prompts)))
    for name in given.keys() - used:
        for meant in get_close_matches(name, used - given.keys(), n=1, cutoff=_MISSPELT):
            yield ("settings", name), f"nothing uses this setting; did you mean `{meant}`?"
    lang = profile.languages[0]
    values = profile.values({}, lang, datetime.now(UTC))
    for source in (in_language(text, lang) for _, text in profile.texts()):
        named = [name for name in given if f"settings.{name}" in source]
        try:
            if named and profile.templates.names(source) <= FIXED:
                profile.templates.render(source, values)
        except (MissingValue, TemplateSyntaxError):
            continue  # The server's settings may bring the value, and a broken template has its own fault.
        except HaanjiError as error:
            yield ("settings", named[0]), str(error.__cause__)


def _loops(profile: Profile) -> Faults:
    steps = profile.spec.flow.steps
    silent = {name: [step.next] for name, step in steps.items() if step.only_speaks}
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
            for _, fault in template_faults(profile, source, spoken=place[-1] not in FOR_A_MODEL):
                yield (*place, code), fault
        given = {language_code(code) for code in versions}
        for lang in profile.languages:
            if not given & {"", language_code(lang)}:
                if place[0] != "lines":
                    yield place, f"there is no text for {lang}; add one, or leave it out of `languages`"
                elif place[1] in ESSENTIAL_LINES.split():
                    unsaid.setdefault(lang, []).append(str(place[1]))
    for lang, names in unsaid.items():
        yield ("languages",), f"for {lang}, give these under `lines`: {', '.join(names)}"
