"""The table and the plot of one run."""

from bench.calls.delays import VENDORS_MS
from bench.calls.runs import KINDS, MOST_SPACING_MS


def best(figures):
    """The busiest level that held, or None."""
    return max((level for level in figures["levels"] if level["holds"]), key=_calls, default=None)


def next_up(figures):
    """The quietest level above that which did not hold, or None."""
    floor = _calls(best(figures) or {"calls": 0})
    failed = (level for level in figures["levels"] if not level["holds"] and _calls(level) > floor)
    return min(failed, key=_calls, default=None)


def _calls(level):
    return level["calls"]


def _ms(*values):
    return " / ".join("-" if value is None else f"{value:,.0f}" for value in values)


def _column(figures):
    held, failed = best(figures), next_up(figures)
    level, column = held or failed, {}
    for kind, title in zip(KINDS, ("Scripted turn", "Model-written turn"), strict=True):
        gap = figures[kind]
        column[f"{title}: gap p50 / p95 / p99, ms"] = _ms(gap["p50"], gap["p95"], gap["p99"])
        column[f"{title}: cut off / unanswered"] = f"{gap['cut_off']} / {gap['unanswered']} of {gap['turns']}"
    column[f"Added to the vendors' {VENDORS_MS} ms, p50"] = _ms(figures["model"]["p50"] - VENDORS_MS)
    column["Model requests for each turn"] = f"{figures['requests_a_turn']:.2f}"
    for kind, title in zip(KINDS, ("Scripted", "Model-written"), strict=True):
        gap = figures.get("uneven", {}).get(kind, {})
        column[f"{title}, uneven vendors: gap p50 / p95, ms"] = _ms(gap.get("p50"), gap.get("p95"))
    column['10 dB quieter on "no": p50, ms'] = _ms(figures["dip"]["scripted"]["p50"])
    for kind, title in zip(KINDS, ('"no"', "a sentence"), strict=True):
        stop = figures["stop"][kind]
        stopped = stop["turns"] - stop["unanswered"]
        column[f"Stop on {title}: p50, ms"] = f"{_ms(stop['p50'])} ({stopped} of {stop['turns']})"
    return column | {
        "Answer to greeting: p50, ms": _ms(figures["greeting_ms"]),
        "Calls per core: held": _ms(held and held["calls"]),
        "Calls per core: too many": _ms(failed and failed["calls"]),
        "CPU per call-second, ms": f"{level['cpu_ms_per_call_s']:.1f}",
        "Memory per call, MB": f"{figures['levels'][-1]['mb_per_call']:.1f}",
        "Packet spacing p50 / p99, ms": _ms(level["spacing_p50_ms"], level["spacing_p99_ms"]),
    }


def _level_row(name, level):
    verdict = ("holds" if level["holds"] else "too many") + (", void" if level["void"] else "")
    gaps = [_ms(level[kind]["p50"], level[kind]["p95"]) if kind in level else "-" for kind in KINDS]
    turns = [level[kind] for kind in KINDS if kind in level]
    cut_off = f"{sum(each['cut_off'] for each in turns)} of {sum(each['turns'] for each in turns)}"
    names = "calls", "cpu_pct", "spacing_p99_ms", "slowing_ms"
    own = f"{level['callers_cpu_pct']:.0f}%, {_ms(level['callers_late_ms'], level['vendors_late_ms'])}"
    return [name, *(_ms(level[each]) for each in names), *gaps, cut_off, own, verdict]


def _markdown(rows):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def table(systems):
    columns = [_column(figures) for figures in systems.values()]
    summary = [["", *systems], *([row, *(column[row] for column in columns)] for row in columns[0])]
    heads = [
        "",
        "Calls",
        "CPU %",
        "Spacing p99",
        "p95 gap over idle",
        "Scripted p50 / p95",
        "Model p50 / p95",
    ]
    levels = [[*heads, "Cut off", "Callers' CPU; callers / doubles late p99", ""]]
    for name, figures in systems.items():
        levels += [_level_row(name, level) for level in sorted(figures["levels"], key=_calls)]
    return f"{_markdown(summary)}\n\n{_markdown(levels)}"


def plot(systems, path):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    panels = {
        "Scripted gap, p50 (ms)": lambda level: level.get("scripted", {}).get("p50"),
        "CPU (% of one core)": lambda level: level["cpu_pct"],
        "Packet spacing, p99 (ms)": lambda level: level["spacing_p99_ms"],
    }
    figure = Figure((9, 6.5), layout="constrained")
    curve, *others = figure.subplots(2, 2).flat
    for number, figures in enumerate(systems.values()):
        points = figures.get("curve", [figures["model"]])
        cut_off = [100 * point["cut_off"] / point["turns"] for point in points]
        curve.plot([point["p50"] for point in points], cut_off, "o-", color=f"C{number}")
    curve.set(title="Off-script turns cut off (%)", xlabel="Model-written gap, p50 (ms)", ylim=(0, None))
    curve.grid(alpha=0.3)
    for axes, (title, value) in zip(others, panels.items(), strict=True):
        for name, figures in systems.items():
            levels = sorted(figures["levels"], key=_calls)
            (line,) = axes.plot([*map(_calls, levels)], [*map(value, levels)], "o-", label=name)
            failed = [level for level in levels if not level["holds"]]
            axes.plot([*map(_calls, failed)], [*map(value, failed)], "o", color=line.get_color(), mfc="white")
        axes.set(title=title, xlabel="Calls at once (hollow: too many)", xscale="log", ylim=(0, None))
        ticks = [5, 10, 20, 50, 100, 200]
        axes.set_xticks(ticks, map(str, ticks))
        axes.grid(alpha=0.3)
    axes.axhline(MOST_SPACING_MS, color="grey", linestyle=":")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)
