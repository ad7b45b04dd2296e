"""`haanji misses`."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.database import with_store
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.encoder import Floats, load_encoder
from haanji.pipeline.language.words import words
from haanji.settings import load_profiles, load_settings

app = typer.Typer()
ALIKE = 0.8
"""The least cosine between the vectors of two turns that are listed together."""
_MISSES = """
    select e.data->>'step' as step, e.data->>'text' as text
    from (select id from calls where profile = $1 and not trial order by id desc limit $2) c
    join attempts a on a.call_id = c.id
    join events e on e.attempt_id = a.id
    where e.kind = 'reading' and e.data->>'meaning' is null and e.data->>'text' <> ''
"""


@app.command()
def misses(
    profile: Annotated[str, typer.Argument(help="The profile's name.")],
    calls: Annotated[
        int, typer.Option(min=1, max=10**6, help="How many of the latest calls to read.")
    ] = 5000,
    config: ConfigOption = None,
) -> None:
    """List what callers said that was not understood, in groups, ready to paste under `intents:`."""
    settings = load_settings(config)
    name = load_profiles(settings).get(profile).name

    async def read(store: Store) -> list[Mapping[str, Any]]:
        return list(await store.pool.fetch(_MISSES, name, calls))

    by_step: dict[str, list[str]] = defaultdict(list)
    for row in with_store(settings, read):
        by_step[row["step"]].append(row["text"])
    if not by_step:
        print(f"# No turn was missed in the latest calls of {name}.")
    for step, texts in sorted(by_step.items(), key=lambda one: -len(one[1])):
        print(f"# At the step `{step}`: {len(texts)} missed. Rename a group after the intent that it means.")
        for number, group in enumerate(_groups(texts, settings.speech.models_dir), 1):
            print(f"{step}_{number}:", *_as_examples(group), sep="\n")


def _groups(texts: Iterable[str], models_dir: Path | None) -> list[Counter[str]]:
    """Turns of like meaning, the largest group first. Each group forms around its commonest turn."""
    spelt: dict[tuple[str, ...], str] = {}
    counts = Counter(spelt.setdefault(tuple(words(text)), text) for text in texts)
    try:
        encoder = load_encoder(models_dir)
    except HaanjiError:  # With no encoder, only turns with the same words go together.
        return [Counter({text: count}) for text, count in counts.most_common()]
    groups: list[tuple[Floats, Counter[str]]] = []
    for text, count in counts.most_common():
        vector = encoder.vector(text)
        group = next((group for centre, group in groups if centre @ vector >= ALIKE), None)
        if group is None:
            groups.append((vector, group := Counter()))
        group[text] = count
    return sorted((group for _, group in groups), key=lambda group: -group.total())


def _as_examples(group: Counter[str]) -> Iterator[str]:
    """A JSON string is also a YAML one. Characters that would make a pattern of it are left out."""
    for text, count in group.most_common():
        printable = (one if one.isprintable() and one not in "()[]|*^$=" else " " for one in text)
        phrase = json.dumps(" ".join("".join(printable).split()), ensure_ascii=False)
        yield f"  - {phrase}" + (f"  # {count} times" if count > 1 else "")
