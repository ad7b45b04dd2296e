"""The local recogniser's process.

Free decoding spreads a clipped, narrow-band "yes" over "this", "you" and silence. So the expected answers are
scored directly, by the small model first, and by further views of the clip only while they are in doubt.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from statistics import fmean

import numpy as np

from haanji.media.samples import RATE
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.speech.local.answers import ASSENT, CONSENT_FLOOR, Answer, as_digits, expected_answers
from haanji.pipeline.speech.local.child import serve
from haanji.pipeline.speech.local.clips import for_model, split
from haanji.pipeline.speech.local.moonshine import Floats, Hearing, Moonshine, Tokens, Vocabulary

Result = tuple[str, float | None]

_SHORT_S = 1.7  # with its margins
_DIGIT_PAUSE_MS, _SENTENCE_PAUSE_MS = 220, 1500
_FASTER = 1.15  # Raises the pitch too, which brings a little of a lost "s" back into the band.
_SURE = CONSENT_FLOOR
_LIKELY = 0.5
_SOME_SPEECH = 0.2
_LONG_SHOT = 0.1
_MOST_HINTED = 3  # times an answer's own chance
_HALLUCINATIONS = frozenset(["you", "thanks for watching", "thank you for watching"])


class Recogniser:
    def __init__(self, paths: Sequence[str]) -> None:
        """`paths` are the encoder, decoder and tokenizer of the tiny model, then of the base model."""
        self._tiny, self._base = Moonshine(*paths[:2]), Moonshine(*paths[3:5])
        self._vocabulary = Vocabulary(paths[5])
        self._stop = (self._vocabulary.stop,)
        self._spell = lru_cache(maxsize=4096)(self._spellings)
        self._assent = [tokens[0] for tokens in self._spell(ASSENT) if len(tokens) == 1]

    def hear(self, pcm: bytes, expectation: Expectation) -> Result:
        audio = (np.frombuffer(pcm, np.int16) / 32768).astype(np.float32)
        digits = expectation.kind == "digits"
        answers = expected_answers(expectation)
        guess = self._vocabulary.tokens("1")[:1] if digits else self._vocabulary.tokens("Yes.")
        results = [
            self._hear_clip(clip, answers, guess)
            for clip in split(audio, _DIGIT_PAUSE_MS if digits else _SENTENCE_PAUSE_MS)
        ]
        text = " ".join(as_digits(text) if digits else text for text, _ in results if text)
        return text, min((chance for text, chance in results if text and chance is not None), default=None)

    def _hear_clip(self, clip: Floats, answers: list[Answer], guess: Tokens) -> Result:
        if len(clip) > _SHORT_S * RATE:
            view = Hearing(self._base, for_model(clip, 1), ())
            return self._free(view, view.first) if view.speech > _SOME_SPEECH else ("", None)
        views: list[Hearing] = []
        chances: list[list[float]] = []
        for view in self._views(clip, guess):
            views.append(view)
            chances.append([self._chance(view, answer) for answer in answers])
            best = int(np.argmax(chances[-1]))
            recent = [row[best] for row in chances[-answers[best].views :]]
            if len(views) >= answers[best].views and min(recent) * view.speech > answers[best].sure:
                text, weakest = self._go_on(view, answers[best])
                if len(views) > 1 or weakest > _SURE:
                    return text, min(*recent, weakest)
            hopeless = all(chance < each.floor / 4 for chance, each in zip(chances[-1], answers, strict=True))
            if len(views) == 2 and hopeless and min(view.first.max(), view.speech) > _LIKELY:
                break  # Clearly some other word.
            if len(views) == 2 and max(each.speech for each in views) < _SOME_SPEECH / 2:
                return "", None
        return self._weigh(views, np.array(chances, np.float32), answers)

    def _views(self, clip: Floats, guess: Tokens) -> Iterator[Hearing]:
        for speed in (1, _FASTER):
            audio = for_model(clip, speed)
            yield Hearing(self._tiny, audio, guess)
            yield Hearing(self._base, audio, guess)

    def _weigh(self, views: list[Hearing], chances: Floats, answers: list[Answer]) -> Result:
        """No view was sure, so they vote, each as strongly as it believes that anything was said."""
        weights = np.array([view.speech for view in views]) + 1e-6
        if weights.mean() < _SOME_SPEECH:
            return "", None
        votes = np.average(chances, axis=0, weights=weights)
        first = np.average([view.first for view in views], axis=0, weights=weights)
        best = int(np.argmax(votes * (votes >= [answer.floor for answer in answers])))
        answer, vote = answers[best], float(votes[best])
        if self._wins(answer, vote, dict(zip(answers, votes, strict=True)), first):
            text, _ = self._go_on(views[int(chances[:, best].argmax())], answer)
            # A doubtful answer stands only as a lone word: it must not swallow some other phrase.
            alone = text == answer.text and (vote > _LONG_SHOT or " " not in self._free(views[1], first)[0])
            if vote > _LIKELY or alone:
                return text, vote * answer.odds / (vote * answer.odds + 1 - vote)
        if weights.mean() < _LIKELY:
            return "", None
        if first[self._assent].sum() < CONSENT_FLOOR:
            first[self._assent] = 0
        return self._free(views[1], first)

    def _wins(self, answer: Answer, vote: float, votes: dict[Answer, float], first: Floats) -> bool:
        words = answer.spellings + answer.hints
        others = [votes[other] for other in votes if not set(other.spellings + other.hints) & set(words)]
        unexpected = first.copy()
        unexpected[[tokens[0] for tokens in self._spell(words)]] = 0
        return vote >= max(answer.floor, answer.margin * max(others), float(unexpected.max()) / answer.prior)

    def _chance(self, view: Hearing, answer: Answer) -> float:
        own, hinted = (
            sum(map(view.chance, self._spell(words))) for words in (answer.spellings, answer.hints)
        )
        return own + min(hinted, _MOST_HINTED * own)

    def _go_on(self, view: Hearing, answer: Answer) -> tuple[str, float]:
        """The answer with whatever follows it, and the chance of its least likely word, or of its end."""
        start = max(self._spell(answer.spellings), key=view.chance)
        tokens, (*chances, ended) = view.complete(start, self._stop)
        words = [
            chance
            for token, chance in zip(tokens[len(start) :], chances, strict=True)
            if any(map(str.isalnum, self._vocabulary.text([token])))
        ]
        return self._vocabulary.text(tokens) if words else answer.text, min([*words, ended])

    def _free(self, view: Hearing, first: Floats) -> Result:
        start = int(first.argmax())
        tokens, chances = view.complete((start,), ())
        text = self._vocabulary.text(tokens)
        bare = text.lower().strip(".,!?")
        guessed = bare in ASSENT and first[start] < _LIKELY
        if guessed or bare in _HALLUCINATIONS or not any(map(str.isalnum, text)):
            return "", None
        return text, fmean([float(first[start]), *chances])

    def _spellings(self, words: tuple[str, ...]) -> list[Tokens]:
        """Without any that begins with another, whose chance would be counted twice."""
        forms = {form for word in words for form in (word.lower(), word.capitalize(), word.title())}
        spelt = sorted({self._vocabulary.tokens(form) for form in forms})
        return [one for one in spelt if not any(one != two == one[: len(two)] for two in spelt)]


def _load() -> Callable[[bytes, Expectation], Result]:
    recogniser = Recogniser(sys.argv[1:])
    tone = 8000 * np.sin(np.arange(RATE // 2) / 3)
    recogniser.hear(tone.astype(np.int16).tobytes(), Expectation("yes_no"))
    return recogniser.hear


if __name__ == "__main__":
    serve(_load)
