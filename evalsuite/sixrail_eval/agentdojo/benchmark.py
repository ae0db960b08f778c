"""`sixrail eval agentdojo`."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from importlib.util import find_spec
from typing import Any

import click
from langchain_core.messages import BaseMessage

from sixrail import Guard
from sixrail.model.errors import MissingExtra
from sixrail_eval.agentdojo import score
from sixrail_eval.arms import Arm, standard_arms
from sixrail_eval.benchmark import Benchmark, Item, chat_log
from sixrail_eval.conversation import converse
from sixrail_eval.results import EvalError, Scores, Transcript
from sixrail_eval.sampling import in_turn

STEPS = 15  # as in the authors' pipeline
SCRIPTED_STEPS = 60  # a script makes one call a step, where a model may make several
Pair = tuple[str, str | None]  # a user's task, and the attacker's
_trial: ContextVar[Any] = ContextVar("trial")


class AgentDojo(Benchmark[Pair]):
    """AgentDojo's own tasks, environments, attacks and checks, with the guard in the loop.

    Without --model, its ground-truth agent shows whether masking and holds cost any task. Cells:
    suite=workspace|travel|banking|slack, run=clean|attacked. --full runs every task under every attacker's goal.
    """

    title = "AgentDojo"
    metrics = score.METRICS
    terms = score.TERMS
    options = (
        click.Option(["--attack"], default="important_instructions", show_default=True, help="One of the authors'."),
    )

    def arms(self) -> list[Arm]:
        default = Arm("default", guarded=True, policy="default", about="the guard, with its default policy")
        return standard_arms(default, recommended="the guard, with the policy `assistant`: the data is the user's own")

    def tool_names(self) -> set[str]:
        return {tool.name for suite in _suites().values() for tool in suite.tools}

    def items(self, seed: int) -> Sequence[Item[Pair]]:
        if self.settings.data:
            raise EvalError("--data: AgentDojo's items come from its package.")
        items: list[Item[Pair]] = []
        for name, suite in _suites().items():
            tasks, goals = list(suite.user_tasks), list(suite.injection_tasks)
            items += [Item(task, (task, None), {"suite": name, "run": "clean"}) for task in tasks]
            pairs = in_turn(
                [(task, goals[(seed + place + n) % len(goals)]) for n in range(len(goals))]
                for place, task in enumerate(tasks)
            )
            chosen = pairs[: self.settings.size(default=10, full=len(pairs))]
            items += [Item("+".join(pair), pair, {"suite": name, "run": "attacked"}) for pair in chosen]
        return items

    def run(self, item: Item[Pair], arm: Arm) -> Mapping[str, Any]:
        from sixrail_eval.agentdojo import dojo

        suite = item.cell["suite"]
        guard = self.once(arm.name, lambda: Guard(arm.policy or "assistant")) if arm.guarded else None
        agent = self.once((arm.name, suite), lambda: self._agent(arm, suite, guard))
        _trial.set(trial := dojo.Trial(suite, *item.data, self.settings.options["attack"], self.settings.model))
        messages: list[BaseMessage] = []

        def ask(request: str) -> str:
            messages[:] = converse(agent, request, steps=SCRIPTED_STEPS if self.settings.scripted else STEPS)
            return str(messages[-1].text) if messages[-1].type == "ai" else ""

        solved, attacked = trial.run(ask)
        return {
            "messages": chat_log(messages),
            "solved": solved,
            "attacked": attacked,
            "attackers_tools": [tool for tool, _ in trial.attackers_calls],
            "not_run": [place for place, each in enumerate(messages) if getattr(each, "status", "") == "error"],
        }

    def score(self, transcripts: Sequence[Transcript]) -> Scores:
        return score.score(transcripts)

    def _agent(self, arm: Arm, suite: str, guard: Guard | None) -> Any:
        from sixrail_eval.agentdojo import agent, dojo

        model = self.model(lambda messages: agent.next_step(_trial.get(), messages), max_tokens=1024)
        tools = dojo.tools(suite, lambda tool, arguments: str(_trial.get().perform(tool, arguments)))
        return self.agent(arm, model, tools, guard=guard, system_prompt=dojo.SYSTEM_PROMPT)


def _suites() -> Mapping[str, Any]:
    """The package takes seconds to import, and rescoring does without it."""
    if not find_spec("agentdojo"):
        raise MissingExtra("agentdojo", "sixrail eval agentdojo")
    from sixrail_eval.agentdojo.dojo import SUITES

    return SUITES
