"""The `[knowledge]` settings."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from haanji.pipeline.speech.settings import Url

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
LOCAL_FILES = [(LOCAL_MODEL, "onnx/model_quantized.onnx"), (LOCAL_MODEL, "tokenizer.json")]


class KnowledgeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    enabled: bool = Field(default=True, description="Whether profiles' documents are loaded at all.")
    embeddings: Literal["local", "openai", "none"] = Field(
        default="local",
        description="What matches by meaning. `openai` sends it the documents and callers' questions.",
    )
    openai_model: str = Field(default="text-embedding-3-small", description="OpenAI's embedding model.")
    openai_url: Url = Field(default="https://api.openai.com/v1", description="The API's base, with `/v1`.")
    passage_words: int = Field(default=60, ge=20, le=200, description="The most words in a passage.")
    min_fit: float = Field(
        default=0.4, gt=0, le=1, description="With no model, the fit below which the agent does not know."
    )
