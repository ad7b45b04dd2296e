"""Settings: `haanji.toml`, overridden by `.env`, overridden by the environment."""

import os
from collections.abc import Mapping
from ipaddress import ip_network
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    IPvAnyNetwork,
    PrivateAttr,
    SecretStr,
    field_validator,
)

from haanji.control.console.settings import ConsoleSettings
from haanji.control.gateway.settings import BlandSettings
from haanji.control.hooks import declared_sections
from haanji.control.settings import (
    DialerSettings,
    RecordingSettings,
    ResultWebhookSettings,
    RetentionSettings,
    TenantSettings,
)
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.library import Library
from haanji.pipeline.knowledge.settings import KnowledgeSettings
from haanji.pipeline.llm.settings import KEY_NAMES as MODEL_KEYS
from haanji.pipeline.llm.settings import ModelSettings
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.service_loader import secrets_in as secret_arguments
from haanji.pipeline.speech.settings import KEY_NAMES as SPEECH_KEYS
from haanji.pipeline.speech.settings import SpeechSettings
from haanji.settings_files import read_env, read_toml
from haanji.telephony.carrier.settings import (
    ExotelSettings,
    PlivoSettings,
    RetellSettings,
    TwilioSettings,
    VobizSettings,
)
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from haanji.validation import validate

if TYPE_CHECKING:
    from haanji.pipeline.speech.engine import SpeechEngine

