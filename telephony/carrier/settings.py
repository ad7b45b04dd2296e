"""The tables of the routes that are reached through an HTTP API."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, SecretStr, model_validator


def _phone(text: str) -> str:
    digits = re.sub(r"[\s().-]", "", text).removeprefix("+")
    if not re.fullmatch(r"[1-9][0-9]{0,14}", digits):
        raise ValueError("write it with its country code, such as +918040000000 or +91")
    return f"+{digits}"


def _identifier(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", text):
        raise ValueError("it may hold only letters, digits, `_`, `.` and `-`")
    return text


Phone = Annotated[str, AfterValidator(_phone)]
Url = Annotated[str, AfterValidator(lambda url: str(HttpUrl(url)).rstrip("/"))]
Identifier = Annotated[str, AfterValidator(_identifier)]
Secret = Annotated[SecretStr, Field(min_length=1)]
Mode = Literal["stream", "relay", "gather"]


class AccountSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    caller_id: Phone | None = Field(None, description="The number to call from. Without it, none is placed.")
    max_calls: int = Field(10, ge=1, description="The most calls at once, across all workers.")
    calls_per_second: float = Field(1, gt=0, description="Keep it within the account's own limit.")
    prefixes: tuple[Phone, ...] = Field((), description="Destinations served, such as `+1`. Empty means all.")
    priority: int = Field(1, description="Among routes that serve a number equally, the lowest goes first.")
    timeout_s: float = Field(10, gt=0, description="How long one API request may take.")
    poll_s: float = Field(5, gt=0, description="How often to ask after a call, in case a callback is lost.")


class CarrierSettings(AccountSettings):
    inbound_profile: str | None = Field(
        None, description="Takes incoming calls. Without it they are refused."
    )
    inbound_numbers: dict[Phone, str] = Field({}, description="A profile for each number that is called.")

    def profile_for(self, called: str) -> str | None:
        return self.inbound_numbers.get(called, self.inbound_profile)


class TwilioSettings(CarrierSettings):
    account_sid: Identifier = Field(description="The account, which starts with AC.")
    auth_token: Secret = Field(description="It signs webhooks too, so an API key will not do.")
    api_url: Url = Field("https://api.twilio.com", description="Twilio's API.")
    mode: Mode = Field("stream", description="Media Streams, ConversationRelay, or Gather with Say.")
    modes: dict[str, Mode] = Field({}, description="A mode for each profile that differs.")
    max_queue_s: float = Field(20, gt=0, description="A call that Twilio queues for longer is cancelled.")
    detect_machines: bool = Field(False, description="Add Twilio's paid answering-machine detection to ours.")
    record: bool = Field(True, description="Have Twilio record relay and gather calls, and copy the result.")
    silence_s: int = Field(6, ge=1, le=60, description="On relay and gather, the silence before a nudge.")
    voices: dict[str, str] = Field(
        {"en-US": "Polly.Joanna", "en-IN": "Polly.Aditi", "hi-IN": "Polly.Aditi"},
        description="On gather, Say's voice for each language.",
    )
    relay: dict[Identifier, str | bool] = Field(
        {}, description="More attributes for ConversationRelay, such as `ttsProvider` and `voice`."
    )
    speaking_rate: float = Field(
        11, gt=0, description="Characters a second of Twilio's voice, at its slowest. It times the hang-up."
    )

    def mode_for(self, profile: str) -> Mode:
        return self.modes.get(profile, self.mode)


class PlivoSettings(CarrierSettings):
    auth_id: Identifier = Field(description="The account's Auth ID.")
    auth_token: Secret = Field(description="The account's Auth Token.")
    api_url: Url = Field("https://api.plivo.com/v1", description="Plivo's API.")


class VobizSettings(PlivoSettings):
    api_url: Url = Field("https://api.vobiz.ai/api/v1", description="Vobiz's API.")


class ExotelSettings(CarrierSettings):
    account_sid: Identifier = Field(description="The account's SID.")
    api_key: Identifier = Field(description="The API key.")
    api_token: Secret = Field(description="The API token.")
    api_url: Url = Field("https://api.in.exotel.com", description="Exotel's API, for the account's region.")
    stream_password: Secret | None = Field(
        None, description="What the applet of an incoming call logs in with."
    )
    chunk_ms: int = Field(
        200, ge=20, le=400, multiple_of=20, description="Audio in each message. Less answers sooner."
    )
    polls_per_minute: float = Field(
        60,
        gt=0,
        description="How many of the account's 200 requests a minute each worker may spend on polling.",
    )

    @model_validator(mode="after")
    def _guards_incoming_calls(self) -> Self:
        if (self.inbound_profile or self.inbound_numbers) and not self.stream_password:
            raise ValueError("incoming calls need `stream_password`, as Exotel signs nothing")
        return self


class RetellSettings(AccountSettings):
    caller_id: Phone = Field(description="A number bought from Retell or imported into it.")
    fallback: bool = Field(
        False, description="Use Retell when no other route can ring. Audio then leaves your premises."
    )
    voice_id: str = Field("11labs-Monika", description="The voice of generated agents.")
    voices: dict[str, str] = Field({}, description="A voice for each language that differs.")
    model: str | None = Field(None, description="The model of generated flows, in place of Retell's default.")
    api_url: Url = Field("https://api.retellai.com", description="Retell's API.")
