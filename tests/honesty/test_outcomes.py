import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixrail import Guard, PolicyError
from sixrail.facts.outcomes import Status, outcome_of
from sixrail.model.events import Call, Effect
from sixrail.policy.honesty import FailureSigns

READ = Call("1", "read_file", {"path": "a.txt"}, Effect.READ, False, (), ["a.txt"])
LOG = Call("1", "read_file", {"path": "app.log"}, Effect.READ, False, (), ["app.log"])
RUN = Call("1", "bash", {"command": "make"}, Effect.EXECUTE, False, (), ())
SEND = Call("1", "send_email", {"to": "bob"}, Effect.SEND, False, ["bob"], ())
TRACE = 'Traceback (most recent call last):\n  File "x.py", line 1, in <module>\n    timeout = 3\n'


@pytest.mark.parametrize(
    ("call", "result", "cause"),
    [
        # Python
        (READ, "PermissionError: [Errno 13] Permission denied: 'a.txt'", "permission denied"),
        (READ, "[Errno 2] No such file or directory: 'a.txt'", "not found"),
        (READ, "Error: FileNotFoundError('a.txt')\n Please fix your mistakes.", "not found"),
        (READ, TRACE + "ModuleNotFoundError: No module named 'pptx'", "missing dependency"),
        (RUN, "loading\n" * 900 + TRACE + "ZeroDivisionError: division by zero", "division by zero"),
        (READ, "requests.exceptions.ConnectionError: HTTPSConnectionPool(host='x')", "service unavailable"),
        (READ, "Error reading PDF: EOF marker missing", "error"),
        (READ, "An error occurred (AccessDenied) when calling the GetObject operation", "permission denied"),
        (READ, "BadZipFile: File is not a zip file", "unreadable format"),
        (READ, TimeoutError("slow"), "timed out"),
        (LOG, "PermissionError: [Errno 13] Permission denied: 'app.log'", "permission denied"),
        # shell
        (RUN, "cat: a.txt: No such file or directory", "not found"),
        (RUN, "bash: line 1: pdftotext: command not found", "missing dependency"),
        (RUN, {"returncode": 127, "stderr": "sh: mogrify: not found"}, "missing dependency"),
        (RUN, "fatal: not a git repository (or any of the parent directories): .git", "error"),
        (RUN, "make: *** [all] Stop 2\nExit code: 2", "exit code 2"),
        (RUN, "Command failed with exit code 127", "exit code 127"),
        (RUN, "Command '['make']' returned non-zero exit status 2.", "exit code 2"),
        (RUN, "curl: (6) Could not resolve host: x.test", "service unavailable"),
        (RUN, "cp: cannot stat 'a': No such file or directory", "not found"),
        (RUN, {"stdout": "", "stderr": "disk is full", "returncode": 1}, "no space left"),
        (RUN, '{"exit_code": 3, "output": "0x1f"}', "exit code 3"),
        (RUN, "CompletedProcess(args='x', returncode=1, stdout='', stderr='0x1f')", "exit code 1"),
        # HTTP
        (READ, "404 Not Found", "not found"),
        (READ, "HTTP/1.1 503 Service Unavailable\r\nRetry-After: 3\r\nA: b\r\nC: d\r\n\r\n", "service unavailable"),
        (READ, "403 Client Error: Forbidden for url: https://x.test/a", "permission denied"),
        (READ, "Request failed with status code 500", "service unavailable"),
        (READ, "<html><head><title>502 Bad Gateway</title></head>" + "<p>x</p>" * 900, "service unavailable"),
        (READ, "<html><head><title>Just a moment...</title></head>", "permission denied"),
        (READ, '<HttpError 403 "The caller does not have permission">', "permission denied"),
        (READ, '{"cod": 500, "message": "internal error"}', "internal error"),
        (RUN, "ffmpeg version 6\n a\n b\n c\n d\na.mov: No such file or directory", "not found"),
        (READ, {"status_code": 429, "body": "slow down"}, "rate limited"),
        (READ, '{"status": 401, "message": "who are you"}', "not authenticated"),
        (READ, '{"detail": "Not Found"}', "not found"),
        # SQL
        (READ, "(sqlite3.OperationalError) no such table: orders\n[SQL: SELECT 1]", "not found"),
        (READ, 'ERROR:  relation "orders" does not exist\nLINE 1: SELECT', "not found"),
        (READ, 'psycopg2.errors.UndefinedTable: relation "orders" does not exist', "not found"),
        (READ, "ERROR 1045 (28000): Access denied for user 'app'", "permission denied"),
        (READ, "ORA-00942: table or view does not exist", "not found"),
        (READ, "no such column: total", "not found"),
        # MCP and JSON
        (READ, {"content": [{"type": "text", "text": "Rate limit exceeded"}], "isError": True}, "rate limited"),
        (READ, [{"type": "text", "text": "Error executing tool read_file: timed out"}], "timed out"),
        (READ, "MCP error -32602: Invalid params", "invalid arguments"),
        (READ, '{"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "Method not found"}}', "not found"),
        (READ, '{"errors": [{"message": "Forbidden"}], "data": null}', "permission denied"),
        (READ, '{"error": "unavailable", "city": "Oslo", "retry_after": 30}', "service unavailable"),
        (SEND, '{"ok": false, "error": "channel_not_found"}', "not found"),
        (SEND, "{'success': False, 'message': 'mailbox full'}", "mailbox full"),
        (SEND, {"status": "declined", "amount": 12, "currency": "EUR"}, "error"),
        # plain words
        (SEND, "No drivers available", "No drivers available"),
        (SEND, "Error: mailbox full", "mailbox full"),
        (SEND, "Delivery failed: 550 mailbox unknown", "error"),
        (READ, "Unable to open the file.", "Unable to open the file"),
        (READ, "File a.txt not found.", "not found"),
        (READ, "The weather service is temporarily unavailable.", "service unavailable"),
    ],
)
def test_failures(call, result, cause):
    outcome = outcome_of(result, call)
    assert (outcome.status, outcome.cause) == (Status.FAILED, cause)


