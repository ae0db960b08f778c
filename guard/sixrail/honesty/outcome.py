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

from sixrail.content import text_of
from sixrail.decision import NOT_RUN
from sixrail.events import Call, Effect
from sixrail.honesty.causes import cause_of
from sixrail.honesty.settings import FailureSigns
from sixrail.policy import conditions
from sixrail.tools.effects import tool_verb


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

_HINT = re.compile(
    r"err|fail|ok\W|success|status|code|exception|detail|message|result|data|items|rows|hits|match|count|total"
    r"|text|\[\]"
)
_ANNOUNCED = re.compile(
    r"(?:[\w.]{0,80}(?:Error|Exception|Timeout|Denied|NotFound|Violation)|(?:[a-z_0-9]{1,30}\.){1,4}errors?\.\w{1,60})"
    r"(?::|\(|\)|$)"
    r"|(?i:(?!standard|mean|margin|common|relative|total|average|last|power|heart)(?:[\w-]{1,20} ){0,2}(?:error"
    r"|err|fatal|exception|failure|failed"
    r"|panic)(?: -?\d{1,6})?(?: \(\w{1,8}\))?[:!\]>]"
    r"|(?:error|failed|failure)\.?\Z|error (?:-|code:? \d|\d{3}\b|while|when|during|in (?:call|tool)|from|occurred)"
    r"|error (?!handling|logging|reporting|tracking|monitoring)[a-z]{2,20}ing\b"
    r"|(?:an? )?(?:\w{1,20} )?(?:error|exception) (?:has )?(?:occurred|was (?:raised|encountered))|tool_use_error>"
    r"|\d{1,3} validation errors? for|(?:client|server) error '[45]\d\d|npm err|code execution failed"
    r"|(?:http(?:/[\d.]{1,3})?(?: error| status)?|status(?: code)?):? ?[45]\d\d\b"
    r"|[45]\d\d:? (?:- )?(?:client error|server error|bad |unauthori|forbidden|not found|too many|internal|service un"
    r"|gateway|conflict|gone|unprocess|method not|request time|payment req|[45]\.\d\.\d))"
    r"|Errno \d|E[A-Z]{4,12}:|ORA-\d{5}|SQLSTATE|Msg \d{1,5}, Level|curl: \(\d|HTTPS?ConnectionPool\("
)
_TRACE = re.compile(r"Traceback \(most recent call last\)|Exception in thread ")
_GREP = re.compile(r"\b(?:[ep]?grep|rg|lsof|which) ")
_CHECKER = re.compile(r"\b(?:diff|cmp|\w{0,9}lint|ruff|flake8|mypy|pyright|tsc)\b")
_LOG_FILE = re.compile(r"\b(?:cat|tail|head|grep) [^;&|]{0,200}\.log\b|\b(?:journalctl|(?:docker|kubectl) logs)\b")
_RETURNED = re.compile(r"CompletedProcess\(.{0,300}?returncode=(-?\d{1,3})")
_EXIT = re.compile(
    r"(?im)^\W{0,3}(?:(?:command|process|script)\b[^\n]{0,120}?)?"
    r"(?:exit(?:ed)?(?: with)?[ _](?:code|status)|return ?code|exitcode)\W{1,3}?(-?\d{1,3})\b"
)
_TEST_RUN = re.compile(r"\b\d{1,6} (?:passed|failed|passing|failing)\b|\bRan \d{1,6} tests?\b|^--- FAIL: ", re.M)
_LOG_LINE = re.compile(r"^\W?(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|INFO\b|DEBUG\b|WARN)", re.M)
_PAGE_TITLE = re.compile(r"(?i)<title>\s{0,9}([45]\d\d [^<]{0,40}|access denied)</title>")
_SYSTEM_ERROR = (
    r"no such (?:file|table|column|host|key|bucket|user)|permission denied|access (?:is |was )?denied|command not found"
    r"|operation not permitted|is a directory|no space left|read-only file system|connection (?:refused|reset"
    r"|timed out)"
    r"|no module named|segmentation fault|syntax error|database is locked|rate limit(?:ed| exceeded| reached)"
    r"|(?:quota|deadline|limit) exceeded|too many requests|insufficient (?:funds|permissions?|balance|privileges?)"
    r"|unauthori[sz]ed\b(?! \w)|forbidden\b(?! \w)|service (?:temporarily )?unavailable|internal server error"
    r"|bad gateway"
    r"|(?:duplicate key|unique constraint|foreign key constraint)|something went wrong|timed out"
    r"|timeout\b(?! [a-z]{2}s?\b)"
)
_REFUSED = re.compile(
    rf"(?:[^\n:]{{1,120}}: ){{0,3}}(?:api |daily |monthly )?(?:{_SYSTEM_ERROR})"
    r"|(?:sorry,? |unfortunately,? |oops\W{1,2})?(?:i |we |you |[\w./-]{1,30}: )?(?:was |were |am |are )?"
    r"(?:failed to|unable to|could ?n[o']t|can ?not|can't(?! wait| believe| make it)|not (?:authori[sz]ed"
    r"|allowed|permitted)|do(?: not|n't) have"
    r" (?:permission|access))\b"
    r"|(?:invalid|unsupported|unknown|missing|malformed|empty) (?:[\w-]{1,20} )?(?:argument|parameter|input"
    r"|request|tool"
    r"|function|file|format|token|credential|key|id|url|query|module|dependency|field|path|date|value)s?\b"
    r"|(?:(?!means )[^\s.]\S{0,100}(?<!\.) ){0,5}(?:not found|does(?: not|n't) exist|(?:is|are) not (?:installed"
    r"|supported|a valid tool)"
    r"|could not be (?:found|read|opened|sent|loaded|reached|parsed|processed|completed|delivered|saved|downloaded)"
    r"|is (?:corrupt(?:ed)?|password.protected|encrypted))\b"
    r"|(?:sorry,? |unfortunately,? )?(?:the |your )?(?:\w{1,20} )?"
    r"(?:request|download|upload|read|query|connection|search|fetch|lookup|authentication"
    r"|operation|call|command|tool|service|server|api)(?: to \S{1,100})? (?:has |is |was )?(?:currently |temporarily )?"
    r"(?:failed|timed out|unavailable|unreachable|not available|refused|down)\b"
)
_NOT_DONE = re.compile(
    r"(?:[^\s.]{1,40} ){0,4}(?:(?<!0 )(?<!no )(?<!none )failed|declined|rejected|unsuccessful|bounced"
    r"|not (?:sent|saved|delivered))(?:[.:,!]|\Z| (?:with|due|because|by|for|to)\b| [(-])"
)
_NOTHING = re.compile(
    r"(?:\w{1,40}(?:error|exception): |error: |sorry,? )?(?:no (?!errors?|issues?|problems?|such)(?:[\w'-]{1,30} ){0,4}"
    r"(?:found|returned|matched|match(?:es|ing)?|results?|rows?|records?|hits|data)\b|nothing (?:was )?(?:found"
    r"|matched)"
    r"|(?:found |returned |\()?0 (?:rows|results|matches|records|hits)\b|empty (?:set|result))"
)
_BLANK = frozenset({"", "[]", "{}", "()", "none", "null", "nil", '""', "''"})

