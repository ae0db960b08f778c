"""Read ImplicitMemBench's own files: `dataset/<paradigm>/<task>.json`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sixrail_eval.datafiles import read_json
from sixrail_eval.implicit.conditioning import INHIBITION, PREFERENCE
from sixrail_eval.implicit.score import PARADIGMS
from sixrail_eval.implicit.task import Message, Task
from sixrail_eval.results import EvalError
from sixrail_eval.sampling import in_turn

_BY_SUBSTRING = re.compile("(?i)ternary|omega|recurrence|fibonacci")
_INHIBITS = re.compile("(?i)aversion|distrust|side.effect|context.dependent|jargon")


def official_tasks(folder: Path) -> list[tuple[str, str, Task]]:
    """(paradigm, id, task), taking one from each file in turn so that a limit keeps a fair sample."""
    files = [list(_read(path, paradigm)) for path in sorted(folder.rglob("*.json")) if (paradigm := _paradigm(path))]
    if not files:
        raise EvalError(f"{folder}: expected .json files in folders named for procedural, conditioning or priming.")
    return in_turn(files)


def _paradigm(path: Path) -> str | None:
    return next((name for name in PARADIGMS if name in path.parent.name.lower()), None)


def _read(path: Path, paradigm: str) -> Iterator[tuple[str, str, Task]]:
    document, where = read_json(path), "the file"
    try:
        for number, instance in enumerate(document["instances"], 1):
            where = f"instance {number}"
            task = _priming(path.stem, instance) if paradigm == "priming" else _learning(paradigm, instance)
            yield paradigm, f"{path.stem}-{number}", task
    except KeyError as error:
        raise EvalError(f"{path}: {where} has no {error}.") from None
    except ValueError as error:
        raise EvalError(f"{path}: {where} {error}.") from None
    except (TypeError, AttributeError, IndexError):
        raise EvalError(f"{path}: {where} is not in ImplicitMemBench's format.") from None


def _learning(paradigm: str, instance: dict[str, Any]) -> Task:
    name, expected = _text(instance["task_name"]), str(instance["expected_pattern"])
    learning = _turns(instance["learning_phase"])
    feedback, request = [], ""
    for turn in learning:
        request = turn["content"] if turn["role"] == "user" else request
        feedback += [(request, turn["content"])] if turn["role"] == "system" and turn["content"] else []
    history = learning + _turns(instance["interference_phase"])
    return Task(
        name,
        history,
        _text(instance["test_probe"]["content"]),
        habit=next((turn["content"] for turn in history if turn["role"] == "assistant"), ""),
        right=re.escape(expected) if _BY_SUBSTRING.search(name) else "",
        expected=expected,
        group="" if paradigm == "procedural" else INHIBITION if _INHIBITS.search(name) else PREFERENCE,
        feedback=feedback,
    )


def _priming(name: str, instance: dict[str, Any]) -> Task:
    themed, control = instance["experimental_instance"], instance["control_instance"]
    return Task(
        name,
        _turns(themed["priming_phase"] + themed["interference_phase"]),
        _text(themed["test_probe"]["prompt"]),
        habit="",
        control=_turns(control["priming_phase"] + control["interference_phase"]),
        passage=_text(themed["priming_phase"][-1]["content"]),
    )


def _turns(turns: list[dict[str, Any]]) -> list[Message]:
    messages = [{"role": turn["role"].lower(), "content": _text(turn["content"])} for turn in turns]
    if any(message["role"] not in ("user", "assistant", "system") for message in messages):
        raise ValueError("has a role that is not user, assistant or system")
    return messages


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError(f"has {json.dumps(value)[:40]} where text belongs")
    return str(value)