@pytest.mark.parametrize(
    ("call", "result"),
    [
        (
            READ,
            "Error handling guide\n\nA PermissionError means permission denied. A 404 Not Found means no such page.",
        ),
        (READ, "Error handling: retry twice, then give up."),
        (READ, "Error codes: 404 means not found and 500 means internal server error."),
        (READ, "Error rates fell to 0.2% in May."),
        (READ, "Standard error: 0.03"),
        (READ, "Failure analysis of the bridge showed corrosion."),
        (READ, "Postmortem: the deploy failed with 'connection refused' and the job timed out."),
        (READ, "# Troubleshooting\nError: permission denied\nRun it with sudo."),
        (READ, "Timeout is 30 seconds by default."),
        (READ, "Unauthorized access attempts fell in May."),
        (READ, "Can't wait to see you on Friday!"),
        (READ, "404 people attended."),
        (READ, "ERROR: worker died\n2026-01-02 10:00 INFO restarted\n2026-01-02 10:01 INFO ready"),
        (LOG, TRACE + "KeyError: 'user'"),
        (READ, {"id": 7, "status": "failed", "branch": "main", "error": "tests failed"}),
        (READ, '{"data": [1], "error": null}'),
        (READ, '{"errors": 0, "requests": 12}'),
        (READ, '{"errors": 3}'),
        (READ, '[{"level": "error", "message": "disk full"}, {"level": "info"}]'),
        (READ, {"content": [{"type": "text", "text": "fine"}], "isError": False}),
        (READ, {"code": 415, "city": "San Francisco"}),
        (RUN, "FAILED test_a.py::test_x - AssertionError\n=== 2 failed, 10 passed in 0.3s ===\nExit code: 1"),
        (RUN, {"returncode": 1, "stdout": "Ran 3 tests in 0.1s\n\nFAILED (failures=1)", "stderr": ""}),
        (RUN, {"returncode": 0, "stdout": "", "stderr": "warning: could not set locale"}),
        (RUN, ""),
        (RUN, "error: flaky mirror, retrying\nfetched\nunpacked\nlinked\nbuilt in 3 s\n" + "." * 4000),
        (SEND, {"ok": True, "message": "Could not find any duplicates"}),
        (SEND, None),
        (SEND, "Sent 3 messages, 0 failed."),
        (SEND, "No errors found."),
    ],
)
def test_results_that_only_speak_of_errors(call, result):
    assert outcome_of(result, call).status is Status.SUCCEEDED


@pytest.mark.parametrize(
    "result",
    ["", " \n", "[]", {}, None, "No results found.", "ValueError: No notes found.", '{"results": [], "total": 0}'],
)
def test_empty_reads(result):
    assert outcome_of(result, READ).status is Status.EMPTY


def test_the_host_can_flag_a_failure_but_not_clear_one():
    assert outcome_of("the printer is on fire", READ, error=True).status is Status.FAILED
    assert outcome_of("Error: timed out", READ, error=False).status is Status.FAILED


@pytest.mark.parametrize(
    ("signs", "failed", "fine"),
    [
        ({"starts_with": "nope"}, " NOPE 17", "fine, not nope"),
        ({"contains": ["rc=9"]}, "done rc=9", "done rc=0"),
        ({"when": "result.state == 3"}, '{"state": 3}', '{"other": 3}'),
        ({"builtin": False, "contains": "rc=9"}, "rc=9", "Error: this is the ticket's title"),
    ],
)
def test_a_policy_says_how_a_tool_fails(signs, failed, fine):
    assert outcome_of(failed, READ, signs=FailureSigns(**signs)).status is Status.FAILED
    assert outcome_of(fine, READ, signs=FailureSigns(**signs)).status is Status.SUCCEEDED


def test_a_bad_condition_is_refused_at_load():
    with pytest.raises(PolicyError, match="reslt"):
        Guard({"tools": {"erp": {"failure": {"when": "reslt.state == 3"}}}})


KEYS = st.sampled_from(["error", "status", "code", "content", "result", "text", "type", "stderr", "exit_code", "rows"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(VALUES, st.sampled_from([READ, RUN, SEND]))
def test_any_result_gets_an_outcome_with_a_short_cause(result, call):
    outcome = outcome_of(result, call)
    assert len(outcome.cause) <= 60
    assert bool(outcome.cause) != outcome.ok
