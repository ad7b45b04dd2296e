"""The `[shops.*]` settings, and the check that a webhook comes from one of those shops."""

import base64
import hmac
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, field_validator, model_validator

from haanji import HaanjiError, Host, Rejected, Webhook

HOME = Path(__file__).parents[1].name
"""The profile that this code lives in. Those that extend it share its clients and tokens."""


class Shop(BaseModel):
    model_config = ConfigDict(extra="forbid")

    domain: str = Field(description="The shop's own `.myshopify.com` name, not its storefront's.")
    name: str = Field(min_length=1, max_length=120, description="What the greeting calls the shop.")
    profile: str | None = Field(
        default=None, description="The shop's own agent: a profile that extends cod-confirm."
    )
    lang: str | None = Field(
        default=None,
        pattern=r"^[a-z]{2,3}(-[A-Z]{2})?$",
        description="The language that calls start in. The default is Hindi, or English with no Hindi voice.",
    )
    webhook_secret: SecretStr | None = Field(
        default=None, description="Signs the shop's webhooks. The default is `client_secret`."
    )
    previous_webhook_secret: SecretStr | None = Field(
        default=None, description="Also accepted, for the hour after a secret is changed."
    )
    access_token: SecretStr | None = Field(default=None, description="A permanent Admin API token.")
    client_id: str | None = Field(default=None, description="With `client_secret`, gets expiring tokens.")
    client_secret: SecretStr | None = Field(default=None, description="The app's secret.")
    cod_gateways: list[str] = Field(
        default=[], description="The shop's names for cash on delivery, beside the usual ones."
    )
    cod_without_gateway: bool = Field(
        default=True, description="Ring an unpaid order that names no payment method, as checkout apps make."
    )
    api_url: HttpUrl | None = Field(default=None, description="The default is the shop's domain.")

    @field_validator("domain")
    @classmethod
    def _bare_domain(cls, text: str) -> str:
        domain = urlsplit(text.strip() if "//" in text else f"//{text.strip()}").hostname or ""
        if not domain.endswith(".myshopify.com"):
            raise ValueError("it must be the shop's own name, such as example.myshopify.com")
        return domain

    @model_validator(mode="after")
    def _check_secrets(self) -> Self:
        if not (self.webhook_secret or self.client_secret):
            raise ValueError("it needs webhook_secret, or client_id and client_secret")
        if self.client_id and not self.client_secret:
            raise ValueError("client_id needs client_secret")
        return self

    @property
    def base_url(self) -> str:
        return str(self.api_url or f"https://{self.domain}").rstrip("/")

    def signed(self, body: bytes, signature: str) -> bool:
        secrets = filter(None, (self.webhook_secret or self.client_secret, self.previous_webhook_secret))
        digests = (hmac.digest(secret.get_secret_value().encode(), body, "sha256") for secret in secrets)
        return any(hmac.compare_digest(base64.b64encode(digest), signature.encode()) for digest in digests)


def shops(host: Host, only: str | None = None) -> dict[str, Shop]:
    """All the shops by their keys in the settings, or the one called `only`."""
    known: dict[str, Shop] = host.settings.get("shops", {})
    if only is not None and only not in known:
        raise HaanjiError(f"there is no [shops.{only}] in the settings")
    return known if only is None else {only: known[only]}


def shop_at(host: Host, domain: str) -> tuple[str, Shop]:
    for key, shop in shops(host).items():
        if shop.domain == domain.strip().lower():
            return key, shop
    raise Rejected(403, "no [shops.*] section has this domain")


def sender(host: Host, webhook: Webhook) -> tuple[str, Shop]:
    key, shop = shop_at(host, webhook.headers.get("x-shopify-shop-domain", ""))
    if not shop.signed(webhook.body, webhook.headers.get("x-shopify-hmac-sha256", "")):
        raise Rejected(401, "the signature does not match the shop's webhook_secret")
    return key, shop
