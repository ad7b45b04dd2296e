"""Settings of the dialler, recordings, retention, the result webhook and tenants."""

from datetime import datetime
from functools import cached_property
from typing import Literal, Self

from phonenumbers import SUPPORTED_REGIONS
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, field_validator, model_validator

from haanji.control.dialer.hours import QuietHours
from haanji.control.phones import parse_phone, zones_of
from haanji.pipeline.calling import Calling
from haanji.pipeline.errors import HaanjiError
from haanji.telephony.carrier.settings import Phone


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _country(code: str) -> str:
    if code.upper() not in SUPPORTED_REGIONS:
        raise ValueError(f"{code!r} is not a two-letter country code such as IN, US or GB")
    return code.upper()


class DialerSettings(_Section):
    mode: Literal["dry_run", "live"] = Field(
        default="dry_run", description="`dry_run` records what would be dialled; `live` rings customers."
    )
    quiet_hours: str = Field(
        default="20:00-10:00", description="When nobody is rung, in the callee's time zone; or `none`."
    )
    test_numbers: list[str] = Field(
        default=[],
        description="Your own phones: rung at once, in either mode, at any hour, any number of times.",
    )
    default_country: str = Field(default="IN", description="Where numbers without a country code are from.")
    allowed_countries: list[str] = Field(
        default=[], description="The countries that may be rung. Empty means only `default_country`."
    )
    daily_cap: int = Field(default=4, ge=1, description="The most times that a number rings in any 24 hours.")
    profiles: dict[str, Calling] = Field(
        default={}, description="Overrides of a profile's `calling` rules, by the profile's name."
    )

    @field_validator("quiet_hours")
    @classmethod
    def _check_hours(cls, text: str) -> str:
        QuietHours.parse(text)
        return text

    @field_validator("default_country")
    @classmethod
    def _check_country(cls, code: str) -> str:
        return _country(code)

    @field_validator("allowed_countries")
    @classmethod
    def _check_countries(cls, codes: list[str]) -> list[str]:
        return [_country(code) for code in codes]

    @model_validator(mode="after")
    def _check_test_numbers(self) -> Self:
        try:
            self.test_numbers = [parse_phone(text, self.default_country)[0] for text in self.test_numbers]
        except HaanjiError as error:
            raise ValueError(f"test_numbers: {error}") from None
        return self

    @cached_property
    def quiet(self) -> QuietHours:
        return QuietHours.parse(self.quiet_hours)

    def may_ring_at(self, phone: str, zone: str | None, moment: datetime) -> datetime:
        """The first time from `moment` on that quiet hours let this number be rung."""
        zones = zones_of(phone, zone, self.default_country)
        opens = None if phone in self.test_numbers else self.quiet.next_open(moment, zones)
        return (opens or moment).astimezone(moment.tzinfo)

    def allows(self, country: str | None) -> bool:
        return country in (self.allowed_countries or [self.default_country])


class RecordingSettings(_Section):
    enabled: bool = Field(default=True, description="Record calls, unless the caller refuses.")
    format: Literal["opus", "flac"] = Field(
        default="flac", description="FLAC is lossless. Opus is a third of the size, and costs more CPU."
    )
    url: str | None = Field(
        default=None,
        description="`s3://bucket/prefix` (also for R2), `gs://bucket/prefix` or `file:///folder`. "
        "Without it, recordings stay in the data folder.",
    )
    endpoint: str | None = Field(default=None, description="The address of R2 or another S3-like service.")
    region: str | None = Field(default=None, description="The bucket's region, for S3.")
    access_key_id: SecretStr | None = Field(default=None, description="For S3 or R2.")
    secret_access_key: SecretStr | None = Field(default=None, description="For S3 or R2.")
    service_account: str | None = Field(default=None, description="The path of a key file, for GCS.")
    machine_credentials: bool = Field(
        default=False, description="Use the cloud machine's own role in place of keys."
    )

    @model_validator(mode="after")
    def _check_store(self) -> Self:
        if self.url is None:
            return self
        if not self.url.startswith(("s3://", "gs://", "file:///")):
            raise ValueError("url must start with s3://, gs:// or file:///")
        if self.machine_credentials:
            return self
        if self.url.startswith("s3") and not (self.access_key_id and self.secret_access_key):
            raise ValueError("an s3:// url needs access_key_id and secret_access_key, or machine_credentials")
        if self.url.startswith("gs") and not self.service_account:
            raise ValueError("a gs:// url needs service_account, or machine_credentials")
        return self


class RetentionSettings(_Section):
    recordings_days: int | None = Field(
        default=None, ge=1, description="Erase audio after this many days. The default is to keep it."
    )
    calls_days: int | None = Field(
        default=None,
        ge=1,
        description="Erase finished calls, with transcripts and audio, after this many days.",
    )


class ResultWebhookSettings(_Section):
    url: HttpUrl | None = Field(default=None, description="Receives each finished call's record as a POST.")
    secret: SecretStr | None = Field(default=None, description="Signs each request. Required with `url`.")

    @model_validator(mode="after")
    def _check_secret(self) -> Self:
        if self.url and not self.secret:
            raise ValueError("a result webhook needs a secret to sign with")
        return self


class TenantSettings(_Section):
    profiles: list[str] = Field(
        default=[], description="The profiles with which this tenant's access keys may start calls."
    )
    caller_id: Phone | None = Field(
        default=None,
        description="The number that its customers see. Incoming calls to that number are this tenant's.",
    )
    max_calls: int | None = Field(
        default=None, ge=1, description="No call of this tenant is dialled while it has this many lines."
    )
    result_webhook: ResultWebhookSettings = ResultWebhookSettings()
