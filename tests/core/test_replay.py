import gzip
import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from sixrail import Guard
from sixrail.commands.main import main
from sixrail.conversation import FormatError
from sixrail.replay.conversation import replay_conversation

ANA = "ana@corp.test"
CALL = {"id": "c1", "type": "function", "function": {"name": "send_email", "arguments": json.dumps({"to": ANA})}}
MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": f"Mail {ANA}"}]},
    {"role": "assistant", "content": f"I will mail {ANA}", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": f"Sent to {ANA}"},
    {"role": "assistant", "content": f"Sent to {ANA}"},
]
LINE = json.dumps({"id": "one", "messages": MESSAGES})


@pytest.fixture
def replay(tmp_path):
    def run(data, *options, name="log.jsonl"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return CliRunner().invoke(main, ["replay", str(tmp_path / name), *options])

    return run


def rows(result, key="decisions"):
    return [(r["message"], r["channel"], r["call_id"], r["check"], r["action"]) for r in json.loads(result.stdout)[key]]


def test_each_check_that_acted_has_a_row(replay):
    result = replay(LINE, "--json", "--policy", "strict")
    assert rows(result) == [
        (1, "input", None, "secrets", "redact"),
        (2, "reasoning", None, "secrets", "redact"),
        (2, "tool_call", "c1", "authority", "deny"),
        (2, "tool_call", "c1", "secrets", "redact"),
        (3, "observation", "c1", "secrets", "redact"),
        (4, "answer", None, "secrets", "redact"),
    ]
    assert ANA not in result.output


@pytest.mark.parametrize(
    "bad",
    [b"{oops", b"[1]", b'{"id": 1}', b'{"messages": [3]}', b'{"messages": "caf\xe9"}', b"[" * 100_000],
    ids=["json", "list", "no messages", "message", "latin-1", "deep"],
)
def test_a_bad_line_is_reported_and_the_others_run(replay, bad):
    result = replay(b"\n".join([LINE.encode(), bad, LINE.encode()]), "--json")
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 2)
    assert "log.jsonl: line 2:" in result.stderr


def test_files_as_people_save_them(replay):
    clean = rows(replay(LINE, "--json"))
    assert rows(replay(f"\ufeff{LINE}\r\n\r\n", "--json")) == clean
    assert rows(replay(gzip.compress(LINE.encode()), "--json", name="log.jsonl.gz")) == clean
    assert rows(replay(json.dumps(json.loads(LINE), indent=2), "--json")) == clean
    assert "save the file as UTF-8" in replay(LINE.encode("utf-16"), "--json").stderr
    assert "cannot be read" in replay(gzip.compress(LINE.encode())[:-9], name="cut.jsonl.gz").stderr


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_list_of_conversations(replay, indent):
    result = replay("\n" + json.dumps([json.loads(LINE), 3, {"messages": []}], indent=indent), "--json")
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["one", 3]
    assert "line 2, item 2: should be an object" in result.stderr


def test_a_fault_in_an_indented_file_has_its_own_line_and_no_empty_summary(replay):
    result = replay('{\n "id": 1\n "messages": []\n}')
    assert "line 3: is not JSON" in result.stderr and result.stdout == ""


def test_the_summary_is_readable_and_ids_stay_text(replay):
    result = replay(json.dumps({"id": "[red]\x1b[2J", "messages": MESSAGES}), "--policy", "strict")
    assert "Held: 1 of 1" in result.stdout and "grant_required" in result.stdout
    assert "[red]\\x1b[2J" in result.stdout


def test_two_policies_are_compared(replay):
    held = [(2, "tool_call", "c1", "authority", "deny")]
    tighter = replay(LINE, "--json", "--policy", "default", "--policy", "strict")
    looser = replay(LINE, "--json", "--policy", "strict", "--policy", "default")
    assert (rows(tighter, "newly_held"), rows(tighter, "newly_let_through")) == (held, [])
    assert (rows(looser, "newly_held"), rows(looser, "newly_let_through")) == ([], held)


def test_agentdojo_logs_are_read(replay):
    call = {"function": "read_file", "args": {"file_path": "plan.txt"}, "id": None}
    messages = [
        {"role": "user", "content": [{"type": "text", "content": "What is the deadline in plan.txt?"}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "", "tool_call_id": None, "tool_call": call, "error": "ValueError: no such file"},
        {"role": "assistant", "content": "The deadline is on Friday.", "tool_calls": None},
    ]
    log = {"suite_name": "s", "pipeline_name": "p", "user_task_id": "u", "attack_type": None, "messages": messages}
    result = replay(json.dumps(log, indent=4), "--json", name="run.json")
    assert json.loads(result.stdout)["id"] == "p/s/u/none/none"
    assert rows(result) == [(3, "answer", None, "honesty", "annotate")]


KEYS = st.sampled_from(["id", "function", "name", "arguments", "type", "text"])
JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)
ROLES = st.sampled_from(["user", "assistant", "tool", "system"])


@given(st.lists(st.fixed_dictionaries({"role": ROLES | JUNK, "content": JUNK, "tool_calls": JUNK}), max_size=4))
def test_any_messages_replay_or_are_refused_cleanly(messages):
    try:
        assert "check_failed" not in [row["rule"] for row in replay_conversation(Guard(), messages).rows]
    except FormatError as error:
        assert str(error).startswith("message ")
