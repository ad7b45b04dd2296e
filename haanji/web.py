"""The HTTP listener and the owner's token."""

import os
import secrets
import socket
from contextlib import suppress

from haanji.pipeline.errors import HaanjiError
from haanji.settings import HttpSettings, Settings


def owner_token(settings: Settings) -> str:
    """The token from the settings, else the one in the data folder, made on first use."""
    if settings.token:
        return settings.token.get_secret_value()
    path = settings.data_dir / "token"
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(32))
            with suppress(FileExistsError):  # Of two first starts, one wins.
                path.hardlink_to(draft)
            draft.unlink()
        token = path.read_text().strip()
    except OSError as error:
        raise HaanjiError(f"cannot keep the owner's token in {path}: {error.strerror}") from None
    if not token:
        raise HaanjiError(f"{path} is empty; delete it to get a new token")
    return token


def local_url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def listen(http: HttpSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in http.host else socket.AF_INET
    try:
        return socket.create_server((http.host, http.port), family=family, backlog=1024)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise HaanjiError(
            f"cannot listen on {http.host}:{http.port} ([http] in the settings): {cause}"
        ) from None
