"""Access keys: named, stored as hashes, and revocable."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Any, Literal, get_args

import asyncpg

from haanji.control.ids import new_id
from haanji.control.store import Conflict, NotFound, Store
from haanji.pipeline.errors import HaanjiError

Role = Literal["viewer", "operator", "owner"]
_PREFIX = "hk_"
_LONGEST = {"name": 100, "tenant": 255}
_SHOWN = "to_jsonb(access_keys) - 'hash'"
PRINCIPAL = "select name, role, tenant, id from access_keys where revoked_at is null"


class Forbidden(HaanjiError):
    """The key is good, but not for this."""


@dataclass(frozen=True, slots=True)
class Principal:
    """Whoever made a request. With no `tenant`, they see the whole server."""

    name: str
    role: Role
    tenant: str | None = None
    key_id: str | None = None

    def has(self, role: Role) -> bool:
        return get_args(Role).index(self.role) >= get_args(Role).index(role)

    def scope(self, asked: str | None) -> str | None:
        """The tenant that a request is for, given the one that it names."""
        if self.tenant and asked and asked != self.tenant:
            raise Forbidden(f"this key is for the tenant {self.tenant} only")
        return self.tenant or asked


OWNER = Principal("owner", "owner")
"""Whoever holds the server's own token."""


def _hash(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


async def add_key(store: Store, name: str, role: Role, tenant: str | None = None) -> dict[str, Any]:
    """The result's `key` is never shown again."""
    for what, label in (("name", name), ("tenant", tenant)):
        if label is not None and not (label.strip() and len(label) <= _LONGEST[what] and label.isprintable()):
            raise HaanjiError(f"a key's {what} must be 1 to {_LONGEST[what]} printable characters")
    if (name := name.strip()).casefold() == OWNER.name:
        raise HaanjiError("the name `owner` stands for the server's own token: choose another")
    key = _PREFIX + secrets.token_urlsafe(32)
    query = f"insert into access_keys values ($1, $2, $3, $4, $5) returning {_SHOWN}"
    try:
        return dict(await store.pool.fetchval(query, new_id(), name, _hash(key), role, tenant), key=key)
    except asyncpg.UniqueViolationError:
        raise Conflict(f"there is already a key named {name!r}: revoke it, or choose another name") from None


async def list_keys(store: Store, tenant: str | None = None) -> list[dict[str, Any]]:
    query = f"select {_SHOWN} from access_keys where $1::text is null or tenant = $1 order by id"
    return [row[0] for row in await store.pool.fetch(query, tenant)]


async def revoke_key(store: Store, key_id: str) -> dict[str, Any]:
    """Its requests and its console sessions are refused from now on."""
    query = (
        f"update access_keys set revoked_at = coalesce(revoked_at, moment()) where id = $1 returning {_SHOWN}"
    )
    if (revoked := await store.pool.fetchval(query, key_id)) is None:
        raise NotFound(f"there is no key {key_id}")
    return dict(revoked)


async def identify(store: Store, token: str, secret: str) -> Principal | None:
    """Whose `secret` this is. The owner's `token` is recognised without the database."""
    secret = secret.strip()
    if secrets.compare_digest(_hash(secret), _hash(token)):
        return OWNER
    row = secret.startswith(_PREFIX) and await store.pool.fetchrow(
        f"{PRINCIPAL} and hash = $1", _hash(secret)
    )
    return Principal(*row) if row else None
