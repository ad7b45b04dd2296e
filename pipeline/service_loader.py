"""Finds and builds the Pipecat services that settings name by import path."""

import dataclasses
import inspect
import re
from collections.abc import Mapping
from importlib import import_module
from importlib.metadata import metadata
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator

from haanji.pipeline.errors import HaanjiError

S = TypeVar("S")

_IMPORT_PATH = re.compile(r"\w+(\.\w+)*:\w+")
_SECRET_NAME = re.compile(r"key|token|secret|password|credential", re.IGNORECASE)


def _import_path(path: str) -> str:
    if not _IMPORT_PATH.fullmatch(path):
        raise ValueError("must be a module and a class, as in my_package.services:MyService")
    return path


ImportPath = Annotated[str, AfterValidator(_import_path)]


def load_service(path: str, base: type[S], setting: str) -> type[S]:
    """Imports `module:Class`, which must be a subclass of `base`. Errors name `setting`. This blocks."""
    module, _, name = path.partition(":")
    try:
        found = getattr(import_module(module), name, None)
    except Exception as error:
        raise HaanjiError(f"{setting}: cannot import {module}: {error}{_advice(module, error)}") from error
    if found is None:
        raise HaanjiError(f"{setting}: {module} has no {name}")
    if not (isinstance(found, type) and issubclass(found, base)):
        raise HaanjiError(f"{setting}: {name} is not a Pipecat {base.__name__}")
    return found


def create_service(service: type[S], arguments: Mapping[str, Any], offered: Mapping[str, Any] = {}) -> S:
    """Builds a service from the user's `arguments`, and those of `offered` that its constructor takes.

    A `settings` table becomes the class's own `Settings`. The user's settings win over offered ones.
    """
    taken = {name: value for name, value in offered.items() if _takes(service, name)}
    merged = {**taken, **arguments}
    if isinstance(merged.get("settings"), Mapping):
        merged["settings"] = _settings(service, taken.get("settings", {}), arguments.get("settings", {}))
    return service(**merged)


def secrets_in(arguments: Mapping[str, Any]) -> list[str]:
    """The values that must be masked in logs and messages."""
    found = []
    for name, value in arguments.items():
        if isinstance(value, Mapping):
            found += secrets_in(value)
        elif isinstance(value, str) and value and _SECRET_NAME.search(name):
            found.append(value)
    return found


def _advice(module: str, error: BaseException) -> str:
    """The command that installs what is missing."""
    missing = next((each for each in (error, error.__context__) if isinstance(each, ImportError)), None)
    if missing is None:
        return ""
    if not module.startswith("pipecat."):
        own = missing.name and f"{module}.".startswith(f"{missing.name}.")
        return ". Install its package beside Haanji, or put its folder on PYTHONPATH." if own else ""
    extras = metadata("pipecat-ai").get_all("Provides-Extra") or []
    parts = module.replace("_", "-").split(".")[2:]
    extra = next((name for name in ("-".join(parts[:2]), *parts[:1]) if name in extras), None)
    if extra is None or missing.name == module:
        return ""
    return f'. Install it with: pip install "pipecat-ai[{extra}]"'


def _takes(service: type, name: str) -> bool:
    """Whether a constructor names this argument, or passes `**kwargs` on to one that does."""
    for ancestor in service.__mro__[:-1]:
        if constructor := vars(ancestor).get("__init__"):
            parameters = inspect.signature(constructor).parameters
            if name in parameters:
                return True
            # A constructor often sets its parent's `settings` itself, and would then get two.
            if name == "settings" or all(each.kind is not each.VAR_KEYWORD for each in parameters.values()):
                break
    return False


def _settings(service: type, offered: Mapping[str, Any], chosen: Mapping[str, Any]) -> Any:
    from pipecat.services import settings

    kinds = {"STTService": settings.STTSettings, "TTSService": settings.TTSSettings}
    base = next((kinds[each.__name__] for each in service.__mro__ if each.__name__ in kinds), None)
    kind: Any = getattr(service, "Settings", base or settings.LLMSettings)
    known = {field.name for field in dataclasses.fields(kind)}
    if unknown := sorted(chosen.keys() - known):
        raise HaanjiError(
            f"{service.__name__} has no setting {unknown[0]!r}; it has {', '.join(sorted(known))}"
        )
    return kind(**{name: value for name, value in offered.items() if name in known} | dict(chosen))
