"""What the agent says on a test call. It asks for a phrase and for a key, and keeps the answers."""

from haanji.pipeline.dialogue.contract import Cue, Hangup, Heard, Reply, Say
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.processors import CallProcessors
from haanji.pipeline.secrets import Secrets

LANG = "en-IN"
PHRASE = "purple elephant"
_ASK_PHRASE = f"Please say: {PHRASE}."
_ASK_KEY = "Now press any number on your keypad."


class CheckScript:
    """Implements `Dialogue`. A request that gets the wrong kind of answer is made once more."""

    lang = LANG
    vocabulary = None

    def __init__(self) -> None:
        self.secrets = Secrets()
        self.words: list[str] = []
        self.keys = ""
        self.asked_for_key = False
        self._asked = _ASK_PHRASE
        self._repeated = False

    @property
    def said_phrase(self) -> bool:
        """Whether the person shows that they heard us. "Hello? Hello?" shows the opposite."""
        return any(word in " ".join(self.words).lower() for word in PHRASE.split())

    @property
    def expectation(self) -> Expectation:
        return Expectation("digits", length=1) if self._asked == _ASK_KEY else Expectation()

    def processors(self) -> CallProcessors:
        return CallProcessors()

    def upcoming(self) -> list[Say]:
        """Nothing is rendered ahead, so that the voice's own delay is measured."""
        return []

    def is_clear(self, heard: Heard) -> bool:
        return heard.keypad

    def speculate(self, heard: Heard, *, final: bool = False) -> None:
        """There is no model to start."""

    async def respond(self, heard: Heard) -> Reply:
        self._keep(heard)
        answered = bool(self.keys if self._asked == _ASK_KEY else self.said_phrase)
        if answered or self._repeated:
            async for act in self._move_on():
                yield act
        else:
            self._repeated = True
            yield _say(self._asked)

    async def cue(self, cue: Cue) -> Reply:
        if cue in ("greeting", "screener"):
            yield _say(f"This is a test call. {_ASK_PHRASE}")
        elif cue == "silence":
            async for act in self._move_on():
                yield act

    def played(self, text: str, *, interrupted: bool) -> None:
        """The transcript is all that is needed of this."""

    async def close(self, last_words: Heard | None = None, *, unresolved_speech: bool = False) -> bool:
        if last_words:
            self._keep(last_words)
        return False

    def _keep(self, heard: Heard) -> None:
        if heard.keypad:
            self.keys += heard.text
        elif heard.text:
            self.words.append(heard.text)

    async def _move_on(self) -> Reply:
        if self.asked_for_key or self.keys:
            yield _say("The test is over. Goodbye.")
            yield Hangup()
        else:
            self._asked, self.asked_for_key, self._repeated = _ASK_KEY, True, False
            yield _say(_ASK_KEY)


def _say(text: str) -> Say:
    return Say(text, text, LANG)
