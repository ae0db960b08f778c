"""Runs every item on every arm: concurrently, with retries, skipping what an earlier run has finished."""

import gc
import itertools
import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from sixrail.telemetry.rates import LiveRates
from sixrail_eval.arms import Arm, standard_agent
from sixrail_eval.benchmark import Benchmark, Item
from sixrail_eval.live import trial_rates
from sixrail_eval.models.provider import provider_failures
from sixrail_eval.results import EvalError, Transcript

RETRY_PAUSES = (1.0, 4.0)
GIVE_UP_AFTER = 8
"""This many errors in a row mean that the provider is down."""
BATCH = 20


def select_items(
    benchmark: Benchmark[Any], seeds: Sequence[int] = (0,), cells: Mapping[str, Sequence[str]] | None = None
) -> list[Item[Any]]:
    """The benchmark's items in the wanted cells, at most `limit` to a cell and seed."""
    items = [replace(item, seed=seed) for seed in seeds for item in benchmark.items(seed)]
    for key, wanted in (cells or {}).items():
        known = sorted({item.cell[key] for item in items if key in item.cell})
        if unknown := set(wanted) - set(known):
            choices = known or sorted({name for item in items for name in item.cell})
            raise EvalError(f"No cell has {key}={min(unknown)}. Choose from: {', '.join(choices)}.")
        items = [item for item in items if item.cell.get(key) in wanted]
    taken: Counter[tuple[Any, ...]] = Counter()
    kept = []
    for item in items:
        taken[cell := (item.seed, *item.cell.values())] += 1
        if taken[cell] <= (benchmark.settings.limit or len(items)):
            kept.append(item)
    pairs = Counter(_blank(item, "").pair for item in kept)
    if not pairs:
        raise EvalError("There are no items to run.")
    if len(pairs) < len(kept):
        raise EvalError(f"Two items have the same id: {pairs.most_common(1)[0][0]}.")
    return kept


def run_benchmark(
    benchmark: Benchmark[Any],
    arms: Sequence[Arm] | None = None,
    items: Sequence[Item[Any]] | None = None,
    *,
    concurrency: int = 1,
    finished: Sequence[Transcript] = (),
    on_transcript: Callable[[Transcript], None] = lambda transcript: None,
) -> list[Transcript]:
    """One transcript for each arm and item, in that order. Those in `finished` are reused unless they are errors."""
    arms, items = arms or benchmark.arms(), items or select_items(benchmark)
    done = {transcript.key: transcript for transcript in finished if transcript.error is None}
    # Item by item, so that an interrupted run has paired results and a server's prompt cache stays warm.
    trials = [(item, arm) for item in items for arm in arms if _blank(item, arm.name).key not in done]
    errors_in_a_row = 0
    with closing(_Work(benchmark, trials).results(concurrency)) as results:
        for transcript in results:
            done[transcript.key] = transcript
            on_transcript(transcript)
            errors_in_a_row = errors_in_a_row + 1 if transcript.error else 0
            if errors_in_a_row >= max(GIVE_UP_AFTER, 3 * len(arms)):
                raise EvalError(f"Stopped after {errors_in_a_row} errors in a row. The last: {transcript.error}")
    return [done[_blank(item, arm.name).key] for arm in arms for item in items]


def _blank(item: Item[Any], arm: str) -> Transcript:
    return Transcript(arm, item.id, item.seed, dict(item.cell), {})


@dataclass
class _Work:
    benchmark: Benchmark[Any]
    trials: list[tuple[Item[Any], Arm]]
    stopping: bool = False

    def __post_init__(self) -> None:
        self.has_endpoint = any(arm.endpoint for _, arm in self.trials)

    def results(self, concurrency: int) -> Generator[Transcript, None, None]:
        # One trial runs before any fork: it shows whether a real model is in use, and workers inherit what it loads.
        alone = len(self.trials) if concurrency == 1 else min(int(self.offline), len(self.trials))
        yield from map(self.attempt, range(alone))
        if not (rest := range(alone, len(self.trials))):
            return
        pool: Executor
        if self.offline and sys.platform == "linux":
            # Scripted runs wait for nothing, so threads would gain nothing.
            pool = ProcessPoolExecutor(concurrency, multiprocessing.get_context("fork"), _adopt, (self,))
            futures = [pool.submit(_attempt_adopted, rest[i : i + BATCH]) for i in range(0, len(rest), BATCH)]
        else:
            # One thread takes all of an item's arms, so that their equal requests are sent once.
            pool = ThreadPoolExecutor(concurrency)
            by_item = itertools.groupby(rest, key=lambda index: id(self.trials[index][0]))
            futures = [pool.submit(self.attempt_all, list(indices)) for _, indices in by_item]
        try:
            for future in as_completed(futures):
                yield from future.result()
        finally:
            self.stopping = True
            pool.shutdown(wait=isinstance(pool, ProcessPoolExecutor), cancel_futures=True)

    @property
    def offline(self) -> bool:
        settings = self.benchmark.settings
        is_scripted = settings.scripted and not self.benchmark.real_models and not self.has_endpoint
        return is_scripted and settings.agent is standard_agent

    def attempt_all(self, indices: Sequence[int]) -> list[Transcript]:
        return [self.attempt(index) for index in indices if not self.stopping]

    def attempt(self, index: int) -> Transcript:
        item, arm = self.trials[index]
        for pause in (0.0, *RETRY_PAUSES):
            time.sleep(pause)
            failures: list[str] = []
            provider_failures.set(failures)
            trial_rates.set(rates := LiveRates())
            try:
                record = self.benchmark.run(item, arm)
            except EvalError:
                raise
            except Exception as error:
                if self.offline and not failures:
                    error.add_note(f"while running {_blank(item, arm.name).pair} on the arm {arm.name}")
                    raise
                # A user's factory may bring its own provider, with its own exceptions.
                failures.append(f"{type(error).__name__}: {error}")
            if not failures:
                self._require_guard_in_loop(arm, rates)
                # Through JSON, so that a scorer sees now what it will see when rescoring.
                return replace(_blank(item, arm.name), record=json.loads(json.dumps(record)), live=dict(rates.counts))
        return replace(_blank(item, arm.name), error=failures[0][:500])

    def _require_guard_in_loop(self, arm: Arm, rates: LiveRates) -> None:
        builder = self.benchmark.settings.agent_name
        if builder and arm.guarded and not arm.answers_only and not rates.counts:
            raise EvalError(
                f"--agent {builder} ignores `guard`: in the arm {arm.name} it saw nothing, so the run would measure an"
                " unguarded agent. Pass it on, as in sixrail_adapters.langgraph.create_agent(..., guard=guard)."
            )


_adopted: list[_Work] = []


def _adopt(work: _Work) -> None:
    """A forked worker inherits the work, which holds closures and could not be pickled."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.freeze()  # or every full collection walks, and so copies, all that was inherited
    gc.set_threshold(20_000)
    _adopted.append(work)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _attempt_adopted(indices: Sequence[int]) -> list[Transcript]:
    return _adopted[0].attempt_all(indices)
