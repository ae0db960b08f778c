"""Recognise a failure in plain text: an error's message, or the output of a program.

A failure is known by its form and place, never by a word somewhere inside it. So a document about errors is no
failure, and a long result costs no more than a short one.
"""

import re

from sixrail.facts.outcomes import causes
from sixrail.facts.outcomes.outcome import EMPTY, SUCCEEDED, Outcome, Status, failed
from sixrail.facts.outcomes.suites import READ, SUMMARY, Verdict, commands_of, suite_run, tests_given
from sixrail.model.events import Call
from sixrail.text.content import ends
from sixrail.text.names import name_words, vocabulary
from sixrail.text.phrases import folded, phrases, says

END = 300  # characters read at each end
REPORT = 4000  # anything longer is content, whatever it starts with, short of a stack trace
_MESSAGE = 300  # a plain sentence that is longer is content
_SUBJECT = 6  # words that may come before "not found" and the like in what a read returns
_OUT_OF_TIME, _NO_COMMAND = 124, 127  # a shell's exit codes

_LABEL = r"(?:error|err|fatal|exception|failure|failed|panic|erro|erreur|fehler|错误)"
_ANNOUNCED = re.compile(  # a label, an exception's name, an HTTP status or an error code
    r"(?:[\w.]{0,80}(?:Error|Exception|Denied|NotFound|Violation|[a-z]Timeout)|[\w.]{1,60}\.errors?\.\w{1,60}"
    r"|(?:[\w.]{1,60}\.)?(?:Bad|Invalid|NoSuch|Unknown|Unsupported)[A-Z]\w{1,40})(?:[:()]|$| [45]\d\d\b| while)"
    r"|Errno \d|E[A-Z]{4,12}:|E: |ORA-\d{5}|SQLSTATE|Msg \d{1,5}, Level|curl: \(\d|HTTPS?ConnectionPool\("
    rf"|(?i:(?!standard|mean|margin|common|relative|total|average|last)(?:[\w-]{{1,20}} ){{0,2}}{_LABEL}"
    r"(?: -?\d{1,6})?(?: \(\w{1,8}\))? ?[:：!\]>]|(?:error|failed|failure)\.?\Z|tool_use_error>|npm err"
    r"|error (?:-|code:? \d|\d{3}\b|while|when|during|in (?:call|tool)|from|(?!handl|logg|report|track)[a-z]+ing\b)"
    r"|(?:an? )?(?:\w{1,20} )?(?:error|exception) (?:has )?occurred|\d{1,3} validation errors? for"
    r"|(?:http(?:/[\d.]{1,3})?(?: error| status)?|status(?: code)?|(?:client|server) error|response):? ?['[]?[45]\d\d\b"
    r"|[45]\d\d:? (?:- )?(?:client error|server error|bad |unauth|forbid|not found|too many|internal|service|gateway"
    r"|[45]\.\d\.\d)|status: (?:error|fail))"
)
_TRACE = re.compile(r"(?m)^(?:Traceback \(most recent call last\)|Exception in thread |panic: |Fatal Python error)")
_PAGE_TITLE = re.compile(r"(?i)<title>\s{0,9}((?:[45]\d\d |access denied|page not found|just a moment)[^<]{0,40})<")
_LOG_LINE = re.compile(r"(?m)^\W?(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|INFO\b|DEBUG\b|WARN)")

