"""A run ends with its figures: one table of the systems side by side, a plot, and each part's own."""

import pytest

from bench.calls import report
from tests.support import ROOT

RESULTS = ROOT / "bench" / "results"
ACCURACY = (
    "test_long_call.py::test_no_growth",
    "test_turns.py",
    "test_endpointing.py",
    "test_consent.py",
    "test_recognition.py",
    "test_media.py::test_one_word",
    "test_media.py::test_echo",
)
SYSTEMS = pytest.StashKey[dict]()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whole calls go first, before other suites have filled this process, which plays the callers."""
    items.sort(key=lambda item: not item.path.name.endswith("_calls.py"))
    for item in items:
        if f"{item.path.name}::{item.name}".startswith(ACCURACY):
            item.add_marker("accuracy")


@pytest.fixture(scope="session")
def measured(request):
    """Each system's figures by its name, as far as this run has got."""
    return request.config.stash.setdefault(SYSTEMS, {})


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    write, systems = terminalreporter.write_line, config.stash.get(SYSTEMS, {})
    terminalreporter.section("figures")
    for benchmark in config._benchmarksession.benchmarks:
        if benchmark.extra_info and benchmark.group != "side by side":
            write(f"{benchmark.fullname.removeprefix('bench/')}: {benchmark.extra_info}")
    if systems:
        terminalreporter.section("side by side")
        write(report.table(systems))
        RESULTS.mkdir(exist_ok=True)
        report.plot(systems, RESULTS / "calls.svg")
        write(f"\nThe plot is {RESULTS / 'calls.svg'}")
