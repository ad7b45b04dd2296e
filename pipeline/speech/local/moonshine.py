"""Moonshine on onnxruntime: how likely given words are, and what follows them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from haanji.pipeline.speech.local.child import open_model, open_tokenizer

Floats = NDArray[np.float32]
Tokens = tuple[int, ...]

MODEL_RATE = 16000
START, END = 1, 2
_TOKENS_PER_S, _SPARE_TOKENS = 9, 6  # Past this, the decoder is stuck in a loop.
_LONGEST_LOOP = 6
_NEGLIGIBLE = 0.02


class Moonshine:
    def __init__(self, encoder: str, decoder: str) -> None:
        self.encoder = open_model(encoder)
        # Folding only makes copies of the transposed embeddings, which slows the start and speeds up nothing.
        self.decoder = open_model(decoder, ["ConstantFolding"])
        self.no_past = {
            entry.name: np.zeros((0, entry.shape[1], 1, entry.shape[3]), np.float32)
            for entry in self.decoder.get_inputs()
            if entry.name.startswith("past_key_values")
        }


class Vocabulary:
    def __init__(self, path: str) -> None:
        self._tokenizer = open_tokenizer(path)
        self.stop = self.tokens("Yes.")[-1]

    def tokens(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens))).strip()


class Hearing:
    """One model's view of one clip.

    The decoder reads several given tokens for the price of one, so `guess` is run at once: when it is right,
    the whole answer costs a single pass.
    """

    def __init__(self, model: Moonshine, audio: Floats, guess: Tokens) -> None:
        self._model = model
        self._most_tokens = _SPARE_TOKENS + _TOKENS_PER_S * len(audio) // MODEL_RATE
        self._states = model.encoder.run(None, {"input_values": audio[None]})[0]
        self._passes: dict[Tokens, tuple[Floats, list[Any]]] = {}
        first = self._read(guess)[0][0].copy()
        self.speech = float(1 - first[END])
        """The chance that anything was said."""
        first[END] = 0
        self.first: Floats = first / max(float(first.sum()), 1e-9)
        """The chance of each first token, given that something was said."""

    def chance(self, tokens: Tokens) -> float:
        """That the words begin with these tokens."""
        chance = float(self.first[tokens[0]])
        if len(tokens) == 1:
            return chance
        if chance < _NEGLIGIBLE:
            return 0.0
        odds = self._read(tokens[:-1])[0]
        return chance * float(odds[np.arange(1, len(tokens)), tokens[1:]].prod())

    def complete(self, start: Tokens, guess: Tokens) -> tuple[Tokens, list[float]]:
        """Greedy decoding after `start`, which `guess` probably follows.

        Also returns the chance of each new token, and last, that nothing but `guess` could follow them.
        """
        odds, cache = self._read(start + guess)
        tokens, chances, row = list(start), [], odds[len(start)]
        past = None
        while (token := int(row.argmax())) != END and len(tokens) < self._most_tokens:
            tokens.append(token)
            chances.append(float(row[token]))
            if past is None and tuple(tokens) == (start + guess)[: len(tokens)]:
                row = odds[len(tokens)]
                continue
            if past is None:
                past = {
                    name: value[:, :, : len(tokens)] if "decoder" in name else value
                    for name, value in zip(self._model.no_past, cache, strict=True)
                }
            rows, cache = self._decode([token], past, cached=True)
            past |= {name: value for name, value in zip(past, cache, strict=True) if "decoder" in name}
            row = rows[0]
        if token != END:  # A loop: keep the words before it starts over.
            repeats = (at for at in range(len(start), len(tokens)) if tokens[at] in tokens[:at])
            looped = (at for at in repeats if set(tokens[at:]) <= set(tokens[-_LONGEST_LOOP:]))
            del tokens[next(looped, len(tokens)) :]
        return tuple(tokens), [*chances[: len(tokens) - len(start)], float(row[[END, *guess]].sum())]

    def _read(self, tokens: Tokens) -> tuple[Floats, list[Any]]:
        """Row i holds the chances of the token after the first i of these."""
        for known, result in self._passes.items():
            if known[: len(tokens)] == tokens:
                return result
        self._passes[tokens] = self._decode([START, *tokens], self._model.no_past, cached=False)
        return self._passes[tokens]

    def _decode(self, tokens: list[int], past: dict[str, Any], *, cached: bool) -> tuple[Floats, list[Any]]:
        inputs = {
            "input_ids": np.array([tokens], np.int64),
            "encoder_hidden_states": self._states,
            "use_cache_branch": np.array([cached]),
        }
        logits, *cache = self._model.decoder.run(None, inputs | past)
        odds = np.exp(logits[0] - logits[0].max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True), cache
