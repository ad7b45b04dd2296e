"""What a front end may send on a trial call's socket."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from haanji.pipeline.errors import HaanjiError

VERSION = 1
LONGEST_TEXT = 2000
_LONGEST_MESSAGE = 64_000
Mode = Literal["text", "pcm", "webrtc"]


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Start(_Message):
    type: Literal["start"]
    mode: Mode = "text"
    profile: str | None = Field(default=None, max_length=200)
    lang: str | None = Field(default=None, max_length=20)
    payload: dict[str, Any] = {}
    phone: str | None = Field(default=None, max_length=40)
    sdp: str = ""


class Text(_Message):
    type: Literal["text"]
    text: str = Field(max_length=LONGEST_TEXT, pattern=r"^[^\x00]*$")


class Keys(_Message):
    type: Literal["keys"]
    keys: str = Field(pattern=r"^[0-9*#]{1,32}$")


class Hangup(_Message):
    type: Literal["hangup"]


Message = Start | Text | Keys | Hangup
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def parse(text: str) -> Message:
    if len(text) > _LONGEST_MESSAGE:
        raise HaanjiError(f"a message is at most {_LONGEST_MESSAGE:,} characters")
    try:
        return _MESSAGE.validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        raise HaanjiError(f"{'.'.join(map(str, fault['loc'])) or 'message'}: {fault['msg']}"[:300]) from None
