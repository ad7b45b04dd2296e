"""What profiles declare for the engine to find before it starts."""

from haanji.pipeline.hooks import Demo, Section
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.code import BUNDLED
from haanji.pipeline.profile.profile import Profile


def by_precedence(catalog: Catalog) -> list[Profile]:
    """Bundled profiles first, so that a user's copy of one takes over its triggers, commands and settings."""
    return sorted(catalog.working(), key=lambda profile: BUNDLED not in profile.folder.parents)


def declared_sections(catalog: Catalog) -> dict[str, Section]:
    return {
        section.name: section for profile in by_precedence(catalog) for section in profile.members(Section)
    }


def demo_hook(profile: Profile) -> Demo | None:
    return next(iter(profile.members(Demo)), None)
