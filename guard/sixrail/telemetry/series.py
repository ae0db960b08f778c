"""The Prometheus series: their names, meanings and bounded labels."""

from collections.abc import Iterable, Sequence

from prometheus_client import Counter, Gauge, Histogram, Metric

from sixrail.model.decision import Action
from sixrail.model.events import Channel
from sixrail.model.records import Verdict, strongest
from sixrail.telemetry.rates import RATES

BUCKETS = (1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4, 0.001, 0.0025, 0.01, 0.05, 0.1, 0.25, 1.0, 5.0)  # seconds
MAX_RULES = 256
MODES = ("enforce", "shadow")
CHECKS = (
    "subjects",
    "secrets",
    "authority",
    "provenance",
    "honesty",
    "lessons",
)  # another's series starts when it runs
HOST_ACTIONS = ("grant", "revoke", "approve", "reject", "reveal", "protect", "forget", "erase")

_COUNTS = {
    "turns": "Turns seen.",
    "tool_calls": "Tool calls checked.",
    "answers": "Answers checked.",
    **{rate.part: f"{rate.meaning}." for rate in RATES.values()},
    "grants_expired": "Calls refused because their grant had expired.",
    "recipients_changed": "Calls refused because a recipient was not the one granted.",
    "lessons_applied": "Times that a lesson held or annotated an event.",
    "store_errors": "Events denied because the store could not be read or written.",
    "check_errors": "Events denied because a check raised an error, or the audit log could not be written.",
}
_COUNT_OF_RULE = {
    ("authority", "grant_expired"): "grants_expired",
    ("authority", "recipient_changed"): "recipients_changed",
    ("guard", "store_down"): "store_errors",
    ("guard", "session_lost"): "store_errors",
    ("guard", "check_failed"): "check_errors",
    ("guard", "audit_failed"): "check_errors",
}
_NO_VERDICT = Verdict("none", Action.ALLOW, "none", "")


class Series:
    """Every series that a dashboard or an alert reads exists from the start, at zero."""

    def __init__(self) -> None:
        labels = ["channel", "check", "action", "rule", "mode"]
        self._decisions = Counter("sixrail_decisions", "Events, by their strongest finding.", labels, registry=None)
        self._findings = Counter("sixrail_findings", "Findings; one event can have several.", labels, registry=None)
        self._host = Counter("sixrail_host_actions", "What the host application did.", ["kind"], registry=None)
        self._counts = {name: Counter(f"sixrail_{name}", doc, ["mode"], registry=None) for name, doc in _COUNTS.items()}
        self._latency = Histogram(
            "sixrail_check_duration_seconds", "Time in one check.", ["check"], buckets=BUCKETS, registry=None
        )
        self.pending = Gauge(
            "sixrail_approvals_pending",
            "Held calls that wait for an answer. Sum it over all workers.",
            multiprocess_mode="livesum",
            registry=None,
        )
        self._rules: set[str] = set()
        for mode in MODES:
            for counter in self._counts.values():
                counter.labels(mode)
            for channel in Channel:
                self.add_decisions(channel, (), mode, 0)
            self.add_decisions(Channel.TOOL_CALL, [Verdict("guard", Action.DENY, "store_down", "")], mode, 0)
        for kind in HOST_ACTIONS:
            self._host.labels(kind)
        for check in CHECKS:
            self._latency.labels(check)

    def add_decisions(self, channel: Channel, verdicts: Sequence[Verdict], mode: str, count: int) -> None:
        self._decisions.labels(channel.value, *self._labels(strongest(verdicts) or _NO_VERDICT), mode).inc(count)
        for verdict in verdicts:
            self._findings.labels(channel.value, *self._labels(verdict), mode).inc(count)
            if name := _COUNT_OF_RULE.get((verdict.check, verdict.rule)):
                self.add_count(name, mode, count)
            elif verdict.check == "lessons" and verdict.action is not Action.ALLOW:
                self.add_count("lessons_applied", mode, count)

    def add_count(self, name: str, mode: str, count: int) -> None:
        self._counts[name].labels(mode).inc(count)

    def add_host_actions(self, kind: str, count: int) -> None:
        self._host.labels(kind).inc(count)

    def add_latencies(self, check: str, per_bucket: Sequence[int], seconds: float) -> None:
        # prometheus_client has no public way to add many observations at once.
        histogram = self._latency.labels(check)
        histogram._sum.inc(seconds)
        for bucket, count in zip(histogram._buckets, per_bucket, strict=True):
            if count:
                bucket.inc(count)

    def collect(self) -> Iterable[Metric]:
        for each in (self._decisions, self._findings, self._host, *self._counts.values(), self._latency, self.pending):
            for family in each.collect():
                family.samples = [sample for sample in family.samples if not sample.name.endswith("_created")]
                yield family

    def _labels(self, verdict: Verdict) -> tuple[str, str, str]:
        if len(self._rules) < MAX_RULES:
            self._rules.add(verdict.rule)
        return verdict.check, verdict.action.value, verdict.rule if verdict.rule in self._rules else "other"
