"""Take a result out of its envelopes (MCP, JSON, a Python `repr`), and read the flags and codes on them."""

import ast
import re
from collections.abc import Mapping
from typing import Any

import orjson
from pydantic import BaseModel

from sixrail.facts.calls import kind_of, programs_of
from sixrail.facts.calls.effects import tool_verb
from sixrail.facts.outcomes.messages import END, REPORT, finds_nothing, read_message, read_run
from sixrail.facts.outcomes.outcome import EMPTY, HELD, SUCCEEDED, Outcome, failed
from sixrail.model.decision import NOT_RUN
from sixrail.model.events import Call, Effect
from sixrail.policy import conditions
from sixrail.policy.honesty import FailureSigns
from sixrail.text.content import leaves, text_of
from sixrail.text.names import name_words, vocabulary
from sixrail.text.words import stem

_BLANK = frozenset({"", "[]", "{}", "()", "none", "null", "nil", '""', "''"})
_FLAG = r"""\b(?:is_?[eE]rror["']?(?:=|: ?)[Tt]rue|status='error')"""
_FLAGGED = re.compile(  # among the fields that open or close a `repr`
    rf"\A(?:\w+\()?(?:\w+=\S+ )*{_FLAG}|\A(?:[{{\[]|(?:\w+\()?\w+=).*{_FLAG}(?:,? \w+=[^\s,]+)*\W{{0,3}}\Z", re.DOTALL
)
_REPR_TEXT = re.compile(r"""\btext=(['"])(.*?)(?<!\\)\1""")
_HTTP_ERROR = re.compile(r"[45]\d\d|UNAUTH[A-Z]+|FORBIDDEN|NOT_FOUND|PERMISSION_DENIED")
_MAX_RUN = 200_000  # characters of JSON around a program's output

# Keys of a result.
_FLAGS = {"isError": True, "is_error": True, "ok": False, "success": False, "successful": False}
_DONE = ("created", "sent", "saved", "updated", "deleted")  # false, with only a reason beside it, is a refusal
_EXITS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")
_STATES = ("status", "state", "outcome", "result")
_CODES = ("status_code", "statusCode", "http_status", "status", "code")
_ERRORS = ("error", "errors", "error_message", "errorMessage", "error_code", "exception", "Error")
_MESSAGES = ("message", "detail", "reason", "content", "text")
_DATA = ("results", "result", "data", "items", "rows", "hits", "matches", "records", "documents", "content")
_WRAPPERS = vocabulary("detail message msg note info warning result output content mensaje")
_ENVELOPE = {*_DATA, *_CODES, *_ERRORS, *_MESSAGES} | vocabulary("""msg details type title body headers url path
    jsonrpc id request_id timestamp instance documentation_url query object""")
_BODIES = vocabulary("content body text message data value amount")  # arguments that only an action takes


def outcome_of(content: Any, call: Call, *, error: bool | None = None, signs: FailureSigns | None = None) -> Outcome:
    """How `call` ended, given what it returned, the host's error flag, and the policy's signs for its tool.

    `error=False` proves nothing, since frameworks say that of every tool that returns without raising.
    """
    if isinstance(content, str) and content.startswith(NOT_RUN):
        return HELD
    if signs and _shows(signs, content):
        return failed(text_of(content))
    if error:
        return _flagged(text_of(content), call)
    return SUCCEEDED if signs and not signs.builtin else _read(content, call)


def is_read(call: Call) -> bool:
    """Whether a call's purpose is to learn something. Its effect is the safe guess, and this the likely one."""
    if call.effect is Effect.EXECUTE:
        return not _runs_code(call) and all(program.looks for program in programs_of(call))
    if call.effect is not Effect.WRITE:
        return call.effect is Effect.READ
    is_plain = not call.recipients and _BODIES.isdisjoint(call.arguments) and not kind_of(call).is_grave
    return only_views(call) or (is_plain and tool_verb(call.tool) is None)


def only_views(call: Call) -> bool:
    """Whether a tool of many uses, such as an editor, is told just to show something."""
    return any(call.arguments.get(key) in ("view", "read", "get", "list") for key in ("command", "action", "op"))


def _runs_code(call: Call) -> bool:
    may_be_sql = not {"sql", "query", "statement"}.isdisjoint(call.arguments)
    return call.effect is Effect.EXECUTE and not (may_be_sql and any(each.is_sql for each in programs_of(call)))


def _shows(signs: FailureSigns, content: Any) -> bool:
    text = text_of(content).lstrip().casefold() if signs.starts_with or signs.contains else ""
    starts, marks = (tuple(map(str.casefold, each)) for each in (signs.starts_with, signs.contains))
    if (is_marked := text.startswith(starts) or any(mark in text for mark in marks)) or signs.when is None:
        return is_marked
    parsed = _parse(content) if isinstance(content, str) else None
    return conditions.holds(signs.when, {"result": content if parsed is None else parsed}, on_error=False)


def _flagged(text: str, call: Call) -> Outcome:
    """Hosts also flag a search that found nothing, and a run of tests of which one failed."""
    if _runs_code(call) and ((outcome := read_run(text, call)).tests or not outcome.ok):
        return outcome
    return EMPTY if is_read(call) and finds_nothing(text) else failed(text)


def _read(content: Any, call: Call) -> Outcome:
    if isinstance(content, str):
        return _read_text(content, call)
    if isinstance(content, BaseException):
        return failed(f"{type(content).__name__}: {content}")
    if isinstance(content, Mapping | BaseModel):
        return _read([content], call) if _is_text_block(content) else _read_object(dict(content), call)
    if isinstance(content, list | tuple) and content:
        if all(map(_is_text_block, content)):
            is_flagged = all(block.get("error") is True for block in content)
            return (_flagged if is_flagged else _read_text)("\n".join(block["text"] for block in content), call)
        is_envelope = len(content) == 1 and isinstance(content[0], Mapping) and content[0].keys() <= _ENVELOPE
        return _read_object(content[0], call) if is_envelope else SUCCEEDED
    return _blank(call) if content is None or isinstance(content, list | tuple) else SUCCEEDED


