"""Language data: one folder per language, bundled or in a profile, holding small YAML files."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from haanji.pipeline.errors import HaanjiError

BUNDLED = Path(__file__).parent / "vocabulary"
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # Every value is text: `no` is a word here.


def language_code(lang: str) -> str:
    return lang.lower().replace("_", "-").partition("-")[0]


def read_table(path: Path) -> dict[str, Any]:
    try:
        table = yaml.load(path.read_bytes(), _Loader) or {}
    except (OSError, yaml.YAMLError) as error:
        raise HaanjiError(f"{path} cannot be read as YAML in UTF-8: {error}") from None
    if not isinstance(table, dict):
        raise HaanjiError(f"{path} must hold lines of the form `name: value`")
    return table


@cache
def load(name: str, folder: Path | None = None) -> list[tuple[Path, dict[str, Any]]]:
    """Each language's `<name>.yaml`: the bundled ones, then those of `folder`."""
    roots = [BUNDLED, folder] if folder else [BUNDLED]
    return [(path, read_table(path)) for root in roots for path in sorted(root.glob(f"*/{name}.yaml"))]


def entries(value: Any) -> list[str]:
    """The items of a list, written in YAML's way or with commas."""
    parts = value if isinstance(value, list) else [value]
    return [entry for part in parts for piece in str(part).split(",") if (entry := piece.strip())]