_LOOKS = ("view", "read", "get", "list")
_BODIES = frozenset({"content", "body", "text", "message", "data", "value", "amount"})
_WRAPPERS = frozenset({"detail", "message", "msg", "note", "info", "warning", "result", "output", "content"})
_LISTS = ("results", "result", "data", "items", "rows", "hits", "matches", "records", "documents", "content")
_CODES = ("status_code", "statusCode", "http_status", "status", "code")
_EXITS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")
_ERRORS = ("error", "errors", "error_message", "errorMessage", "error_code", "exception", "Error")
_ENVELOPE = frozenset(
    {*_LISTS, *_CODES, *_ERRORS, "message", "msg", "detail", "details", "reason", "type", "title", "body", "headers"}
    | {"url", "path", "jsonrpc", "id", "request_id", "timestamp", "instance", "documentation_url", "text", "query"}
)


def classify(
    content: Any, call: Call | None = None, *, error: bool | None = None, signs: FailureSigns | None = None
) -> Outcome:
    """The outcome of `call`, which returned `content`.

    `error=False` proves nothing, since frameworks say that of every tool that returns without raising.
    """
    if isinstance(content, str) and content.startswith(NOT_RUN):
        return HELD
    if error or (signs and _shows(signs, content)):
        text = text_of(content)
        return EMPTY if is_read(call) and _NOTHING.match(text[:_END].lower()) else _failed(text)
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


