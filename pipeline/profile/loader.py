"""Loading a profile's folder, so that its faults show before any phone rings."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from haanji.pipeline.errors import HaanjiError, unknown
from haanji.pipeline.language.packs import language_code
from haanji.pipeline.language.preload import preload
from haanji.pipeline.language.understand import Understander
from haanji.pipeline.profile.checks import faults, template_faults
from haanji.pipeline.profile.code import import_folder
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.profile.source import ProfileError, ProfileSource, gendered, version_of
from haanji.pipeline.profile.spec import ProfileSpec
from haanji.pipeline.profile.templates import Templates
from haanji.pipeline.yaml_file import Place, read_text

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
MAX_FAULTS = 20


def load_profile(folder: Path, known: Mapping[str, Path] | None = None) -> Profile:
    """`known` has the folders of other profiles, by name, for `extends`."""
    folder = folder.resolve()
    if not NAME.fullmatch(folder.name):
        raise ProfileError(f"{folder}: name the folder with letters, digits, hyphens and underscores only")
    try:
        return _load(ProfileSource(folder, known or {}))
    except HaanjiError as error:
        located = re.match(r"/.*?: ", str(error))
        raise ProfileError(str(error) if located else f"{folder}: {error}") from error


def _load(source: ProfileSource) -> Profile:
    try:
        spec = ProfileSpec.model_validate(source.data)
    except ValidationError as error:
        raise _error([source.fault(*fault) for fault in _schema_faults(error)]) from None
    folders = source.folders
    prompts = {lang: path for lang in spec.languages if (path := _prompt_file(folders, lang))}
    templates = Templates(*folders)
    profile = Profile(
        name=folders[0].name,
        folders=folders,
        version=version_of(folders),
        spec=spec,
        code=[import_folder(folder) for folder in folders],
        prompts={lang: gendered(read_text(path), spec.gender) for lang, path in prompts.items()},
        templates=templates,
        understander=Understander(intents=spec.intents, folder=templates.languages),
    )
    preload(spec.languages, templates.languages)
    for name in spec.fields:  # Built on first use, these would stall a call.
        profile.phrases_of(name, spec.languages[0])
    found = [source.fault(*fault) for fault in faults(profile)]
    for lang, path in prompts.items():
        if not profile.prompts[lang].strip():
            found.append(f"{path}:1: the prompt is empty; write one, or delete the file")
        in_prompt = template_faults(profile, profile.prompts[lang], spoken=False)
        found += [f"{path}:{line}: {fault}" for line, fault in in_prompt]
    if found:
        raise _error(found)
    return profile


def _prompt_file(folders: tuple[Path, ...], lang: str) -> Path | None:
    """The private prompt if there is one, else the shipped example, else a base's."""
    names = [f"{code}-prompt{kind}.txt" for kind in ("", ".example") for code in (lang, language_code(lang))]
    paths = (folder / "prompts" / name for folder in folders for name in names)
    return next(filter(Path.is_file, paths), None)


def _error(found: list[str]) -> ProfileError:
    return ProfileError("\n".join(list(dict.fromkeys(found))[:MAX_FAULTS]))


def _schema_faults(error: ValidationError) -> Iterator[tuple[Place, str]]:
    for fault in error.errors(include_url=False):
        place = fault["loc"]
        if fault["type"] == "extra_forbidden":
            yield place, unknown("key", str(place[-1]), _keys_at(place[:-1]))
        elif fault["type"] == "missing":
            yield place[:-1], f"`{place[-1]}` is missing"
        elif fault["type"] == "list_type":
            yield place, "this is a list, so write it in brackets: [one, two]"
        elif fault["type"] == "string_pattern_mismatch" and place[0] == "languages":
            yield place, f"write a language as a code such as en-IN, not {fault['input']!r}"
        elif fault["type"] == "string_pattern_mismatch" and place == ("bot",):
            yield place, "name a file beside this one and its function, as in `bot.py:run`"
        else:
            yield place, fault["msg"].removeprefix("Value error, ")


def _keys_at(place: Place) -> list[str]:
    """The keys that the schema allows at a place."""
    schema = ProfileSpec.model_json_schema()

    def resolve(node: Any) -> dict[str, Any]:
        options = node.get("anyOf", [node]) if isinstance(node, dict) else ()
        models = [schema["$defs"][one["$ref"].rpartition("/")[2]] for one in options if "$ref" in one]
        if models:
            return {
                "properties": {
                    key: value for one in models for key, value in one.get("properties", {}).items()
                }
            }
        return node if isinstance(node, dict) else {}

    node = schema
    for key in place:
        inner = node.get("properties", {}).get(key) or node.get("items") or node.get("additionalProperties")
        node = resolve(inner or node)
    return list(node.get("properties", ()))
