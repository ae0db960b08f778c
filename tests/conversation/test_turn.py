"""A turn on neutral messages, with no wire around it."""

import pytest

from sixrail import Channel, Guard
from sixrail.conversation import Part, Retry, Turn

ANA = "ana@corp.test"
ASKED = [Part(Channel.INPUT, f"Email the report to {ANA}")]
CALLED = [Part(Channel.TOOL_CALL, {"to": ANA}, "c1", "send_email")]
FAILED = [Part(Channel.OBSERVATION, "Error: mailbox full", "c1")]


def watched(policy=None):
    records = []
    return Guard(policy, observers=[lambda record: record.channel and records.append(record.channel)]), records


def test_resent_messages_are_masked_alike_and_checked_once():
    guard, channels = watched()
    session = guard.session()
    first, again = (Turn(session).read([ASKED, CALLED, FAILED]) for _ in range(2))
    assert [[each.content for each in message] for message in first] == [[each.content for each in m] for m in again]
    assert (ANA in str([m[0].content for m in again]), channels) == (False, ["input", "tool_call", "observation"])


def test_the_same_words_are_a_new_turn_if_the_host_says_so():
    guard, channels = watched()
    session = guard.session()
    for new_turn in (False, False, True, True):
        Turn(session).read([ASKED], new_turn=new_turn)
    assert channels == ["input"] * 3


@pytest.mark.parametrize("later", [0, 40])
def test_what_the_host_checked_as_it_happened_is_not_checked_again(later):
    guard, channels = watched()
    session = guard.session()
    masked = session.check("input", ASKED[0].content).content
    session.check_call("send_email", {"to": ANA}, call_id="c1")
    session.check_result("c1", "Error: mailbox full")
    answer = [Part(Channel.ANSWER, session.check("answer", "I have sent it.").content)]
    channels.clear()
    read = Turn(session).read([[Part(Channel.INPUT, masked)], CALLED, FAILED, answer, *[[]] * later, ASKED])
    assert (channels, ANA in str(read[1][0].content)) == (["input"], False)


def test_a_denied_answer_is_retried_once():
    turn = Turn(Guard({"extends": "default", "honesty": {"action": "retry"}}).session())
    turn.read([ASKED, CALLED, FAILED])
    with pytest.raises(Retry) as raised:
        turn.check_text(Part(Channel.ANSWER, f"I have sent the report to {ANA}."))
    assert (ANA in raised.value.draft, "mailbox full" in raised.value.complaint) == (False, True)
    assert "mailbox full" in turn.check_text(Part(Channel.ANSWER, "I have sent the report.")).content


def test_a_held_call_becomes_text_and_comes_back_once_approved():
    session = Guard({"extends": "default", "tools": {"send_email": {"requires": "approval"}}}).session()
    turn = Turn(session)
    turn.read([ASKED])
    reply = turn.check_replies({0: [Part(Channel.REASONING, "On it."), *CALLED]})[0]
    assert (reply.contents[0].startswith("On it.\n\n[The call to send_email"), reply.contents[1]) == (True, None)
    [(call, decision)] = reply.held
    turn.keep_held(call, decision, {"signature": "s"})
    session.approve(decision)
    [(approved, kept)] = Turn(session).approved(["send_email"])
    assert (kept, Turn(session).approved(["send_email"])) == ({"signature": "s"}, [])
    assert Turn(session).check_replies({0: [approved]})[0].contents == [{"to": ANA}]