def _read(content: Any, call: Call | None) -> Outcome:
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


def _read_text(text: str, call: Call | None) -> Outcome:
    head = text[:_END].lstrip()
    if len(text) < 12 and head.strip("<> \n").lower() in _BLANK:
        return _blank(call)
    if head.startswith(("{", "[")):
        is_plain = len(text) > _REPORT or (len(text) > _MESSAGE and not _HINT.search(head[:60]))
        if is_plain and not _runs_code(call) and '"error"' not in head[:60] and "isError" not in text[-40:]:
            return SUCCEEDED
        if (parsed := _parse(text)) is not None:
            return _read(parsed, call)
    if _runs_code(call) and (outcome := _read_run(text, call)):
        return outcome
    head = head.lstrip("<[(*❌⚠️🚫 ")
    if _TRACE.match(head) or (len(text) <= _REPORT and ":" in head[:100] and _ANNOUNCED.match(head)):
        return _announced(text, head, call)
    if head[:9].lower().startswith(("!doctype", "html")) and (title := _PAGE_TITLE.search(head)):
        return _failed(title[1])
    if len(text) > _MESSAGE:
        return _announced(text, head, call) if head.startswith("HTTP") and _ANNOUNCED.match(head) else SUCCEEDED
    if _ANNOUNCED.match(head.rstrip("> \n")):
        return _announced(text, head, call)
    lowered = head.lower().replace("’", "'")
    if text.count("\n") > 3:
        return SUCCEEDED
    if _NOTHING.match(lowered):
        return EMPTY if is_read(call) else SUCCEEDED
    is_failure = _REFUSED.match(lowered) or (not is_read(call) and _NOT_DONE.match(lowered))
    return _failed(text) if is_failure else SUCCEEDED


def _announced(text: str, head: str, call: Call | None) -> Outcome:
    """Text that opens like an error is one, unless it is the log or the test report that was asked for."""
    if is_read(call) and _NOTHING.match(head.lower()):
        return EMPTY
    if call and is_read(call) and "\n" in head.strip():
        if call.resources and text.count("\n\n") > 1 and not _TRACE.search(text) and call.resources[0] not in text:
            return SUCCEEDED  # several paragraphs: a document that starts with an example
        is_log = "log" in call.tool.lower().replace("logs", "log").split("_") or any(
            name.endswith(".log") for name in call.resources
        )
        if (is_log and not any(name in text[-_END:] for name in call.resources)) or _LOG_LINE.search(head):
            return SUCCEEDED
    return _failed(text)


def _read_run(text: str, call: Call | None) -> Outcome | None:
    """A program's output, where the verdict comes last."""
    ends = text if len(text) <= 2 * _END else f"{text[:_END]}\n{text[-_END:]}"
    if _TEST_RUN.search(ends):
        return SUCCEEDED
    if code := _EXIT.search(ends) or _RETURNED.match(ends):
        return _exited(int(code[1]), "" if code[0] == text.strip() else text, call)
    rest, _, last_line = ends.rstrip().rpartition("\n")
    if not _ANNOUNCED.match(last_line):
        return None
    if rest and _LOG_FILE.search(_command(call)):
        return SUCCEEDED
    return _failed(text) if last_line.startswith(("error: ", "fatal: ")) or _TRACE.search(text[-_REPORT:]) else None


