"""Encryption, passphrases, formats and URLs."""

import json
import stat
import traceback
from pathlib import Path

import pytest
from click.testing import CliRunner

from sixrail import Guard, Principal, StoreError
from sixrail.checks.authority import approvals, budgets, flows, grants, rejections
from sixrail.commands.store import store as command
from sixrail.stores import durable, open_durable

ANA = Principal("ana-the-user", tenant="acme-the-tenant")


def sql(guard, statement, *parameters):
    return guard.store._database.execute(statement, parameters)


def run(*arguments, **options):
    return CliRunner().invoke(command, arguments, **options)


def test_the_database_holds_no_name_key_or_value(url):
    with Guard(store=url) as guard:
        guard.protect("1999-03-17", subject="Robert Gill")
        session = guard.session("thread-of-ana", principal=ANA)
        session.check("input", "Write to bob@corp.test about the merger")
        session.grant("send_email", recipient="bob@corp.test")
        tables = [sql(guard, f"SELECT * FROM sixrail_{name}") for name in ("store", "scopes", "rows")]
    assert all(tables)
    for word in (
        "1999-03",
        "Robert",
        "thread-of",
        "ana-the",
        "acme-the",
        "bob@corp",
        "merger",
        "send_email",
        "history",
    ):
        assert word not in repr(tables)


def test_a_missing_or_wrong_key_is_a_clear_error(url, monkeypatch):
    Guard(store=url).close()
    monkeypatch.setenv("SIXRAIL_KEY", "another")
    with pytest.raises(StoreError, match="SIXRAIL_KEY is wrong"):
        Guard(store=url)
    monkeypatch.delenv("SIXRAIL_KEY")
    with pytest.raises(StoreError, match="set SIXRAIL_KEY"):
        Guard(store=url)


def test_rotation_keeps_state_and_running_workers(url, monkeypatch):
    with Guard(store=url) as running:
        masked = running.session("s").check("input", "I am ana@corp.test").content
        assert run("rotate-key", url, input="the new one\nthe new one\n").exit_code == 0
        running.store.close()  # so that it connects again
        assert running.session("s").reveal(masked) == "I am ana@corp.test" != masked
    with pytest.raises(StoreError, match="is wrong"):
        Guard(store=url)
    monkeypatch.setenv("SIXRAIL_KEY", "the new one\n")
    with Guard(store=url) as restarted:
        assert restarted.session("s").reveal(masked) == "I am ana@corp.test"


def test_two_rotations_cannot_both_win(url):
    first, second = open_durable(url), open_durable(url)
    first.rotate_key("one")
    with pytest.raises(StoreError, match="changed by someone else"):
        second.rotate_key("two")


@pytest.mark.parametrize("change", ["place = place + 1", "scope = (SELECT id FROM sixrail_scopes ORDER BY id LIMIT 1)"])
def test_a_row_that_was_moved_does_not_open(url, change):
    with Guard(store=url) as guard:
        for name in "ab":
            guard.session(name).grant("pay")
        sql(guard, f"UPDATE sixrail_rows SET {change} RETURNING 1")
    with Guard(store=url) as guard:
        reasons = [guard.session(name).check("input", "hello").reason or "" for name in "ab"]
    assert any("cannot be decrypted" in reason for reason in reasons)


def test_a_newer_format_is_refused(url):
    with Guard(store=url) as guard:
        sql(guard, "UPDATE sixrail_store SET header = ? RETURNING 1", json.dumps({"format": durable.FORMAT + 1}))
    with pytest.raises(StoreError, match="Upgrade sixrail"):
        Guard(store=url)


