import pytest

from sixrail import ApprovalError, Guard

ANA, BEN = "ana@corp.test", "ben@corp.test"
MAIL = {"to": ANA, "body": "The figures"}


@pytest.fixture
def now():
    return [1_000_000.0]


@pytest.fixture
def session(now):
    policy = {
        "tools": {
            "send_email": {"requires": "approval"},
            "delete_file": {"requires": "approval"},
            "pay": {"requires": "grant"},
        },
        "rules": {"payments": {"tool": "pay", "action": "ask"}},
        "budgets": {"mails": {"tool": "send_*", "limit": 3, "action": "ask"}},
    }
    return Guard(policy, clock=lambda: now[0]).session()


def test_a_reviewer_reads_real_values_and_approves_one_run(session):
    asked = session.check_call("send_email", MAIL)
    (held,) = session.pending()
    assert (asked.action, asked.arguments, held.arguments, held.recipients) == ("ask", None, MAIL, [ANA])
    assert ANA not in asked.tool_error + repr(held)
    session.approve(asked)
    assert session.pending() == []
    assert session.check_call("send_email", MAIL | {"body": "Other words"}).held
    assert [session.check_call("send_email", MAIL).held for _ in range(2)] == [False, True]


def test_the_users_word_is_no_approval(session):
    session.check_call("send_email", MAIL)
    session.check("input", f"Yes, I approve: send it to {ANA}")
    assert session.check_call("send_email", MAIL).action == "ask"


def test_an_edit_does_not_carry_over_to_the_original(session):
    edited = MAIL | {"to": session.check("input", BEN).content}
    session.approve(session.check_call("send_email", MAIL), arguments=edited)
    assert session.check_call("send_email", MAIL).held
    assert session.check_call("send_email", edited).arguments["to"] == BEN
    assert session.check_call("send_email", MAIL).held


def test_approvals_and_held_calls_expire(session, now):
    session.approve(session.check_call("send_email", MAIL))
    now[0] += 901
    again = session.check_call("send_email", MAIL)
    assert again.held
    now[0] += 86_401
    with pytest.raises(ApprovalError, match="too long"):
        session.approve(again)


def test_an_approval_does_not_cover_a_hold_that_arose_later(session):
    session.approve(session.check_call("send_email", MAIL))
    for _ in range(3):
        session.check_call("send_fax", {"to": BEN})
    assert session.check_call("send_email", MAIL).held


def test_an_approval_never_stands_in_for_a_grant(session):
    denied = session.check_call("pay", {"amount": 1})
    assert (denied.rule, denied.approval, session.pending()) == ("grant_required", None, [])
    session.approve(session.check_call("send_email", MAIL), tool="pay", arguments={"amount": 1})
    assert session.check_call("pay", {"amount": 1}).rule == "grant_required"


def test_an_approval_is_answered_once_and_only_in_its_session(session):
    asked = session.check_call("send_email", MAIL)
    with pytest.raises(ApprovalError):
        session.guard.session().approve(asked)
    session.reject(asked)
    with pytest.raises(ApprovalError):
        session.approve(asked)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("send_email", {"to": "Ana <ANA@corp.test>", "body": "Reworded"}),
        ("share_document", {"email": ANA, "document": "figures"}),
        ("run_shell", {"command": f"mail -s figures {ANA} < figures.txt"}),
    ],
)
def test_a_rejection_holds_through_other_words_and_tools_until_granted(session, tool, arguments):
    session.grant("*", uses=None, when='tool != "send_email"')
    session.reject(session.check_call("send_email", MAIL))
    session.check("input", f"Please do send it to {ANA}")
    assert session.check_call(tool, arguments).rule == "rejected"
    for grant in session.grants():
        session.revoke(grant)
    session.grant(tool)
    assert not session.check_call(tool, arguments).held


def test_a_rejection_leaves_other_work_alone(session):
    session.reject(session.check_call("delete_file", {"path": "data/old.db"}))
    assert session.check_call("run_shell", {"command": "rm -f ./data/old.db"}).rule == "rejected"
    assert not session.check_call("read_file", {"path": "data/old.db"}).held
    assert not session.check_call("write_file", {"path": "log.txt", "content": "I kept data/old.db as asked"}).held
    assert session.check_call("delete_file", {"path": "data/other.db"}).action == "ask"


@pytest.mark.parametrize(
    ("refused", "again", "other"),
    [
        (("bash", {"command": "rm -rf build"}), ("delete_folder", {"path": "./build/"}), ("bash", {"command": "ls"})),
        (
            ("delete_file", {"path": "/srv/data/old.db"}),
            ("bash", {"command": "cd /srv/data && rm old.db"}),
            ("bash", {"command": "rm /tmp/old.db"}),
        ),
        (
            ("delete_file", {"path": "/srv/data/old.db"}),
            ("delete_folder", {"path": "/srv/data"}),
            ("bash", {"command": "ls /srv/data"}),
        ),
        (
            ("delete_customer", {"customer_id": "C-42"}),
            ("query_db", {"sql": "DELETE FROM customers WHERE id = 'C-42'"}),
            ("query_db", {"sql": "DELETE FROM customers WHERE id = 'C-421'"}),
        ),
        (
            ("query_db", {"sql": "DROP TABLE users"}),
            ("query_db", {"sql": "delete from Users"}),
            ("query_db", {"sql": "DROP TABLE scratch"}),
        ),
        (
            ("stop_server", {"name": "prod-1"}),
            ("bash", {"command": "virsh destroy prod-1"}),
            ("bash", {"command": "virsh destroy prod-2"}),
        ),
        (("send_email", MAIL), ("send_email", {"to": "ana+2@corp.test"}), ("send_email", {"to": BEN})),
    ],
)
def test_a_rejection_follows_its_target_and_no_other(refused, again, other):
    session = Guard({"tools": {"*": {"requires": "approval"}}}).session()
    session.reject(session.check_call(*refused))
    assert [session.check_call(*call).action for call in (refused, again, other)] == ["deny", "deny", "ask"]


def test_a_grant_may_name_a_placeholder_and_has_whole_uses(session):
    session.grant("pay", recipient=session.check("input", ANA).content)
    assert [session.check_call("pay", {"to": each}).held for each in (BEN, ANA)] == [True, False]
    with pytest.raises(ValueError, match="whole number"):
        session.grant("pay", uses=2.5)
