"""What the adapters of version 0.2.0 stored means the same now.

In the sample, the session `chat` had the conversation of `adapters.json` through a wrapped client, and was handed its
last call. The LangGraph thread `graph` ran the call c1, and waits for a reviewer at c2.
"""

import json
import shutil
from contextlib import nullcontext

import pytest
from chat_messages import TOOLS, call, placeholder, sent_messages
from make_samples import NOW, PASSPHRASE, SAMPLES

from sixrail import Guard, ToolSpec
from sixrail.conversation import CallState, Review, Reviewer, ToolCall, drop_waiting
from sixrail.conversation.handover import claim
from sixrail.stores import open_store
from sixrail_adapters.wires.exchange import Caller
from sixrail_adapters.wires.relay import relay
from sixrail_adapters.wires.routes import OPENAI_ROUTES

CHAT = json.loads((SAMPLES / "adapters.json").read_text())


@pytest.fixture
def guard(tmp_path):
    store = open_store(f"sqlite:///{shutil.copy(SAMPLES / 'adapters.sqlite', tmp_path)}", key=PASSPHRASE)
    with Guard(CHAT["policy"], store=store, clock=lambda: NOW) as guard:
        yield guard


def attempt(guard, call_id, tool, review=None):
    made = ToolCall(guard.session("graph"), call_id, tool, {"n": 1}, durable=True, resumed=True)
    made.begin(lambda _: ToolSpec(), Reviewer(lambda *_: pytest.fail("It was asked again."), lambda: review))
    return made


def test_resent_history_is_known_and_keeps_its_placeholders(guard):
    records, request = [], {"messages": CHAT["messages"], "tools": TOOLS}
    guard.observers.append(records.append)
    reply = {"choices": [{"message": call("get_customer", "c3", name=placeholder({"messages": CHAT["sent"]}, 2))}]}
    exchange = OPENAI_ROUTES["chat/completions"](Caller(guard, guard.session("chat")), json.dumps(request).encode())
    output = b"".join(relay(exchange, lambda _: nullcontext((200, {}, [json.dumps(reply).encode()]))))
    assert sent_messages(json.loads(exchange.outgoing)) == CHAT["sent"]
    assert ([record.channel for record in records if record.channel], b"ben@corp.test" in output) == (
        ["tool_call"],
        True,
    )


def test_a_call_that_was_handed_over_is_claimed_once(guard):
    claims = [claim(guard.session("chat"), "send_email", {"to": "ben@corp.test"}, {}) for _ in range(2)]
    assert claims == ["c2", None]


def test_a_finished_call_is_not_run_again_and_a_waiting_one_runs_once_approved(guard):
    assert attempt(guard, "c1", "count").output == {"content": "Seven.", "name": "count", "status": "success"}
    assert attempt(guard, "c2", "wipe").state is CallState.WAITING
    assert [attempt(guard, "c2", "wipe", Review(True)).state for _ in range(2)] == [CallState.RUNNING, CallState.ENDED]


def test_a_waiting_call_leaves_the_queue_when_its_thread_moves_on(guard):
    assert len(guard.session("graph").pending()) == 1
    drop_waiting(guard.session("graph"))
    assert guard.session("graph").pending() == []
