"""The translation by itself, on bytes."""

import json
from contextlib import nullcontext

import pytest
from chat_messages import call, chunk, deltas, say, sent_messages, sse, user
from chat_servers import USAGE, arguments_of, message_of
from hypothesis import given
from hypothesis import strategies as st

from sixrail import Guard
from sixrail_adapters.wires.events import EventReader
from sixrail_adapters.wires.exchange import Caller
from sixrail_adapters.wires.relay import relay
from sixrail_adapters.wires.routes import OPENAI_ROUTES

GUARD = Guard()
WORDS = ["ana@corp.test", "ben@corp.test", "4111 1111 1111 1111", "naïve 電話", " and ", ". ", "\n", "<", '"', "😀"]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["", "function", "{}", "ben@corp.test"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["function", "custom", "name", "arguments", "input", "id", "type"]), inner)
    ),
    max_leaves=8,
)
messages = st.fixed_dictionaries(
    {"role": st.sampled_from(["user", "assistant", "tool"])},
    optional=dict.fromkeys(["content", "tool_calls", "function_call", "refusal", "reasoning", "tool_call_id"], values),
)


def exchange(request, pieces, *, streamed=False, session=None):
    headers = {"content-type": "text/event-stream" if streamed else "application/json"}
    started = OPENAI_ROUTES["chat/completions"](
        Caller(GUARD, session), json.dumps({"model": "m", "stream": streamed} | request).encode()
    )
    return started, b"".join(relay(started, lambda _: nullcontext((200, headers, pieces))))


def cut(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


def deltas_in(output):
    chunks = [json.loads(data) for data in EventReader().feed(output)[:-1]]
    return [choice["delta"] for each in chunks for choice in each["choices"]]


@given(st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 40))
def test_events_are_the_same_however_they_are_cut(newline, size):
    data = "\ufeffdata: é\n\n: comment\n\nevent: x\ndata:a\ndata: b\n\ndata: unfinished".replace("\n", newline)
    reader = EventReader()
    assert [event for piece in cut(data.encode(), size) for event in reader.feed(piece)] == ["é".encode(), b"a\nb"]


@given(texts, texts, st.integers(1, 9), st.integers(1, 300))
def test_a_streamed_reply_equals_the_whole_one(content, reasoning, size, packet):
    request, message = {"messages": [user("I am ana@corp.test")]}, say(content, reasoning=reasoning)
    whole = json.loads(exchange(request, [json.dumps({"choices": [{"message": message}]}).encode()])[1])
    events = b"".join(sse(chunk(delta)) for delta in deltas(message, size)) + b"data: [DONE]\n\n"
    streamed = deltas_in(exchange(request, cut(events, packet), streamed=True)[1])
    for field in ("content", "reasoning"):
        assert "".join(delta.get(field, "") for delta in streamed) == whole["choices"][0]["message"][field]


@given(st.lists(messages, min_size=1, max_size=3), values, st.booleans())
def test_a_request_of_any_shape_is_refused_or_masked(history, tools, in_session):
    reply = json.dumps({"choices": [{"message": say("Fine.")}]}).encode()
    done, _ = exchange({"messages": history, "tools": tools}, [reply], session=GUARD.session() if in_session else None)
    assert done.status == 400 or (done.status == 200 and b"ben@" not in done.outgoing)


@given(st.lists(messages, min_size=1, max_size=3), st.booleans())
def test_a_reply_of_any_shape_is_refused_or_masked(replies, streamed):
    whole = json.dumps({"choices": [{"message": replies[0]}]}).encode()
    pieces = [*(sse(chunk(each)) for each in replies), b"data: [DONE]\n\n"] if streamed else [whole]
    done, output = exchange({"messages": [user("Hello")]}, pieces, streamed=streamed)
    assert done.status in (200, 502)
    assert b"ben@" not in output or b'"name"' in output  # a permitted call gets real arguments


