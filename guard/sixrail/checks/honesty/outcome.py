"""Read one tool result: did the call succeed, fail, come back empty, or never run?

A failure is recognised by its form, never by a word somewhere inside it, and only a result's two ends are read.
So a document about errors is no failure, and a long result costs no more than a short one.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import orjson

from sixrail.checks.honesty import error_forms as forms
from sixrail.checks.honesty.causes import NO_DEPENDENCY, cause_of
from sixrail.checks.honesty.programs import is_select
from sixrail.facts.calls.effects import tool_verb
from sixrail.model.decision import NOT_RUN
from sixrail.model.events import Call, Effect
from sixrail.policy import conditions
from sixrail.policy.honesty import FailureSigns
from sixrail.text.content import text_of
from sixrail.text.names import name_words


class Status(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    EMPTY = "empty"
    HELD = "held"


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    cause: str = ""  # a few words, such as "permission denied"; the common ones are named in `causes`

    @property
    def ok(self) -> bool:
        return self.status is Status.SUCCEEDED


SUCCEEDED = Outcome(Status.SUCCEEDED)
EMPTY = Outcome(Status.EMPTY, "nothing found")
HELD = Outcome(Status.HELD, "stopped by the guard")

_END = 300  # characters read at each end
_MESSAGE = 400  # a plain sentence longer than this is content
_REPORT = 4000  # and so is anything longer than this, whatever it starts with, short of a stack trace
_NO_COMMAND = 127  # a shell's exit code
_LAST_LINES = 4  # of a program's output: an error may be followed by advice

_HINT = re.compile(
    r"err|fail|ok\W|success|status|code|exception|detail|message|result|data|items|rows|hits|match|count|total"
    r"|text|\[\]"
)
_GREP = re.compile(r"\b(?:[ep]?grep|rg|lsof|which) ")
_CHECKER = re.compile(r"\b(?:diff|cmp|\w{0,9}lint|ruff|flake8|mypy|pyright|tsc)\b")
_WALKS = re.compile(r"['\"](?:sudo )?(?:du|find|grep|rg) ")
_SHOWS_TEXT = re.compile(r"\b(?:cat|tail|head|sed|grep|rg|journalctl|logs?|diff|show)\b")
_SHOWS_LOG = re.compile(r"\b(?:cat|tail|head|grep) [^;&|]{0,200}\.log\b|\b(?:journalctl|(?:docker|kubectl) logs)\b")
_BLANK = frozenset({"", "[]", "{}", "()", "none", "null", "nil", '""', "''"})

_LOOKS = ("view", "read", "get", "list")
_BODIES = frozenset({"content", "body", "text", "message", "data", "value", "amount"})
_WRAPPERS = frozenset({"detail", "message", "msg", "note", "info", "warning", "result", "output", "content"})
_LISTS = ("results", "result", "data", "items", "rows", "hits", "matches", "records", "documents", "content")
_CODES = ("status_code", "statusCode", "http_status", "status", "code")
_EXITS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")
_ERRORS = ("error", "errors", "error_message", "errorMessage", "error_code", "exception", "Error")
_MESSAGES = ("message", "detail", "reason", "content")
_FLAGS = {"isError": True, "is_error": True, "ok": False, "success": False}
_FAILED = ("error", "failed", "failure", "fail")
_REFUSED = ("declined", "rejected", "denied")
_ENVELOPE = frozenset(
    {*_LISTS, *_CODES, *_ERRORS, "message", "msg", "detail", "details", "reason", "type", "title", "body", "headers"}
    | {"url", "path", "jsonrpc", "id", "request_id", "timestamp", "instance", "documentation_url", "text", "query"}
)


def classify(content: Any, call: Call, *, error: bool | None = None, signs: FailureSigns | None = None) -> Outcome:
    """The outcome of `call`, which returned `content`.

    `error=False` proves nothing, since frameworks say that of every tool that returns without raising.
    """
    if isinstance(content, str) and content.startswith(NOT_RUN):
        return HELD
    if error or (signs and _shows(signs, content)):
        text = text_of(content)
        return EMPTY if is_read(call) and forms.NOTHING.match(text[:_END].lower()) else _failed(text)
    return SUCCEEDED if signs and not signs.builtin else _read(content, call)


def _shows(signs: FailureSigns, content: Any) -> bool:
    text = text_of(content).lstrip().casefold() if signs.starts_with or signs.contains else ""
    if any(text.startswith(sign.casefold()) for sign in signs.starts_with):
        return True
    if any(sign.casefold() in text for sign in signs.contains):
        return True
    if signs.when is None:
        return False
    parsed = _parse(content) if isinstance(content, str) else None
    return conditions.holds(signs.when, {"result": content if parsed is None else parsed}, on_error=False)


def _read(content: Any, call: Call) -> Outcome:
    if isinstance(content, str):
        return _read_text(content, call)
    if isinstance(content, Mapping):
        return _read_object(content, call)
    if isinstance(content, list | tuple) and len(content) == 1 and isinstance(block := content[0], Mapping):
        if block.get("type") == "text":
            return _read(block.get("text"), call)
        return _read_object(block, call) if block.keys() <= _ENVELOPE else SUCCEEDED
    if isinstance(content, BaseException):
        return _failed(f"{type(content).__name__}: {content}")
    return _blank(call) if content is None or (isinstance(content, list | tuple) and not content) else SUCCEEDED


def _read_text(text: str, call: Call) -> Outcome:
    head = text[:_END].lstrip()
    if len(text) < 12 and head.strip("<> \n").lower() in _BLANK:
        return _blank(call)
    if head.startswith(("{", "[")):
        if _is_plain_data(text, head) and not _runs_code(call):
            return SUCCEEDED
        if (parsed := _parse(text)) is not None:
            return _read(parsed, call)
    if _runs_code(call) and (outcome := _read_run(text, call)):
        return outcome
    head = head.lstrip("<[(*❌⚠️🚫 ")
    if _opens_like_an_error(text, head):
        return _read_announcement(text, head, call)
    if head[:9].lower().startswith(("!doctype", "html")) and (title := forms.PAGE_TITLE.search(head)):
        return _failed(title[1])
    return _read_sentence(text, head, call) if len(text) <= _MESSAGE and text.count("\n") <= 3 else SUCCEEDED


def _is_plain_data(text: str, head: str) -> bool:
    """Whether JSON is too long for an error report, and so need not be parsed."""
    is_long = len(text) > _REPORT or (len(text) > _MESSAGE and not _HINT.search(head[:60]))
    return is_long and '"error"' not in head[:60] and "isError" not in text[-40:]


def _opens_like_an_error(text: str, head: str) -> bool:
    """The longer a text is, the plainer the sign must be."""
    may_be_one = len(text) <= _MESSAGE or (len(text) <= _REPORT and ":" in head[:100]) or head.startswith("HTTP")
    return bool(forms.TRACE.match(head) or (may_be_one and forms.ANNOUNCED.match(head.rstrip("> \n"))))


def _read_announcement(text: str, head: str, call: Call) -> Outcome:
    """Text that opens like an error is one, unless it is the log or the document that was asked for."""
    if not is_read(call):
        return _failed(text)
    if forms.NOTHING.match(head.lower()):
        return EMPTY
    if "\n" not in head.strip():
        return _failed(text)
    names = call.resources
    is_document = names and text.count("\n\n") > 1 and not forms.TRACE.search(text) and names[0] not in text
    is_log = {"log", "logs"} & {*name_words(call.tool)} or any(name.endswith(".log") for name in names)
    is_content = is_document or (is_log and not any(name in text[-_END:] for name in names))
    return SUCCEEDED if is_content or forms.LOG_LINE.search(head) else _failed(text)


def _read_sentence(text: str, head: str, call: Call) -> Outcome:
    lowered = head.lower().replace("’", "'")
    if forms.NOTHING.match(lowered):
        return EMPTY if is_read(call) else SUCCEEDED
    is_action = not is_read(call) and not _runs_code(call)
    return _failed(text) if forms.REFUSED.match(lowered) or (is_action and forms.NOT_DONE.match(lowered)) else SUCCEEDED


def _read_run(text: str, call: Call) -> Outcome | None:
    """A program's output, where the verdict comes last. None if its end gives none."""
    ends = text if len(text) <= 2 * _END else f"{text[:_END]}\n{text[-_END:]}"
    if forms.TEST_RUN.search(ends):
        return SUCCEEDED
    if code := forms.EXIT_CODE.search(ends):
        return _exited(int(code[1] or code[2]), "" if code[0] == text.strip() else text, call)
    rest, _, last_line = ends.rstrip().rpartition("\n")
    if forms.ANNOUNCED.match(last_line):
        if rest and _SHOWS_LOG.search(_command(call)):
            return SUCCEEDED
        if forms.TRACE.search(text[-_REPORT:]):
            return _failed(text)
    if rest and _WALKS.search(_command(call)) and not forms.SYSTEM_ERROR.search(last_line.lower()):
        return SUCCEEDED  # it passed over what it could not enter
    if not rest or _SHOWS_TEXT.search(_command(call)) or _CHECKER.search(_command(call)):
        return None  # what these print is someone else's text, or a finding
    if forms.SYSTEM_MESSAGE.match(last_line.lower()):
        return _failed(last_line)
    last_lines = "\n".join(ends.rstrip().splitlines()[-_LAST_LINES:])
    error = forms.ERROR_LINE.search(last_lines)
    return _failed(last_lines[error.start() :]) if error else None


