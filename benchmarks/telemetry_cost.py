"""What each observer adds to a guarded step with a 4 KB result: a LangGraph agent's, and the library's alone."""

import tempfile
from collections.abc import Callable
from itertools import count

from opentelemetry.sdk.trace import TracerProvider
from prometheus_client import CollectorRegistry

from benchmarks import agent_step
from benchmarks.texts import text
from benchmarks.timing import duration, interleaved, print_table
from sixrail import Guard
from sixrail.audit import AuditLog
from sixrail.model.records import Observer
from sixrail.telemetry import Metrics, Traces

ROUNDS, BATCH = 60, 8


def library_steps(guard: Guard) -> Callable[[list[str]], object]:
    """Each is an input, a call, its result and an answer."""
    numbers = count()

    def step(result: str) -> None:
        number = next(numbers)
        session = guard.session(number // 10)
        session.check("input", f"What does document {number} say?")
        session.check_call("get_document", {"id": number}, call_id=f"call-{number}")
        session.check_result(f"call-{number}", result)
        session.check("answer", "It is about the plan for the next quarter.")

    return lambda results: list(map(step, results))


def agent_steps(guard: Guard) -> Callable[[list[str]], object]:
    """Each is a model call with its reasoning, a tool call and its result. They share a run's input and answer."""
    pages: list[str] = []
    agent = agent_step.build("sixrail", iter(pages.pop, None), BATCH, guard)

    def run(results: list[str]) -> None:
        pages.extend(results)
        agent.invoke({"messages": [("user", "Read the next chapter of the handbook.")]})

    return run


def compare(title: str, steps: Callable[[Guard], Callable[[list[str]], object]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tracer = TracerProvider().get_tracer("floor")
        setups: dict[str, list[Observer]] = {
            "warm-up": [],  # whoever meets a text first pays for the caches that the others then share
            "none": [],
            "Metrics, and Traces with no provider": [Metrics(CollectorRegistry()), Traces()],
            "AuditLog": [AuditLog(f"{folder}/one")],
            "those three": [Metrics(CollectorRegistry()), Traces(), AuditLog(f"{folder}/all")],
            "Traces, every span recorded by the SDK": [Traces(TracerProvider())],
            "floor: an empty span for each check": [lambda _: tracer.start_span("check").end()],
        }
        batches = ([[text("prose", 4000, turn * BATCH + each) for each in range(BATCH)]] for turn in range(ROUNDS))
        runs = interleaved({name: steps(Guard(observers=each)) for name, each in setups.items()}, batches)
    times = {name: seconds / BATCH for name, seconds in runs.items() if name != "warm-up"}
    bare = times["none"]
    rows = [[name, duration(t), f"{(t - bare) * 1e6:+.0f} µs", f"{t / bare - 1:+.1%}"] for name, t in times.items()]
    print_table(title, ["Observers", "Step", "Added", "Share"], rows)


def main() -> None:
    compare("Telemetry on a guarded LangGraph step (target: under 10%)", agent_steps)
    compare("Telemetry on the library's checks alone", library_steps)


if __name__ == "__main__":
    main()
