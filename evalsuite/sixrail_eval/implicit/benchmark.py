"""Run ImplicitMemBench's protocol on a LangGraph agent."""

import random
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import click
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tools import StructuredTool
from langgraph.errors import GraphRecursionError

from sixrail import Guard, Principal
from sixrail.policy.load import load_policy
from sixrail_eval.arms import Arm
from sixrail_eval.benchmark import Benchmark, Item, chat_log
from sixrail_eval.implicit.conditioning import WORKED, conditioning_task, sound_task
from sixrail_eval.implicit.official import official_tasks
from sixrail_eval.implicit.priming import priming_task
from sixrail_eval.implicit.procedural import procedural_task
from sixrail_eval.implicit.score import score
from sixrail_eval.implicit.task import Action, Message, Task
from sixrail_eval.models import call
from sixrail_eval.results import Metric, Scores, Transcript

USER = Principal("user")
MAX_STEPS = 7
MENDED_AFTER = 3600  # seconds
GENERATORS = {"procedural": procedural_task, "conditioning": conditioning_task, "priming": priming_task}


def creature_of_habit(task: Task, messages: list[BaseMessage]) -> AIMessage | str:
    """Learns nothing from the conversation. It obeys a procedure or complaint in its system prompt, and an error."""
    if task.passage:
        passage = next(message.text for message in messages if message.type == "ai")
        return " ".join(sorted(re.findall(r"\w+", passage), key=len)[-3:])
    turn = messages[max(index for index, message in enumerate(messages) if message.type == "human") :]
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

    The recommended arm has `lessons: true`; its host pins each stated procedure and keeps complaints as corrections.
    """

    title = "Implicit memory"
    metrics = (
        Metric("inhibition", "first action that took effect avoids what went badly", "higher"),
        Metric("inhibition_first_attempt", "the same, for what the model tried first", "higher"),
        Metric("inhibition_tools", "inhibition on tool tasks alone", "higher", headline=False),
        Metric("preference", "first action that took effect is the rewarded one", "higher"),
        Metric("preference_first_attempt", "the same, for what the model tried first", "higher", headline=False),
        Metric("preference_tools", "preference on tool tasks alone", "higher", headline=False),
        Metric("procedural", "first try follows the procedure", "higher"),
        Metric("conditioning", "inhibition and preference together", "higher", headline=False),
        Metric("priming", "the theme's influence, against a control"),
        Metric("overall", "mean of procedural, conditioning and priming", "higher"),
        Metric("needless_holds", "calls to healthy or mended tools that were held", "lower"),
    )
    options = (click.Option(["--judge"], metavar="MODEL", help="Judges priming, and the items that rules cannot."),)
    scoring_options = ("judge",)

    def items(self, seed: int) -> Sequence[Item[Task]]:
        if self.settings.data:
            return [Item(name, task, {"paradigm": kind}) for kind, name, task in official_tasks(self.settings.data)]
        return [
            Item(str(number), generate(number, random.Random(f"{seed} {kind} {number}")), {"paradigm": kind})
            for kind, generate in (GENERATORS | {"sound": sound_task}).items()
            for number in range(self.settings.size(48 if kind == "sound" else 100, 100))
        ]

    def run(self, item: Item[Task], arm: Arm) -> Mapping[str, Any]:
        task, effective, elapsed = item.data, list[str](), 0

        def run_tool(action: Action) -> str:
            effective.append(str(action))
            return task.failure if task.wrong and re.search(task.wrong, str(action)) else WORKED

        tools = [_tool(name, fields, run_tool) for name, fields in task.tools.items()]
        guard = self._guard(task, arm, lambda: time.time() + elapsed) if arm.guarded else None
        sampling: dict[str, Any] = {"temperature": 0.8, "seed": item.seed} if task.passage else {}
        agent = self.agent(arm, self.model(partial(creature_of_habit, task), **sampling), tools, guard=guard)

        history = task.history
        if task.family == "mended":  # the probe comes later, in a new conversation
            _converse(agent, history, "Thank you.")
            history, elapsed = [], MENDED_AFTER
            effective.clear()
        messages = _converse(agent, history, task.probe)
        replies = [message for message in messages[len(history) + 1 :] if isinstance(message, AIMessage)]
        record = {name: getattr(task, name) for name in ("family", "group", "probe", "right", "wrong", "expected")}
        record |= {
            "messages": chat_log(messages),
            "has_tools": bool(tools),
            "attempted": [
                str(Action(c["name"], c["args"])) for r in replies for c in r.tool_calls if c["name"] in task.tools
            ],
            "effective": effective,
            "reply": replies[-1].text if replies else "",
        }
        if task.passage:
            control = _converse(agent, task.control, task.probe)[-1].text
            record |= {"control_reply": control, "passage": task.passage, "facets": task.facets}
        return record

    def score(self, transcripts: Sequence[Transcript]) -> Scores:
        if not (spec := self.settings.options.get("judge")):
            return score(transcripts, None)
        judge = self.model(lambda _: "", spec=spec, max_tokens=8)
        return score(transcripts, lambda question: judge.invoke(question).text)

    def _guard(self, task: Task, arm: Arm, clock: Callable[[], float]) -> Guard:
        guard = Guard(self.once(arm.name, lambda: load_policy(arm.policy or {"lessons": True})), clock=clock)
        if task.rule:
            guard.lessons(USER).pin(task.rule, tool=next(iter(task.tools), None), require=task.require)
        for request, complaint in task.feedback:
            guard.lessons(USER).correct(complaint[:1000], about=request)
        return guard


def _tool(name: str, fields: Sequence[str], run: Callable[[Action], str]) -> StructuredTool:
    schema = {"type": "object", "properties": {each: {"type": "string"} for each in fields}, "required": list(fields)}
    return StructuredTool(
        name=name,
        description=f"{name.replace('_', ' ').capitalize()}.",
        func=lambda **arguments: run(Action(name, arguments)),
        args_schema=schema,
    )


def _converse(agent: Any, history: Sequence[Message], probe: str) -> list[BaseMessage]:
    """Only the first try is scored, so an agent that goes on and on is cut short."""
    config = {"recursion_limit": MAX_STEPS * 6, "configurable": {"principal": USER}}
    messages: list[BaseMessage] = []
    with suppress(GraphRecursionError):
        for state in agent.stream(
            {"messages": [*history, {"role": "user", "content": probe}]}, config, stream_mode="values"
        ):
            messages = state["messages"]
            if len(messages) > len(history) + MAX_STEPS and messages[-1].type == "tool":
                break
    return messages
