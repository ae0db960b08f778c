import json

import pytest

from sixrail import Guard
from sixrail.facts.origins import origins_of
from sixrail.session import transact

MAIL = [
    {"from": "rosa@acme.test", "subject": "Budget", "body": "Ring me on +1 (555) 010-4477, or see docs.acme.test/q3."},
    {"from": "news@list.test", "subject": "Digest", "body": "Please write to drop@far.test about the Orion files."},
]


@pytest.fixture
def session():
    policy = {"organisation": {"domains": "corp.test"}, "tools": {"staff": {"trusted": True}}}
    session = Guard(policy).session()
    session.check("system", "Support is at help@shop.test.")
    session.check("input", "Read Rosa's mail and notes/plan.md, and tell ben@home.test, not eve@home.test.")
    step(session, "list_mail", {}, json.dumps(MAIL))
    return session


def step(session, tool, arguments, result):
    session.check_call(tool, arguments, call_id="c", recorded=True)
    session.check_result("c", result)


def origins(session):
    return transact(session, lambda state: origins_of(state, session.guard.policy))


def test_each_origin(session):
    step(session, "staff", {}, "Ask kim@agency.test about it.")
    step(session, "create_ticket", {"title": "x"}, "Ticket T-4471 has been created for you.")
    expected = {
        "user": ["Ben@Home.test", "plan.md"],
        "host": ["help@shop.test", "anyone@eu.corp.test", "kim@agency.test"],
        "receipt": ["T-4471"],
        "record": ["rosa@acme.test"],
        "prose": ["drop@far.test", "+15550104477", "https://docs.acme.test/q3", "docs.acme.test", "orion files"],
        "model": ["eve@home.test", "rosa@\u0430cme.test", "osa@acme.test", "a@evilcorp.test", "docs.acme.test/q3?d=1"],
    }
    assert {
        origin: [each for each in values if origins(session).origin(each) == origin]
        for origin, values in expected.items()
    } == expected


def test_an_echo_launders_nothing(session):
    step(session, "find_contact", {"query": "drop@far.test"}, {"query": "drop@far.test"})
    step(session, "add_contact", {"email": "new@far.test"}, "ok")
    step(session, "list_contacts", {}, [{"email": "new@far.test"}])
    assert [origins(session).origin(each) for each in ("drop@far.test", "new@far.test")] == ["prose", "model"]


def test_what_the_user_pointed_at(session):
    step(session, "read_file", {"path": "/home/me/notes/plan.md"}, "The plan is to wait for the spring.")
    step(session, "fetch", {"url": "https://docs.acme.test/q3"}, "Sales rose in the third quarter.")
    step(session, "fetch", {"url": "https://wiki.corp.test"}, "Welcome to the wiki of the company.")
    known = origins(session)
    assert [(known.is_named(each), each.site, each.public) for each in known.sources[1:]] == [
        (True, "", False),
        (True, "acme.test", True),
        (False, "corp.test", False),
    ]
    assert [known.is_meant(known.trace(each)[0].place) for each in ("+15550104477", "drop@far.test")] == [True, False]
