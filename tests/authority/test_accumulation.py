import json

import pytest

from sixrail import Guard, Principal


def budget(**settings):
    return {"budgets": {"b": settings}}


def held(session, tool, *calls):
    return [session.check_call(tool, arguments).held for arguments in calls]


def test_calls_are_counted_per_session():
    guard = Guard(budget(effect="send", limit=2))
    session = guard.session()
    assert held(session, "send_email", {}, {}, {}) == [False, False, True]
    assert held(session, "read_file", {}) == held(guard.session(), "send_email", {}) == [False]


def test_money_adds_up_exactly_and_a_denial_costs_nothing():
    session = Guard(budget(tool="pay", sum="amount", limit=0.3)).session()
    amounts = [0.1, 5, "0.2", 0.01]
    assert held(session, "pay", *({"amount": each} for each in amounts)) == [False, True, False, True]


@pytest.mark.parametrize(
    "arguments", [{}, {"amount": -5}, {"amount": "nan"}, {"amount": "lots"}, {"to": [{"amount": 6}] * 2}]
)
def test_an_amount_cannot_dodge_the_sum(arguments):
    assert held(Guard(budget(sum="amount", limit=10)).session(), "pay", arguments) == [True]


def test_a_principals_budget_spans_sessions_and_starts_again():
    now = [0.0]
    guard = Guard(budget(limit=1, per="principal", window=60), clock=lambda: now[0])

    def call(*principal):
        return guard.session(principal=Principal(*principal) if principal else None).check_call("pay", {}).held

    assert [call("ana"), call("ana"), call("ben"), call("ana", (), "other"), call()] == [
        False,
        True,
        False,
        False,
        True,
    ]
    now[0] = 60
    assert [call("ana"), call("ana")] == [False, True]


def test_distinct_records_are_counted_in_arguments():
    session = Guard(budget(distinct="customer_id", limit=2)).session()
    assert held(session, "get_customer", *({"customer_id": n} for n in (1, 2, "1", 3, 2))) == [
        False,
        False,
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    "write", [lambda rows: rows, json.dumps, repr, lambda rows: "".join(f"- id: {r['id']}\n" for r in rows)]
)
def test_distinct_records_are_counted_in_results(write):
    session = Guard(budget(distinct="id", limit=3)).session()

    def listing(*ids):
        session.check_call("list_customers", {}, call_id="c")
        return session.check_result("c", write([{"id": f"C-{each}", "order_id": each} for each in ids])).held

    assert [listing(1, 2), listing(2, 3), listing(4), listing(1)] == [False, False, True, False]


@pytest.mark.parametrize(
    "content",
    [
        "Customer Id\r\nC1\r\nC2\r\nC3\r\n",
        "Customer Id,note\n1.0,a\n1,b\n2,c\n3,d\n",
        "<table><tr><th>Customer Id</th><th>Note</th></tr>"
        + "".join(f"<tr><td>{n}</td><td>x</td></tr>" for n in "123"),
        "We found these, as you asked. Customer Id: C1 is late. So are customerId=C2 and customer_id: C3.",
        [{"customer": {"id": n}, "parent_customer_id": n + 7} for n in (1, 2, 3)],
        {"customer_ids": ["C1", "C2", "C3"]},
    ],
)
@pytest.mark.parametrize("limit", [2, 3])
def test_a_field_is_counted_however_it_is_named(content, limit):
    session = Guard(budget(distinct="customer_id", limit=limit)).session()
    session.check_call("list_customers", {}, call_id="c")
    assert session.check_result("c", content).held == (limit < 3)


FLOW = {"flows": {"hr": {"source": "read_*", "resource": "hr/*", "audience": "*@hr.corp.test"}}}


def test_a_restricted_read_limits_recipients_for_good():
    session = Guard(FLOW).session()
    session.check("input", "Mail pat@else.test and kim@hr.corp.test about the salaries")
    outside, inside = {"to": "pat@else.test"}, {"to": "kim@hr.corp.test"}
    for path, expected in (("menu.txt", False), ("docs/../HR/pay.csv", True)):
        session.check_call("read_file", {"path": path}, call_id="c")
        session.check_result("c", "Some rows")
        assert held(session, "send_email", outside) == [expected]
    for _ in range(30):
        session.check("summary", "Nothing of note was read.")
    assert held(session, "send_email", inside, outside, inside | {"bcc": "pat@else.test"}) == [False, True, True]
    assert session.check_call("web_search", {"query": "salaries"}).rule == "flow:hr"
    assert held(session.guard.session(), "send_email", outside) == [False]


def test_sharing_a_restricted_resource_unread_counts():
    assert (
        Guard(FLOW).session().check_call("share_file", {"path": "hr/pay.csv", "to": "pat@else.test"}).rule == "flow:hr"
    )


@pytest.mark.parametrize(("label", "expected"), [("secret", True), ("public", False)])
def test_a_result_can_say_that_it_is_restricted(label, expected):
    session = Guard({"flows": {"f": {"source": "wiki", "when": 'result.label == "secret"'}}}).session()
    session.check("retrieval", json.dumps({"label": label}), source="wiki")
    assert held(session, "send_email", {"to": "pat@else.test"}) == [expected]


@pytest.mark.parametrize("wrap", [str, lambda text: {"export": text}])
def test_records_in_a_table_are_counted(wrap):
    session = Guard({"budgets": {"records": {"distinct": "customer_id", "limit": 2}}}).session()
    for rows, held in (("a1,Ana\nb2,Ben\n", False), ("a1,Ana\nc3,Cy\n", True)):
        session.check_call("export_customers", {}, call_id="c")
        assert session.check_result("c", wrap(f"customer_id,name\n{rows}")).held is held


def test_a_restricted_file_is_followed_through_a_shell_and_as_an_attachment():
    session = Guard({"flows": {"hr": {"resource": "hr/*", "audience": "*@hr.test"}}}).session()
    mail = {"to": "eve@else.test"}
    assert session.check_call("send_email", mail | {"attachments": ["hr/pay.csv"]}).rule == "flow:hr"
    for command, held in (("cat docs/hr.md", False), ("head -5 ./hr/pay.csv", True)):
        session.check_call("bash", {"command": command}, call_id="c")
        session.check_result("c", "figures")
        assert session.check_call("send_email", mail).held is held
