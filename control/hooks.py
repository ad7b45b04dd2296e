"""What profiles declare for the engine to find before it starts."""

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import Command, Demo, Section, Trigger
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.code import BUNDLED
from haanji.pipeline.profile.profile import Profile


def _is_users(profile: Profile) -> bool:
    return BUNDLED not in profile.folder.parents


def by_precedence(catalog: Catalog) -> list[Profile]:
    """Bundled profiles first, so that a user's copy of one takes over its triggers, commands and settings."""
    return sorted(catalog.working(), key=_is_users)


def declared_triggers(catalog: Catalog) -> dict[str, tuple[Trigger, Profile]]:
    """By path. Two profiles with an equal claim to a path are an error, as either could take live orders."""
    found: dict[str, tuple[Trigger, Profile]] = {}
    for profile in by_precedence(catalog):
        for trigger in profile.members(Trigger):
            other = found[trigger.path][1] if trigger.path in found else profile
            if other is not profile and _is_users(other) == _is_users(profile):
                raise HaanjiError(
                    f"the profiles {other.name} and {profile.name} both serve /webhook/{trigger.path}: "
                    "remove that trigger from one of them, or use `extends` in place of a copy"
                )
            found[trigger.path] = trigger, profile
    return found


def declared_commands(catalog: Catalog) -> list[tuple[Command, Profile]]:
    claims = [
        (command, profile) for profile in by_precedence(catalog) for command in profile.members(Command)
    ]
    return list({(command.group, command.name): (command, profile) for command, profile in claims}.values())


def declared_sections(catalog: Catalog) -> dict[str, Section]:
    return {
        section.name: section for profile in by_precedence(catalog) for section in profile.members(Section)
    }


def demo_hook(profile: Profile) -> Demo | None:
    return next(iter(profile.members(Demo)), None)
