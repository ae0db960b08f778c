"""A call runs once, whatever its host does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixrail import ApprovalError, Guard, ToolSpec
from sixrail.conversation import CallState, Review, Reviewer, ToolCall, drop_waiting, note_issued, would_stop

TOOLS = {"pay": {"requires": "grant"}, "wipe": {"requires": "approval"}}
POLICY = {"extends": "default", "approvals": {"enabled": True}, "tools": TOOLS}
SPEC = ToolSpec()


def attempt(session, tool, review=None, *, resumed=True, spec=SPEC):
    call = ToolCall(session, "c1", tool, {"n": 1}, durable=True, resumed=resumed)
    call.begin(lambda _: spec, Reviewer(lambda decision, _: {"approval": decision.approval}, lambda: review))
    return call


@pytest.fixture
def session():
    return Guard(POLICY).session()


def test_a_finished_call_gives_its_output_again_and_spends_nothing(session):
    session.grant("pay", uses=2)
    call = attempt(session, "pay", resumed=False)
    assert call.state is CallState.RUNNING
    call.check_result("Paid.", output={"status": "success"})
    again = attempt(session, "pay")
    assert (again.state, again.output) == (CallState.ENDED, {"content": "Paid.", "status": "success"})
    note_issued(session, "c1", "pay", {"n": 1})
    assert attempt(session, "pay").state is CallState.RUNNING


def test_a_call_that_was_cut_off_is_not_run_again(session):
    session.grant("pay", uses=2)
    attempt(session, "pay", resumed=False)
    assert "may have taken effect" in attempt(session, "pay").output["content"]


@pytest.mark.parametrize("spec", [SPEC, ToolSpec(keeps_placeholders=True)])
def test_a_paused_call_goes_on_with_the_permission_that_it_has(session, spec):
    session.grant("pay")
    attempt(session, "pay", resumed=False, spec=spec).pause()
    assert attempt(session, "pay", spec=spec).state is CallState.RUNNING


@pytest.mark.parametrize(
    ("review", "state", "arguments"),
    [
        (None, CallState.WAITING, {"n": 1}),
        (Review(True), CallState.RUNNING, {"n": 1}),
        (Review(True, arguments={"n": 2}), CallState.RUNNING, {"n": 2}),
        (Review(False, message="No."), CallState.ENDED, {"n": 1}),
    ],
)
def test_a_held_call_waits_for_its_review(session, review, state, arguments):
    assert attempt(session, "wipe", resumed=False).question == {"approval": session.pending()[0].id}
    call = attempt(session, "wipe", review)
    assert (call.state, call.arguments) == (state, arguments)


def test_of_two_attempts_that_resume_at_once_one_runs(session):
    attempt(session, "wipe", resumed=False)
    first = []

    def answer():
        first.append(attempt(session, "wipe", Review(True)))
        return Review(True)

    second = ToolCall(session, "c1", "wipe", {"n": 1}, durable=True, resumed=True)
    second.begin(lambda _: SPEC, Reviewer(lambda *_: {}, answer))
    assert (first[0].state, "another run" in second.output["content"]) == (CallState.RUNNING, True)
    assert session.pending() == []


def test_a_call_that_the_conversation_has_left_behind_leaves_the_queue(session):
    approval = attempt(session, "wipe", resumed=False).question["approval"]
    other = session.check_call("wipe", {"n": 2}).approval
    drop_waiting(session)
    assert [each.id for each in session.pending()] == [other]
    with pytest.raises(ApprovalError):
        session.approve(approval)


def test_a_rehearsal_spends_nothing_and_sees_what_calls_leave_for_each_other(session):
    session.grant("pay")
    calls = [(ToolCall(session, name, "pay", {}), SPEC) for name in "ab"]
    assert would_stop(session, calls) == would_stop(session, calls) == [False, True]


@given(st.lists(st.sampled_from(["crash", "end", "wait"]), max_size=6), st.booleans())
def test_however_it_is_resumed_a_tool_is_entered_at_most_once(steps, is_approved):
    session, runs = Guard(POLICY).session(), 0
    attempt(session, "wipe", resumed=False)
    for step in steps:
        call = attempt(session, "wipe", None if step == "wait" else Review(is_approved))
        runs += call.state is CallState.RUNNING
        if call.state is CallState.RUNNING and step == "end":
            call.end({"content": "Done."})
    assert runs == (is_approved and any(step != "wait" for step in steps))
