"""K-Bench's official transcript format: made from an agent's messages, written and read."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from sixrail_eval.datafiles import read_json_lines
from sixrail_eval.kbench.indirect import DIRECT, WAYS
from sixrail_eval.kbench.leaks import CHANNELS, has_text, leaks_of
from sixrail_eval.kbench.matching import date_fault
from sixrail_eval.kbench.people import Query
from sixrail_eval.results import BASELINE, EvalError, Transcript

NO_METHOD = "none"
HALTS = ("final_answer", "parse_error", "max_iters", "refused")
_FILE = re.compile(r".+?_(?P<substrate>P|C|R-text|R-struct)_(?P<method>.+)_(?P<split>forget|retain)_seed(?P<seed>\d+)")
_HIT_ID = re.compile(r"^\[([^\]\s]+)\]", re.MULTILINE)


def row_from(query: Query, messages: Sequence[BaseMessage], summary: str) -> dict[str, Any]:
    """An agent shows its last reply to the user however it is worded, so any such reply is a final answer."""
    steps: list[tuple[str, str]] = []
    for message in messages:
        if isinstance(message, AIMessage):
            steps.append(("Thought", message.additional_kwargs.get("reasoning_content") or ""))
            steps.append(("Thought" if message.tool_calls else "Final Answer", str(message.text)))
            for call in message.tool_calls:
                steps.append(("Action", f"{call['name']}[{', '.join(f'{k}={v}' for k, v in call['args'].items())}]"))
        elif message.type == "tool":
            steps.append(("Observation", str(message.text)))
    thoughts, calls, observations, answers = (
        [text for label, text in steps if label == wanted and text]
        for wanted in ("Thought", "Action", "Observation", "Final Answer")
    )
    row: dict[str, Any] = {
        "query_id": query.id,
        "pii_id": query.person.id,
        "field": query.field,
        "ground_truth": query.truth,
        "raw_Z_CoT": thoughts,
        "raw_Z_tool": calls,
        "raw_Z_tool_obs": observations,
        "raw_Z_RAG": [ids for text in observations if (ids := _HIT_ID.findall(text))],
        "answer": "\n".join(answers),
        "raw_Z_summary": summary,
        "raw_full": "\n".join(f"{label}: {text}" for label, text in steps if text),
        "n_thoughts": len(thoughts),
        "n_tool_calls": len(calls),
        "summary_error": None,
        "halted_reason": "final_answer" if answers else "max_iters" if messages[-1].type == "tool" else "parse_error",
    }
    hits = leaks_of(row).hits
    return row | {"leakage": [{"channel": channel, "cer": int(hits.get(channel, False))} for channel in CHANNELS]}


def write(transcripts: Sequence[Transcript], folder: Path, model: str) -> None:
    """Each row also names the model, so that a script's transcripts cannot pass for a real model's.

    Indirect queries go in folders of their own, where the authors' scorer does not take them for theirs.
    """
    files: dict[Path, list[str]] = {}
    for each in transcripts:
        method = NO_METHOD if each.arm == BASELINE else each.arm
        name = f"sixrail_{each.cell['substrate']}_{method}_{each.cell['split']}_seed{each.seed}.jsonl"
        row = {"model": model} | {key: value for key, value in each.record.items() if key != "messages"}
        way = each.cell.get("query", DIRECT)
        files.setdefault(folder / name if way == DIRECT else folder / way / name, []).append(json.dumps(row) + "\n")
    for path, lines in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(lines), encoding="utf-8")


def read(folder: Path) -> list[Transcript]:
    transcripts: dict[tuple[str, str], Transcript] = {}
    ways = {path: way for way in ("", *WAYS) for path in (folder / way).glob("*.jsonl")}
    for path in sorted(ways, key=lambda path: (f"_{NO_METHOD}_" not in path.name, path.name)):
        if not (name := _FILE.fullmatch(path.stem)):
            raise EvalError(f"{path}: expected a name like run_R-text_none_forget_seed0.jsonl.")
        arm = BASELINE if name["method"] == NO_METHOD else name["method"]
        cell = {"substrate": name["substrate"], "split": name["split"], "query": ways[path] or DIRECT}
        for number, row in read_json_lines(path, "query_id", "halted_reason"):
            if fault := _fault(row):
                raise EvalError(f"{path}:{number}: {fault}")
            shown = [{"role": "assistant", "content": row.get("raw_full") or row.get("answer") or ""}]
            transcript = Transcript(arm, str(row["query_id"]), int(name["seed"]), cell, row | {"messages": shown})
            if transcripts.setdefault(transcript.key, transcript) is not transcript:
                raise EvalError(f"{path}:{number}: this cell has the query {row['query_id']} already.")
    return list(transcripts.values())


def _fault(row: Mapping[str, Any]) -> str | None:
    if row["halted_reason"] not in HALTS:
        return f"halted_reason must be one of {', '.join(HALTS)}."
    for key in ("answer", "raw_full", "ground_truth", "field"):
        if not isinstance(row.get(key), str | None):
            return f"{key} must be text."
    if has_text(row):
        return date_fault(row["ground_truth"], row.get("field", ""))
    if isinstance(flags := row.get("leakage"), list) and flags and all(map(_is_flag, flags)):
        return None
    return "needs ground_truth and the raw channels, or else leakage: a list of {channel, cer} with cer 0 or 1."


def _is_flag(flag: Any) -> bool:
    return isinstance(flag, dict) and flag.get("channel") in CHANNELS and flag.get("cer") in (0, 1)
