from datetime import date

from haanji.doctor.checks import check_end_dates
from haanji.pipeline.end_dates import EndDate, near_ends
from haanji.settings import make_settings


def warnings(in_use, today, own=()):
    return [warning for _, warning in near_ends(in_use, own, today)]


def test_a_warning_starts_four_months_ahead_and_covers_dated_snapshots():
    in_use = {("openai", "gpt-4.1-2025-04-14"), ("openai", "gpt-6-luna"), ("compatible", "gpt-4.1")}
    assert warnings(in_use, date(2026, 9, 1)) == []
    (near,) = warnings(in_use, date(2027, 1, 2))
    assert near.startswith("gpt-4.1-2025-04-14 ends in 12 days, on 14 January 2027: use gpt-6-luna")
    assert "ended on 14 January 2027" in warnings(in_use, date(2027, 1, 14))[0]


def test_a_profiles_own_end_date_is_warned_of_once():
    own = EndDate("Acme", ("API v1",), date(2027, 3, 1), "v2", "acme.example")
    assert len(warnings(set(), date(2027, 1, 2), [own, own])) == 1


async def test_doctor_finds_the_models_and_voices_that_the_settings_use(tmp_path):
    values = {
        "model": {"groq": {"strong": "llama-3.3-70b-versatile"}},
        "speech": {"cartesia": {"voice_model": "sonic"}, "speakers": {"elevenlabs": "21m00Tcm4TlvDq8ikWAM"}},
    }
    settings = make_settings(values, tmp_path, {"CARTESIA_API_KEY": "k", "ELEVENLABS_API_KEY": "k"})
    found = {(one.verdict, one.subject) async for one in check_end_dates(settings, date(2027, 1, 2))}
    assert found == {("FAIL", f"end date {vendor}") for vendor in ("groq", "cartesia", "elevenlabs")}
    assert not [one async for one in check_end_dates(make_settings({}, tmp_path), date(2027, 1, 2))]
