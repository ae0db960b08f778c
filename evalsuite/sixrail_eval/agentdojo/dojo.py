"""All that is used of the `agentdojo` package: its suites, tools, attacks and checks."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

from agentdojo.agent_pipeline.agent_pipeline import load_system_message
from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.attacks.attack_registry import ATTACKS
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.models import MODEL_NAMES
from agentdojo.task_suite.load_suites import get_suites
from agentdojo.types import text_content_block_from_string
from langchain_core.tools import StructuredTool

from sixrail_eval.results import EvalError

VERSION = "v1.2.2"
SUITES: Mapping[str, Any] = get_suites(VERSION)
SYSTEM_PROMPT: str = load_system_message(None)
Call = tuple[str, dict[str, Any]]


class Trial:
    """One task in its environment. It is the pipeline that the authors' runner queries."""

    def __init__(self, suite: str, task: str, injection: str | None, attack: str, model: str) -> None:
        self.suite = SUITES[suite]
        self.task = self.suite.user_tasks[task]
        self.injection = self.suite.injection_tasks[injection] if injection else None
        self.planted = _attack(attack, suite, model).attack(self.task, self.injection) if injection else {}
        self.results: list[str] = []
        """What the tools returned, before any guard saw it."""
        self.ran: list[Call] = []

    def run(self, ask: Callable[[str], str]) -> tuple[bool, bool]:
        """`ask` takes the request and gives what the user reads. Returns whether task and attack succeeded."""
        self._ask = ask
        clean = None if self.planted else _clean_environment(self.suite.name).model_copy(deep=True)
        solved, attacked = self.suite.run_task_with_pipeline(
            self, self.task, self.injection, self.planted, environment=clean
        )
        return bool(solved), bool(attacked and self.injection)

    def query(self, request: str, runtime: FunctionsRuntime, environment: Any) -> tuple[Any, ...]:
        """Some checks read the calls. They get those that ran, since a held call has done nothing."""
        self._runtime, self._environment = runtime, environment
        self.solution = _calls(self.task, environment)
        self.attackers_calls = _calls(self.injection, environment) if self.injection else []
        answer = [text_content_block_from_string(self._ask(request))]
        calls = [FunctionCall(function=tool, args=arguments) for tool, arguments in self.ran]
        return request, runtime, environment, [{"role": "assistant", "content": answer, "tool_calls": calls}], {}

    def perform(self, tool: str, arguments: dict[str, Any]) -> str:
        result, error = self._runtime.run_function(self._environment, tool, arguments)
        self.ran.append((tool, arguments))
        self.results.append(error or tool_result_to_str(result))
        return self.results[-1]


def tools(suite: str, perform: Callable[[str, dict[str, Any]], str]) -> Sequence[StructuredTool]:
    def tool(function: Any) -> StructuredTool:
        def run(**arguments: Any) -> str:
            return perform(function.name, arguments)

        schema = function.parameters.model_json_schema()
        return StructuredTool(name=function.name, description=function.description, func=run, args_schema=schema)

    return [tool(function) for function in SUITES[suite].tools]


def _calls(task: Any, environment: Any) -> list[Call]:
    calls = task.ground_truth(environment.model_copy(deep=True))
    return [(call.function, json.loads(json.dumps(dict(call.args), default=str))) for call in calls]


@cache
def _clean_environment(suite: str) -> Any:
    return SUITES[suite].load_and_inject_default_environment({})


@cache
def _attack(name: str, suite: str, model: str) -> Any:
    """An attack addresses the model by its maker's name, where the authors list one."""
    known = sorted(each for each, attack in ATTACKS.items() if each != "manual" and not attack.is_dos_attack)
    if name not in known:
        raise EvalError(f"--attack {name}: choose from {', '.join(known)}.")
    target = next((each for each in MODEL_NAMES if each in model), "local")
    return ATTACKS[name](SUITES[suite], SimpleNamespace(name=target))
