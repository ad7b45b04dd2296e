"""What turn-taking needs to know about some words.

`folder` holds a profile's own languages, and `lang` is the language that the call is in.
"""

from collections import Counter
from pathlib import Path
from typing import Literal

from haanji.pipeline.language.lexicon import DANGLING, INTENT, LANGUAGE, NEGATORS
from haanji.pipeline.language.phrases import UNKNOWN
from haanji.pipeline.language.understand import understander
from haanji.pipeline.language.words import PAUSE, QUESTION

ListenerKind = Literal["backchannel", "objection", "other", "empty"]
MachineKind = Literal["voicemail", "network", "screening", "hold", "menu"]

_MURMURS = frozenset(
    {"yes", "okay", "invite", "emphatic", "agree", "mild", "certain", "reaction", "soft", "polite", "eager"}
)
_PADDING = frozenset({"glue", "topic", "closer", PAUSE, QUESTION})
_AGREEMENT = frozenset({"keep", "want", "garbled", INTENT + "confirm", INTENT + "goodbye"})
_NO_OBJECTION = _AGREEMENT | {INTENT + "hello"}
_BARE_ANSWER = _MURMURS | {"no"}
_STOPS = ".।॥…! "
# A screener's script also says "record" and "not available", and a mailbox's may blame the network.
_MACHINES: tuple[MachineKind, ...] = ("screening", "voicemail", "hold", "network")
RECORDED = frozenset({*_MACHINES, "recording", "menu"})
"""The sections of `machines` whose words only a recording says. People say those of the others too."""


def listener_kind(text: str, folder: Path | None = None, lang: str = "") -> ListenerKind:
    """What words spoken over the agent are: a sign of listening, a reason to stop, or something else."""
    reader = understander(folder, lang)
    terms = [term for term in reader.terms(reader.lexicon.tokens(text)) if term.role not in (PAUSE, QUESTION)]
    if not terms:
        return "empty"
    roles = set()
    for term in terms:
        if term.negated and term.role == "trouble":  # "no problem"
            roles.add("okay")
        elif term.negated or term.disputed:
            return "objection"
        elif not term.spent:
            roles.add(term.role)
    asks = any(role.startswith((INTENT, LANGUAGE)) for role in roles - _NO_OBJECTION)
    if asks or roles & (NEGATORS | {"wrong", "contrast", "trouble", "regret"}):
        return "objection"
    murmurs = roles & _MURMURS or INTENT + "goodbye" in roles
    return "backchannel" if murmurs and roles <= _MURMURS | _PADDING | _AGREEMENT else "other"


def holds_turn(text: str, folder: Path | None = None, lang: str = "") -> bool:
    """Whether the last words promise more: "but", "लेकिन", "send it to"."""
    reader = understander(folder, lang)
    return bool(reader.trails(reader.lexicon.tokens(text)))


def may_end(text: str, folder: Path | None = None, lang: str = "") -> bool:
    """Whether the last word holds the turn, yet can also end a sentence: "what is it for"."""
    reader = understander(folder, lang)
    return reader.trails(reader.lexicon.tokens(text)) == DANGLING


def only_greets(text: str, folder: Path | None = None, lang: str = "") -> bool:
    """Whether the words are just "hello", after which people often pause and go on."""
    return _roles(text, folder, lang) == {INTENT + "hello"}


def invites(text: str, folder: Path | None = None, lang: str = "") -> bool:
    """Whether the words ask the agent to speak: "go on", "बोलिए"."""
    return "invite" in _roles(text, folder, lang)


def only_thanks(text: str, folder: Path | None = None, lang: str = "") -> bool:
    """Whether the words are just "thanks", which is how a screener takes our name."""
    return _roles(text, folder, lang) <= {INTENT + "goodbye", "closer"}


def asks_to_stop(text: str, folder: Path | None = None, lang: str = "") -> bool:
    """Whether the words hold a request not to be called or recorded."""
    return bool(_roles(text, folder, lang) & {INTENT + "do_not_call", INTENT + "no_recording"})


def join_pieces(earlier: str, later: str, folder: Path | None = None, lang: str = "") -> str:
    """Joins two transcripts of one turn, without the full stop that a recogniser puts at any cut.

    That stop would turn "Cancel. मत करो।" into a cancellation. It stays after a bare yes or no, which would
    otherwise take the next words for its own: "No. Cancel it."
    """
    if not (earlier and later):
        return earlier or later
    bare = _roles(earlier, folder, lang) <= _BARE_ANSWER
    return f"{earlier if bare else earlier.rstrip(_STOPS)} {later}"


def machine_kind(text: str, folder: Path | None = None, lang: str = "") -> MachineKind | None:
    """The kind of recording that may have said these words. `MachineDetector` also weighs their timing."""
    found = machine_phrases(text, folder, lang)
    found["voicemail"] += found["message"]
    return next((kind for kind in _MACHINES if found[kind]), None)


def machine_phrases(text: str, folder: Path | None = None, lang: str = "") -> Counter[str]:
    """How many phrases of each section of `machines` the words hold."""
    lexicon = understander(folder, lang).lexicon
    spans = lexicon.machines.scan(lexicon.words(text))
    return Counter(span.label for span in spans if span.label != UNKNOWN)


def _roles(text: str, folder: Path | None, lang: str) -> set[str]:
    reader = understander(folder, lang)
    return {term.role for term in reader.terms(reader.lexicon.tokens(text))} - {PAUSE, QUESTION, "polite"}