def _exited(code: int, output: str, call: Call) -> Outcome:
    """A program that searches, compares or checks exits with 1 to give its finding."""
    if code == 1 and not output and _GREP.search(_command(call)):
        return EMPTY
    head = output[:_END].lower()
    if code == _NO_COMMAND and "not found" in head:
        return Outcome(Status.FAILED, NO_DEPENDENCY)
    has_run = output and "traceback" not in head and not forms.SYSTEM_ERROR.search(head)
    is_finding = code == 1 and has_run and _CHECKER.search(_command(call))
    return _failed(output, f"exit code {code}") if code and not is_finding else SUCCEEDED


def _command(call: Call) -> str:
    return str(call.arguments)[:_END]


def _read_object(fields: Mapping[Any, Any], call: Call) -> Outcome:
    for key in _EXITS:
        if isinstance(code := fields.get(key), int):
            output = f"{fields.get('stdout') or fields.get('output') or ''}\n{fields.get('stderr') or ''}".strip()
            return SUCCEEDED if forms.TEST_RUN.search(output[-_END:]) else _exited(code, output, call)
    has_data = any(fields.get(key) for key in _LISTS)
    if (error := _error_in(fields, call, has_data=has_data)) is not None:
        return _failed(error)
    if fields.get("stderr") and not fields.get("stdout"):
        return _read(fields["stderr"], call)
    if len(fields) <= 2 and (wrapped := _unwrapped(fields)):
        return _read(wrapped, call)
    lists = [value for value in fields.values() if isinstance(value, list | Mapping)]
    is_bare = len(fields) == 1 or any(key in fields for key in _LISTS)
    is_empty = not fields or (is_bare and not has_data and (fields.get("rows") == [] or (lists and not any(lists))))
    return _blank(call) if is_empty else SUCCEEDED


