"""What profiles declare for the engine to find before it starts."""

import inspect
from pathlib import Path

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import Command, Demo, Section, Trigger
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.code import BUNDLED
from haanji.pipeline.profile.profile import Profile


def _is_users(profile: Profile) -> bool:
    return BUNDLED not in profile.folder.parents


def _precedence(profile: Profile, hook: Trigger | Command) -> tuple[bool, bool]:
    """A user's own hook replaces a bundled one. One that is only inherited replaces nothing."""
    source = Path(inspect.getfile(inspect.unwrap(hook.run))).resolve()
    elsewhere = (parent for parent in source.parents if parent != profile.folder)
    inherited = profile.folder not in source.parents and any(any(p.glob("profile.y*ml")) for p in elsewhere)
    return not inherited, _is_users(profile)


def declared_triggers(catalog: Catalog) -> dict[str, tuple[Trigger, Profile]]:
    """By path. Two profiles with an equal claim to a path are an error, as either could take live orders."""
    found: dict[str, tuple[Trigger, Profile]] = {}
    claims = [(trigger, profile) for profile in catalog.working() for trigger in profile.members(Trigger)]
    for trigger, profile in sorted(claims, key=lambda claim: _precedence(claim[1], claim[0]), reverse=True):
        winner, other = found.setdefault(trigger.path, (trigger, profile))
        own, _ = rank = _precedence(profile, trigger)
        if other is not profile and own and rank == _precedence(other, winner):
            raise HaanjiError(
                f"the profiles {other.name} and {profile.name} both serve /webhook/{trigger.path}: "
                "remove that trigger from one of them, or have one `extends` the other in place of a copy"
            )
    return found


def declared_commands(catalog: Catalog) -> list[tuple[Command, Profile]]:
    claims = [(command, profile) for profile in catalog.working() for command in profile.members(Command)]
    claims.sort(key=lambda claim: _precedence(claim[1], claim[0]))
    return list({(command.group, command.name): (command, profile) for command, profile in claims}.values())


def declared_sections(catalog: Catalog) -> dict[str, Section]:
    profiles = sorted(catalog.working(), key=_is_users)
    return {section.name: section for profile in profiles for section in profile.members(Section)}


def demo_hook(profile: Profile) -> Demo | None:
    return next(iter(profile.members(Demo)), None)
