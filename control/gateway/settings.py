"""The `[bland]` table, and the part of the settings that a profile's tools may read."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from haanji.pipeline.hooks import Section
from haanji.pipeline.profile.profile import Profile


class BlandSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    webhook_secret: SecretStr | None = Field(
        default=None,
        description="Bland's webhook signing secret. Without it, `/webhook/bland` refuses everything.",
    )
    profiles: list[str] = Field(
        default=[], description="The profiles whose actions Bland may ask for. The first is the default."
    )


def tool_settings(profile: Profile, sections: Mapping[str, Any]) -> dict[str, Any]:
    """`[profiles.NAME]`, and each section that the profile declares, under its name."""
    tables = sections.get("profiles") or {}
    # The name of an environment variable cannot hold a hyphen.
    own = {**tables.get(profile.name, {}), **tables.get(profile.name.replace("-", "_"), {})}
    return own | {s.name: sections[s.name] for s in profile.members(Section) if s.name in sections}