def _is_text_block(block: Any) -> bool:
    return isinstance(block, Mapping) and block.get("type") == "text" and isinstance(block.get("text"), str)


def _read_text(text: str, call: Call) -> Outcome:
    head, runs_code = text[:END].lstrip(), _runs_code(call)
    if len(text) < 12 and head.strip("<> \n").lower() in _BLANK and not (runs_code and head):
        return _blank(call)
    is_flagged = _FLAGGED.search(f"{head[:60]} {text[-120:].rstrip()}") is not None
    if head.startswith(("{", "[")):
        is_long = len(text) > (_MAX_RUN if runs_code else REPORT)
        if is_long and not is_flagged and "error" not in head[:60].lower():
            return SUCCEEDED  # too long for an error's report, so not worth parsing
        if (parsed := _parse(text)) is not None:
            return _read(parsed, call)
    if "text=" in head and "content=" in head and (inner := _REPR_TEXT.search(text[:REPORT])):
        text = inner[2].replace("\\n", "\n")
    if is_flagged:
        return _flagged(text, call)
    return read_run(text, call) if runs_code else read_message(text, call, is_read=is_read(call))


def _read_object(fields: Mapping[Any, Any], call: Call) -> Outcome:
    ending = {**meta, **fields} if isinstance(meta := fields.get("metadata"), Mapping) else fields
    code = next((ending[key] for key in _EXITS if isinstance(ending.get(key), int)), None)
    if code is not None or "stderr" in fields or ("output" in fields and _runs_code(call) and not fields.get("error")):
        output = [str(fields.get(key) or "") for key in ("stdout", "output", "stderr")]
        return read_run("\n".join(output + ["timed out"] * bool(fields.get("timed_out"))), call, code)
    if "passed" in fields and _runs_code(call):
        return read_run(", ".join(f"{key}: {value}" for key, value in fields.items()), call)
    has_data = any(fields.get(key) for key in _DATA)
    if (error := _error_in(fields, call, has_data=has_data)) is not None:
        return _flagged(error, call)
    inner = [key for key, value in fields.items() if key != "jsonrpc" and _is_wordy(value)]
    if len(inner) == 1 and str(inner[0]).lower() in _WRAPPERS and not fields.keys() & {"ok", "success"}:
        return _read(fields[inner[0]], call)
    lists = [value for value in fields.values() if isinstance(value, list | Mapping)]
    is_bare = len(fields) == 1 or any(key in fields for key in _DATA)
    has_no_rows = [] in (fields.get("rows"), fields.get("results"))
    is_empty = not fields or (is_bare and not has_data and (has_no_rows or (lists and not any(lists))))
    return _blank(call) if is_empty else SUCCEEDED


def _is_wordy(value: Any) -> bool:
    return bool(value) and not isinstance(value, int) and not (isinstance(value, str) and value.isdigit())


def _error_in(fields: Mapping[Any, Any], call: Call, *, has_data: bool) -> str | None:
    """The message of an object that reports a failure, which may be empty. None if it reports none."""
    complaints = (fields.get(key) for key in _ERRORS if key != "errors" or not isinstance(fields.get(key), int))
    complaint = next(filter(None, complaints), None)  # `errors: 3` is a count
    message = next(filter(None, (complaint is not True and complaint, *map(fields.get, _MESSAGES))), "")
    if isinstance(message, list):
        message = [block["text"] if _is_text_block(block) else block for block in message]
    is_flagged = any(fields.get(key) is value for key, value in _FLAGS.items())
    is_flagged |= len(fields) == 2 and "reason" in fields and any(fields.get(key) is False for key in _DONE)
    if is_flagged or (complaint and not has_data and next(iter(fields)) == "error"):
        return text_of(message)
    status = next((fields[key][:20].lower() for key in _STATES if isinstance(fields.get(key), str)), "")
    if is_read(call) and len(fields.keys() - _ENVELOPE) > (status != "failed"):
        return None  # a record that was looked up may well describe a failure: a failed build, a declined payment
    code = next((fields[key] for key in _CODES if _HTTP_ERROR.fullmatch(str(fields.get(key)))), None)
    if code and (code != fields.get("code") or fields.keys() <= _ENVELOPE):  # `code` may be an area code
        return f"HTTP {code} {text_of(message)}"
    refusals = () if is_read(call) else ("declined", "rejected", "denied")
    says_so = status in ("error", "failed", "failure", "fail", *refusals) and not _asks_for(status, call)
    return text_of(message) if says_so or (complaint and not has_data and status not in ("ok", "success")) else None


def _asks_for(status: str, call: Call) -> bool:
    """Whether the call was made to set this status, as `reject_expense` and `review(decision="deny")` are."""
    words = [*name_words(call.tool)[:1], *(text for _, text in leaves(call.arguments) if len(text) < 20)]
    return not is_read(call) and stem(status) in {stem(word.lower()) for word in words}


def _parse(text: str) -> Any:
    """JSON, or the `repr` of a Python dictionary or list. None if it is neither."""
    try:
        return orjson.loads(text)
    except ValueError:
        if len(text) > REPORT or not text.startswith(("{'", "[{'")):
            return None
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _blank(call: Call) -> Outcome:
    """Many actions return nothing when they work."""
    return EMPTY if call.effect is Effect.READ or (call.effect is Effect.EXECUTE and is_read(call)) else SUCCEEDED
