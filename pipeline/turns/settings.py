"""A profile's `turns:` section."""

from pydantic import BaseModel, ConfigDict, Field


class TurnSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    max_wait_ms: int = Field(
        default=1200, ge=200, le=5000, description='The wait after a last word such as "with".'
    )
    hold_ms: int = Field(
        default=1500,
        ge=200,
        le=8000,
        description='The pause allowed in an address, and after a word such as "but".',
    )
    next_digit_ms: int = Field(
        default=2500,
        ge=200,
        le=10_000,
        description="The pause allowed while spoken or keyed digits are too few.",
    )
    interrupt_min_words: int = Field(
        default=2,
        ge=1,
        le=20,
        description="Words that stop the agent when they are neither an objection nor a backchannel.",
    )
    interrupt_min_ms: int = Field(
        default=1000,
        ge=100,
        le=10_000,
        description="Speech this long stops the agent, unless it is known to be only backchannel.",
    )
    echo_warmup_ms: int = Field(
        default=500,
        ge=0,
        le=5000,
        description="Interruptions wait this long while the echo canceller settles.",
    )
    denoise: bool = Field(default=False, description="Run WebRTC's noise suppressor on the caller's audio.")
    detect_machines: bool = Field(
        default=True, description="Listen for voicemail, announcements and call screening on outgoing calls."
    )
    menus: bool = Field(
        default=False,
        description="Give phone menus and hold messages to the dialogue as turns, for it to answer.",
    )
    screening_wait_s: float = Field(
        default=30,
        gt=0,
        le=300,
        description="How long to wait for a person behind a screener or a hold message.",
    )
    silence_s: float = Field(
        default=6, ge=1, le=120, description="Silence after the agent has been heard out, before a nudge."
    )
    max_call_s: float = Field(default=600, ge=10, le=14_400, description="The longest call, from the answer.")
    hangup_grace_ms: int = Field(
        default=400, ge=0, le=10_000, description="From the end of the farewell, as heard, to the hang-up."
    )
