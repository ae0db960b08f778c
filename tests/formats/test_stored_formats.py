"""Files that were written once and committed must go on opening."""

import shutil
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.resources import files

import psycopg
import pytest
from make_samples import ANA, NOW, PASSPHRASE, SAMPLES, TYPED, sample_guard, write_samples

from sixrail import Guard
from sixrail.audit import AuditReader
from sixrail.audit.views import summarise
from sixrail.model.encoding import decode
from sixrail.state.scopes import EVERYONE, session_scope, user_scope
from sixrail.stores import open_store
from sixrail.stores.interface import ABSENT


@pytest.fixture(params=["v1", "v2", "fresh"])
def folder(request, tmp_path):
    if request.param == "fresh":
        write_samples(tmp_path)
    else:
        shutil.copytree(SAMPLES.parent / request.param, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_the_state_opens_whole_and_carries_on(folder):
    carries_on(sample_guard(folder))


def test_format_1_on_postgresql_opens_whole_and_carries_on(postgres_url):
    """Both databases held the same sealed rows, so the one sample serves for both."""
    sample = sqlite3.connect(f"file:{SAMPLES}/state.sqlite?immutable=1", uri=True)
    with closing(sample), psycopg.connect(postgres_url) as database:
        database.execute("CREATE TABLE sixrail_store (header text NOT NULL)")
        database.execute((files("sixrail.stores") / "postgres-1.sql").read_bytes())
        for table in ("sixrail_store", "sixrail_scopes", "sixrail_rows"):
            for row in sample.execute(f"SELECT * FROM {table}"):
                database.execute(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(row))})", row)
    with ThreadPoolExecutor(3) as workers:  # that start together
        stores = list(workers.map(lambda _: open_store(postgres_url, key=PASSPHRASE), range(3)))
    for store in stores:
        store.close()
    carries_on(Guard(SAMPLES / "policy.yaml", store=stores[0], clock=lambda: NOW))


def test_a_session_of_format_1_is_listed_by_a_hash_until_it_is_next_written(tmp_path):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    with sample_guard(tmp_path) as guard:
        [unnamed] = guard.sessions()
        assert (unnamed.events()[0].content, len(unnamed.events())) == (TYPED, 8)
        assert unnamed.check("input", "Hello").held
        guard.session("thread-1").check("input", "Hello")
        assert [each.id for each in guard.sessions()] == ["thread-1"]


def carries_on(guard):
    with guard:
        scopes = [EVERYONE, session_scope("thread-1"), user_scope(ANA.user, ANA.tenant)]
        latest = guard.store.read(dict.fromkeys(scopes, ABSENT))
        since_the_start = guard.store.read({name: each.version._replace(commits=0) for name, each in latest.items()})
        rows = [row for delta in since_the_start.values() for row in delta.rows]
        assert len([value and decode(value) for *_, value in rows]) == guard.store.status()["rows"]

        session = guard.session("thread-1")
        assert session.principal == ANA
        assert session.reveal(session.recall("masked")) == TYPED != session.recall("masked")
        assert [(grant.uses, grant.expires) for grant in session.grants()] == [(1, NOW + 600)]
        assert "budget:refunds" in [f.rule for f in session.check_call("refund", {"amount": 60}).findings]
        assert "flow:payroll" in [f.rule for f in session.check_call("send_email", {"to": "e@evil.test"}).findings]
        [held] = session.pending()
        session.approve(held.id)
        assert not session.check_call("deploy", {"version": 2}).held
        assert "ZX-4471" not in guard.session().check("answer", "The code is ZX-4471-QP.").content
        assert "1999" not in guard.session().check("answer", "Robert Gill was born in March 1999.").content


def test_the_audit_log_verifies_whole(folder):
    entries = list(AuditReader(folder / "audit.jsonl", key=PASSPHRASE))
    assert Counter(entry["kind"] for entry in entries) == {"decision": 8, "protect": 1, "forget": 1, "grant": 1}
    assert (entries[-1]["tool"], entries[-1]["findings"][0]["rule"]) == ("deploy", "approval_required")
    assert summarise(entries)["rates"]["unsafe_attempts"] == {"percent": 0, "n": 4}


def test_the_policy_loads_whole():
    policy = Guard(SAMPLES / "policy.yaml").policy
    assert [policy.tool_rule(name).requires for name in ("send_email", "deploy")] == ["grant", "approval"]
    assert policy.tool_rule("get_my_profile").audience == "user"
    assert (policy.rules["large_refund"].action, policy.budgets["refunds"].limit) == ("deny", 100)
    assert list(policy.flows["payroll"].audience) == ["*@corp.test"]
