"""Requests in a caller's own words, over as many turns as they take: fields, then a PIN, then a yes."""

from dataclasses import replace

from haanji.control.gateway import checks, extraction
from haanji.control.gateway.checks import Stop
from haanji.control.gateway.consent import Proof, Subject
from haanji.control.gateway.core import Gateway
from haanji.control.gateway.entry import MASK, Entry
from haanji.control.gateway.messages import message, question
from haanji.pipeline.actions.policy import Guardrail
from haanji.pipeline.actions.tool import Intent, Pending
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.numbers import parse_digits
from haanji.pipeline.llm.contract import ChatModel
from haanji.pipeline.toolbox import ActionResult, Source

NO_TOOL = "request"
"""The name in the audit of words that led to no tool."""


class RequestCollector:
    def __init__(self, gateway: Gateway, model: ChatModel | None, source: Source = "flow") -> None:
        self._gateway = gateway
        self._model = model
        self._source = source
        self._proof: Proof | None = None
        self._pending: Pending | None = None
        self._question = ""
        self._expectation: Expectation | None = None

    @property
    def wants_secret(self) -> bool:
        return self._expectation is not None and self._expectation.secret

    async def hear(self, words: str, *, early: bool = False, proof: Proof | None = None) -> ActionResult:
        self._proof = proof
        gateway, pending = self._gateway, self._pending
        if pending and self._expectation and self.wants_secret:
            digits = parse_digits(words, gateway.profile.vocabulary)
            # Half a PIN, or "fire on floor 2", must not cost a try.
            if digits and self._expectation.length in (None, len(digits)):
                return await self._verify(pending.intent, digits)
        try:
            intent, by = await self._extract(words)
        except Exception:
            extraction.log.exception("the extractor of %s failed", gateway.call.profile)
            return await self._refuse(words, Stop("failed", Guardrail.EXTRACTION_FAILED, self._say("failed")))
        if intent and pending and intent.tool == pending.intent.tool:
            merged = replace(intent, fields={**pending.intent.fields, **intent.fields})
            intent = None if self.wants_secret else merged
        if intent and (not pending or intent != pending.intent):
            return await self._act(intent, words, by)
        if hit := checks.screened(gateway.policy, [words]):
            return await self._refuse(words, Stop("blocked", hit))
        if pending:
            answer = Subject(gateway.profile, pending.intent.tool, gateway.lang).answer(words)
            if answer is False:
                return await self._refuse(words, Stop("blocked", None, self._say("declined")))
            if answer and not early and self._expectation and self._expectation.kind == "yes_no":
                gateway.consent(pending.intent.tool)
                return await self._act(pending.intent, words, "earlier turns")
        again = f"{self._say('again')} {self._question}" if pending else ""
        return await self._refuse(words, Stop("ask", Guardrail.EXTRACTION_FAILED, again))

    def _say(self, name: str) -> str:
        return message(self._gateway.profile, self._gateway.lang, name)

    async def _extract(self, words: str) -> tuple[Intent | None, str]:
        gateway, pending = self._gateway, self._pending
        if intent := await extraction.by_rules(gateway, words, pending):
            return intent, "rules"
        answered = (
            pending and Subject(gateway.profile, pending.intent.tool, gateway.lang).answer(words) is not None
        )
        if self._model and not answered and not self.wants_secret:
            ctx = gateway.context()
            return await extraction.by_model(self._model, gateway.tools, ctx, words, pending), "model"
        return None, "rules"

    async def _refuse(self, words: str, stop: Stop) -> ActionResult:
        words = MASK if self.wants_secret else words
        if stop.status != "ask":
            self._pending = self._expectation = None
        entry = self._gateway.entry(NO_TOOL, self._source, words, {})
        return (await self._gateway.refuse(entry, stop)).result(self._expectation)

    async def _act(self, intent: Intent, words: str, by: str) -> ActionResult:
        entry = await self._gateway.act(
            intent.tool,
            intent.fields,
            source="model" if by == "model" and self._source == "flow" else self._source,
            words=words,
            extracted_by=by,
            proof=self._proof,
        )
        if entry.status == "confirm":
            return self._wait(entry, Pending(intent, ""), Expectation("yes_no"), entry.say)
        if entry.status == "ask" and entry.missing:
            usable = {name: value for name, value in intent.fields.items() if name not in entry.missing}
            pending = Pending(Intent(intent.tool, usable), entry.missing[0])
            choices = tuple(intent.choices.get(pending.asked, ()))
            return self._wait(
                entry, pending, Expectation("choice" if choices else "open", phrases=choices), entry.say
            )
        if entry.guardrail == Guardrail.IDENTITY_REQUIRED:
            return self._ask_for_secret(entry, intent)
        self._pending = self._expectation = None
        return entry.result()

    def _wait(self, entry: Entry, pending: Pending, expectation: Expectation, asked: str) -> ActionResult:
        self._pending, self._expectation, self._question = pending, expectation, asked
        return entry.result(expectation)

    def _secret(self) -> tuple[str, str]:
        """The identity tool and the argument that it takes."""
        identity = self._gateway.policy.identity
        assert identity is not None
        return identity.tool, next(iter(self._gateway.tools[identity.tool].arguments.model_fields))

    def _ask_for_secret(self, entry: Entry, intent: Intent) -> ActionResult:
        policy = self._gateway.policy
        asked = question(self._gateway.profile, self._gateway.lang, self._secret()[1])
        expectation = Expectation("digits", policy.identity.digits if policy.identity else None, secret=True)
        result = self._wait(entry, Pending(intent, ""), expectation, asked)
        return replace(result, say=f"{entry.say} {asked}")

    async def _verify(self, intent: Intent, digits: str) -> ActionResult:
        tool, field = self._secret()
        entry = await self._gateway.act(tool, {field: digits}, source=self._source, extracted_by="rules")
        if self._gateway.verified:
            return await self._act(intent, "", "earlier turns")
        if entry.guardrail == Guardrail.IDENTITY_FAILED and entry.data.get("tries_left"):
            return self._ask_for_secret(entry, intent)
        self._pending = self._expectation = None
        if entry.guardrail == Guardrail.IDENTITY_FAILED:
            return replace(entry.result(), say=f"{entry.say} {self._say(Guardrail.IDENTITY_LOCKED)}")
        return entry.result()
