"""Checks of a reload, made by each new worker before it takes the place of an old one."""

from hashlib import sha256
from pathlib import Path

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.settings import Settings

_SIP_SOCKETS = ("host", "port", "tls_port", "tls_certificate", "tls_key")


def fixed_at_start(settings: Settings) -> dict[str, str]:
    """A digest of each setting that the supervisor holds, and that a reload therefore cannot change."""
    values: dict[str, object] = {"http.host": settings.http.host, "http.port": settings.http.port}
    values |= {f"sip.{name}": getattr(settings.sip, name) for name in _SIP_SOCKETS}
    values["whether there is a trunk"] = bool(settings.trunks)
    return {name: _digest(value) for name, value in values.items()}


def _digest(value: object) -> str:
    """A file counts by what it holds, so that a renewed certificate is noticed."""
    is_file = isinstance(value, Path) and value.is_file()
    return sha256(Path(str(value)).read_bytes() if is_file else repr(value).encode()).hexdigest()[:8]


def needing_restart(settings: Settings, at_start: dict[str, str]) -> list[str]:
    return [name for name, digest in fixed_at_start(settings).items() if at_start.get(name, digest) != digest]


def check_profiles_kept(catalog: Catalog, serving: list[str]) -> None:
    """The old workers must stay if they hold the last good version of a profile that they are `serving`."""
    for name, problem in catalog.broken().items():
        if name in serving:
            raise HaanjiError(
                f"the profile {name} keeps its last good version, as it is now broken: {problem}"
            )
