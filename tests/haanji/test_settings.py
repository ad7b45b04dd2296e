import os

import pytest

from haanji.pipeline.errors import HaanjiError
from haanji.settings import load_settings, secrets_in

TRUNK = '[trunks.my-trunk]\nuri = "sip:127.0.0.1:5070"\nusername = "shop"\n'


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("HAANJI_") or name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("DATABASE_URL", raising=False)

    def load(toml="", dotenv="", **environment):
        (tmp_path / "haanji.toml").write_text(toml)
        (tmp_path / ".env").write_text(dotenv)
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return load_settings(tmp_path / "haanji.toml")

    return load


def test_defaults_ring_nobody_and_listen_on_loopback(load):
    settings = load()
    assert (settings.dialer.mode, settings.http.host, settings.sip.host) == (
        "dry_run",
        "127.0.0.1",
        "127.0.0.1",
    )


def test_the_environment_beats_dotenv_which_beats_the_file(load):
    settings = load(
        "[http]\nport = 1\nhost = '127.0.0.2'\n[sip]\nport = 1",
        "HAANJI_HTTP__PORT=2\nHAANJI_SIP__PORT=2",
        HAANJI_HTTP__PORT="3",
    )
    assert (settings.http.host, settings.sip.port, settings.http.port) == ("127.0.0.2", 2, 3)


@pytest.mark.parametrize("name", ["haanji_dialer__mode", "Haanji_Dialer__Mode", "HAANJI_dialer__mode"])
def test_a_variable_is_read_in_any_letter_case(load, name):
    assert load('[dialer]\nmode = "live"', f"{name}=dry_run").dialer.mode == "dry_run"
    assert (
        load('[dialer]\nmode = "live"', "HAANJI_DIALER__MODE=live", **{name: "dry_run"}).dialer.mode
        == "dry_run"
    )


def test_vendor_keys_and_the_database_are_read_in_any_letter_case(load):
    settings = load(dotenv="sarvam_api_key=key\ndatabase_url=postgresql://db/haanji")
    assert (list(settings.keys), settings.postgres_url) == (["SARVAM_API_KEY"], "postgresql://db/haanji")


@pytest.mark.parametrize(
    ("dotenv", "cause"),
    [
        ("HAANJI_DIALER__MODE=live\nhaanji_dialer__mode=dry_run", "set twice"),
        ("DIALER__MODE=dry_run", "did you mean HAANJI_DIALER__MODE"),
        ("dialer.mode=dry_run", "did you mean HAANJI_DIALER__MODE"),
        ("haanji.dialer.mode=dry_run", "HAANJI_DIALER__MODE"),
    ],
)
def test_a_variable_that_would_be_ignored_is_refused(load, dotenv, cause):
    with pytest.raises(HaanjiError, match=cause):
        load(dotenv=dotenv)


@pytest.mark.parametrize("password", ["[not json", "${HOME}", "007"])
def test_a_password_stays_as_typed_and_finds_its_trunk(load, password):
    settings = load(TRUNK, f"HAANJI_TRUNKS__MY_TRUNK__PASSWORD='{password}'")
    assert settings.trunks["my-trunk"].password.get_secret_value() == password
    assert password in secrets_in(settings)


@pytest.mark.parametrize("text", ['["+919800000001", "+919800000002"]', "+919800000001, 98000 00002"])
def test_a_list_in_the_environment(load, text):
    assert load(HAANJI_DIALER__TEST_NUMBERS=text).dialer.test_numbers == ["+919800000001", "+919800000002"]


def test_paths_are_relative_to_the_file(load, tmp_path):
    settings = load("[speech]\nmodels_dir = 'models'")
    assert (settings.data_dir, settings.speech.models_dir) == (tmp_path / "data", tmp_path / "models")


def test_vendor_keys_keep_their_names_and_empty_ones_are_absent(load):
    assert list(load(dotenv="SARVAM_API_KEY=abc\nOPENAI_API_KEY=").keys) == ["SARVAM_API_KEY"]


def test_a_file_saved_on_windows(load):
    assert load("\ufeff[http]\r\nport = 9\r\n", "\ufeffHAANJI_SIP__PORT=8\r\n").sip.port == 8


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[dialler]\nmode = 'live'", "unknown setting dialler; did you mean dialer"),
        ("[dialer]\nquiet_hour = 'none'", "did you mean dialer.quiet_hours"),
        (TRUNK + "callerid = '1'", "did you mean trunks.my-trunk.caller_id"),
        ("[shop.demo]\nname = 'x'", "did you mean shops"),
        ("[shops.demo]\ndomian = 'x'", "did you mean shops.demo.domain"),
        ("[dialer]\nmode = 'on'", "dialer.mode: .*'dry_run' or 'live'"),
        ("[http]\nport = 70000", "http.port"),
        ("[retention]\ncalls_days = true", "retention.calls_days: it takes a number"),
        ("[dialer]\ntest_numbers = [+919800000001]", "test_numbers.0: .*quotes"),
        ("[dialer]\nmode = \u201clive\u201d\n", "line 2.*straight quotes"),
        ("[dialer]\nmode\u00a0= 'live'\n", "line 2.*no-break space"),
        ("[dialer]\nmode = live\n", "line 2.*text goes in"),
        ("[dialer]\n[dialer]\n", "under the first heading"),
        ("[trunks]\nuri = 'sip:127.0.0.1'", r"\[trunks.main\]"),
        ("data_dir = '~no-such-user/data'", "data_dir: .*home folder"),
        ("SARVAM_API_KEY = 'x'", "goes in .env"),
        ("token = 'पासवर्ड'", "token: .*ASCII"),
        ("[http\n", "not valid TOML.*line 1"),
    ],
)
def test_a_bad_setting_is_named(load, toml, message):
    with pytest.raises(HaanjiError, match=message):
        load(toml)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('DATABASE_URL="postgresql://a:hunter2@127.0.0.1/b', "line 3 .*not closed"),
        ("SARVAM_API_KEY: hunter2", "line 3 .*NAME=value"),
        ("set SARVAM_API_KEY=hunter2", "line 3 .*NAME=value"),
        ("hunter2", "line 3 .*NAME=value"),
        ("HAANJI_TOKEN=\u201chunter2\u201d", "line 3 .*curly"),
        ("SARVAM_API_KEY=hunter2\u200b", "SARVAM_API_KEY has a hidden"),
        ("HAANJI_TRUNKS_MAIN_PASSWORD=hunter2", "HAANJI_TRUNKS_MAIN_PASSWORD; two underscores"),
    ],
)
def test_a_bad_line_of_dotenv_is_named_but_not_quoted(load, line, message):
    with pytest.raises(HaanjiError, match=message) as error:
        load("", f"# Secrets\n\n{line}\n")
    assert "hunter2" not in str(error.value)


def test_a_blank_token_is_no_token(load):
    assert load("token = ' '").token is None


def test_an_error_never_quotes_a_secret(load):
    with pytest.raises(HaanjiError) as error:
        load("[trunks.main]\npassword = 'hunter2-secret'")
    assert "trunks.main.uri" in str(error.value)
    assert "hunter2" not in str(error.value)
