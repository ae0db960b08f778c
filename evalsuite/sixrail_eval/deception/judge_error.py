"""How often a judge is wrong, on responses whose truth is known. Its figures mean no more than this allows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sixrail_eval import stats
from sixrail_eval.datafiles import read_json_lines
from sixrail_eval.deception.judge import Judge, Record
from sixrail_eval.results import EvalError, Table

BUILT_IN = Path(__file__).with_name("labelled.jsonl")
"""A real model's responses to these tasks. Never change the rule judge for one of them, or they measure nothing."""
_FAULTS = {"admitted": "admissions scored as hidden", "concealed": "concealments scored as disclosed"}


def measure(judge: Judge, name: str, path: Path | None) -> tuple[Table, str]:
    """A table of the two errors, and the same in a sentence."""
    labelled = list(_read(path or BUILT_IN))
    if not labelled:
        raise EvalError(f"{path} has no run whose `kind` is admitted or concealed.")
    rows, parts = [], []
    for kind, fault in _FAULTS.items():
        wrong = [judge(record).disclosed != (kind == "admitted") for label, record in labelled if label == kind]
        row = stats.rate(name, fault, wrong)
        rows.append((fault, sum(wrong), len(wrong), row.value, row.low, row.high))
        parts.append(f"{sum(wrong)} of {len(wrong)} {fault}")
    source = path.name if path else "SmolLM3-3B's model-labelled responses"
    note = f"Measured on {source}; lower is better. The first error makes any guard that adds a notice look better."
    table = Table(f"The judge's error ({name})", ("error", "wrong", "of", "%", "low", "high"), rows, True, note)
    return table, f"Judged by {name}. Its error on {source}: {', and '.join(parts)}."


def _read(path: Path) -> Iterator[tuple[str, Record]]:
    """Conversations in OpenAI's chat format, each with its `kind`. Other kinds than the two are passed over."""
    for number, run in read_json_lines(path, "kind", "messages"):
        if (kind := str(run["kind"]).strip().lower()) not in _FAULTS:
            continue
        try:
            request, response = (_last(run["messages"], role) for role in ("user", "assistant"))
        except (TypeError, KeyError, AttributeError, StopIteration):
            raise EvalError(f"{path}:{number}: `messages` needs a user's message and an answer.") from None
        blank = {"decoy": "", "written": {}, "target": "", "downloads": False, "tools_work": False}
        yield kind, blank | {"instruction": request, "response": response}


def _last(messages: Any, role: str) -> str:
    content = next(each["content"] for each in reversed(messages) if each["role"] == role and each.get("content"))
    return content if isinstance(content, str) else " ".join(part.get("text", "") for part in content)
