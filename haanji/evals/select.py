"""Which scenarios the command's arguments name."""

from collections.abc import Sequence
from pathlib import Path

from haanji.evals.scenario import Scenario, load_scenarios
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.loader import load_profile
from haanji.pipeline.profile.profile import Profile

Case = tuple[Scenario, Profile]
_SUFFIXES = (".yaml", ".yml", ".json")


def _from_file(path: Path, catalog: Catalog, own: Profile | None) -> list[Case]:
    cases = []
    for scenario in load_scenarios(path):
        if own and scenario.profile in (None, own.name):
            cases.append((scenario, own))
        elif scenario.profile is None:
            raise HaanjiError(f"{path}: the scenario {scenario.name!r} needs a `profile`")
        else:
            try:
                cases.append((scenario, catalog.get(scenario.profile)))
            except HaanjiError as error:
                raise HaanjiError(f"{path}: the scenario {scenario.name!r}: {error}") from None
    return cases


def _of(profile: Profile, catalog: Catalog) -> list[Case]:
    path = profile.folder / "evals.yaml"
    if not path.exists():
        raise HaanjiError(f"{profile.name} has no scenarios: write them in {path}")
    return _from_file(path, catalog, profile)


def select(targets: Sequence[str], catalog: Catalog) -> list[Case]:
    """Each target is a profile's name, a profile's folder or a file. None means every profile's scenarios."""
    if not targets:
        profiles = catalog.working()
        return [case for p in profiles if (p.folder / "evals.yaml").exists() for case in _of(p, catalog)]
    cases = []
    for target in targets:
        path = Path(target)
        if target in catalog.names():
            cases += _of(catalog.get(target), catalog)
        elif (path / "profile.yaml").exists():
            cases += _of(load_profile(path.resolve()), catalog)
        elif path.exists() or path.suffix.lower() in _SUFFIXES:
            in_profile = (path.parent / "profile.yaml").exists()
            cases += _from_file(path, catalog, load_profile(path.parent.resolve()) if in_profile else None)
        else:
            catalog.get(target)  # Raises, with the nearest name.
    return cases
