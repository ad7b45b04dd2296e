"""Database URLs as managed services print them, which are written for libpq."""

import ssl
from urllib.parse import parse_qsl, urlencode

import certifi

from haanji.pipeline.errors import HaanjiError

# asyncpg would pass these to the server as settings, which it refuses. None bears on security.
_IGNORED = ("connect_timeout", "keepalives", "sslcompression", "sslsni", "gssencmode", "tcp_user_timeout")


def for_asyncpg(url: str) -> str:
    base, _, query = url.partition("?")
    options = {name: value for name, value in parse_qsl(query) if not name.startswith(_IGNORED)}
    if options.pop("pgbouncer", None) == "true":
        raise HaanjiError("DATABASE_URL is for a transaction pooler; use the database's direct address")
    if options.pop("ssl", None) in ("true", "require"):
        options.setdefault("sslmode", "require")
    # asyncpg has no channel binding. Checking the certificate keeps out the same man in the middle.
    if options.pop("channel_binding", None) == "require":
        options = {"sslrootcert": "system"} | options | {"sslmode": "verify-full"}
    if options.get("sslrootcert") == "system":
        authorities = ssl.get_default_verify_paths().cafile or certifi.where()
        options |= {"sslrootcert": authorities, "sslmode": "verify-full"}
    return f"{base}?{urlencode(options)}" if options else base
