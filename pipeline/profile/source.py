"""Puts a profile's files together: those of its bases, its own profile.yaml and its translations."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from haanji.pipeline.errors import HaanjiError, unknown
from haanji.pipeline.language.packs import language_code
from haanji.pipeline.profile.code import BUNDLED
from haanji.pipeline.yaml_file import Place, YamlFile

_GENDERED = re.compile(r"<([^<>|\s]*)\|([^<>|\s]*)>")
_REPLACES = {"next": "end", "end": "next"}
_VERSIONED_FOLDERS = ("prompts", "languages", "translations", "knowledge")
_VERSIONED_FILES = (".yaml", ".yml", ".py", ".sql")
_LARGEST_HASHED = 1_000_000


class ProfileError(HaanjiError):
    """A broken profile. Each line of the message is `file:line: cause`."""


class ProfileSource:
    """`data` is what the schema checks. `folders` has the profile's own first, then each base's."""

    def __init__(self, folder: Path, known: Mapping[str, Path]) -> None:
        self._files = _chain(folder, known)
        self._translations: list[YamlFile] = []
        self.folders = tuple(file.path.parent for file in self._files)
        given: Any = next(filter(None, (file.data.get("languages") for file in self._files)), [])
        languages = [language_code(str(lang)) for lang in given] if isinstance(given, list) else []
        data: dict[str, Any] = {}
        for file in reversed(self._files):
            data = _merge(data, file.data, ())
            for code in dict.fromkeys(languages):
                if code.isalpha() and (path := file.path.parent / "translations" / f"{code}.yaml").is_file():
                    self._translations.insert(0, translation := YamlFile(path))
                    data = _translate(data, translation.data, (), translation, languages)
        if isinstance(data.get("gender"), str):
            data["gender"] = data["gender"].lower()
        self.data: dict[str, Any] = gendered(data, data.get("gender"))

    def fault(self, place: Place, message: str) -> str:
        """A message about a key, in the file that gave the key its value."""
        files = [file for file in self._translations if file.path.stem in place] + self._files
        return max(files, key=lambda file: len(file.nearest(place))).fault(place, message)


def gendered(value: Any, gender: str | None) -> Any:
    """Settles each `<feminine|masculine>` in a text, or in a table of texts."""
    if isinstance(value, dict):
        return {key: gendered(item, gender) for key, item in value.items()}
    if isinstance(value, str) and "<" in value:
        return _GENDERED.sub(r"\2" if gender == "male" else r"\1", value)
    return value


def version_of(folders: tuple[Path, ...]) -> str:
    """A short hash of the files that decide what a profile does. It is the same on every machine."""
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(_versioned_files(folder)):
            size = path.stat().st_size
            digest.update(f"{path.relative_to(folder).as_posix()}\0{size}\0".encode())
            with path.open("rb") as file:
                digest.update(file.read(_LARGEST_HASHED))
    return digest.hexdigest()[:10]


def _versioned_files(folder: Path) -> Iterator[Path]:
    for path in folder.glob("[!.]*"):
        if path.name in _VERSIONED_FOLDERS:
            yield from filter(Path.is_file, path.rglob("[!.]*"))
        elif path.is_dir() and (path / "__init__.py").is_file():
            yield from path.rglob("*.py")
        elif path.suffix in _VERSIONED_FILES and not path.name.startswith(("evals.", "test_")):
            yield path


def _profile_file(folder: Path) -> Path:
    return min(folder.glob("profile.y*ml"), default=folder / "profile.yaml")


def _chain(folder: Path, known: Mapping[str, Path]) -> list[YamlFile]:
    """A base is a known profile, a neighbour or a bundled one. It may be the one that this replaces."""
    files = [YamlFile(_profile_file(folder))]
    while name := files[-1].data.get("extends"):
        file = files[-1]
        if not isinstance(name, str):
            raise ProfileError(file.fault(("extends",), "name one profile here"))
        bundled, beside = (
            {path.parent.name: path.parent for path in root.glob("*/profile.y*ml")}
            for root in (BUNDLED, file.path.parent.parent)
        )
        found = [where[name] for where in (known, beside, bundled) if name in where]
        if not found:
            raise ProfileError(
                file.fault(("extends",), unknown("profile", name, {*known, *beside, *bundled}))
            )
        if not (unseen := [base for base in found if all(base != one.path.parent for one in files)]):
            circle = " -> ".join([*(one.path.parent.name for one in files), name])
            raise ProfileError(file.fault(("extends",), f"these profiles extend each other: {circle}"))
        files.append(YamlFile(_profile_file(unseen[0])))
    return files


def _merge(base: Any, own: Any, place: Place) -> Any:
    """Tables merge key by key, and an empty value removes a key. Lists are replaced, but examples add up."""
    if isinstance(own, list) and isinstance(base, list) and place[0] == "intents":
        return [*base, *own]
    if not isinstance(own, dict):
        return own
    merged = dict(base) if isinstance(base, dict) else {}
    for key, value in own.items():
        if value is not None:
            merged[key] = _merge(merged.get(key), value, (*place, key))
            if place[:-1] == ("flow", "steps") and _REPLACES.get(key, key) not in own:
                merged.pop(_REPLACES[key], None)
        elif key in merged and place and place != ("flow",):  # An empty heading removes no section.
            del merged[key]
        elif place == ("payload",) or place[::2] == ("fields", "choices"):  # A bare name declares these.
            merged[key] = {} if place == ("payload",) else []
    return merged


def _translate(base: Any, own: Any, place: Place, file: YamlFile, languages: list[str]) -> Any:
    """A translation has the keys of profile.yaml. Its texts and lists of phrases join those there."""
    code = file.path.stem
    if isinstance(own, dict):
        merged = dict(base) if isinstance(base, dict) else {}
        for key, value in own.items():
            if key not in merged and (*place, key)[0] not in ("lines", "intents"):
                raise ProfileError(file.fault((*place, key), unknown("key", key, merged)))
            if value is not None:
                merged[key] = _translate(merged.get(key), value, (*place, key), file, languages)
        return merged
    if isinstance(own, list) and not isinstance(base, dict):
        return [*(base or []), *own]
    return (dict.fromkeys(languages, base) if isinstance(base, str) else base or {}) | {code: own}