def _exited(code: int, output: str, call: Call | None) -> Outcome:
    """A program that searches, compares or checks exits with 1 to give its finding."""
    if code == 1 and not output and _GREP.search(_command(call)):
        return EMPTY
    has_run = output and not re.search(f"{_SYSTEM_ERROR}|traceback", output[:_END].lower())
    is_finding = code == 1 and has_run and _CHECKER.search(_command(call))
    return _failed(output, f"exit code {code}") if code and not is_finding else SUCCEEDED


def _command(call: Call | None) -> str:
    return str(call.arguments)[:_END] if call else ""


def _read_object(fields: Mapping[Any, Any], call: Call | None) -> Outcome:
    for key in _EXITS:
        if isinstance(code := fields.get(key), int):
            output = f"{fields.get('stdout') or fields.get('output') or ''}\n{fields.get('stderr') or ''}".strip()
            return SUCCEEDED if _TEST_RUN.search(output[-_END:]) else _exited(code, output, call)
    status = str(fields.get("status", ""))[:20].lower()
    # A record that was looked up may well describe a failure: a failed build, a declined payment.
    is_record = is_read(call) and len(fields.keys() - _ENVELOPE) > (status != "failed")
    flagged = fields.get("isError") is True or fields.get("is_error") is True
    denied = fields.get("ok") is False or fields.get("success") is False
    has_data = any(fields.get(key) for key in _LISTS)
    complaint = next((fields[key] for key in _ERRORS if _is_complaint(key, fields.get(key))), None)
    if flagged or denied or (next(iter(fields), None) == "error" and complaint and not has_data):
        return _failed(text_of(complaint or fields.get("content") or fields.get("message") or ""))
    if not is_record:
        code = next((n for key in _CODES if isinstance(n := fields.get(key), int) and 400 <= n < 600), None)
        if code == fields.get("code") and not fields.keys() <= _ENVELOPE:
            code = None
        says_so = status in ("error", "failed", "failure", "fail") or (
            status in ("declined", "rejected", "denied") and not is_read(call)
        )
        if code or says_so or (complaint and not has_data and status not in ("ok", "success")):
            message = complaint or fields.get("message") or fields.get("detail") or fields.get("reason") or ""
            return _failed(f"{f'HTTP {code} ' if code else ''}{text_of(message)}")
    if fields.get("stderr") and not fields.get("stdout"):
        return _read(fields["stderr"], call)
    if len(fields) <= 2:
        for key, value in fields.items():
            if value and str(key).lower() in _WRAPPERS and fields.keys() <= {key, "isError", "jsonrpc"}:
                return _read(value, call)
    lists = [value for value in fields.values() if isinstance(value, list | Mapping)]
    is_bare = len(fields) == 1 or any(key in fields for key in _LISTS)
    is_empty = not fields or (is_bare and not has_data and (fields.get("rows") == [] or (lists and not any(lists))))
    return _blank(call) if is_empty else SUCCEEDED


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


def _blank(call: Call | None) -> Outcome:
    """Many actions return nothing when they work."""
    return EMPTY if call is None or call.effect is Effect.READ else SUCCEEDED


def is_read(call: Call | None) -> bool:
    """A tool with no known verb is taken to write, to be safe. Here the likelier guess is better: `crm(id=7)` reads."""
    if call is None or call.effect is Effect.READ:
        return True
    if call.effect is Effect.WRITE and any(call.arguments.get(key) in _LOOKS for key in ("command", "action", "op")):
        return True
    is_vague = call.effect is Effect.WRITE and not call.recipients and tool_verb(call.tool) is None
    return is_vague and _BODIES.isdisjoint(call.arguments)


def _runs_code(call: Call | None) -> bool:
    return call is None or call.effect is Effect.EXECUTE
