"""Importing a profile's Python files without putting its folder on `sys.path`."""

import sys
import traceback
from importlib import import_module, invalidate_caches
from itertools import count
from pathlib import Path
from types import ModuleType

from haanji.pipeline.errors import HaanjiError

BUNDLED = Path(__file__).resolve().parents[2] / "profiles"
_serial = count()


def import_folder(folder: Path) -> list[ModuleType]:
    """Import the files as one package with a name of its own, so that two `tools.py` never collide."""
    files = [
        path
        for path in sorted(folder.glob("*.py"))
        if path.stem.isidentifier() and not path.stem.startswith(("test_", "conftest", "__"))
    ]
    package = ModuleType(f"_haanji_profile_{next(_serial)}")
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    invalidate_caches()
    modules = []
    for path in files:
        try:
            modules.append(import_module(f"{package.__name__}.{path.stem}"))
        except (Exception, SystemExit) as error:
            cause = str(error.msg if isinstance(error, SyntaxError) else error)
            cause = cause.replace(package.__name__, folder.name)
            raise HaanjiError(f"{_blame(error, path)}: {type(error).__name__}: {cause}") from error
    return modules


def _blame(error: BaseException, path: Path) -> str:
    """The last line of the profile's own code on the way to the error."""
    if isinstance(error, SyntaxError):
        return f"{error.filename or path}:{error.lineno or 1}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(path.parent)]
    return f"{own[-1].filename}:{own[-1].lineno}" if own else f"{path}:1"