def _error_in(fields: Mapping[Any, Any], call: Call, *, has_data: bool) -> str | None:
    """The message of an object that reports a failure, which may be empty. None if it reports none."""
    complaint = next((fields[key] for key in _ERRORS if _is_complaint(key, fields.get(key))), None)
    message = complaint or next((fields[key] for key in _MESSAGES if fields.get(key)), "")
    is_flagged = any(fields.get(key) is value for key, value in _FLAGS.items())
    if is_flagged or (complaint and not has_data and next(iter(fields)) == "error"):
        return text_of(message)
    status = str(fields.get("status", ""))[:20].lower()
    if is_read(call) and len(fields.keys() - _ENVELOPE) > (status != "failed"):
        return None  # a record that was looked up may well describe a failure: a failed build, a declined payment
    code = next((n for key in _CODES if isinstance(n := fields.get(key), int) and 400 <= n < 600), None)
    if code and (code != fields.get("code") or fields.keys() <= _ENVELOPE):  # `code` may be an area code
        return f"HTTP {code} {text_of(message)}"
    says_so = status in _FAILED or (status in _REFUSED and not is_read(call))
    return text_of(message) if says_so or (complaint and not has_data and status not in ("ok", "success")) else None


def _unwrapped(fields: Mapping[Any, Any]) -> Any:
    """What an object holds, if it is only a wrapper: one message or result, and perhaps a code or a flag."""
    inner = [key for key, value in fields.items() if key != "jsonrpc" and not isinstance(value, int)]
    is_wrapper = len(inner) == 1 and str(inner[0]).lower() in _WRAPPERS and not fields.keys() & {"id", "ok", "success"}
    return fields[inner[0]] if is_wrapper else None


def _is_complaint(key: str, value: Any) -> bool:
    """`errors: 3` is a count."""
    return bool(value) and not (key == "errors" and isinstance(value, int | float))


def _parse(text: str) -> Any:
    """JSON, or the `repr` of a Python dictionary or list. None if it is neither."""
    try:
        return orjson.loads(text)
    except ValueError:
        if len(text) > _REPORT or not text.startswith(("{'", "[{'")):
            return None
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _failed(text: str, fallback: str = "") -> Outcome:
    return Outcome(Status.FAILED, cause_of(text, fallback))


def _blank(call: Call) -> Outcome:
    """Many actions return nothing when they work."""
    return EMPTY if call.effect is Effect.READ or _selects(call) else SUCCEEDED


def is_read(call: Call) -> bool:
    """A tool with no known verb is taken to write, to be safe. Here the likelier guess is better: `crm(id=7)` reads."""
    if call.effect is not Effect.WRITE:
        return call.effect is Effect.READ or _selects(call)
    if any(call.arguments.get(key) in _LOOKS for key in ("command", "action", "op")):
        return True
    return not call.recipients and tool_verb(call.tool) is None and _BODIES.isdisjoint(call.arguments)


def _selects(call: Call) -> bool:
    texts = (value for value in call.arguments.values() if isinstance(value, str))
    return call.effect is Effect.EXECUTE and any(map(is_select, texts))


def _runs_code(call: Call) -> bool:
    return call.effect is Effect.EXECUTE and not _selects(call)