def test_sqlite_files_are_private_and_stay_put(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Guard(store="sqlite:///état #1.db") as guard:
        monkeypatch.chdir("/")
        guard.store.close()
        guard.session("s").grant("pay")
        assert sql(guard, "PRAGMA journal_mode") == [("wal",)]
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()}
    assert modes == {f"état #1.db{suffix}": 0o600 for suffix in ("", "-wal", "-shm")}


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("sqlite://state.db", "sqlite:///relative.db"),
        ("sqlite:///:memory:", "is a file"),
        ("sqlite:///no/such/folder.db", "No such file or directory"),
        ("sqlite:///notes.txt", "not a database"),
        ("state.db", "starts with sqlite:///"),
        ("mysql://me:hunter2@127.0.0.1/db", "starts with sqlite:///"),
    ],
)
def test_a_bad_location_says_why(location, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("some notes\n" * 50)
    with pytest.raises(StoreError, match=message):
        Guard(store=location)
    assert Path("notes.txt").read_text() == "some notes\n" * 50


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("postgresql://sixrail:{secret}@127.0.0.1:{port}/postgres", "refused the user name or password"),
        ("postgres://sixrail:{right}@127.0.0.1:{port}/{secret}", "no database or user"),
        ("postgresql://sixrail:{secret}%zz@127.0.0.1:{port}/postgres", "cannot be read"),
        ("postgresql://127.0.0.1:{secret}/postgres", "cannot be reached"),
    ],
)
def test_no_error_holds_a_password(postgres, template, message):
    secret = "hunter" + "2"
    with pytest.raises(StoreError, match=message) as caught:
        Guard(store=template.format(secret=secret, right=postgres.PASSWORD, port=postgres.port))
    assert secret not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None


def test_commands_make_no_store_by_mistake(url, tmp_path):
    assert isinstance(run("status", url).exception, StoreError)
    assert isinstance(run("status", url).exception, StoreError)
    assert not list(tmp_path.iterdir())


def test_erasure_removes_the_rows(url):
    with Guard(store=url) as guard:
        guard.session("kept").grant("pay")
        kept = sql(guard, "SELECT id FROM sixrail_rows ORDER BY id")
        for name in ("one", "two"):
            guard.session(name, principal=ANA).check("input", "I am ana@corp.test")
        guard.protect("1999-03-17", scope=ANA)
        guard.session("three").check("input", "hello")
        assert "only with --tenant" in run("erase", url, "--user", ANA.user).output
        assert run("erase", url, "--user", ANA.user, "--tenant", ANA.tenant).exit_code == 0
        assert run("erase", "--session", "three", env={"SIXRAIL_STORE": url}).exit_code == 0
        assert sql(guard, "SELECT id FROM sixrail_rows ORDER BY id") == kept
        assert guard.session("one").principal is None


def test_erased_ciphertext_is_gone_from_sqlites_files(sqlite_url, tmp_path):
    with Guard(store=sqlite_url) as guard:
        guard.session("s").check("input", "I am ana@corp.test")
        pieces = [sealed[:24] for (sealed,) in sql(guard, "SELECT sealed FROM sixrail_rows")]

        def on_disk():
            files = [tmp_path / "state.db", tmp_path / "state.db-wal"]
            return [piece for piece in pieces for file in files if piece in file.read_bytes()]

        assert on_disk()
        guard.session("s").erase()
        assert not on_disk()


def test_expiry_takes_only_idle_sessions(url):
    with Guard(store=url) as guard:
        guard.protect("1999-03-17")
        for number in range(230):
            guard.session(number).keep("n", number)
        sql(guard, "UPDATE sixrail_scopes SET written = written - 40 * 86400 RETURNING 1")
        guard.session(7).keep("n", "again")
        assert run("expire", url, "--idle", "30").exit_code == 2
        assert run("expire", url, "--idle", "60d").output == "Sessions erased: 0\n"
        assert run("expire", url, "--idle", "30d").output == "Sessions erased: 229\n"
        assert guard.session(7).recall("n") == "again"
        refusal = guard.session(8).check("input", "Hello again")
        assert refusal.rule == "session_lost"
        assert "sixrail store expire" in refusal.reason
        guard.session(8).erase()
        assert guard.session(8).recall("n") is None
    assert "sessions: 1\nshared scopes: 1\n" in run("status", url).output


def test_what_holds_authority_is_synced_to_disk():
    assert {grants.GRANTS, approvals.APPROVED, rejections.REJECTED, budgets.BUDGETS, flows.READ} <= durable.VITAL_TABLES
