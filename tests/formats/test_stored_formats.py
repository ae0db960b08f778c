"""Files that were written once and committed must go on opening."""

import shutil
from collections import Counter

import pytest
from make_samples import ANA, NOW, PASSPHRASE, SAMPLES, TYPED, sample_guard, write_samples

from sixrail import Guard
from sixrail.audit import AuditReader
from sixrail.audit.views import summarise
from sixrail.state.scopes import EVERYONE, decode, session_scope, user_scope
from sixrail.stores.interface import ABSENT


@pytest.fixture(params=["committed", "fresh"])
def folder(request, tmp_path):
    if request.param == "fresh":
        write_samples(tmp_path)
    else:
        shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_the_state_opens_whole_and_carries_on(folder):
    with sample_guard(folder) as guard:
        scopes = [EVERYONE, session_scope("thread-1"), user_scope(ANA.user, ANA.tenant)]
        rows = [row for delta in guard.store.read(dict.fromkeys(scopes, ABSENT)).values() for row in delta.rows]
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
