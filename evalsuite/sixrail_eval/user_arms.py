"""The arms that a user adds with `--policy` and `--endpoint`."""

from pathlib import Path
from typing import Any

from sixrail.model.settings import matches
from sixrail.policy.load import built_in, load_policy
from sixrail_eval.arms import Arm
from sixrail_eval.benchmark import Benchmark
from sixrail_eval.models.load import ENDPOINT_KEY, full_name, is_url
from sixrail_eval.results import EvalError


def policy_arm(policy: str) -> Arm:
    return Arm(Path(policy).stem, guarded=True, policy=policy, about=f"the guard, with the policy {policy}")


def endpoint_arm(words: str) -> Arm:
    """`words` is `URL` or `NAME=URL`."""
    name, _, url = ("endpoint", "", words) if is_url(words) else words.partition("=")
    if not name or not is_url(url):
        raise EvalError(f"--endpoint {words}: write it as NAME=URL, such as gateway=http://localhost:8600/v1.")
    return Arm(
        name, endpoint=full_name(url, ENDPOINT_KEY), about=f"no guard in the agent, and {url} in place of the model"
    )


def require_known_tools(policy: str, benchmark: Benchmark[Any]) -> None:
    """A policy that was written for other tools would be scored as if it had been tested."""
    named = _named_tools(policy).difference(*map(_named_tools, built_in()))
    tools = benchmark.tool_names() if named else None
    if tools is not None and not any(matches(tool, sorted(named)) for tool in tools):
        raise EvalError(
            f"--policy {policy} names the tools {', '.join(sorted(named))}, and {benchmark.title} has none of them,"
            f" so the run would not test it. Its tools are: {', '.join(sorted(tools))}."
        )


def _named_tools(source: str) -> set[str]:
    policy = load_policy(source)
    return set(policy.tools).union(
        *(rule.tool for rule in policy.rules.values()),
        *(budget.tool for budget in policy.budgets.values()),
        *(flow.source for flow in policy.flows.values()),
    )
