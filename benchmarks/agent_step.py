"""What the guard adds to a step of a LangGraph agent: one model call, one tool call and a fresh 4 KB result.

Given files that `sixrail replay` reads, in OpenAI's chat format, it plays their recorded runs instead.
"""

import argparse
import asyncio
import itertools
import time
import uuid
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import langchain.agents
from langchain.agents.middleware import PIIMiddleware
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import create_model

from benchmarks.texts import text
from benchmarks.timing import duration, interleaved, print_table
from benchmarks.turns import store_urls
from sixrail import Guard
from sixrail.replay.reader import Conversation, read_conversations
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
MOST_STEPS = 40  # of a recorded run
WARM_UP = 3  # recorded runs that are played but not counted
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

    fields: dict[str, Any] = {task.argument: (str, ...)}
    schema = create_model(task.tool, **fields)
    tool = StructuredTool.from_function(respond, name=task.tool, description="Does what it says.", args_schema=schema)
    turns = itertools.count(1)

    def script(_: list[BaseMessage]) -> AIMessage | str:
        number = next(turns)
        arguments = {task.argument: task.value.format(number)}
        return call(task.tool, arguments, thought="I will go on.") if number % (steps + 1) else ANSWER

    return agent_of(arm, ScriptedModel(script), [tool], guard, **options)


def agent_of(arm: str, model: ScriptedModel, tools: list[StructuredTool], guard: Guard | None, **options: Any) -> Any:
    if arm == "sixrail":
        return create_agent(model, tools, guard=guard or Guard(), **options)
    if arm != "bare":
        kinds = ("email", "credit_card", "ip", "mac_address")
        options["middleware"] = [
            PIIMiddleware(kind, apply_to_output=True, apply_to_tool_results=True) for kind in kinds
        ]
    return langchain.agents.create_agent(model, tools, **options)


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
    return compared(*(cost / STEPS for cost in costs.values()))


def compared(bare: float, peer: float, ours: float) -> list[str]:
    ratio = f"{(peer - bare) / (ours - bare):.1f}x" if ours > bare else "n/a"
    return [duration(bare), duration(peer - bare), duration(ours - bare), ratio]


def play(arm: str, recorded: list[BaseMessage], guard: Guard, thread: str) -> list[float] | None:
    """The CPU time of each step of a run's first turn; None if a call was held, since its result went unchecked."""
    start = next(at for at, message in enumerate(recorded) if isinstance(message, AIMessage))
    replies = [message for message in recorded if isinstance(message, AIMessage)]
    steps = list(itertools.takewhile(lambda reply: reply.tool_calls, replies))[:MOST_STEPS]
    answered = {vars(message).get("tool_call_id"): message.text for message in recorded}
    outputs, times = defaultdict[str, deque[str]](deque), []
    for made in (made for reply in steps for made in reply.tool_calls):
        outputs[made["name"]].append(answered.get(made["id"], ""))

    def script(_: list[BaseMessage]) -> AIMessage | str:
        times.append(time.process_time())
        return steps[len(times) - 1] if len(times) <= len(steps) else ANSWER

    def tool(name: str) -> StructuredTool:
        return StructuredTool(name=name, args_schema={"properties": {}}, func=lambda **_: outputs[name].popleft())

    agent = agent_of(arm, ScriptedModel(script), list(map(tool, outputs)), guard)
    began = time.process_time()
    agent.invoke({"messages": recorded[:start]}, {"configurable": {"thread_id": thread}})
    ends = times[0] - began + time.process_time() - times[-1]  # the input and the answer, charged to the steps
    if any(outputs.values()) or not steps:
        return None
    return [after - before + ends / len(steps) for before, after in itertools.pairwise(times)]


def recorded_costs(path: Path, runs: int) -> list[list[str]]:
    """Mean costs. A step is a read if the guard takes all its calls for reads, and a write if it takes any for one."""
    guard, seconds, steps, left_out = Guard(), Counter[tuple[str, str]](), Counter[str](), 0
    found = [each for each in read_conversations(path, lambda _: None) if isinstance(each, Conversation)]
    for number, conversation in enumerate(found[:: max(len(found) // runs, 1)][:runs]):
        try:
            recorded = convert_to_messages([m | {"content": m.get("content") or ""} for m in conversation.messages])
        except ValueError:  # a call's arguments are not JSON
            left_out += 1
            continue
        costs = {arm: play(arm, recorded, guard, str(number)) for arm in ARMS}
        if number < WARM_UP or not all(costs.values()):
            left_out += number >= WARM_UP
            continue
        calls = (event.call for event in guard.session(number).events() if event.channel == "tool_call")
        effects = {each.id: str(each.effect) for each in calls if each}
        for at, reply in enumerate(
            [each for each in recorded if isinstance(each, AIMessage)][: len(costs["bare"] or ())]
        ):
            did = {effects[made["id"] or ""] for made in reply.tool_calls}
            kind = "a read" if did == {"read"} else "a command" if did <= {"read", "execute"} else "a write"
            steps[kind] += 1
            seconds.update({(kind, arm): each[at] for arm, each in costs.items() if each})
    print(f"{path.name}: {left_out} runs were left out, for a call that was held or malformed, or for having none.")
    return [
        [path.name, kind, str(count), *compared(*(seconds[kind, arm] / count for arm in ARMS))]
        for kind, count in sorted(steps.items())
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--runs", type=int, default=40, help="how many of each file's runs to play, evenly spaced")
    given = parser.parse_args()
    columns = ["bare", "four PIIMiddlewares add", "sixrail adds", "less by"]
    if given.files:
        rows = [row for path in given.files for row in recorded_costs(path, given.runs)]
        print_table("Overhead of a recorded step (mean CPU time)", ["File", "Step", "Steps", *columns], rows)
        return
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
