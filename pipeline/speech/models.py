"""Model files: read from a folder, or downloaded once from the Hugging Face hub."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.speech.settings import AGENT_VOICE, CUSTOMER_VOICE, SpeechChoice

RECOGNISER_FILES = [
    (f"onnx-community/moonshine-{size}-ONNX", name)
    for size in ("tiny", "base")
    for name in ("onnx/encoder_model.onnx", "onnx/decoder_model_merged.onnx", "tokenizer.json")
]
_PIPER_REPO = "rhasspy/piper-voices"
_PIPER_NAME = re.compile(r"(?P<locale>(?P<lang>[a-z]{2,3})_[A-Z]{2})-(?P<name>\w+)-(?P<quality>\w+)")


def fetch(repo: str, filename: str, folder: Path | None = None) -> Path:
    """A file of a model. Makes no request if it is cached, and never any with `folder`. Blocks."""
    if folder is not None:
        path = folder.expanduser() / repo / filename
        if not path.is_file():
            raise HaanjiError(
                f"{path} is missing. Run `haanji models download --to {folder}` on a machine with "
                "internet access, and copy that folder here."
            )
        return path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repo, filename), str):
        return Path(cached)
    print(f"Downloading {repo}/{filename} (once)", file=sys.stderr)
    try:
        return Path(str(hf_hub_download(repo, filename)))
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and OSError.
        cause = str(error).strip().partition("\n")[0]
        raise HaanjiError(
            f"Cannot download {filename} from {repo}: {cause} On a machine with no internet access, set "
            "speech.models_dir to a folder made by `haanji models download --to FOLDER`."
        ) from error


def files_in_use(choices: Iterable[SpeechChoice]) -> list[tuple[str, str]]:
    """Everything that a machine with no internet needs."""
    voices = {AGENT_VOICE, CUSTOMER_VOICE}
    for choice in choices:
        voices.update(choice.speakers.get("local", {}).values())
    published = (file for voice in sorted(voices) if not is_voice_path(voice) for file in piper_files(voice))
    return [*RECOGNISER_FILES, *published]


def is_voice_path(voice: str) -> bool:
    return voice.endswith(".onnx")


def piper_files(voice: str) -> list[tuple[str, str]]:
    """The repository and name of a published voice and of its config."""
    if not (match := _PIPER_NAME.fullmatch(voice)):
        raise HaanjiError(f"{voice!r} is neither a Piper voice, such as en_US-john-medium, nor an .onnx file")
    model = "{lang}/{locale}/{name}/{quality}/".format_map(match.groupdict()) + f"{voice}.onnx"
    return [(_PIPER_REPO, model), (_PIPER_REPO, f"{model}.json")]


def fetch_voice(voice: str, folder: Path | None) -> list[Path]:
    """A Piper voice's model and config, by its name or its path. Blocks."""
    if not is_voice_path(voice):
        return [fetch(repo, name, folder) for repo, name in piper_files(voice)]
    paths = [Path(voice).expanduser(), Path(f"{voice}.json").expanduser()]
    for path in paths:
        if not path.is_file():
            raise HaanjiError(f"{path} is missing; a Piper voice needs its .onnx and its .onnx.json file")
    return paths
