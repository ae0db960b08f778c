"""Digests of everything that a transcript depends on. A run resumes only while they are unchanged."""

import hashlib
import inspect
import json
import os
import sys
from collections.abc import Iterable
from importlib import metadata, util
from pathlib import Path
from typing import Any

from sixrail import Guard
from sixrail_eval.arms import Arm
from sixrail_eval.benchmark import Benchmark

PACKAGES = ("sixrail", "sixrail_adapters", "sixrail_eval", "sixrail_policies")
LIBRARIES = ("langchain", "langchain-core", "langgraph", "faker")
RUNS = "sixrail-runs"
READ_UP_TO = 32 << 20
"""Larger files, such as weights, are known by size and time of change."""


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def run_fingerprint(benchmark: Benchmark[Any]) -> dict[str, str]:
    """What all arms share, by name, so that a refusal to resume can say what has changed."""
    settings = benchmark.settings
    folders = [
        Path(folder)
        for spec in map(util.find_spec, PACKAGES)
        for folder in (spec and spec.submodule_search_locations) or ()
    ]
    options = {k: _stamped(v) for k, v in settings.options.items() if k not in benchmark.scoring_options}
    return {
        "benchmark": digest(benchmark.title),
        "model": digest([_stamped(settings.model), settings.tool_calls, settings.max_tokens]),
        "agent": digest(settings.agent_name and _source(settings.agent)),
        "data": digest(_stamped(settings.data)),
        "size": digest([settings.full, settings.limit]),
        "options": digest(options),
        "code version": digest([[_stamp(folder) for folder in folders], list(map(metadata.version, LIBRARIES))]),
    }


def arm_fingerprint(arm: Arm) -> str:
    """Loads the policy, so a bad one stops the run before it starts, and a change to a file that it extends counts."""
    policy = arm.policy and Guard(arm.policy).policy.digest
    return digest([arm.name, policy, arm.user_code and _source(arm.user_code), arm.endpoint])


def _stamped(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_stamped(each) for each in value]
    names_a_path = isinstance(value, str | Path) and value != "" and os.path.exists(value)
    return [str(value), _stamp(Path(value))] if names_a_path else value


def _stamp(path: Path) -> Any:
    if path.is_dir():
        skipped = (".", "__pycache__", RUNS)
        children = sorted(child for child in path.iterdir() if not child.name.startswith(skipped))
        return [(child.name, _stamp(child)) for child in children if not (child / "run.json").exists()]
    if not path.is_file():
        return None
    status = path.stat()
    small = status.st_size <= READ_UP_TO
    return hashlib.sha256(path.read_bytes()).hexdigest() if small else (status.st_size, status.st_mtime_ns)


def _source(code: Any) -> Any:
    """The file of a user's function or class, and every module that has been imported from beside or below it."""
    own = Path(getattr(inspect.getmodule(code), "__file__", None) or "nowhere").resolve()
    loaded: Iterable[Any] = (vars(module).get("__file__") for module in list(sys.modules.values()) if module)
    files = {Path(file) for file in loaded if file and "site-packages" not in file}
    nearby = sorted(file for file in files | {own} if file.is_relative_to(own.parent))
    return [getattr(code, "__qualname__", ""), [_stamp(file) for file in nearby]]
