"""Answers a turn from the profile's FAQ, when there is no model or it has failed."""

from haanji.pipeline.dialogue.draft import cite, look_up
from haanji.pipeline.dialogue.knowledge import Knowledge
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Move, Wait
from haanji.pipeline.dialogue.walker import Walker


async def answer_from_faq(knowledge: Knowledge | None, walker: Walker, move: Move) -> None:
    state, script = walker.state, walker.script
    passages = await look_up(knowledge, walker.turn.words, state.lang)
    best = next((passage for passage in passages if passage.answer), None)
    if best and (move.question or state.wait is Wait.OPEN or not script.step(state).yes):
        cite(walker.log, [best])
        walker.tell(best.answer)
        state.unclear, state.wanted = 0, None
        walker.line("anything_else") if state.wait is Wait.OPEN else walker.ask_again()
    elif state.wait is Wait.OPEN and _is_only_polite(script, walker.turn.words):
        invites = script.profile.understander.understand(walker.turn.words.split()[-1]).answer == "yes"
        walker.ask_again() if invites and script.step(state).ask else walker.line("anything_else")
    elif state.wait is Wait.FAREWELL:
        walker.line("unknown")
        walker.ask_again()
    else:
        unknown = script.profile.lines["unknown"] if move.question or state.wait is Wait.OPEN else ""
        await walker.clarify(script.render(state, move.text or unknown))


def _is_only_polite(script: Script, words: str) -> bool:
    """A "yes" or a "thank you" is no question, so it must not get "I don't know"."""
    meaning = script.profile.understander.understand(words)
    nothing_asked = not (meaning.unknown or meaning.question or meaning.intents)
    return bool(words.strip()) and nothing_asked and meaning.answer in (None, "yes")
