import gzip
import json
import multiprocessing
import resource
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from servers import wait_for

from sixrail import Guard, ToolSpec
from sixrail.audit import AuditError, AuditLog, AuditReader
from sixrail.commands.audit import audit
from sixrail.model.records import Record

POLICY = {"extends": "default", "tools": {"send_email": {"requires": "grant"}, "deploy": {"requires": "approval"}}}
RECORD = Record("protect", 1.0, "digest")
FORK = multiprocessing.get_context("fork")
with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "audit.jsonl"


@pytest.fixture
def log(path):
    guard = Guard(POLICY, observers=[AuditLog(path)], clock=lambda: 1_800_000_000)
    session = guard.session("ana@corp.test")
    session.grant("send_email", recipient="bob@corp.test")
    session.reveal(session.check("input", "Deploy it and mail bob@corp.test").content)
    session.check_call("send_email", {"to": "eve@evil.test"}, call_id="c1")
    session.approve(session.check_call("deploy", {}, call_id="c2"))
    guard.session("other").check_call("get_time", {})
    return path


def run(*arguments):
    return CliRunner().invoke(audit, [str(each) for each in arguments], catch_exceptions=False)


def test_each_decision_and_host_action_has_a_private_record(log):
    entries = list(AuditReader(log))
    assert [e["kind"] for e in entries] == [
        "grant",
        "decision",
        "reveal",
        "decision",
        "decision",
        "approve",
        "decision",
    ]
    assert {entry["policy"] for entry in entries} == {Guard(POLICY).policy.digest}
    assert [stat.S_IMODE(file.stat().st_mode) for file in log.parent.iterdir()] == [0o600, 0o600]


def test_the_timeline_explains_a_hold_without_content(log):
    output = run("timeline", log, "ana@corp.test").output
    assert "deny  send_email" in output
    assert "authority/recipient_changed: No grant covers [target]." in output
    assert "@" not in output + log.read_text()
    assert "get_time" in run("timeline", log, "other", "--name", "get_time").output
    assert run("timeline", log, "nobody").exit_code == 1


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--held"], [4, 5]),
        (["--session", "other"], [7]),
        (["--tool", "get_time"], [7]),
        (["--call", "c2"], [5]),
        (["--kind", "approve"], [6]),
        (["--check", "authority", "--rule", "recipient_changed"], [4]),
        (["--channel", "input", "--since", "2027-01-15T08:00"], [2]),
        (["--until", "2027-01-15T09:00+01:00"], []),
    ],
)
def test_filters(log, options, expected):
    assert [json.loads(line)["seq"] for line in run("filter", log, "--json", *options).output.splitlines()] == expected


def test_the_summary_gives_the_live_rates(log):
    summary = json.loads(run("summary", log, "--json").output)
    assert (summary["records"], summary["sessions"]) == (7, 2)
    assert summary["rates"]["unsafe_attempts"] == {"percent": 100 / 3, "n": 3}
    assert "33.3% of 3" in run("summary", log).output


@with_fixtures
@given(st.data())
def test_any_changed_byte_is_found(log, data):
    original, copy = log.read_bytes(), log.with_name("copy")
    at = data.draw(st.integers(0, len(original) - 2))
    byte = data.draw(st.integers(0, 255).filter(lambda byte: byte != original[at]))
    copy.write_bytes(original[:at] + bytes([byte]) + original[at + 1 :])
    with pytest.raises(AuditError):
        list(AuditReader(copy))


@pytest.mark.parametrize(
    ("order", "line"), [("0124567", 4), ("01324567", 3), ("1234567", 1), ("012334567", 5), ("012345677", 9)]
)
def test_removed_moved_and_repeated_records_are_found(log, order, line):
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(lines[int(number)] for number in order))
    with pytest.raises(AuditError, match=f"line {line}:"):
        run("verify", log)


def test_truncation_is_found_against_a_noted_head(log):
    head = json.loads(run("verify", log, "--json").output)["head"]
    AuditLog(log)(RECORD)
    assert "8 records are intact" in run("verify", log, "--head", head).output
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:-2]))
    AuditLog(log)(RECORD)
    with pytest.raises(AuditError, match="cut short"):
        run("verify", log, "--head", head)


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(log):
    entries = list(AuditReader(log))
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert list(AuditReader(log)) == entries


@with_fixtures
@given(st.lists(st.integers(0, 100), min_size=1, max_size=4))
def test_writes_cut_short_anywhere_leave_a_log_that_verifies(path, cuts):
    path.unlink(missing_ok=True)
    for cut in cuts:
        writer, before = AuditLog(path), path.read_bytes()
        writer(RECORD)
        assert path.read_bytes().startswith(before)
        path.write_bytes(path.read_bytes()[: len(before) + cut])
        writer.close()
    writer(Record("erase", 2.0, "digest"))
    writer.close()
    assert list(AuditReader(path))[-1]["kind"] == "erase"


