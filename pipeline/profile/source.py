"""Reading profile.yaml, and remembering the line of everything in it."""

import re
from pathlib import Path
from typing import Any

import yaml

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.flow import Place

MAX_BYTES = 1_000_000
MAX_NODES = 200_000
LISTING_FACTOR = 50


class ProfileError(HaanjiError):
    """A broken profile. Each line of the message is `file:line: cause`."""


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise ProfileError(f"{path}: the file is larger than the limit of {max_bytes:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ProfileError(f"{path}: the file is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise ProfileError(f"{path}: {error.strerror}") from None


class Source:
    """A YAML file in which a plain scalar stays text, and the schema decides what it is.

    YAML's own guesses would turn the keys `yes`, `no` and `on` into booleans, `+9180...` into a number
    without its plus, `0123` into 83 and `10:30` into 630.
    """

    def __init__(self, path: Path, *, listing: bool = False) -> None:
        """A `listing`, such as a file of scenarios, is a list that keeps its nulls and may be far longer."""
        self.path = path
        self._listing = listing
        factor = LISTING_FACTOR if listing else 1
        self._max_nodes = MAX_NODES * factor
        self._lines: dict[Place, int] = {}
        text = read_text(path, MAX_BYTES * factor)
        try:
            root = yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            if not isinstance(root, yaml.SequenceNode if listing else yaml.MappingNode):
                shape = "a list, each item starting with `- `" if listing else "`key: value` lines"
                raise ProfileError(f"{path}:1: expected {shape}")
            self.data: Any = self._build(root, ())
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            raise ProfileError(f"{path}:{line + 1}: {error.problem}{_hint(text, line)}") from None
        except yaml.YAMLError as error:
            raise ProfileError(f"{path}: {str(error).splitlines()[0]}") from None
        except RecursionError:
            raise ProfileError(f"{path}: it nests too deeply, or an alias holds itself") from None

    def fault(self, place: Place, message: str) -> str:
        """A message about a key, at the line of that key or of the nearest one around it."""
        while place and place not in self._lines:
            place = place[:-1]
        where = ".".join(map(str, place))
        return f"{self.path}:{self._lines.get(place, 1)}: {where}{': ' if where else ''}{message}"

    def _build(self, node: yaml.Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self._lines) > self._max_nodes:
            raise ProfileError(f"{self.path}: its aliases expand to more than {self._max_nodes:,} values")
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "null", "~") else node.value.strip()
        merged, own = {}, {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise ProfileError(self.fault(place, "put quotes around text that starts with `{{`"))
            self._lines[*place, key.value] = key.start_mark.line + 1
            if key.value in own:
                raise ProfileError(self.fault((*place, key.value), "this key is given twice"))
            built = self._build(value, (*place, key.value))
            if key.value == "<<" and isinstance(built, dict):
                merged.update(built)
            elif built is not None:
                own[key.value] = built
            elif place == ("payload",) or place[::2] == ("fields", "choices"):  # A bare name declares these.
                own[key.value] = {} if place == ("payload",) else []
            elif (
                getattr(node, "flow_style", False) and not value.value
            ):  # The rest of a sentence, after a comma.
                raise ProfileError(self.fault((*place, key.value), "put quotes around text with a comma"))
            elif self._listing:
                own[key.value] = None
        return merged | own


def _hint(text: str, line: int) -> str:
    words = "".join(text.splitlines()[line : line + 1])
    if words.startswith("```"):
        return "; remove the ``` lines"
    if "\N{NO-BREAK SPACE}" in "".join(text.splitlines()[max(line - 1, 0) : line + 1]):
        return "; there is a no-break space here or just above, so retype the spaces"
    if re.match(r"\s*\t", words):
        return "; indent with spaces, not tabs"
    if re.search(r":\s+[^\s\"'].*:\s|\{[{%]", words):
        return "; put quotes around text that holds `: ` or starts with `{`"
    return ""
