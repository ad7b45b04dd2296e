"""The `[sip]` and `[trunks.NAME]` settings."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    SecretStr,
    field_validator,
    model_validator,
)

from haanji.telephony.sip.address import Uri
from haanji.telephony.sip.message import TOKEN

PRESETS: dict[str, dict[str, Any]] = {
    "vobiz": {"max_calls": 10, "calls_per_second": 2},
    "twilio": {"codecs": ("PCMU", "PCMA")},
    "plivo": {},
    "exotel": {"calls_per_second": 3},
    "airtel": {"uri_params": {"user": "phone"}},
    "telnyx": {"uri": "sip:sip.telnyx.com", "max_calls": 2},
}
"""Each carrier's published defaults, where they differ from ours. A trunk's own settings win."""

_OWN_HEADERS = frozenset(
    {"via", "from", "to", "call-id", "cseq", "contact", "route", "record-route", "max-forwards"}
    | {"authorization", "proxy-authorization", "content-type", "content-length"}
    | {"allow", "supported", "require", "session-expires", "min-se"}
)
_CONFIG = ConfigDict(extra="forbid", coerce_numbers_to_str=True, hide_input_in_errors=True)


def _sip_uri(text: str) -> str:
    """Carriers' consoles show a bare host name, so that is accepted too."""
    text = text.strip()
    uri = Uri.parse(text if re.match("(?i)sips?:", text) else f"sip:{text}")
    if uri.transport not in ("udp", "tcp", "tls"):
        raise ValueError("the transport must be udp, tcp or tls")
    if uri.user:
        raise ValueError("give only the host here; the account goes in username and password")
    return str(uri)


def _phone(text: str) -> str:
    text = re.sub(r"[\s()-]", "", text)
    if not re.fullmatch(r"\+?[0-9]{1,20}", text):
        raise ValueError("must be digits, such as +918040000000")
    return text


def _host(text: str) -> str:
    text = text.strip()
    if not re.fullmatch(r"[A-Za-z0-9.-]+", text):
        ipaddress.ip_address(text)
    return text


def _header_name(text: str) -> str:
    name = text.strip().lower()
    if not re.fullmatch(TOKEN, name):
        raise ValueError("must be a header's name, such as X-Account")
    if len(name) == 1 or name in _OWN_HEADERS:
        raise ValueError(f"Haanji writes the {text} header itself")
    return name


def _one_line(value: SecretStr) -> SecretStr:
    if not value.get_secret_value().isprintable():
        raise ValueError("a header's value must be one line of text")
    return value


def _at_exotel(text: str, tls: bool) -> str:
    """Exotel lists no UDP, and has ports of its own: TCP on 5070, and TLS on 443."""
    uri = Uri.parse(text)
    tls |= uri.transport == "tls" or uri.port == 443
    params = {"transport": "tls" if tls else "tcp", **uri.plain.params}
    return str(Uri(uri.host, uri.port or (443 if tls else 5070), params=params))


def _one_or_many(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


SipUri = Annotated[str, AfterValidator(_sip_uri)]
Phone = Annotated[str, AfterValidator(_phone)]
Name = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]+$")]
Host = Annotated[str, AfterValidator(_host)]
HeaderName = Annotated[str, AfterValidator(_header_name)]
ParameterText = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.!~*'()%+:/&$-]*$")]
Port = Annotated[int, Field(ge=0, le=65535)]
_MANY = BeforeValidator(_one_or_many)


class SipSettings(BaseModel):
    model_config = _CONFIG

    host: str = Field("127.0.0.1", description="IP address to listen on. A real trunk needs 0.0.0.0.")
    port: Port = Field(5060, description="UDP and TCP port for SIP. 0 picks a free one.")
    advertised_host: Host | None = Field(
        None, description="Behind NAT, the public address that carriers should send SIP and audio to."
    )
    rtp_ports: str = Field("10000-20000", description="UDP ports for audio. A call takes two.")
    tls_port: Port = Field(5061, description="Port for incoming TLS, opened once there is a certificate.")
    tls_certificate: Path | None = Field(None, description="PEM certificate chain for incoming TLS.")
    tls_key: Path | None = Field(None, description="PEM private key, unless the certificate file holds it.")
    media_timeout_s: float = Field(30, gt=0, description="End a call after this long without any media.")
    session_expires_s: int = Field(1800, ge=90, description="Session timer that we ask for (RFC 4028).")
    digest_algorithms: Annotated[tuple[Literal["MD5", "SHA-256", "SHA-512-256"], ...], _MANY] = Field(
        ("MD5", "SHA-256"), min_length=1, description="Offered, in order, to callers with `inbound_password`."
    )

    @field_validator("host")
    @classmethod
    def _check_host(cls, text: str) -> str:
        return "127.0.0.1" if text.strip() == "localhost" else str(ipaddress.ip_address(text.strip()))

    @field_validator("rtp_ports")
    @classmethod
    def _check_range(cls, text: str) -> str:
        match = re.fullmatch(r"\s*([0-9]+)\s*[-–:]\s*([0-9]+)\s*", text)
        if not match or not 1024 <= int(match[1]) < int(match[2]) <= 65535:
            raise ValueError("must be a range between 1024 and 65535, such as 10000-20000")
        return f"{match[1]}-{match[2]}"

    @property
    def rtp_range(self) -> tuple[int, int]:
        first, last = self.rtp_ports.split("-")
        return int(first), int(last)


