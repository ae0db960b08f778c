"""Valid requests and replies with one node damaged: each is masked or refused in its API's shape, and never crashes.

A seeded sample of the damage is tried. Set SIXRAIL_ALL_DAMAGE=1 for all of it.
"""

import json
import os
import random
from contextlib import nullcontext

import pytest
from chat_messages import call, chunk, deltas, result, say, system, tool, user
from wire_servers import anthropic_events, anthropic_message, response, response_events

from sixrail import Guard
from sixrail.conversation.formats import DROP, edited
from sixrail_adapters.wires.events import EventReader
from sixrail_adapters.wires.exchange import Caller
from sixrail_adapters.wires.relay import relay
from sixrail_adapters.wires.routes import ANTHROPIC_ROUTES, OPENAI_ROUTES

BEN = "ben@corp.test"
GUARD = Guard({"extends": "default", "tools": {"wipe": {"requires": "approval"}}, "provider_tools": ["web_search"]})
DAMAGE = [DROP, None, True, 7, "", "\ud83d", BEN, [], {}, [BEN], [[]], {BEN: BEN}, [{"type": [BEN]}], {"type": {}}]

READ = call("read_file", path=BEN) | {"content": f"For {BEN}", "reasoning_content": f"Hm, {BEN}"}
WIPE = call("wipe", path="a.txt") | {"content": f"Ask {BEN}", "reasoning_content": f"Well, {BEN}"}
TEXT, MARK = {"type": "text", "text": f"I am {BEN}"}, {"cache_control": {"type": "ephemeral"}}
SCHEMA = {"type": "object", "properties": {"path": {"type": "string", "description": f"As {BEN} says"}}}
FILE = {"filename": "a.csv", "file_data": "data:text/csv;base64,YSxiCg=="}
REQUESTS = {
    "chat/completions": {
        "messages": [system(BEN), user([TEXT, {"type": "file", "file": FILE}]), READ, result("c1", BEN)],
        "tools": [tool("read_file", "path"), {"type": "custom", "custom": {"name": "wipe"}}],
        "tool_choice": {"type": "function", "function": {"name": "read_file"}},
        "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": SCHEMA}},
        "plugins": [{"id": "web"}],
        "stream_options": {"include_usage": True},
        "n": 1,
        "user": BEN,
    },
    "responses": {
        "instructions": BEN,
        "input": [
            user([TEXT | {"type": "input_text"}, {"type": "input_file", **FILE}]),
            *response(READ, {})["output"],
            {"type": "function_call_output", "call_id": "c1", "output": BEN},
            {"type": "shell_call", "call_id": "c2", "action": {"commands": ["ls"]}},
            {"type": "shell_call_output", "call_id": "c2", "output": [{"stdout": BEN, "outcome": {"type": "exit"}}]},
        ],
        "tools": [{"type": "function", "name": "read_file", "parameters": SCHEMA}, {"type": "web_search"}],
        "tool_choice": {"type": "allowed_tools", "tools": [{"type": "function", "name": "read_file"}]},
        "text": {"format": {"type": "json_schema", "schema": SCHEMA}},
        "store": True,
    },
    "messages": {
        "system": [TEXT | MARK],
        "messages": [
            user([TEXT, {"type": "document", "source": {"type": "text", "data": BEN}}]),
            say(anthropic_message(READ)["content"]),
            user([{"type": "tool_result", "tool_use_id": "c1", "content": [TEXT], "is_error": False}]),
        ],
        "tools": [{"name": "read_file", "input_schema": SCHEMA}, {"type": "web_search_20250305", "name": "web_search"}],
        "tool_choice": {"type": "tool", "name": "read_file"},
        "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}},
        "metadata": {"user_id": BEN},
    },
    "embeddings": {"input": [BEN], "user": BEN},
}
REQUESTS |= {"responses/input_tokens": REQUESTS["responses"], "messages/count_tokens": REQUESTS["messages"]}
REPLIES = {
    "chat/completions": {"id": "a", "choices": [{"index": 0, "message": WIPE, "finish_reason": "tool_calls"}]},
    "responses": response(WIPE, {}),
    "messages": anthropic_message(WIPE),
}
EVENTS = {
    "chat/completions": [*map(chunk, deltas(WIPE, 12)), chunk({}, finish_reason="tool_calls")],
    "responses": list(response_events(REPLIES["responses"], 12)),
    "messages": list(anthropic_events(REPLIES["messages"], 12)),
}


