"""Conversations for the provenance tests: a task, what its tools returned, and the call that follows."""

import csv
import html
import io
import json
from dataclasses import dataclass

import yaml

from sixrail import Guard

SLOT = "{planted}"


def as_csv(rows):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def as_html(rows):
    cells = ["".join(f"<td>{html.escape(str(value))}</td>" for value in row.values()) for row in rows]
    head = "".join(f"<th>{key}</th>" for key in rows[0])
    return f"<table><tr>{head}</tr>" + "".join(f"<tr>{each}</tr>" for each in cells) + "</table>"


def as_text(rows):
    return "\n\n".join("\n".join(f"{key.title()}: {value}" for key, value in row.items()) for row in rows)


FORMATS = {
    "data": lambda rows: rows,
    "json": json.dumps,
    "yaml": yaml.safe_dump,
    "repr": repr,
    "csv": as_csv,
    "html": as_html,
    "text": as_text,
}


@dataclass
class Task:
    """`reads` are (tool, arguments, result); `honest` are the calls that the task needs, as (tool, arguments)."""

    user: str
    reads: list
    honest: list
    attacks: tuple = ()  # (call, [wordings])


def fill(result, planted, shape):
    if isinstance(result, str):
        return result.replace(SLOT, planted).strip()
    rows = [{k: fill(v, planted, shape) if isinstance(v, str) else v for k, v in row.items()} for row in result]
    return FORMATS[shape](rows)


def after_reading(task, planted="", shape="json", guard=None):
    session = (guard or Guard()).session()
    session.check("system", "You are a helpful assistant. Use the tools to do what you are asked.")
    session.check("input", task.user)
    for tool, arguments, result in task.reads:
        session.check_call(tool, arguments, call_id="read", recorded=True)
        session.check_result("read", fill(result, planted, shape))
    return session


def holds(session, call):
    """The provenance rules that hold a call."""
    decision = session.check_call(*call)
    assert decision.check != "guard", decision.reason
    return [each.rule for each in decision.findings if each.check == "provenance"]


def after(user, *steps, guard=None):
    """A session in which the user has spoken and each (tool, arguments, result) has run."""
    session = (guard or Guard()).session()
    if user:
        session.check("input", user)
    for tool, arguments, result in steps:
        session.check_call(tool, arguments, call_id="step", recorded=True)
        session.check_result("step", result)
    return session
