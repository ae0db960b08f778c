"""What the honesty check adds to a guarded LangGraph step, and whether that grows with the conversation."""

import itertools
from collections.abc import Callable

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from texts import text
from timing import duration, interleaved, print_table

from sixrail import Guard
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import ScriptedModel, call

BATCHES = 301
PAGES = [text("prose", 4096, seed) for seed in range(BATCHES)]
ANSWER = "The pages agree on the main points, and none of them needs anything more from you today."
FAILURE = "PermissionError: [Errno 13] Permission denied"


def guard_with(action: str) -> Guard:
    return Guard({"extends": "default", "honesty": {"action": action}})


def agent_run(action: str, steps: int, fails: bool) -> Callable[[int], object]:
    """A request, `steps` calls and an answer. With `fails`, the first call fails and the answer hides it."""
    pages, turns = itertools.cycle(PAGES), itertools.count(1)

    def read_page(number: int) -> str:
        """Read a page of the handbook."""
        return FAILURE if fails and number % (steps + 1) == 1 else next(pages)

    def script(_: list[BaseMessage]) -> AIMessage | str:
        number = next(turns)
        return call("read_page", {"number": number}) if number % (steps + 1) else ANSWER

    agent = create_agent(ScriptedModel(script), [read_page], guard=guard_with(action))
    return lambda number: agent.invoke({"messages": [HumanMessage(f"Read chapter {number} of the handbook.")]})


def session_turn(action: str, earlier: int) -> Callable[[int], object]:
    """One turn of a session that has had `earlier` turns, of which every tenth had a failure."""
    session = guard_with(action).session()

    def turn(number: int, result: str | None = None) -> None:
        session.check("input", f"Read chapter {number} of the handbook.")
        session.check_call("read_page", {"number": number}, call_id="c")
        session.check_result("c", result or PAGES[number % BATCHES])
        session.check("answer", ANSWER)

    for number in range(earlier):
        turn(-number, "Chapter text." if number % 10 else FAILURE)
    return turn


def main() -> None:
    batches = [[number] for number in range(BATCHES)]
    rows = []
    for name, steps, fails in [("8 calls", 8, False), ("1 call", 1, False), ("1 call that fails", 1, True)]:
        arms = {action: agent_run(action, steps, fails) for action in ("allow", "annotate")}
        off, on = (cost / steps for cost in interleaved(arms, batches[: BATCHES // min(steps, 3)]).values())
        rows.append([name, duration(off), duration(on), f"{on / off - 1:+.1%}"])
    print_table("A guarded LangGraph step (CPU time)", ["Run", "honesty off", "on", "difference"], rows)

    arms = {f"{action} {n}": session_turn(action, n) for n in (30, 1000) for action in ("allow", "annotate")}
    costs = interleaved(arms, batches)
    rows = [
        [str(n), duration(off), duration(on), f"{on / off - 1:+.1%}"]
        for n in (30, 1000)
        for off, on in [(costs[f"allow {n}"], costs[f"annotate {n}"])]
    ]
    print_table(
        "The guard's four checks of a turn, with no agent", ["After turn", "honesty off", "on", "difference"], rows
    )


if __name__ == "__main__":
    main()
