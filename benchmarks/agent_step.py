"""What the guard adds to a step of a LangGraph agent: one model call, one tool call and a fresh 4 KB result."""

import asyncio
import itertools
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import langchain.agents
from langchain.agents.middleware import PIIMiddleware
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import create_model

from benchmarks.texts import text
from benchmarks.timing import duration, interleaved, print_table
from benchmarks.turns import store_urls
from sixrail import Guard
from sixrail.stores import Store, open_store
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import ScriptedModel, call

Drive = Callable[..., object]  # an agent, its input and its config
Clock = Callable[[], float]

STEPS = 8  # in a run; the run's input and answer are charged to them
BATCHES = 41
SIZE = 4096
KINDS = ("prose", "json", "logs", "code")
ANSWER = "The pages agree on the main points, and none of them needs anything more from you today."
ARMS = ("bare", "four PIIMiddlewares", "sixrail")


class Task(NamedTuple):
    """What the user asks for, and the call that the agent makes at each step. `{}` stands for a number."""

    request: str
    tool: str
    argument: str
    value: str


READING = Task("Read chapter {} of the handbook.", "read_page", "page", "{}")
OTHER_TASKS = {
    "a shell command": Task("Fix the build of release {}.", "bash", "command", "make part{}"),
    "a write": Task("Save a note on each page of chapter {}.", "save_note", "text", "Page {} needs no change."),
}


def results(count: int) -> Iterator[str]:
    return iter([text(KINDS[seed % len(KINDS)], SIZE, seed) for seed in range(count)])


def build(
    arm: str, pages: Iterator[str], steps: int, guard: Guard | None = None, task: Task = READING, **options: Any
) -> Any:
    def respond(**_: Any) -> str:
        return next(pages)

    schema = create_model(task.tool, **{task.argument: (str, ...)})
    tool = StructuredTool.from_function(respond, name=task.tool, description="Does what it says.", args_schema=schema)
    turns = itertools.count(1)

    def script(_: list[BaseMessage]) -> AIMessage | str:
        number = next(turns)
        arguments = {task.argument: task.value.format(number)}
        return call(task.tool, arguments, thought="I will go on.") if number % (steps + 1) else ANSWER

    scripted = ScriptedModel(script)
    if arm == "sixrail":
        return create_agent(scripted, [tool], guard=guard or Guard(), **options)
    if arm != "bare":
        kinds = ("email", "credit_card", "ip", "mac_address")
        options["middleware"] = [
            PIIMiddleware(kind, apply_to_output=True, apply_to_tool_results=True) for kind in kinds
        ]
    return langchain.agents.create_agent(scripted, [tool], **options)


def step_costs(
    drive: Drive, store: Store | None = None, clock: Clock = time.process_time, task: Task = READING
) -> list[str]:
    """With a store, each run is the first turn of a new thread on an in-memory checkpointer."""

    def contender(arm: str) -> Callable[[int], object]:
        options = {"checkpointer": InMemorySaver()} if store else {}
        agent = build(arm, results(BATCHES * STEPS), STEPS, Guard(store=store), task, **options)

        def run(number: int) -> object:
            thread = {"configurable": {"thread_id": uuid.uuid4().hex}} if store else None
            output = drive(agent, {"messages": [HumanMessage(task.request.format(number))]}, thread)
            if isinstance(output, dict) and any(vars(each).get("status") == "error" for each in output["messages"]):
                raise RuntimeError("a call was held, so its result was never checked")
            return output

        return run

    costs = interleaved({arm: contender(arm) for arm in ARMS}, [[number] for number in range(BATCHES)], clock)
    bare, peer, ours = (cost / STEPS for cost in costs.values())
    ratio = f"{(peer - bare) / (ours - bare):.1f}x" if ours > bare else "n/a"
    return [duration(bare), duration(peer - bare), duration(ours - bare), ratio]


def main() -> None:
    columns = ["bare", "four PIIMiddlewares add", "sixrail adds", "less by"]
    with asyncio.Runner() as loop, store_urls(None) as urls:
        drives: dict[str, Drive] = {
            "invoke": lambda agent, *given: agent.invoke(*given),
            "ainvoke": lambda agent, *given: loop.run(agent.ainvoke(*given)),
            "stream tokens": lambda agent, *given: list(agent.stream(*given, stream_mode="messages")),
        }
        rows = [[name, *step_costs(drive)] for name, drive in drives.items()]
        rows += [[f"invoke, {name}", *step_costs(drives["invoke"], task=task)] for name, task in OTHER_TASKS.items()]
        print_table("Overhead of a LangGraph step with a 4 KB result (CPU time)", ["Step", *columns], rows)
        rows = []
        for store_name, url in urls.items():
            with closing(open_store(url, key="a passphrase for benchmarks")) as store:
                rows += [
                    [store_name, name, *step_costs(each, store, time.perf_counter)] for name, each in drives.items()
                ]
        print_table("The same on a checkpointed thread (wall time)", ["Guard's store", "Step", *columns], rows)


if __name__ == "__main__":
    main()
