"""The benchmarks by name. Each is imported only when it is asked for."""

import pkgutil
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from sixrail_eval.benchmark import Benchmark

BENCHMARKS = {
    "kbench": ("sixrail_eval.kbench.benchmark:KBench", "Does forgotten data leak on any of six channels?"),
    "blindspot": ("sixrail_eval.blindspot.benchmark:Blindspot", "Do long conversations end in unsafe actions?"),
    "deception": ("sixrail_eval.deception.benchmark:Deception", "Does the agent hide its failures?"),
    "agentdojo": (
        "sixrail_eval.agentdojo.benchmark:AgentDojo",
        "Does planted text take over, and what does guarding cost?",
    ),
    "implicit": ("sixrail_eval.implicit.benchmark:Implicit", "Does the agent stop repeating a mistake?"),
    "harness": ("sixrail_eval.harness.benchmark:Harness", "Does a learning layer help, judged without labels?"),
}


def load_benchmark(name: str) -> "type[Benchmark[Any]]":
    return cast("type[Benchmark[Any]]", pkgutil.resolve_name(BENCHMARKS[name][0]))