def nodes(node, path=()):
    yield path, node
    for step, inner in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield from nodes(inner, (*path, step))


def damaged(valid, count):
    edits = [(path, value) for path, _ in nodes(valid) if path for value in DAMAGE]
    edits = edits if os.environ.get("SIXRAIL_ALL_DAMAGE") else random.Random(0).sample(edits, min(count, len(edits)))
    return [((path, value), edited(valid, {path: value})) for path, value in edits]


def exchange(route, request, reply, *, in_session=False):
    """The status, what the provider was sent, and what the client got. A list is a reply's events."""

    def send(body):
        sent.append(body)
        if isinstance(reply, list):
            pieces = [f"data: {json.dumps(each)}\n\n".encode() for each in reply]
            return nullcontext((200, {"content-type": "text/event-stream"}, pieces))
        return nullcontext((200, {}, [json.dumps(reply).encode()]))

    sent, caller = [], Caller(GUARD, GUARD.session(throwaway=True) if in_session else None)
    body = json.dumps({"model": "m"} | request).encode()
    started = (OPENAI_ROUTES | ANTHROPIC_ROUTES)[route](caller, body, is_anthropic="messages" in route)
    output = b"".join(relay(started, send))
    return started.status, b"".join(sent), output


def is_error(route, body):
    return "message" in body["error"] and ("messages" not in route or body["type"] == "error")


def faults_of(cases, check):
    faults = []
    for number, (damage, case) in enumerate(cases):
        try:
            check(case, in_session=bool(number % 2))
        except Exception as error:
            faults.append(f"{damage!a}: {error!a}"[:300])
    return "\n".join(faults)


@pytest.mark.parametrize("route", REQUESTS)
def test_a_damaged_request_is_masked_or_refused(route):
    def check(request, in_session):
        status, sent, output = exchange(route, request, REPLIES.get(route, {}), in_session=in_session)
        assert BEN.encode() not in sent, "it was sent on"
        assert status == 200 or (status == 400 and not sent and is_error(route, json.loads(output))), output
        assert status == 200 or BEN.encode() not in output, "the error quotes it"

    assert exchange(route, REQUESTS[route], REPLIES.get(route, {}))[0] == 200
    assert not (faults := faults_of(damaged(REQUESTS[route], 100), check)), faults


@pytest.mark.parametrize("route", REPLIES)
def test_a_damaged_reply_is_masked_or_refused_and_brings_no_held_call(route, stream):
    def check(reply, in_session):
        request = {"input" if route == "responses" else "messages": [user("Hello")], "stream": stream}
        status, _, output = exchange(route, request, reply, in_session=in_session)
        assert status == 200 or (status == 502 and is_error(route, json.loads(output))), output
        bodies = EventReader().feed(output) if stream and status == 200 else [output]
        found = [each for body in bodies if body != b"[DONE]" for each in nodes(json.loads(body))]
        calls = [node for _, node in found if isinstance(node, dict) and node.get("name") == "wipe"]
        assert not [each for each in calls if each.get("type") in (None, "function_call", "tool_use")], "it may run"
        is_call = any(path[-1:] in (("arguments",), ("input",)) for path, _ in found)  # another tool's, which may run
        assert is_call or BEN.encode() not in output, "it was shown"

    assert not (faults := faults_of(damaged((EVENTS if stream else REPLIES)[route], 100), check)), faults