def test_calls_are_told_apart_when_a_server_repeats_names_or_indexes():
    def piece(call_id, name, arguments):
        function = {"name": name, "arguments": arguments}
        return sse(chunk({"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}))

    pieces = [piece("c1", "read_file", '{"path":'), piece("c1", "read_file", ' "a"}'), piece("c2", "list_files", "")]
    _, output = exchange({"messages": [user("Read a")]}, [*pieces, b"data: [DONE]"], streamed=True)
    expected = call("read_file", "c1", path="a")["tool_calls"] + call("list_files", "c2")["tool_calls"]
    assert deltas_in(output)[1]["tool_calls"] == [each | {"index": index} for index, each in enumerate(expected)]


def test_a_whole_reply_to_a_request_for_a_stream_is_streamed():
    started = OPENAI_ROUTES["chat/completions"](
        Caller(GUARD, None), json.dumps({"messages": [user("Hi")], "stream": True}).encode()
    )
    whole = json.dumps({"choices": [{"message": say("Fine."), "finish_reason": "stop"}]}).encode()
    output = b"".join(relay(started, lambda _: nullcontext((200, {}, [whole]))))
    assert deltas_in(output) == [{"role": "assistant", "content": "Fine."}, {}]


def test_a_models_name_is_not_taken_for_a_protected_value():
    session = GUARD.session()
    GUARD.protect("Mistral", scope=session)
    done, _ = exchange({"model": "mistral-large", "messages": [user("The boat is Mistral")]}, [b"{}"], session=session)
    sent = json.loads(done.outgoing)
    assert (sent["model"], "Mistral" in sent_messages(sent)[0]["content"]) == ("mistral-large", False)


@given(st.lists(texts, min_size=1, max_size=3))
def test_text_parts_stay_parts(parts):
    done, _ = exchange({"messages": [user([{"type": "text", "text": each} for each in parts])]}, [b"{}"])
    sent = sent_messages(json.loads(done.outgoing))[0]["content"]
    assert [each["text"].count("\n") for each in sent] == [each.count("\n") for each in parts]
    assert b"ana@" not in done.outgoing


@pytest.mark.parametrize("asked", [False, True])
def test_only_a_client_that_asked_for_usage_gets_a_chunk_with_no_choice(asked):
    pieces = [sse(chunk({"content": "Hi"}, finish_reason="stop") | {"usage": USAGE})]
    request = {"messages": [user("Hi")], "stream_options": {"include_usage": asked}}
    last = json.loads(EventReader().feed(exchange(request, pieces, streamed=True)[1])[-2])
    assert (last["usage"], len(last["choices"])) == (USAGE, 0 if asked else 1)


@pytest.mark.parametrize("message", [{}, {"message": None}, {"message": {}}])
def test_a_choice_that_the_providers_filter_stopped_is_passed_on(message):
    reply = json.dumps({"choices": [{"finish_reason": "content_filter"} | message]}).encode()
    done, output = exchange({"messages": [user("Hi")]}, [reply])
    assert (done.status, json.loads(output)["choices"][0]["finish_reason"]) == (200, "content_filter")


def test_null_arguments_are_no_arguments():
    message = say(None, tool_calls=[{"id": "c1", "function": {"name": "list_files", "arguments": "null"}}])
    _, output = exchange({"messages": [user("List")]}, [json.dumps({"choices": [{"message": message}]}).encode()])
    assert arguments_of(json.loads(output)) == [{}]


def test_a_structured_answer_fits_the_clients_own_schema():
    wanted = {"type": "json_schema", "json_schema": {"name": "desk", "schema": {"enum": ["help@corp.test"]}}}
    request = {"messages": [user("Route this")], "response_format": wanted}
    sent = json.loads(exchange(request, [b"{}"])[0].outgoing)
    [shown] = sent["response_format"]["json_schema"]["schema"]["enum"]
    _, output = exchange(request, [json.dumps({"choices": [{"message": say(f'"{shown}"')}]}).encode()])
    assert ("help@" in shown, message_of(json.loads(output))["content"]) == (False, '"help@corp.test"')


def test_what_stands_beside_a_delta_is_not_joined():
    verdict = {"content_filter_results": {"hate": {"filtered": False, "severity": "safe"}}}
    pieces = [sse(chunk({"content": "ha"}, **verdict))] * 2 + [b"data: [DONE]\n\n"]
    output = exchange({"messages": [user("Hi")]}, pieces, streamed=True)[1]
    [ending] = json.loads(EventReader().feed(output)[-2])["choices"]
    assert ending["content_filter_results"] == verdict["content_filter_results"]
    assert "".join(delta.get("content", "") for delta in deltas_in(output)) == "haha"


def test_a_choice_whose_index_is_no_number_gets_its_position():
    started = OPENAI_ROUTES["chat/completions"](
        Caller(GUARD, None), json.dumps({"messages": [user("Hi")], "stream": True}).encode()
    )
    whole = json.dumps({"choices": [{"index": {}, "message": say("Fine.")}]}).encode()
    first = EventReader().feed(b"".join(relay(started, lambda _: nullcontext((200, {}, [whole])))))[0]
    assert json.loads(first)["choices"][0]["index"] == 0
