"""What the guard adds to a step of a LangGraph agent: one model call, one tool call and a fresh 4 KB result."""

import asyncio
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import langchain.agents
from langchain.agents.middleware import PIIMiddleware
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from texts import text
from timing import duration, interleaved, print_table

from sixrail import Guard
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import ScriptedModel, call

STEPS = 8  # in a run; the run's input and answer are charged to them
BATCHES = 41
SIZE = 4096
KINDS = ("prose", "json", "logs", "code")
ANSWER = "The pages agree on the main points, and none of them needs anything more from you today."
ARMS = ("bare", "four PIIMiddlewares", "sixrail")


def results(count: int) -> Iterator[str]:
    return iter([text(KINDS[seed % len(KINDS)], SIZE, seed) for seed in range(count)])


def build(arm: str, pages: Iterator[str], steps: int) -> Any:
    def read_page(number: int) -> str:
        """Read a page of the handbook."""
        return next(pages)

    turns = itertools.count(1)

    def script(_: list[BaseMessage]) -> AIMessage | str:
        number = next(turns)
        return call("read_page", {"number": number}, thought="I will read on.") if number % (steps + 1) else ANSWER

    model = ScriptedModel(script)
    if arm == "sixrail":
        return create_agent(model, [read_page], guard=Guard())
    kinds = ("email", "credit_card", "ip", "mac_address") if arm != "bare" else ()
    middleware = [PIIMiddleware(kind, apply_to_output=True, apply_to_tool_results=True) for kind in kinds]
    return langchain.agents.create_agent(model, [read_page], middleware=middleware)


def step_costs(drive: Callable[[Any, dict[str, Any]], object]) -> dict[str, float]:
    def contender(arm: str) -> Callable[[str], object]:
        agent = build(arm, results(BATCHES * STEPS), STEPS)
        return lambda request: drive(agent, {"messages": [HumanMessage(request)]})

    requests = [[f"Read chapter {number} of the handbook."] for number in range(BATCHES)]
    return {arm: cost / STEPS for arm, cost in interleaved({arm: contender(arm) for arm in ARMS}, requests).items()}


def overhead() -> None:
    rows = []
    with asyncio.Runner() as loop:
        for name, drive in {
            "invoke": lambda agent, given: agent.invoke(given),
            "ainvoke": lambda agent, given: loop.run(agent.ainvoke(given)),
            "stream tokens": lambda agent, given: list(agent.stream(given, stream_mode="messages")),
        }.items():
            bare, peer, ours = step_costs(drive).values()
            ratio = f"{(peer - bare) / (ours - bare):.1f}x" if ours > bare else "n/a"
            rows.append([name, duration(bare), duration(peer - bare), duration(ours - bare), ratio])
    header = ["Agent step, 4 KB result", "bare", "four PIIMiddlewares add", "sixrail adds", "less by"]
    print_table("Overhead of a LangGraph agent step (CPU time, scripted model)", header, rows)


def main() -> None:
    overhead()


if __name__ == "__main__":
    main()