class TrunkSettings(BaseModel):
    model_config = ConfigDict(**_CONFIG, serialize_by_alias=True)

    preset: Literal["vobiz", "twilio", "plivo", "exotel", "airtel", "telnyx"] | None = Field(
        None, description="Start from this carrier's defaults."
    )
    uri: SipUri = Field(description="The carrier: `sip:host[:port]`, with `;transport=tcp`, or `sips:host`.")
    proxy: SipUri | None = Field(None, description="Send through this outbound proxy instead of to `uri`.")
    caller_id: Phone | None = Field(None, description="The number that customers see.")
    from_domain: Host | None = Field(None, description="The domain in From, where it is not that of `uri`.")
    uri_params: dict[ParameterText, ParameterText] = Field(
        {}, description='Added to a call\'s Request-URI, To and From, such as `{user = "phone"}`.'
    )
    headers: dict[HeaderName, Annotated[SecretStr, AfterValidator(_one_line)]] = Field(
        {}, description="Extra headers for each INVITE that starts a call."
    )
    max_calls: int = Field(1, ge=1, description="Calls that may be dialled at once, over all workers.")
    calls_per_second: float = Field(1, gt=0, description="New calls a second, over all workers.")
    prefixes: Annotated[tuple[Phone, ...], _MANY] = Field(
        (), description="Destinations that this trunk serves, such as `+91`. Empty means all."
    )
    priority: int = Field(0, description="Among trunks that serve a number equally, the lowest goes first.")
    dial_strip: str = Field("", description="Removed from the front of a number to dial, such as `+91`.")
    dial_prefix: str = Field("", description="Then put in front of it, such as `0` or a technical prefix.")

    username: Name | None = Field(None, description="The account on the trunk.")
    auth_name: Name | None = Field(None, description="The name for digest, where it is not `username`.")
    password: SecretStr | None = Field(None, description="The account's password.")
    registers: bool = Field(False, alias="register", description="Keep a registration, as a PBX may ask.")
    options_interval_s: float = Field(30, ge=0, description="Probe the trunk this often. 0 means never.")

    srtp: bool = Field(False, description="Require encrypted audio. On by default with TLS.")
    ca_file: Path | None = Field(None, description="PEM authority to trust instead of the system's.")
    codecs: Annotated[tuple[Literal["PCMA", "PCMU"], ...], _MANY] = Field(
        ("PCMA", "PCMU"), min_length=1, description="Codecs to offer, best first."
    )
    transfer: Literal["auto", "refer", "bridge"] = Field(
        "auto", description="How to hand a call over. `auto` bridges a second call where REFER is refused."
    )

    inbound_profile: str | None = Field(None, description="Profile for incoming calls. None means refuse.")
    inbound_numbers: dict[Phone, str] = Field({}, description="Profiles for particular called numbers.")
    inbound_sources: Annotated[tuple[IPvAnyNetwork, ...], _MANY] = Field(
        (), description="Addresses or networks that this trunk calls from, besides its own host."
    )
    inbound_username: Name | None = Field(
        None, description="Let calls in by this digest name, from any address, instead of by address."
    )
    inbound_password: SecretStr | None = Field(None, description="The password for `inbound_username`.")

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("preset"), str):
            return given
        preset = given["preset"].strip().lower()
        return {**PRESETS.get(preset, {}), **given, "preset": preset}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.preset == "exotel":
            self.proxy = self.proxy and _at_exotel(self.proxy, Uri.parse(self.uri).transport == "tls")
            self.uri = _at_exotel(self.uri, self.next_hop.transport == "tls")
        if "transport" in map(str.lower, self.uri_params):
            raise ValueError("the transport belongs in uri, not in uri_params")
        if "srtp" not in self.model_fields_set:
            self.srtp = self.next_hop.transport == "tls"
        if self.password and not (self.username or self.auth_name):
            raise ValueError("password needs a username")
        if self.registers and not self.username:
            raise ValueError("register needs a username")
        if bool(self.inbound_username) != bool(self.inbound_password):
            raise ValueError("inbound_username and inbound_password go together")
        self.prefixes = tuple("+" + prefix.lstrip("+") for prefix in self.prefixes)
        return self

    @property
    def next_hop(self) -> Uri:
        return Uri.parse(self.proxy or self.uri)
