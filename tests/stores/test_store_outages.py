"""A database that is down, hung, full, replaced or restored."""

import resource
import sqlite3
import threading
from contextlib import closing

import psycopg
from servers import wait_for

from sixrail import Guard
from sixrail.stores import sqlite

POLICY = {"extends": "default", "tools": {"pay": {"requires": "grant"}}}


def granted(url):
    session = Guard(POLICY, store=url).session("s")
    session.grant("pay")
    return session


def assert_denied(session, cause):
    decision = session.check_call("pay", {"amount": 1})
    assert (decision.action, decision.rule, decision.arguments) == ("deny", "store_down", None)
    assert cause in decision.reason


def assert_grant_is_intact(session):
    assert [session.check_call("pay", {"amount": 1}).rule for _ in range(2)] == [None, "grant_spent"]


def test_calls_are_denied_while_postgres_is_down_and_resume_after(postgres_url, postgres):
    session, untouched = granted(postgres_url), Guard(store=postgres_url).session()
    postgres.stop()
    assert_denied(session, "cannot be reached")
    postgres.start()
    assert_grant_is_intact(session)
    assert not untouched.check("input", "my connection died while I was idle").held


def test_only_one_caller_waits_for_a_hung_postgres(postgres_url, postgres_server, monkeypatch):
    session = granted(postgres_url)
    connections = session.guard.store._database._pool
    monkeypatch.setitem(connections.run.__func__.__kwdefaults__, "timeout", 0.3)
    with postgres_server.frozen():
        assert_denied(session, "did not answer in time")
        prober = threading.Thread(target=session.guard.session("other").check, args=["input", "hello"])
        prober.start()
        wait_for(connections._probe.locked, "the probe")
        assert_denied(session, "did not answer in time")
        assert prober.is_alive()
    monkeypatch.undo()
    prober.join()
    assert_grant_is_intact(session)


def test_an_event_is_one_read_and_one_commit_on_postgres(postgres_url, monkeypatch):
    session, sent = granted(postgres_url), []
    execute = psycopg.Cursor.execute
    monkeypatch.setattr(psycopg.Cursor, "execute", lambda *a, **k: sent.append(a[1]) or execute(*a, **k))
    assert not session.check_call("pay", {"amount": 1}).held
    assert ["sixrail_read" in sent[0], "sixrail_commit" in sent[1], len(sent)] == [True, True, 2]


def test_a_database_that_was_made_anew_is_refused(postgres_url):
    session = granted(postgres_url)
    with psycopg.connect(postgres_url) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    Guard(store=postgres_url).close()
    session.guard.store.close()
    assert_denied(session, "Restart the process")


def test_a_locked_sqlite_denies_and_recovers(sqlite_url, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "TIMEOUT", 0.1)
    session = granted(sqlite_url)
    with closing(sqlite3.connect(tmp_path / "state.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert_denied(session, "locked")
    assert_grant_is_intact(session)


def test_a_full_disk_denies_and_loses_nothing(sqlite_url):
    session = granted(sqlite_url)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        decision = session.check_call("pay", {"amount": 1})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (decision.rule, "disk" in decision.reason) == ("store_down", True)
    assert_grant_is_intact(session)


def test_postgres_reporting_a_full_disk_denies_and_loses_nothing(postgres_url):
    session = granted(postgres_url)
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute(
            "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
            "CREATE TRIGGER no_room AFTER INSERT ON sixrail_rows EXECUTE FUNCTION no_room()"
        )
        assert_denied(session, "DiskFull")
        connection.execute("DROP TRIGGER no_room ON sixrail_rows")
    assert_grant_is_intact(session)


def test_a_worker_follows_a_restore_from_backup(sqlite_url, tmp_path):
    session = granted(sqlite_url)
    with closing(sqlite3.connect(tmp_path / "state.db")) as live, closing(sqlite3.connect(":memory:")) as backup:
        live.backup(backup)
        session.keep("after", "the backup")
        backup.backup(live)
    assert session.recall("after") is None
    assert_grant_is_intact(session)
