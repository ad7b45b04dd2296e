"""`haanji speakable`: shows what a voice would be given."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.language.wording import wording

app = typer.Typer()


@app.command()
def main(
    lang: Annotated[str, typer.Option(help="The language, such as hi-IN or en-IN.")] = "en-IN",
    languages: Annotated[
        Path | None, typer.Option(help="A profile's own languages folder.", exists=True, file_okay=False)
    ] = None,
) -> None:
    """Print each line of standard input as it would be spoken."""
    if wording(lang, languages) is None:
        raise HaanjiError(f"there is no speech.yaml for the language {lang!r}; hi-IN and en-IN are bundled")
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            text = line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise HaanjiError(f"line {number} of the input is not UTF-8 text") from None
        sys.stdout.buffer.write(speakable(text, lang, languages).encode() + b"\n")
        sys.stdout.buffer.flush()
