"""What the guard adds to a step of a LangGraph agent: one model call, one tool call and a fresh 4 KB result."""

import asyncio
import gc
import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import langchain.agents
from langchain.agents.middleware import PIIMiddleware
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver

from benchmarks.texts import text
from benchmarks.timing import duration, interleaved, print_table
from sixrail import Guard
from sixrail_adapters.langgraph import GuardedGraph, create_agent, graph, model, tools
from sixrail_eval.models import ScriptedModel, call

STEPS = 8  # in a run; the run's input and answer are charged to them
BATCHES = 41
LATER_TURNS = 11
THREAD = {"configurable": {"thread_id": "long"}}
SIZE = 4096
KINDS = ("prose", "json", "logs", "code")
ANSWER = "The pages agree on the main points, and none of them needs anything more from you today."
ARMS = ("bare", "four PIIMiddlewares", "sixrail")


def results(count: int) -> Iterator[str]:
    return iter([text(KINDS[seed % len(KINDS)], SIZE, seed) for seed in range(count)])


def build(arm: str, pages: Iterator[str], steps: int, guard: Guard | None = None, **options: Any) -> Any:
    def read_page(number: int) -> str:
        """Read a page of the handbook."""
        return next(pages)

    turns = itertools.count(1)

    def script(_: list[BaseMessage]) -> AIMessage | str:
        number = next(turns)
        return call("read_page", {"number": number}, thought="I will read on.") if number % (steps + 1) else ANSWER

    scripted = ScriptedModel(script)
    if arm == "sixrail":
        return create_agent(scripted, [read_page], guard=guard or Guard(), **options)
    kinds = ("email", "credit_card", "ip", "mac_address") if arm != "bare" else ()
    middleware = [PIIMiddleware(kind, apply_to_output=True, apply_to_tool_results=True) for kind in kinds]
    return langchain.agents.create_agent(scripted, [read_page], middleware=middleware, **options)


def step_costs(drive: Callable[[Any, dict[str, Any]], object]) -> dict[str, float]:
    def contender(arm: str) -> Callable[[str], object]:
        agent = build(arm, results(BATCHES * STEPS), STEPS)
        return lambda request: drive(agent, {"messages": [HumanMessage(request)]})

    requests = [[f"Read chapter {number} of the handbook."] for number in range(BATCHES)]
    return {arm: cost / STEPS for arm, cost in interleaved({arm: contender(arm) for arm in ARMS}, requests).items()}


def overhead() -> None:
    rows = []

    def add(name: str, drive: Callable[[Any, dict[str, Any]], object]) -> None:
        bare, peer, ours = step_costs(drive).values()
        ratio = f"{(peer - bare) / (ours - bare):.1f}x" if ours > bare else "n/a"
        rows.append([name, duration(bare), duration(peer - bare), duration(ours - bare), ratio])

    add("invoke", lambda agent, given: agent.invoke(given))
    with patch("sixrail_adapters.langgraph.agent.run_lone_calls_in_place"):  # a saving that is no part of a check
        add("invoke, keeping ToolNode's thread", lambda agent, given: agent.invoke(given))
    with asyncio.Runner() as loop:
        add("ainvoke", lambda agent, given: loop.run(agent.ainvoke(given)))
    add("stream tokens", lambda agent, given: list(agent.stream(given, stream_mode="messages")))
    header = ["Agent step, 4 KB result", "bare", "four PIIMiddlewares add", "sixrail adds", "less by"]
    print_table("Overhead of a LangGraph agent step (CPU time, scripted model)", header, rows)


def turn_costs(turns: int) -> dict[str, float]:
    """The cost of the next few turns of a thread that has had `turns` already, each with a call and a 4 KB result."""
    pages = list(results(turns))
    history: list[BaseMessage] = []
    for number, page in enumerate(pages):
        made = {"name": "read_page", "args": {"number": number}, "id": f"past_{number}"}
        history += HumanMessage(f"Read page {number}."), AIMessage("", tool_calls=[made])
        history += ToolMessage(page, tool_call_id=f"past_{number}"), AIMessage(ANSWER)
    spent = Meter()

    def contender(arm: str) -> Callable[[str], object]:
        agent = build(arm, results(LATER_TURNS + 1), 1, checkpointer=InMemorySaver())
        agent.invoke({"messages": [*history, HumanMessage("I am ana@example.com.")]}, THREAD)
        return lambda request: agent.invoke({"messages": [HumanMessage(request)]}, THREAD, durability="exit")

    contenders = {arm: contender(arm) for arm in ("bare", "sixrail")}
    with spent:
        costs = interleaved(contenders, [[f"Read on from {number}."] for number in range(LATER_TURNS)])
    return costs | {"own": spent.seconds / LATER_TURNS}


class Meter:
    """CPU time inside the guard's entry points. At turn 1,000 it is less than the noise in LangGraph's own."""

    POINTS = (
        (GuardedGraph, "_enter"),
        (graph, "reveal"),
        (model.GuardedModel, "_start"),
        (model._Request, "take"),
        (tools._Step, "start"),
        (tools._Step, "finish"),
    )

    def __init__(self) -> None:
        self.seconds = 0.0
        self._patches = ExitStack()

    def __enter__(self) -> None:
        gc.disable()  # a collection of LangGraph's objects would be charged to whoever set it off
        self._patches.callback(gc.enable)
        for owner, name in self.POINTS:
            self._patches.enter_context(patch.object(owner, name, self._timed(getattr(owner, name))))

    def __exit__(self, *_: object) -> None:
        self._patches.close()

    def _timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*args: Any) -> Any:
            began = time.thread_time()
            result = function(*args)
            self.seconds += time.thread_time() - began
            return result

        return timed


def growth() -> None:
    rows = [[f"{turns:,}", *map(duration, turn_costs(turns).values())] for turns in (30, 1000)]
    header = ["Turn", "bare", "with sixrail", "of which inside sixrail"]
    print_table("A turn of a long LangGraph thread (CPU time, in-memory checkpointer)", header, rows)


def main() -> None:
    overhead()
    growth()


if __name__ == "__main__":
    main()
