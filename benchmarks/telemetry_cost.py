"""What each observer adds to a guarded step: an input, a call, its 4 KB result and an answer."""

import tempfile
from collections.abc import Callable, Sequence
from itertools import count

from opentelemetry.sdk.trace import TracerProvider
from prometheus_client import CollectorRegistry

from benchmarks.texts import text
from benchmarks.timing import duration, interleaved, print_table
from sixrail import Guard
from sixrail.audit import AuditLog
from sixrail.records import Observer
from sixrail.telemetry import Metrics, Traces

ROUNDS, BATCH = 60, 10


def stepper(observers: Sequence[Observer]) -> Callable[[str], None]:
    guard, numbers = Guard(observers=observers), count()

    def step(result: str) -> None:
        number = next(numbers)
        session = guard.session(number // 10)
        session.check("input", f"What does document {number} say?")
        session.check_call("get_document", {"id": number}, call_id=f"call-{number}")
        session.check_result(f"call-{number}", result)
        session.check("answer", "It is about the plan for the next quarter.")

    return step


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        setups: dict[str, list[Observer]] = {
            "warm-up": [],  # whoever meets a text first pays for the caches that the others then share
            "none": [],
            "Metrics, and Traces with no provider": [Metrics(CollectorRegistry()), Traces()],
            "AuditLog": [AuditLog(f"{folder}/one")],
            "those three": [Metrics(CollectorRegistry()), Traces(), AuditLog(f"{folder}/all")],
            "Traces, every span recorded by the SDK": [Traces(TracerProvider())],
        }
        batches = ([text("prose", 4000, turn * BATCH + each) for each in range(BATCH)] for turn in range(ROUNDS))
        times = interleaved({name: stepper(observers) for name, observers in setups.items()}, batches)
    del times["warm-up"]
    bare = times["none"]
    rows = [[name, duration(t), f"{(t - bare) * 1e6:+.0f} µs", f"{t / bare - 1:+.1%}"] for name, t in times.items()]
    print_table("Telemetry on a guarded step (target: under 10%)", ["Observers", "Step", "Added", "Share"], rows)


if __name__ == "__main__":
    main()