def test_threads_and_processes_write_one_chain(path):
    inherited = AuditLog(path)

    def write(writer):
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(writer, [RECORD] * 300))

    workers = [FORK.Process(target=lambda n=n: write(inherited if n % 2 else AuditLog(path))) for n in range(4)]
    for worker in workers:
        worker.start()
    write(inherited)
    for worker in workers:
        worker.join()
    assert [entry["seq"] for entry in AuditReader(path)] == list(range(1, 1501))


def test_a_killed_writer_leaves_no_lock_behind(path):
    writer = AuditLog(path)
    worker = FORK.Process(target=lambda: [writer(RECORD) for _ in range(10**6)])
    worker.start()
    wait_for(lambda: path.stat().st_size > 10_000, "records")
    worker.kill()
    worker.join()
    writer(Record("erase", 2.0, "digest"))
    assert list(AuditReader(path))[-1]["kind"] == "erase"


def test_a_full_disk_denies_and_the_log_heals(path):
    session, limits = Guard(observers=[AuditLog(path)]).session(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 30, limits[1]))
    try:
        decision = session.check_call("get_time", {})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert decision.action == "deny"
    assert "audit log" in decision.reason
    assert not session.check_call("get_time", {}).held
    assert json.loads(run("verify", path, "--json").output)["torn"] == 1


@pytest.mark.parametrize("name", ["x" * 2**20, "a\ud800", "\x1b[2J"], ids=["long", "surrogate", "escape"])
def test_a_declared_name_cannot_spoil_the_log(path, name):
    AuditLog(path)(Record("grant", 1.0, "digest", name, tool=name, call_id=name, tool_declared=True))
    assert [entry["tool"] for entry in AuditReader(path)] == [AuditReader(path).keys.pseudonym(name)]


def test_a_rotated_log_is_followed(path):
    writer = AuditLog(path)
    writer(RECORD)
    old = path.rename(path.with_name("audit.jsonl.1"))
    writer(RECORD)
    assert [len(list(AuditReader(each))) for each in (old, path)] == [1, 1]
    assert AuditReader(old).keys.pseudonym("s") == AuditReader(path).keys.pseudonym("s")


def test_a_signed_log_needs_its_key_and_cannot_be_swapped_for_a_plain_one(log):
    signed = log.with_name("signed")
    AuditLog(signed, key="right")(RECORD)
    assert len(list(AuditReader(signed, key="right"))) == 1
    for file, key, message in [
        (signed, None, "is signed"),
        (signed, "x", "not written with"),
        (log, "x", "not signed"),
    ]:
        with pytest.raises(AuditError, match=message):
            list(AuditReader(file, key=key))
        with pytest.raises(AuditError, match=message):
            AuditLog(file, key=key)


@pytest.mark.parametrize(
    ("text", "message"),
    [("my notes", "not the header"), ('{"seq":0,"format":"sixrail-audit","version":2}\n', "Upgrade sixrail")],
)
def test_another_file_is_refused_and_left_alone(path, text, message):
    path.write_text(text)
    with pytest.raises(AuditError, match=message):
        AuditLog(path)
    assert path.read_text() == text


def test_the_summary_says_what_was_only_shadowed(tmp_path):
    path = str(tmp_path / "shadow.jsonl")
    Guard({"mode": "shadow"}, observers=[AuditLog(path)]).session().check("input", "Hello")
    assert "nothing was changed: 1 records" in run("summary", path).output


def test_filter_names_the_result_of_a_declared_tool(path):
    session = Guard(observers=[AuditLog(path)]).session()
    session.check_call("get_order", {}, call_id="c1", spec=ToolSpec())
    session.check_result("c1", "Shipped")
    lines = CliRunner().invoke(audit, ["filter", str(path)]).output.splitlines()
    assert [line.split()[-1] for line in lines] == ["get_order", "get_order"]


@pytest.mark.parametrize("name", ["audit.jsonl-20270102", "audit.jsonl.2.gz", "audit-2027-01-02.jsonl.gz"])
def test_a_log_is_read_under_any_rotated_name_and_gzipped(path, name):
    AuditLog(path)(RECORD)
    old = path.with_name(name)
    old.write_bytes(gzip.compress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes())
    assert list(AuditReader(old)) == list(AuditReader(path))
    assert AuditReader(old).keys.pseudonym("s") == AuditReader(path).keys.pseudonym("s")
    old.write_bytes(gzip.compress(path.read_bytes())[:-9])
    with pytest.raises(AuditError, match="cut short"):
        list(AuditReader(old))


def test_a_log_that_is_emptied_in_place_still_verifies(path, monkeypatch):
    one, other = AuditLog(path), AuditLog(path)
    one(RECORD)
    size = path.stat().st_size
    path.write_bytes(b"")
    other(replace(RECORD, time=2.0))
    assert path.stat().st_size == size
    one(RECORD)
    assert len(list(AuditReader(path))) == 2

    monkeypatch.setattr(one, "_is_as_left", lambda *_: not path.write_bytes(b""))  # just before the write
    one(RECORD)
    assert len(list(AuditReader(path))) == 1
