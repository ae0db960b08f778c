"""What the guard adds to turn 1,000 of a LangGraph thread against turn 30, net of LangGraph's own growth."""

import gc
import statistics
import time
from collections.abc import Callable
from typing import Any

from langchain.agents.middleware import before_model
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver

from benchmarks.agent_step import ANSWER, build, results
from benchmarks.timing import duration, print_table

THREAD = {"configurable": {"thread_id": "long"}}
WINDOW = 20  # turns timed on one thread, half of them before the turn that is named
THREADS = 5


def history(turns: int) -> list[BaseMessage]:
    messages: list[BaseMessage] = [HumanMessage("I am ana@example.com."), AIMessage("Hello.")]
    for number, page in enumerate(results(turns)):
        made = {"name": "read_page", "args": {"page": str(number)}, "id": f"past_{number}"}
        messages += HumanMessage(f"Read page {number}."), AIMessage("", tool_calls=[made])
        messages += ToolMessage(page, tool_call_id=f"past_{number}"), AIMessage(ANSWER)
    return messages


def thread(arm: str, turns: int, options: dict[str, Any]) -> Callable[[], float]:
    """A function that plays the thread's next turn, a call with a 4 KB result and an answer, and gives its CPU time."""
    saver = InMemorySaver()
    agent = build(arm, results(WINDOW + 2), 1, checkpointer=saver, **options)

    def turn(*messages: BaseMessage) -> float:
        for key in [key for key in saver.blobs if key[2] == "messages"][:-1]:
            del saver.blobs[key]  # or the time goes into fresh memory for a copy of the thread at each turn
        gc.collect(0)
        began = time.process_time()
        agent.invoke({"messages": [*messages, HumanMessage("Read on.")]}, THREAD, durability="exit")
        return time.process_time() - began

    turn(*history(turns - WINDOW // 2))
    turn()
    return turn


def bare_and_added(turns: int, options: dict[str, Any]) -> tuple[float, float]:
    """Medians over pairs of turns, in which each side goes first in turn."""
    bare, guarded = [], []
    for _ in range(THREADS):
        sides = [(thread("bare", turns, options), bare), (thread("sixrail", turns, options), guarded)]
        for _ in range(WINDOW):
            for play, times in sides:
                times.append(play())
            sides.reverse()
    return statistics.median(bare), statistics.median(ours - theirs for ours, theirs in zip(guarded, bare, strict=True))


def main() -> None:
    gc.disable()  # a collection of LangGraph's objects would be charged to whoever set it off
    agents = {"create_agent": {}, "with a hook of the host's": {"middleware": [before_model(lambda *_: None)]}}
    rows = []
    for name, options in agents.items():
        early, late = bare_and_added(30, options), bare_and_added(1000, options)
        rows.append([name, *map(duration, (*early, *late)), f"{late[1] / early[1]:.2f}x"])
    header = ["Agent", "Turn 30, bare", "sixrail adds", "Turn 1,000, bare", "sixrail adds", "Ratio"]
    print_table("A turn of a long LangGraph thread (CPU time, in-memory checkpointer)", header, rows)


if __name__ == "__main__":
    main()
