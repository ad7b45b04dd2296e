"""What this process counts, and Prometheus's text format for any number of processes."""

from collections.abc import Iterable
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.exposition import generate_latest

from haanji.pipeline.record import CallInfo, Ending, Turn

Family = tuple[str, str, str, list[tuple[str, dict[str, str], float]]]
"""A metric's name, help, type and samples, in built-in types that can pass between processes."""

_REGISTRY = CollectorRegistry()
ProcessCollector(registry=_REGISTRY)
_ATTEMPTS = Counter(
    "haanji_attempts", "Attempts that have ended.", ["route", "direction", "end_reason"], registry=_REGISTRY
)
_SECONDS = Counter(
    "haanji_attempt_seconds", "Time in attempts that have ended.", ["route"], registry=_REGISTRY
)
_FAILOVERS = Counter(
    "haanji_failovers",
    "Times that a speech provider was given up.",
    ["stage", "provider"],
    registry=_REGISTRY,
)
_MODEL_FAILURES = Counter("haanji_model_failures", "Turns that no model answered.", registry=_REGISTRY)
_REFUSED = Counter("haanji_calls_refused", "Incoming calls turned away.", ["cause"], registry=_REGISTRY)
_GAPS = Histogram(
    "haanji_reply_gap_seconds",
    "From the caller's last sound to the reply's first.",
    buckets=(0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.5, 2, 3, 5),
    registry=_REGISTRY,
)


def count_attempt(call: CallInfo, route: str, ending: Ending, seconds: float) -> None:
    _ATTEMPTS.labels(route, "trial" if call.trial else call.direction, ending.reason).inc()
    _SECONDS.labels(route).inc(seconds)


def count_refusal(cause: str) -> None:
    _REFUSED.labels(cause).inc()


def count_turn(turn: Turn) -> None:
    if turn.gap_ms is not None:
        _GAPS.observe(turn.gap_ms / 1000)


def count_event(kind: str, data: dict[str, Any]) -> None:
    if kind == "failover":
        _FAILOVERS.labels(data.get("job", ""), data.get("provider", "")).inc()
    elif kind == "model_failed":
        _MODEL_FAILURES.inc()


def counted() -> list[Family]:
    return [
        (
            metric.name,
            metric.documentation,
            metric.type,
            [
                (one.name, one.labels, one.value)
                for one in metric.samples
                if not one.name.endswith("_created")
            ],
        )
        for metric in _REGISTRY.collect()
    ]


class _Merged:
    def __init__(self, families: Iterable[Family]) -> None:
        self._metrics: dict[str, Metric] = {}
        for name, meaning, kind, samples in families:
            metric = self._metrics.setdefault(name, Metric(name, meaning, kind))
            for sample in samples:
                metric.add_sample(*sample)

    def collect(self) -> Iterable[Metric]:
        return self._metrics.values()


def render(families: Iterable[Family]) -> bytes:
    return generate_latest(_Merged(families))
