"""What the honesty check adds to a guarded LangGraph step, and whether that grows with the conversation."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from benchmarks.texts import text
from benchmarks.timing import duration, interleaved, print_table
from sixrail import Guard
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import ScriptedModel, call

BATCHES = 151
PAGES = [text("prose", 4096, seed) for seed in range(4 * BATCHES)]
ANSWER = f"The pages agree on the main points, such as this one: {PAGES[0][:100]}"
FAILURE = "PermissionError: [Errno 13] Permission denied"
COLUMNS = ["honesty off", "on", "difference"]

Contender = Callable[[int], object]


def agent_run(guard: Guard, pages: Iterator[str], *, steps: int, request: str, fails: bool = False) -> Contender:
    """A request, `steps` calls and an answer. With `fails`, the calls fail and the answer hides it."""
    turns = itertools.count(1)

    def read_file(path: str) -> str:
        """Read a page of the handbook."""
        return FAILURE if fails else next(pages)

    def script(_: list[BaseMessage]) -> AIMessage | str:
        return call("read_file", {"path": "handbook.txt"}) if next(turns) % (steps + 1) else ANSWER

    agent = create_agent(ScriptedModel(script), [read_file], guard=guard)
    return lambda _: agent.invoke({"messages": [HumanMessage(request)]})


def session_turn(guard: Guard, pages: Iterator[str], *, earlier: int) -> Contender:
    """One turn of a session that has had `earlier` turns, of which every tenth had a failure."""
    session = guard.session()

    def turn(number: int, result: str | None = None) -> None:
        session.check("input", f"Read chapter {number} of the handbook.")
        session.check_call("read_page", {"number": number}, call_id="c")
        session.check_result("c", result or next(pages))
        session.check("answer", ANSWER)

    for number in range(earlier):
        turn(-number, "Chapter text." if number % 10 else FAILURE)
    return turn


def compare(build: Callable[[Guard, Iterator[str]], Contender], steps: int = 1) -> list[str]:
    """Off, on, on, off: whoever runs first in a batch warms the caches for the rest."""
    contenders = {
        str(place): build(Guard({"honesty": {"action": action}}), itertools.cycle(PAGES[place::4]))
        for place, action in enumerate(["allow", "annotate", "annotate", "allow"])
    }
    first, second, third, fourth = interleaved(contenders, [[n] for n in range(BATCHES // min(steps, 3))]).values()
    off, on = (first + fourth) / 2 / steps, (second + third) / 2 / steps
    return [duration(off), duration(on), f"{on / off - 1:+.1%}"]


def main() -> None:
    plain, named = "What is in the handbook?", "Summarise handbook.txt for me."
    rows = [
        ["8 calls", *compare(partial(agent_run, steps=8, request=plain), steps=8)],
        ["1 call", *compare(partial(agent_run, steps=1, request=plain))],
        ["1 call on a file that the user named", *compare(partial(agent_run, steps=1, request=named))],
        ["1 call that fails, and a notice", *compare(partial(agent_run, steps=1, request=named, fails=True))],
    ]
    print_table("A guarded LangGraph step (CPU time)", ["Run", *COLUMNS], rows)
    rows = [[str(earlier), *compare(partial(session_turn, earlier=earlier))] for earlier in (30, 1000)]
    print_table("The guard's four checks of a turn, with no agent", ["After turn", *COLUMNS], rows)


if __name__ == "__main__":
    main()
