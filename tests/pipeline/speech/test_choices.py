import pytest
from pydantic import SecretStr, ValidationError

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.models import fetch, piper_files
from haanji.pipeline.speech.providers import Providers
from haanji.pipeline.speech.settings import KEY_NAMES, SpeechChoice, SpeechSettings

KEYS = {name: SecretStr("top-secret") for name in KEY_NAMES.values()}


def names(job, lang, keys=KEYS, choice=None, **settings):
    return [each.name for each in Providers(SpeechSettings(**settings), keys).chain(job, lang, choice)]


def test_defaults_follow_the_keys_and_the_language():
    assert names("recognition", "hi-IN", openai={}) == ["sarvam", "openai", "deepgram", "elevenlabs"]
    assert names("recognition", "en-IN", openai={}) == ["openai", "deepgram", "sarvam", "elevenlabs", "local"]
    chosen = {"speakers": {"elevenlabs": "abc"}, "openai": {}}
    assert names("voice", "hi-IN", **chosen) == ["sarvam", "elevenlabs", "cartesia"]
    assert names("voice", "en-IN", **chosen) == ["elevenlabs", "sarvam", "cartesia", "local"]
    assert "sarvam" not in names("voice", "fr-FR")
    assert (
        names("voice", "en-IN", {}) == names("voice", "en", {"OPENAI_API_KEY": SecretStr(" ")}) == ["local"]
    )


def test_the_language_models_key_alone_sends_no_audio_to_openai():
    key = {"OPENAI_API_KEY": KEYS["OPENAI_API_KEY"]}
    assert names("recognition", "en-IN", key) == names("voice", "en-IN", key) == ["local"]
    assert names("recognition", "hi-IN") == ["sarvam", "deepgram", "elevenlabs"]
    with pytest.raises(HaanjiError, match=r"can hear hi-IN.*\[speech.openai\]"):
        names("recognition", "hi-IN", key)
    assert names("recognition", "hi-IN", key, recognition="openai") == ["openai"]


def test_elevenlabs_has_no_default_speaker():
    assert names("voice", "en-IN", voice=["elevenlabs", "sarvam"]) == ["sarvam"]
    with pytest.raises(HaanjiError, match=r"set speech\.speakers\.elevenlabs"):
        names("voice", "en-IN", voice="elevenlabs")


def test_gender_picks_the_speakers_that_are_not_named():
    providers = Providers(SpeechSettings(speakers={"cartesia": "mine"}), KEYS)
    chain = providers.chain("voice", "en-IN", SpeechChoice(gender="male"))
    assert [each.speaker for each in chain] == ["shubh", "mine", "en_US-john-medium"]


def test_a_missing_key_is_a_fault():
    assert "SARVAM_API_KEY is not set" in SpeechEngine(SpeechSettings()).fault("hi-IN")
    assert SpeechEngine(SpeechSettings(), KEYS).fault("hi-IN") is None


def test_a_written_list_is_never_added_to():
    table = {"hi_IN": "deepgram, sarvam", "default": ["local"]}
    assert names("recognition", "hi-IN", recognition=table) == ["deepgram", "sarvam"]
    assert names("recognition", "en-IN", recognition=table) == ["local"]
    assert names("recognition", "en-IN", choice=SpeechChoice(recognition="openai"), recognition=table) == [
        "openai"
    ]


def test_an_own_server_keeps_audio_from_vendors():
    server = {"url": "http://127.0.0.1:9/v1", "recognition_model": "small"}
    assert names("recognition", "en-IN", compatible=server) == ["compatible", "local"]
    with pytest.raises(HaanjiError, match="languages lacks hi"):
        names("recognition", "hi-IN", compatible=server)


def test_local_speech_never_stands_in_for_hindi():
    with pytest.raises(HaanjiError, match=r"can hear hi-IN.*SARVAM_API_KEY"):
        SpeechEngine(SpeechSettings()).check("hi-IN")
    with pytest.raises(HaanjiError, match="can speak hi-IN"):
        SpeechEngine(SpeechSettings(voice="local"), KEYS).check("hi-IN")
    assert names("voice", "hi-IN", {}, speakers={"local": {"hi": "hi_IN-own-medium"}}) == ["local"]


async def test_a_named_vendor_needs_its_key_at_start():
    with pytest.raises(HaanjiError, match="CARTESIA_API_KEY is not set"):
        await SpeechEngine(SpeechSettings(voice=["cartesia", "local"])).start()


def test_keys_stay_out_of_messages():
    assert "top-secret" not in repr(Providers(SpeechSettings(), KEYS).chain("voice", "en"))


@pytest.mark.parametrize(
    "settings",
    [
        {"deadline_s": 5},
        {"voice": "deepgram"},
        {"voice": "openai"},
        {"voice": []},
        {"mine": {"languages": ["en"]}},
        {"mine": {"stt": "no path"}},
        {"mine": {"stt": "a:B"}, "voice": "mine"},
        {"speakers": {"sarvm": "priya"}},
        {"voice": {"hindi": "sarvam"}},
        {"deepgram": {"url": "host:80"}},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        SpeechSettings(**settings)


def test_a_models_folder_is_never_topped_up_from_the_hub(tmp_path):
    with pytest.raises(HaanjiError, match="haanji models download"):
        fetch("some/repo", "model.onnx", tmp_path)


def test_a_voice_name_is_checked():
    assert piper_files("en_GB-cori-high")[0][1] == "en/en_GB/cori/high/en_GB-cori-high.onnx"
    with pytest.raises(HaanjiError, match="neither a Piper voice"):
        piper_files("kristin")