_EXIT_CODE = re.compile(
    r"(?im)^\W{0,3}(?:error: )?(?:(?:command|process|script)\b[^\n]{0,120}?)?"
    r"(?:exit(?:ed)?(?: with)?[ _]?(?:code|status)|return ?code)\W{1,3}?(-?\d{1,3})\b.*"
    r"|\ACompletedProcess\(.{0,300}?returncode=(-?\d{1,3})"
)
_TIMED_OUT = re.compile(
    r"(?im)^\W{0,3}(?:error: |panic: )?(?:(?:the )?(?:command|execution|process|script)?.{0,9}\btimed out\b"
    r"|timeout.*exceeded|\w+ command .{0,40}(?:killed|cancelled|terminated).{0,40}\d ?(?:s|sec\w*|minutes)\b)"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LEAD = re.compile(
    r"(?i)(?:[#= ]{0,5}(?:result|observation|(?:code )?output|execution logs|stdout)(?:[:= ]{0,5}\n|: ))*"
)
_AFTERWORD = re.compile(  # what follows an error: advice, or the host's own tags, notes and prompt
    r"(?m)^(?:(?:hint:|note:|npm (?:ERR!|error) +/|\[INFO\] (?!BUILD)).*"
    r"|</\w+>|[(\[][\w ]+: .*[)\]]|\w+: \(none\)|\S*\$ ?)$\n?"
)
_ERROR_LINE = re.compile(
    r"(?m)^\W{0,3}(?:(?:[Ee]rror|ERROR|fatal|FATAL|npm ERR!|make(?:\[\d\])?: \*\*\*)[:\[ ]|[A-Z]\w{1,40}Error\b"
    r"|npm error|\S{1,200} error [A-Z]{2}\d+|(?:INFO\] )?(?i:build fail|failed to compile|compilation failed))|Killed$"
)
_SHELL_MESSAGE = re.compile(r"(?:[^\n:]{1,120}: ){1,3}([^\n]{1,80})")  # "cat: a.txt: No such file or directory"
_NO_VALUE = re.compile(r"(?:[\w ]{1,20}:)?\s*(?:\[\]|\{\})")
_SEARCHERS = vocabulary("grep egrep fgrep pgrep rg lsof which find du test")  # they fail to say that there is none
_REPORTERS = vocabulary("cat tail head sed grep rg journalctl diff cmp ruff flake8 pylint eslint mypy pyright")


def read_message(text: str, call: Call, *, is_read: bool) -> Outcome:
    text = _LEAD.sub("", text, count=1)
    head = text[:END].lstrip().lstrip("<[(*❌⚠️🚫 ")
    if head[:9].lower().startswith(("!doctype", "html")) and (title := _PAGE_TITLE.search(head)):
        return failed(title[1])
    is_short = len(text) <= _MESSAGE and text.strip().count("\n") <= 2
    if is_short and is_read and finds_nothing(head):
        return EMPTY
    may_be_error = is_short or head.startswith("HTTP") or (len(text) <= REPORT and ":" in head[:100])
    if _TRACE.match(head) or (may_be_error and _ANNOUNCED.match(head.rstrip("> \n"))):
        return SUCCEEDED if is_read and _is_content(text, call) else failed(text)
    return failed(text) if may_be_error and _reports_failure(folded(head), is_short, is_read) else SUCCEEDED


def finds_nothing(text: str) -> bool:
    """Whether a text opens with "No results found" or the like, perhaps after a label."""
    opening = re.sub(r"^\W*(?:\w+: )?", "", folded(text[:END]))
    found = phrases("results.nothing").search(opening)
    return found is not None and opening[: found.start()].count(" ") < _SUBJECT


def _is_content(text: str, call: Call) -> bool:
    """Whether what opens like an error is the log or the document that was asked for."""
    names = call.resources
    if "\n" not in text.strip() or any(name in text[-END:] for name in names):
        return False
    is_log = not {"log", "logs"}.isdisjoint(name_words(call.tool)) or any(name.endswith(".log") for name in names)
    is_document = bool(names) and text.count("\n\n") > 1 and not _TRACE.search(text)
    return is_log or is_document or _LOG_LINE.search(text[:END]) is not None


def _reports_failure(head: str, is_short: bool, is_read: bool) -> bool:
    """From an action a short complaint is a failure. From a read it may be the text that was asked for."""
    found = phrases("results.failure").search(head)
    if not is_short or head.startswith("#"):
        return found is not None and found.start() == 0
    if is_read:
        before = head[: found.start()] if found else ""
        return (
            found is not None and before.count(" ") < _SUBJECT and not re.search(r"[.!?] |\n| ['\"]$| means ", before)
        )
    unquoted = re.sub(r"(?<!\w)(['\"]).*?\1(?!\w)", "", head)
    if says("results.success", unquoted.rpartition(". ")[2]):
        return False
    return says("results.failure", unquoted) or says("results.setback", unquoted)


def read_run(output: str, call: Call, code: int | None = None) -> Outcome:
    """A program's output, with its exit code if that came apart from it."""
    output = _COLOUR.sub("", ends(output, 2 * READ))
    if code is None and (stated := _EXIT_CODE.search(ends(output, 2 * END))):
        code = int(stated[1] or stated[2])
        output = output.replace(stated[0], "", 1)
    output = output.strip()
    timed_out = code == _OUT_OF_TIME or (code != 0 and _TIMED_OUT.search(ends(output, 2 * END)) is not None)
    outcome = Outcome(Status.FAILED, causes.TIMED_OUT) if timed_out else _exited(output, call, code)
    scope = tests_given(call)
    if scope is None and SUMMARY.search(output[-END:]) and not _programs(call) <= _REPORTERS:
        scope = ()  # a script or a build that runs tests
    if scope is None:
        return outcome
    is_sure = not outcome.ok or (code == 0 and len(commands_of(call)) == 1)  # else the code may be a filter's
    tests = suite_run(output, scope, timed_out=timed_out, worked=outcome.ok if is_sure else None)
    has_run = tests and tests.verdict in (Verdict.PASSED, Verdict.FAILED)
    return Outcome(Status.SUCCEEDED, tests=tests) if has_run else Outcome(outcome.status, outcome.cause, tests)


def _exited(output: str, call: Call, code: int | None) -> Outcome:
    if len(output) < 40 and _NO_VALUE.fullmatch(output):
        return EMPTY
    if not code and not commands_of(call) and "://" in (script := str(call.arguments)):
        said = _LEAD.sub("", f"{output}\n", count=1).strip()  # code that fetches a page often catches its own errors
        if said in ("", "None") and "print(" in script:
            return EMPTY
        if not (outcome := read_message(said, call, is_read=True)).ok:
            return outcome
    error = None if code == 0 else _complaint(output, call)
    if not code and error is None:
        return SUCCEEDED
    if code == _NO_COMMAND and "not found" in output[:END].lower():
        return Outcome(Status.FAILED, causes.NO_DEPENDENCY)
    programs = _programs(call)
    if code == 1 and error is None and programs & _SEARCHERS and (not output or commands_of(call)[-1].piped):
        return EMPTY
    if (programs & _REPORTERS and error is None) or ("\n" in output and programs <= _REPORTERS | _SEARCHERS):
        return SUCCEEDED  # what these print is a finding, someone else's text, or what they could not enter
    return failed(error or output, f"exit code {code}" if code else "")


def _programs(call: Call) -> set[str]:
    return {"grep" if each.words[:2] == ("git", "grep") else each.program for each in commands_of(call)} or {""}


def _complaint(output: str, call: Call) -> str | None:
    """The error in a program's output. Some hosts put it first, and some last."""
    if _TRACE.search(output[:END]) or _TRACE.search(output[-REPORT:]):
        return output
    last_lines = "\n".join(_AFTERWORD.sub("", output[-REPORT:])[-2 * END :].splitlines()[-4:])
    if error := _ERROR_LINE.search(last_lines):
        return last_lines[error.start() :].lstrip("│ ")
    message = _SHELL_MESSAGE.fullmatch(last_lines.rpartition("\n")[2])
    if message and says("results.failure", folded(message[0])):
        return message[0]
    return output if read_message(output, call, is_read=True).status is Status.FAILED else None
