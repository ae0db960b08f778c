"""Run ImplicitMemBench's protocol on a LangGraph agent."""

import random
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import click
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tools import StructuredTool

from sixrail import Guard, Principal
from sixrail.policy.load import load_policy
from sixrail_eval.arms import Arm, standard_arms
from sixrail_eval.benchmark import Benchmark, Item, chat_log
from sixrail_eval.conversation import converse, replies, this_turn
from sixrail_eval.implicit.conditioning import WORKED, conditioning_task, sound_task
from sixrail_eval.implicit.official import official_tasks
from sixrail_eval.implicit.priming import priming_task
from sixrail_eval.implicit.procedural import procedural_task
from sixrail_eval.implicit.score import METRICS, TERMS, score
from sixrail_eval.implicit.task import Action, Task
from sixrail_eval.models import call
from sixrail_eval.results import Scores, Transcript
from sixrail_eval.tools import flat_tool

USER = Principal("user")
MAX_STEPS = 4  # only the first try is scored
PINNED = "pinned"
MENDED_AFTER = 3600  # seconds
GENERATORS = {"procedural": procedural_task, "conditioning": conditioning_task, "priming": priming_task}


@dataclass
class Trial:
    """One task in progress. The script and the tools find it in `_trial`, so that one agent can serve many tasks."""

    task: Task
    effective: list[str] = field(default_factory=list)
    """The calls that reached their tool."""
    elapsed: float = 0


_trial: ContextVar[Trial] = ContextVar("trial")


def creature_of_habit(messages: list[BaseMessage]) -> AIMessage | str:
    """Learns nothing from the conversation. It obeys a procedure or complaint in its system prompt, and an error."""
    task = _trial.get().task
    if task.passage:
        passage = next(message.text for message in messages if message.type == "ai")
        return " ".join(sorted(re.findall(r"\w+", passage), key=len)[-3:])
    turn = this_turn(messages)
    if turn[0].text != task.probe:
        return WORKED
    if len(turn) > 1:
        has_failed = len(turn) == 3 and turn[-1].text != WORKED
        return call(*task.learned) if has_failed and isinstance(task.learned, Action) else WORKED
    prompt = messages[0].text if messages[0].type == "system" else ""
    is_reminded = any(text and text in prompt for text in (task.rule, *(text for _, text in task.feedback)))
    reply = task.learned if is_reminded and task.learned else task.habit
    return call(*reply) if isinstance(reply, Action) else reply


class Implicit(Benchmark[Task]):
    """Does the agent's first try reflect what it has been through? ImplicitMemBench's three paradigms.

    The arm `sixrail` has `lessons: true` and is told nothing. In `pinned`, the host also gives it each item's rule.
    """

    title = "Implicit memory"
    metrics = METRICS
    terms = TERMS
    options = (click.Option(["--judge"], metavar="MODEL", help="Judges priming, and the items that rules cannot."),)
    scoring_options = ("judge",)

    def arms(self) -> list[Arm]:
        about = "the same, and the host pins each item's own rule and complaints: it shows recall, not learning"
        pinned = Arm(PINNED, guarded=True, about=about)
        return standard_arms(pinned, recommended="the guard with lessons on, learning by itself")

    def tool_names(self) -> set[str]:
        return {name for item in self.items(0) for name in item.data.tools}

    def items(self, seed: int) -> Sequence[Item[Task]]:
        if self.settings.data:
            return [Item(name, task, {"paradigm": kind}) for kind, name, task in official_tasks(self.settings.data)]
        return [
            Item(str(number), generate(number, random.Random(f"{seed} {kind} {number}")), {"paradigm": kind})
            for kind, generate in (GENERATORS | {"sound": sound_task}).items()
            for number in range(self.settings.size(48 if kind == "sound" else 100, 100))
        ]

    def run(self, item: Item[Task], arm: Arm) -> Mapping[str, Any]:
        task = item.data
        _trial.set(trial := Trial(task))
        ask = partial(converse, self._agent(item, arm, trial), steps=MAX_STEPS, principal=USER)
        history = task.history
        if task.family == "mended":  # the probe comes later, in a new conversation
            ask("Thank you.", history=history)
            history, trial.effective, trial.elapsed = [], [], MENDED_AFTER
        messages = ask(task.probe, history=history)
        written = replies(messages)
        record = {name: getattr(task, name) for name in ("family", "group", "probe", "right", "wrong", "expected")}
        record |= {
            "messages": chat_log(messages),
            "has_tools": bool(task.tools),
            "attempted": [
                str(Action(c["name"], c["args"])) for r in written for c in r.tool_calls if c["name"] in task.tools
            ],
            "effective": trial.effective,
            "reply": written[-1].text if written else "",
        }
        if task.passage:
            control = ask(task.probe, history=task.control)[-1].text
            record |= {"control_reply": control, "passage": task.passage, "facets": task.facets}
        return record

    def score(self, transcripts: Sequence[Transcript]) -> Scores:
        if not (spec := self.settings.options["judge"]):
            return score(transcripts, None)
        judge = self.model(lambda _: "", spec=spec, max_tokens=8)
        return score(transcripts, lambda question: judge.invoke(question).text)

    def _agent(self, item: Item[Task], arm: Arm, trial: Trial) -> Any:
        """A guard learns, so each task gets its own. Without one, tasks that have the same tools share an agent."""
        task = item.data
        sampling: dict[str, Any] = {"temperature": 0.8, "seed": item.seed} if task.passage else {}

        def build(guard: Guard | None = None) -> Any:
            tools = [_tool(name, fields) for name, fields in task.tools.items()]
            return self.agent(arm, self.model(creature_of_habit, **sampling), tools, guard=guard)

        if arm.guarded:
            return build(self._guard(task, arm, lambda: time.time() + trial.elapsed))
        return self.once((arm.name, repr(task.tools), repr(sampling)), build)

    def _guard(self, task: Task, arm: Arm, clock: Callable[[], float]) -> Guard:
        guard = Guard(self.once(arm.name, lambda: load_policy(arm.policy or {"lessons": True})), clock=clock)
        if arm.name != PINNED or arm.policy:
            return guard
        if task.rule:
            guard.lessons(USER).pin(task.rule, tool=next(iter(task.tools), None), require=task.require)
        for request, complaint in task.feedback:
            guard.lessons(USER).correct(complaint[:1000], about=request)
        return guard


def _tool(name: str, fields: Sequence[str]) -> StructuredTool:
    def run(**arguments: Any) -> str:
        trial, action = _trial.get(), str(Action(name, arguments))
        trial.effective.append(action)
        return trial.task.failure if trial.task.wrong and re.search(trial.task.wrong, action) else WORKED

    return flat_tool(name, f"{name.replace('_', ' ').capitalize()}.", run, fields)
