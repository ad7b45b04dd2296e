"""Language data: one folder per language, bundled or in a profile, holding small YAML files."""

from functools import cache
from pathlib import Path
from typing import Any

from haanji.pipeline.yaml_file import YamlFile

BUNDLED = Path(__file__).parent / "vocabulary"


def language_code(lang: str) -> str:
    return lang.lower().replace("_", "-").partition("-")[0]


def read_table(path: Path) -> dict[str, Any]:
    return {name: value for name, value in YamlFile(path).data.items() if value is not None}


@cache
def load(name: str, folder: Path | None = None) -> list[tuple[Path, dict[str, Any]]]:
    """Each language's `<name>.yaml`: the bundled ones, then those of `folder`."""
    roots = [BUNDLED, folder] if folder else [BUNDLED]
    return [(path, read_table(path)) for root in roots for path in sorted(root.glob(f"*/{name}.yaml"))]


def entries(value: Any) -> list[str]:
    """The items of a list, written in YAML's way or with commas."""
    parts = value if isinstance(value, list) else [value]
    return [entry for part in parts for piece in str(part).split(",") if (entry := piece.strip())]