CONFIG_FILE = Path("haanji.toml")
ENV_PREFIX = "HAANJI_"
KEY_NAMES = (*SPEECH_KEYS.values(), *MODEL_KEYS.values(), "RETELL_API_KEY")
Role = Literal["all", "api", "worker"]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class HttpSettings(_Table):
    host: str = Field(default="127.0.0.1", description="Address for the API and the console.")
    port: int = Field(default=3104, ge=0, le=65535, description="Port for the API and the console.")
    public_url: str | None = Field(default=None, description="Where shops and carriers reach this server.")
    trusted_proxies: list[IPvAnyNetwork] = Field(
        default=[ip_network("127.0.0.1"), ip_network("::1")],
        description="Proxies whose X-Forwarded-For and X-Forwarded-Proto are believed.",
    )

    @field_validator("public_url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        return str(HttpUrl(url)).rstrip("/") if url else None


class LogSettings(_Table):
    level: Literal["debug", "info", "warning", "error"] = Field(default="info", description="What to log.")
    format: Literal["text", "json"] = Field(default="text", description="JSON lines carry the call id.")


class WorkerSettings(_Table):
    id: str = Field(
        default="",
        pattern=r"^[A-Za-z0-9_-]*$",
        description="Put in carriers' URLs, for a proxy to find this worker.",
    )
    max_calls: int = Field(default=250, ge=1, description="The most calls that one worker takes at once.")
    max_load: float = Field(
        default=0.8,
        gt=0,
        le=1,
        description="A worker takes no new call while it expects to use this much of a core."
        " At 1, only `max_calls` counts.",
    )
    min_free_mb: int = Field(
        default=200, ge=0, description="No new call is taken while the data folder has less free space."
    )
    drain_s: float = Field(default=300, ge=0, description="How long calls may go on after SIGTERM.")


class Settings(_Table):
    data_dir: Path = Field(default=Path("data"), description="Embedded database, recordings and token.")
    profile_dirs: list[Path] = Field(default=[Path("profiles")], description="Folders of your own profiles.")
    token: SecretStr | None = Field(default=None, description="The owner's token. Made on first start.")
    database_url: SecretStr | None = Field(
        default=None, description="Postgres, in place of the embedded one."
    )
    http: HttpSettings = HttpSettings()
    console: ConsoleSettings = ConsoleSettings()
    log: LogSettings = LogSettings()
    worker: WorkerSettings = WorkerSettings()
    dialer: DialerSettings = DialerSettings()
    sip: SipSettings = SipSettings.model_validate({})
    trunks: dict[str, TrunkSettings] = {}
    twilio: TwilioSettings | None = None
    plivo: PlivoSettings | None = None
    vobiz: VobizSettings | None = None
    exotel: ExotelSettings | None = None
    retell: RetellSettings | None = None
    speech: SpeechSettings = SpeechSettings()
    model: ModelSettings = ModelSettings()
    knowledge: KnowledgeSettings = KnowledgeSettings()
    recordings: RecordingSettings = RecordingSettings()
    retention: RetentionSettings = RetentionSettings()
    result_webhook: ResultWebhookSettings = ResultWebhookSettings()
    tenants: dict[str, TenantSettings] = {}
    bland: BlandSettings = BlandSettings.model_validate({})
    profiles: dict[str, dict[str, Any]] = Field(default={}, description="Values for each profile's tools.")

    _keys: dict[str, SecretStr] = PrivateAttr(default={})
    _sections: dict[str, Any] = PrivateAttr(default={})
    _guessed: bool = PrivateAttr(default=False)

    @field_validator("token")
    @classmethod
    def _check_token(cls, token: SecretStr | None) -> SecretStr | None:
        text = token.get_secret_value().strip() if token else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("it goes in an HTTP header, so it must be plain ASCII")
        return SecretStr(text) if text else None

    @property
    def is_stray(self) -> bool:
        """No file or variable says where the data is, and none is here: probably the wrong folder."""
        return self._guessed and not (self.data_dir / "postgres").exists()

    @property
    def postgres_url(self) -> str | None:
        return self.database_url.get_secret_value() if self.database_url else None

    @property
    def keys(self) -> dict[str, SecretStr]:
        """Vendor keys, by their usual names."""
        return self._keys

    @property
    def sections(self) -> dict[str, Any]:
        """What profiles may read: `[profiles.*]`, and the tables that they declare for themselves."""
        return {"profiles": self.profiles} | self._sections


def load_settings(path: Path | None = None, **overrides: Any) -> Settings:
    """Read the settings. `.env` and relative paths are found beside the settings file."""
    file = path or CONFIG_FILE
    folder = file.absolute().parent
    values = read_toml(file) if path or file.exists() else {}
    in_file = read_env(folder / ".env")
    for name in in_file:
        _refuse_unprefixed(name)
    variables = _upper_case(in_file) | _upper_case(os.environ)
    environment = {name: value for name, value in variables.items() if value.strip()}
    if url := environment.get("DATABASE_URL"):
        values["database_url"] = url
    for name, value in environment.items():
        if name.startswith(ENV_PREFIX):
            _override(values, name, value)
    keys = {name: environment[name].strip() for name in KEY_NAMES if name in environment}
    for name, key in keys.items():
        if not (key.isascii() and key.isprintable()):
            raise HaanjiError(f"{name} has a hidden or non-ASCII character in it; copy it again")
    values |= overrides
    settings = make_settings(values, folder, keys)
    settings._guessed = not (file.exists() or values.keys() & {"data_dir", "database_url"})
    return settings


def _upper_case(variables: Mapping[str, str]) -> dict[str, str]:
    """Our variables' names are read in any case, since ignoring one could leave the dialler live."""
    found: dict[str, str] = {}
    for name, value in variables.items():
        upper = name.upper()
        ours = upper.startswith(ENV_PREFIX) or upper in (*KEY_NAMES, "DATABASE_URL")
        if upper.startswith(("HAANJI.", "HAANJI-")):
            raise HaanjiError(f"unknown setting {name}; a variable is named like HAANJI_DIALER__MODE")
        if ours and found.setdefault(upper, value) != value:
            raise HaanjiError(f"{upper} is set twice, in different letter cases and to different values")
    return found


def make_settings(values: dict[str, Any], folder: Path, keys: dict[str, str] | None = None) -> Settings:
    """Settings from `values` alone, whatever the environment holds."""
    values = {"data_dir": "data", "profile_dirs": ["profiles"]} | values
    own = {name: values.pop(name) for name in list(values) if name in Settings.model_fields}
    settings: Settings = validate(Settings, own, folder)
    settings._keys = {name: SecretStr(key) for name, key in (keys or {}).items()}
    for name in values:
        _refuse_misplaced(name)
    if values:  # Finding the profiles' tables imports their code, so look only when there is one.
        shapes = {name: section.shape for name, section in declared_sections(load_profiles(settings)).items()}
        settings._sections = {
            name: validate(shapes.get(name), table, folder, name, [*shapes, *Settings.model_fields])
            for name, table in values.items()
        }
    return settings


def _refuse_unprefixed(variable: str) -> None:
    """`DIALER__MODE` or `dialer.mode` in `.env` is surely meant for us, and would otherwise be ignored."""
    table, separator, _ = variable.lower().replace(".", "__").partition("__")
    if separator and table in Settings.model_fields:
        right = ENV_PREFIX + variable.upper().replace(".", "__")
        raise HaanjiError(f"unknown setting {variable} in .env; did you mean {right}?")


def _refuse_misplaced(name: str) -> None:
    if name.upper() in KEY_NAMES:
        raise HaanjiError(f"unknown setting {name}; that key goes in .env, as {name.upper()}=...")


def load_profiles(settings: Settings) -> Catalog:
    from haanji.pipeline.language.reader import read_models_from  # It brings numpy with it.

    read_models_from(settings.speech.models_dir)
    return Catalog(folders=[folder for folder in settings.profile_dirs if folder.is_dir()])


def load_knowledge(settings: Settings) -> Library:
    folder = settings.data_dir / "knowledge"
    return Library(settings.knowledge, settings.keys, folder, settings.speech.models_dir)


def load_speech(settings: Settings) -> "SpeechEngine":
    from haanji.pipeline.speech.engine import SpeechEngine

    return SpeechEngine(settings.speech, settings.keys, settings.data_dir / "phrases")


def secrets_in(value: Any) -> list[str]:
    """Every secret in the settings, for masking logs."""
    if isinstance(value, SecretStr):
        return [value.get_secret_value()]
    if isinstance(value, Settings):
        value = [vars(value), value.keys, value.sections]
    elif isinstance(value, BaseModel):
        value = [field for _, field in value]
    elif isinstance(value, dict):  # Such as a Pipecat service's arguments.
        value = [*value.values(), *map(SecretStr, secret_arguments(value))]
    return [secret for item in value for secret in secrets_in(item)] if isinstance(value, list) else []


def _override(table: dict[str, Any], variable: str, value: str) -> None:
    *parents, leaf = variable.removeprefix(ENV_PREFIX).lower().split("__")
    if not parents and leaf not in Settings.model_fields and leaf.partition("_")[0] in Settings.model_fields:
        raise HaanjiError(
            f"unknown setting {variable}; two underscores follow a table's name, as in HAANJI_HTTP__PORT"
        )
    for parent in parents:
        table = table.setdefault(_as_written(parent, table), {})
        if not isinstance(table, dict):
            raise HaanjiError(f"{variable} is inside {parent}, which is not a table")
    table[_as_written(leaf, table)] = value


def _as_written(name: str, table: dict[str, Any]) -> str:
    """A variable's name has no lower case or hyphens, so `MY_TRUNK` must find `[trunks.my-trunk]`."""
    return next((key for key in table if key.lower().replace("-", "_") == name), name)
