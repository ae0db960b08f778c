"""Properties of the codecs, on bytes."""

import json
from contextlib import nullcontext

import pytest
from anthropic.lib.streaming._messages import accumulate_event
from chat_messages import ANA, call, user
from hypothesis import given
from hypothesis import strategies as st
from openai import omit
from openai._models import construct_type
from openai.lib.streaming.responses import ResponseStreamState
from openai.types.responses import ResponseStreamEvent
from wire_servers import anthropic_events, anthropic_message, cut, named, response, response_events, signature

from sixrail import Guard
from sixrail_adapters.wires.events import EventReader
from sixrail_adapters.wires.exchange import Caller
from sixrail_adapters.wires.relay import relay
from sixrail_adapters.wires.routes import ANTHROPIC_ROUTES, OPENAI_ROUTES

GUARD = Guard({"extends": "default", "tools": {"wipe": {"requires": "grant"}}})
WORDS = [ANA, "ben@", "corp.test", "4111 1111 1111 1111", "naïve 電話", " and ", ". ", "\n", "<", '"', "😀"]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map("".join)
CALLS = [call("read_file", "c1", path="a.txt"), call("wipe", "c2")]
CITATION = {"type": "char_location", "cited_text": "By ben@corp.test", "document_index": 0}

anthropic_blocks = st.lists(
    texts.map(lambda text: {"type": "text", "text": text})
    | texts.map(lambda text: {"type": "text", "text": text, "citations": [CITATION]})
    | texts.map(lambda text: {"type": "thinking", "thinking": text, "signature": signature(text)})
    | st.just({"type": "redacted_thinking", "data": signature("")})
    | st.sampled_from([anthropic_message(each)["content"][0] for each in CALLS]),
    min_size=1,
    max_size=4,
)
response_items = st.lists(
    st.lists(texts, min_size=1, max_size=2).map(
        lambda each: {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": t} for t in each],
        }
    )
    | st.lists(texts, max_size=2).map(
        lambda each: {"type": "reasoning", "summary": [{"type": "summary_text", "text": text} for text in each]}
    )
    | st.just({"type": "web_search_call", "action": {"type": "search", "query": "ben@corp.test"}})
    | st.sampled_from([response(each, {})["output"][0] for each in CALLS]),
    min_size=1,
    max_size=4,
).map(lambda items: [item | {"id": f"x_{at}", "call_id": f"c{at}"} for at, item in enumerate(items)])

KEYS = ["type", "text", "content", "input", "name", "id", "output", "arguments", "summary", "role", "delta", "index"]
KINDS = ["text", "thinking", "tool_use", "tool_result", "message", "reasoning", "function_call", "function_call_output"]
values = st.recursive(
    st.none() | st.integers(0, 1) | st.sampled_from(["", "ben@corp.test", "user", "assistant", *KINDS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)
blocks = st.builds(
    lambda fields, kind: fields | {"type": kind},
    st.dictionaries(st.sampled_from(KEYS), values, max_size=4),
    st.sampled_from(KINDS),
)


def exchange(route, pieces, *, streamed=False, messages=None):
    messages = messages or [user(f"I am {ANA}. Read a.txt")]
    request = {"input" if route == "responses" else "messages": messages, "stream": streamed, "tools": [{"name": "f"}]}
    started = (OPENAI_ROUTES | ANTHROPIC_ROUTES)[route](Caller(GUARD, GUARD.session("s")), json.dumps(request).encode())
    GUARD.session("s").erase()
    headers = {"content-type": "text/event-stream" if streamed else "application/json"}
    return started, b"".join(relay(started, lambda _: nullcontext((200, headers, pieces))))


def both_ways(route, reply, events, packet):
    whole = json.loads(exchange(route, [json.dumps(reply).encode()])[1])
    output = exchange(route, cut(b"".join(map(named, events)), packet), streamed=True)[1]
    return whole, list(map(json.loads, EventReader().feed(output)))


def without_ids(items):
    return [item | {"id": None} for item in items]


@given(anthropic_blocks, st.integers(1, 9), st.integers(1, 300))
def test_a_streamed_message_equals_the_whole_one(content, size, packet):
    message = anthropic_message({"blocks": content})
    (whole, events), snapshot, buffers = (
        both_ways("messages", message, anthropic_events(message, size), packet),
        None,
        {},
    )
    for event in events:
        snapshot = accumulate_event(event=event, current_snapshot=snapshot, json_bufs=buffers)
    gathered = snapshot.to_dict(exclude_none=True, warnings=False)
    assert (gathered["content"], gathered["stop_reason"]) == (whole["content"], whole["stop_reason"])
    edges = [(event["index"], event["type"][14:]) for event in events if event["type"].startswith("content_block_st")]
    assert edges == [(index, edge) for index in range(len(whole["content"])) for edge in ("start", "stop")]
    assert "ben@corp.test" not in "".join(block.get("text", "\n") for block in whole["content"]) + json.dumps(whole)


@given(response_items, st.integers(1, 9), st.integers(1, 300))
def test_a_streamed_response_equals_the_whole_one(items, size, packet):
    reply, state = response({"blocks": items}, {}), ResponseStreamState(input_tools=omit, text_format=omit)
    whole, events = both_ways("responses", reply, response_events(reply, size), packet)
    for event in events:
        state.handle_event(construct_type(type_=ResponseStreamEvent, value=event))
    done = [event["item"] for event in events if event["type"] == "response.output_item.done"]
    assert done == events[-1]["response"]["output"] and without_ids(done) == without_ids(whole["output"])
    for index, item in enumerate(done):
        deltas = [event["delta"] for event in events if event.get("output_index") == index and "delta" in event]
        parts = item.get("content") or item.get("summary") or ()
        assert "".join(deltas) == "".join(part["text"] for part in parts) + item.get("arguments", "")
    assert [event["sequence_number"] for event in events] == list(range(len(events)))
    assert "ben@corp.test" not in json.dumps(events)


@pytest.mark.parametrize("route", ["responses", "messages"])
@given(st.lists(blocks, min_size=1, max_size=3), st.sampled_from(["user", "assistant"]))
def test_a_request_of_any_shape_is_refused_or_masked(route, content, role):
    messages = content if route == "responses" else [{"role": role, "content": content}]
    done, _ = exchange(route, [b'{"output": [], "content": []}'], messages=messages)
    assert done.status == 400 or (done.status == 200 and b"ben@" not in done.outgoing)


@pytest.mark.parametrize("route", ["responses", "messages"])
@given(st.lists(blocks, min_size=1, max_size=3), values, st.booleans())
def test_a_reply_of_any_shape_is_refused_or_masked(route, content, delta, streamed):
    events = [{"type": "message_start", "message": {}}, {"type": "response.created", "response": {}}]
    for index, block in enumerate(content):
        fields = {"index": index, "output_index": index, "content_index": 0, "content_block": block, "item": block}
        kinds = ["content_block_start", "response.output_item.added", "response.output_text.delta"]
        kinds += ["content_block_delta", "content_block_stop", "response.output_item.done"][not delta :]
        events += [fields | {"type": kind, "delta": delta or ""} for kind in kinds]
    events += [{"type": "message_stop"}, {"type": "response.completed", "response": {"output": content}}]
    pieces = (
        list(map(named, events))
        if streamed
        else [json.dumps({"output" if route == "responses" else "content": content}).encode()]
    )
    done, output = exchange(route, pieces, streamed=streamed)
    assert done.status in (200, 502)
    assert b"ben@" not in output or b"tool_use" in output or b"function_call" in output  # a call gets real arguments
