"""Count records for Prometheus. Records are added to plain tallies, which reach the series when they are read."""

import atexit
import os
import threading
import time
import weakref
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from prometheus_client import REGISTRY, CollectorRegistry, Metric, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead

from sixrail.model.events import Channel
from sixrail.model.forks import ForkAware
from sixrail.model.records import Record, Verdict
from sixrail.telemetry.rates import Percentages, RateCounter, percentages
from sixrail.telemetry.series import BUCKETS, MODES, Series

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
WORKERS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
FLUSH_SECONDS = 0.25  # how far behind another worker's counts can be

_BATCH = 16
_MAX_TALLIES = 1024
_BOUNDS = [round(bound * 1e9) for bound in BUCKETS]


class Metrics:
    """An observer that counts in a Prometheus registry, by default the global one. Guards may share a registry."""

    def __init__(self, registry: CollectorRegistry | None = None) -> None:
        self.registry = REGISTRY if registry is None else registry
        with _lock:
            if self.registry not in _tallies:
                tallies = _Tallies()
                self.registry.register(tallies)
                _tallies[self.registry] = tallies
            self._add = _tallies[self.registry].add

    def __call__(self, record: Record) -> None:
        self._add(record)


def render_metrics(registry: CollectorRegistry | None = None) -> bytes:
    """The body for /metrics, of type `CONTENT_TYPE`. With PROMETHEUS_MULTIPROC_DIR set, it sums all the workers."""
    return generate_latest(_summed(registry))


def live_rates(registry: CollectorRegistry | None = None) -> Percentages:
    """The three rates since the process started, over all workers."""
    counts: Counter[str] = Counter()
    for family in _summed(registry).collect():
        counts[family.name.removeprefix("sixrail_")] += int(sum(sample.value for sample in family.samples))
    return percentages(counts)


def _summed(registry: CollectorRegistry | None) -> CollectorRegistry:
    if WORKERS_FOLDER in os.environ:
        with _lock:
            for tallies in _tallies.values():
                tallies.flush()
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return REGISTRY if registry is None else registry


def forget_dead_workers() -> None:
    """A dead worker's held calls never lapse, so its share of `approvals_pending` would stay for good."""
    for file in Path(os.environ[WORKERS_FOLDER]).glob("gauge_livesum_*.db"):
        try:
            os.kill(pid := int(file.stem.rpartition("_")[2]), 0)
        except (ProcessLookupError, PermissionError):
            with suppress(FileNotFoundError):  # another worker was first
                mark_process_dead(pid)  # type: ignore[no-untyped-call]


class _Tallies(ForkAware):
    _needs_flusher: bool
    _waiting: dict[int, int]  # when held calls lapse -> those held here less those answered here
    _clock_offset: float  # the guard's clock less the monotonic one

    def __init__(self) -> None:
        self._series = Series()
        self._start()
        self.watch_forks()

    def add(self, record: Record) -> None:
        """Counting a batch costs a fraction of counting each record between two checks, on a cold processor cache."""
        self._queue.append(record)
        if record.facts:
            with self._lock:
                self._note_approvals(record)
        if len(self._queue) >= _BATCH or self._needs_flusher:
            with self._lock:
                self._count_queued()
                if len(self._decisions) > _MAX_TALLIES:
                    self.flush()
                if self._needs_flusher:
                    self._start_flusher()

    def flush(self) -> None:
        with self._lock:
            self._count_queued()
            series = self._series
            for (channel, shadow, verdicts), count in self._decisions.items():
                series.add_decisions(channel, verdicts, MODES[shadow], count)
            for mode, counts in zip(MODES, self._counts, strict=True):
                for name, count in counts.items():
                    series.add_count(name, mode, count)
            for kind, count in self._host.items():
                series.add_host_actions(kind, count)
            for check, tally in self._latencies.items():
                series.add_latencies(check, tally[:-1], tally[-1] / 1e9)
            self._clear()
            now = time.monotonic() + self._clock_offset
            self._waiting = {until: count for until, count in self._waiting.items() if count and until > now}
            series.pending.set(sum(self._waiting.values()))

    def collect(self) -> Iterable[Metric]:
        with self._lock:
            self.flush()
            return list(self._series.collect())

    def describe(self) -> Iterable[Metric]:
        return self.collect()

    def after_fork(self, *, in_child: bool) -> None:
        if in_child:
            self._start()
        else:
            self._lock.release()

    def before_fork(self) -> None:
        """A flush in progress holds prometheus_client's own locks, which the child could never take."""
        self._lock.acquire()

    def _count_queued(self) -> None:
        queue, decisions, latencies, counts_of = self._queue, self._decisions, self._latencies, self._rates.counts_of
        for _ in range(len(queue)):
            record = queue.popleft()
            if record.channel is None:
                self._host[record.kind] += 1
                continue
            decisions[record.channel, record.shadow, tuple(record.verdicts)] += 1
            for name in counts_of(record):
                self._counts[record.shadow][name] += 1
            for check, start, end in record.timings:
                tally, took = latencies[check], end - start
                tally[bisect_left(_BOUNDS, took)] += 1
                tally[-1] += took

    def _start(self) -> None:
        self._queue: deque[Record] = deque()
        self._lock = threading.RLock()
        self._rates = RateCounter()
        self._waiting, self._clock_offset = {}, 0.0
        self._needs_flusher = WORKERS_FOLDER in os.environ
        self._clear()

    def _clear(self) -> None:
        self._decisions: defaultdict[tuple[Channel, bool, tuple[Verdict, ...]], int] = defaultdict(int)
        self._counts: list[defaultdict[str, int]] = [defaultdict(int) for _ in MODES]
        self._host: defaultdict[str, int] = defaultdict(int)
        self._latencies: defaultdict[str, list[int]] = defaultdict(lambda: [0] * (len(_BOUNDS) + 2))  # then their sum

    def _note_approvals(self, record: Record) -> None:
        """A worker that answers another's held call counts minus one until that would lapse, so the sum is right."""
        self._clock_offset = record.time - time.monotonic()
        for fact, change in (("waits_until", 1), ("ends_wait", -1)):
            if fact in record.facts:
                until = int(record.facts[fact]) + 1
                self._waiting[until] = self._waiting.get(until, 0) + change

    def _start_flusher(self) -> None:
        """Another worker may be the one that is scraped, and it sees only what is in the shared files."""

        def keep_flushing() -> None:
            while True:
                time.sleep(FLUSH_SECONDS)
                self.flush()

        threading.Thread(target=keep_flushing, name="sixrail-metrics", daemon=True).start()
        atexit.register(self.flush)
        self._needs_flusher = False


_tallies: weakref.WeakKeyDictionary[CollectorRegistry, _Tallies] = weakref.WeakKeyDictionary()
_lock = threading.Lock()
