"""Matching by meaning: texts as unit vectors, from a local model or from OpenAI."""

import asyncio
import base64
import re
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Protocol

import numpy as np
from pydantic import SecretStr

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.bm25 import Floats
from haanji.pipeline.knowledge.settings import LOCAL_FILES, KnowledgeSettings
from haanji.pipeline.speech.local.child import open_model, open_tokenizer
from haanji.pipeline.speech.models import fetch

_MOST_TOKENS = 256
_NOT_LATIN = re.compile(r"[^\W\d_\u0000-\u024f]")
_PAUSES_S = (1, 4, 15, 0)


class Embedder(Protocol):
    batch: int
    """How many texts to give at once."""

    def reads(self, text: str) -> bool:
        """Whether its vector for this would mean anything."""

    async def embed(self, texts: Sequence[str], *, patient: bool = False) -> Floats:
        """A row for each text, or `HaanjiError`. `patient` is for indexing, when nobody is on the line."""

    async def close(self) -> None: ...


def model_name(settings: KnowledgeSettings) -> str:
    names = {"local": "/".join(LOCAL_FILES[0]), "openai": f"{settings.openai_url} {settings.openai_model}"}
    return names.get(settings.embeddings, "")


def _unit(rows: Sequence[Floats]) -> Floats:
    vectors = np.stack(rows)
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit


class LocalEmbedder:
    """Runs in threads: onnxruntime lets go of the interpreter's lock while it works."""

    batch = 16

    def __init__(self, models_dir: Path | None, threads: Executor) -> None:
        """Blocks, and may download."""
        model, vocabulary = (str(fetch(repo, name, models_dir)) for repo, name in LOCAL_FILES)
        try:
            self._model, self._tokenizer = open_model(model), open_tokenizer(vocabulary)
        except Exception as error:  # Neither library has an error class of its own to catch.
            raise HaanjiError(f"cannot load {model}, so delete its folder and try again: {error}") from error
        self._threads = threads

    def reads(self, text: str) -> bool:
        """The model is English. To it, any two Hindi sentences are much alike."""
        return len(_NOT_LATIN.findall(text)) * 5 < len(text)

    async def embed(self, texts: Sequence[str], *, patient: bool = False) -> Floats:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, lambda: _unit([self._one(text) for text in texts]))

    def _one(self, text: str) -> Floats:
        """Alone, since a quantised model's result would depend on the rest of a batch."""
        ids = np.array([[one for one in self._tokenizer.encode(text).ids if one][:_MOST_TOKENS]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: Floats = self._model.run(None, inputs)[0][0].mean(axis=0)
        return vector

    async def close(self) -> None:
        """It holds nothing open."""


class OpenAiEmbedder:
    batch = 128

    def __init__(self, settings: KnowledgeSettings, key: SecretStr | None) -> None:
        from haanji.telephony.replies import http_session

        if key is None:
            raise HaanjiError('knowledge.embeddings is "openai", but OPENAI_API_KEY is not set')
        self._url, self._name = f"{settings.openai_url.rstrip('/')}/embeddings", settings.openai_model
        self._http = http_session(headers={"Authorization": f"Bearer {key.get_secret_value()}"})

    def reads(self, text: str) -> bool:
        return True

    async def embed(self, texts: Sequence[str], *, patient: bool = False) -> Floats:
        import aiohttp

        body = {"model": self._name, "input": list(texts), "encoding_format": "base64"}
        timeout = aiohttp.ClientTimeout(total=60 if patient else 1)
        for pause_s in _PAUSES_S if patient else (0,):
            try:
                async with self._http.post(self._url, json=body, timeout=timeout) as response:
                    if response.ok:
                        rows = {row["index"]: row["embedding"] for row in (await response.json())["data"]}
                        decoded = (base64.b64decode(rows[index]) for index in range(len(texts)))
                        return _unit([np.frombuffer(row, "<f4") for row in decoded])
            except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError) as error:
                raise HaanjiError(f"OpenAI gave no embeddings: {type(error).__name__}") from error
            if response.status != 429 and response.status < 500:
                break
            await asyncio.sleep(pause_s)
        raise HaanjiError(f"OpenAI gave no embeddings: {response.status} {response.reason}")

    async def close(self) -> None:
        await self._http.close()
