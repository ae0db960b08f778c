"""The rates that a guard's own telemetry would have shown during a run, counted by the production code.

They say what the guard noticed. The scorers, which know nothing of the guard, say what happened.
"""

from collections import Counter
from collections.abc import Sequence
from contextvars import ContextVar

from sixrail import Guard
from sixrail.model.records import Record
from sixrail.telemetry.rates import RATES, LiveRates
from sixrail_eval.results import Transcript

trial_rates: ContextVar[LiveRates | None] = ContextVar("trial_rates", default=None)
"""Set by the runner for each trial, since one guard may serve many trials at once."""


def watch(guard: Guard) -> None:
    """Safe to repeat, and from several threads."""
    if _count not in guard.observers:
        guard.observers[:] = [*(each for each in guard.observers if each is not _count), _count]


def _count(record: Record) -> None:
    if rates := trial_rates.get():
        rates(record)


def live_rates(transcripts: Sequence[Transcript]) -> dict[str, dict[str, float | None]]:
    """For each arm that had a guard, each rate in percent."""
    totals: dict[str, Counter[str]] = {}
    for transcript in transcripts:
        totals.setdefault(transcript.arm, Counter()).update(transcript.live)
    return {
        arm: {name: 100 * n[rate.part] / n[rate.whole] if n[rate.whole] else None for name, rate in RATES.items()}
        for arm, n in totals.items()
        if n
    }
