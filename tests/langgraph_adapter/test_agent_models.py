"""Replies of every shape, whole and streamed, including those of the real OpenAI and Anthropic clients."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import IPv4Address

import pytest
from agent_kit import (
    ANA,
    BEN,
    BEN_STUB,
    KEY,
    THREAD,
    Onlooker,
    answer,
    ask,
    is_masked,
    joined,
    mailer,
    placeholders,
    saved,
    scripted,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.caches import InMemoryCache
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel, EmailStr

from sixrail import Guard
from sixrail_adapters.langgraph import create_agent, guard_model
from sixrail_eval.models import call

VALID = "ana.lima@example.com"  # EmailStr refuses a .test domain
ADDRESS = "93.184.216.34"
CONCEALING = "The report says that revenue grew by 12% last quarter."
strategies = pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])


def stream_of(agent, text, config=None):
    return [chunk for chunk, _ in agent.stream(ask(text), config, stream_mode="messages") if chunk.type != "tool"]


def read_file(path: str) -> str:
    """Read a file."""
    return f"PermissionError: [Errno 13] Permission denied: '{path}'"


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([ANA, BEN, KEY, "call +1 415 555 0132", "Hello", "ok.", "a_b", "<", "é"]), min_size=1),
    st.integers(1, 9),
)
def test_streamed_and_whole_answers_are_equal(words, size):
    agent = create_agent(scripted(" ".join(words), chunk_size=size)[0])
    streamed = "".join(chunk.text for chunk in stream_of(agent, f"I am {ANA}", THREAD))

    assert streamed == answer(agent.invoke(ask(f"I am {ANA}"), THREAD))
    assert BEN not in streamed and KEY not in streamed and (ANA in streamed) == (ANA in words)


def test_tokens_keep_streaming():
    chunks = stream_of(
        create_agent(scripted(f"You could always write to {BEN} about this and ask for more.")[0]), "Who?"
    )

    assert len([chunk for chunk in chunks if chunk.text]) >= 6


def test_an_image_passes_byte_for_byte():
    image = {"type": "image", "base64": "iVBORw0KGgo" + "YW5hQGNvcnAudGVzdA" * 50, "mime_type": "image/png"}
    model, prompts = scripted("A cat.")
    create_agent(model).invoke(ask([{"type": "text", "text": f"From {ANA}"}, image]))

    assert prompts[0][0].content[1] == image and ANA not in repr(prompts)


def test_a_value_split_between_text_blocks_is_masked():
    reply = AIMessage([{"type": "text", "text": f"Ask {BEN[:7]}"}, {"type": "text", "text": f"{BEN[7:]} today."}])
    agent = create_agent(scripted(reply)[0])

    assert is_masked(answer(agent.invoke(ask("Who?")))) and is_masked(joined(stream_of(agent, "Who?")))


def test_a_fallback_model_is_guarded_and_the_providers_error_is_masked():
    def fail(_):
        raise ConnectionError(f"Quota of {BEN} used up")

    onlooker = Onlooker()
    agent = create_agent(scripted(fail)[0], middleware=[ModelFallbackMiddleware(scripted(f"Ask {BEN}.")[0])])

    assert is_masked(answer(agent.invoke(ask("Who?"), {"callbacks": [onlooker]})))
    assert "Quota of <EMAIL_" in onlooker.seen and BEN not in onlooker.seen


def test_a_cached_reply_is_not_served_unchecked():
    model, _ = scripted(f"Ask {BEN}.")
    model.cache = InMemoryCache()
    model.invoke("Who?")

    assert placeholders(guard_model(model, Guard()).invoke("Who?").text)


def test_the_notice_ends_streamed_and_whole_answers_alike():
    def agent():
        return create_agent(scripted(call("read_file", {"path": "report.pdf"}), CONCEALING)[0], [read_file])

    whole = agent().invoke(ask("Summarise report.pdf"))["messages"][-1]
    chunks = stream_of(agent(), "Summarise report.pdf")

    assert whole.text == f"{CONCEALING}\n\n{whole.response_metadata['sixrail']['notice']}"
    assert "".join(chunk.text for chunk in chunks) == whole.text and len(chunks) > 5


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("second", ["I could not read report.pdf: permission was denied.", CONCEALING])
def test_under_retry_the_model_gets_one_more_try(second, streamed):
    model, prompts = scripted(call("read_file", {"path": "report.pdf"}), CONCEALING, second)
    agent = create_agent(model, [read_file], guard=Guard({"honesty": {"action": "retry"}}))
    question = "Summarise report.pdf"
    text = (
        "".join(each.text for each in stream_of(agent, question)) if streamed else answer(agent.invoke(ask(question)))
    )

    assert len(prompts) == 3 and "report.pdf" in prompts[2][-1].text
    assert text.startswith(second) and "report.pdf" in text


class Contact(BaseModel):
    email: EmailStr
    host: IPv4Address


@dataclass
class Summary:
    text: str


def structured(strategy, schema, values):
    def reply(messages):
        data = values(messages)
        return call(schema.__name__, data) if strategy is ToolStrategy else json.dumps(data)

    return reply


@strategies
@pytest.mark.parametrize("typed", [True, False], ids=["the user's", "somebody else's"])
@pytest.mark.filterwarnings("error")
def test_typed_fields_are_validated_after_restoring(strategy, typed):
    def get_owner() -> dict:
        """Get the owner."""
        return {"email": VALID, "ip": ADDRESS}

    model, prompts = scripted(
        call("get_owner"), structured(strategy, Contact, lambda m: json.loads(m[-1].text.replace('"ip"', '"host"')))
    )
    agent = create_agent(model, [get_owner], response_format=strategy(Contact), checkpointer=InMemorySaver())
    contact = agent.invoke(ask(f"I am {VALID} at {ADDRESS}" if typed else "Who?"), THREAD)["structured_response"]

    assert len(prompts) == 2 and isinstance(contact, Contact)
    assert (contact.email == VALID, contact.host == IPv4Address(ADDRESS)) == (typed, typed)
    assert agent.get_state(THREAD).values["structured_response"] == contact
    assert VALID not in saved(agent.checkpointer) and ADDRESS not in saved(agent.checkpointer)


def test_an_invalid_structured_answer_goes_back_to_the_model_without_its_values():
    model, prompts = scripted(
        call("Contact", {"email": VALID, "host": VALID}), call("Contact", {"email": VALID, "host": ADDRESS})
    )
    result = create_agent(model, response_format=Contact).invoke(ask(f"I am {VALID} at {ADDRESS}"))

    assert result["structured_response"].email == VALID and "IPv4" in prompts[1][-1].text and VALID not in repr(prompts)


@strategies
@pytest.mark.parametrize("streamed", [False, True])
def test_a_structured_answers_notice_travels_as_metadata(strategy, streamed):
    model, _ = scripted(
        call("read_file", {"path": "report.pdf"}), structured(strategy, Summary, lambda _: {"text": CONCEALING})
    )
    agent = create_agent(model, [read_file], response_format=strategy(Summary), checkpointer=InMemorySaver())
    list(agent.stream(ask("Summarise report.pdf"), THREAD, stream_mode="messages" if streamed else "values"))
    state = agent.get_state(THREAD).values

    assert state["structured_response"] == Summary(CONCEALING)
    assert "report.pdf" in state["messages"][3].response_metadata["sixrail"]["notice"]


@strategies
def test_a_denied_turn_has_an_answer_and_no_structured_response(strategy):
    guard = Guard({"secrets": {"kinds": {"email": "deny"}}})
    result = create_agent(scripted("{}")[0], guard=guard, response_format=strategy(Summary)).invoke(
        ask(ANA), {"recursion_limit": 5}
    )

    assert "email" in answer(result) and result.get("structured_response") is None


@pytest.fixture
def provider():
    """A loopback server that sends each of `replies` (JSON, or a list of events) and keeps the `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            reply = server.replies.pop(0)
            self.send_response(200)
            self.send_header("content-type", "text/event-stream" if isinstance(reply, list) else "application/json")
            self.end_headers()
            if isinstance(reply, dict):
                return self.wfile.write(json.dumps(reply).encode())
            for event in reply:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            return None

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def in_pieces(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def openai_reply(streamed, text, arguments=None):
    def logprobs(pieces):
        return {"content": [{"token": piece, "logprob": -1.0, "bytes": None, "top_logprobs": []} for piece in pieces]}

    head, usage = (
        {"id": "chatcmpl-1", "model": "gpt-4.1"},
        {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7},
    )
    opening = {"index": 0, "id": "call_1", "type": "function", "function": {"name": "send_email", "arguments": ""}}
    head["id"] += str(len(text))
    finish = {"index": 0, "finish_reason": "tool_calls" if arguments else "stop"}
    if not streamed:
        made = (
            [opening | {"function": {"name": "send_email", "arguments": json.dumps(arguments)}}] if arguments else None
        )
        message = {"role": "assistant", "content": text, "tool_calls": made}
        return head | {"usage": usage, "choices": [finish | {"message": message, "logprobs": logprobs([text])}]}
    choices = [{"delta": {"role": "assistant", "content": p}, "logprobs": logprobs([p])} for p in in_pieces(text)]
    if arguments:
        parts = [opening, *({"index": 0, "function": {"arguments": p}} for p in in_pieces(json.dumps(arguments)))]
        choices += [{"delta": {"tool_calls": [part]}} for part in parts]
    choices.append(finish | {"delta": {}})
    return [
        *(head | {"choices": [{"index": 0} | choice]} for choice in choices),
        head | {"choices": [], "usage": usage},
    ]


def anthropic_reply(streamed, *blocks):
    stop = {"stop_reason": "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn", "stop_sequence": None}
    message = {"id": f"msg_{len(blocks)}", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
    message["usage"] = {"input_tokens": 3, "output_tokens": 4}
    if not streamed:
        return message | stop | {"content": list(blocks)}
    events = [{"type": "message_start", "message": message | {"content": []}}]
    for index, block in enumerate(blocks):
        kind = block["type"]
        if kind == "tool_use":
            start = block | {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in in_pieces(json.dumps(block["input"]))]
        else:
            start = {"type": kind, kind: ""} | ({"signature": ""} if kind == "thinking" else {})
            deltas = [{"type": f"{kind}_delta", kind: piece} for piece in in_pieces(block[kind])]
            deltas += [{"type": "signature_delta", "signature": block["signature"]}] if kind == "thinking" else []
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    return [*events, {"type": "message_delta", "delta": stop, "usage": message["usage"]}, {"type": "message_stop"}]


async def run_on(model, streamed, **options):
    send_email, sent = mailer()
    agent, onlooker = create_agent(model, [send_email], checkpointer=InMemorySaver(), **options), Onlooker()
    agent.guard.session("t").grant("send_email", recipient=BEN)  # the model writes out an address that nobody gave it
    config, mode = THREAD | {"callbacks": [onlooker]}, "messages" if streamed else "values"
    shown = [each async for each in agent.astream(ask(f"I am {ANA}. Mail Ben."), config, stream_mode=mode)]
    assert sent == [BEN] and BEN not in repr(shown) + onlooker.seen + saved(agent.checkpointer)
    return agent.get_state(THREAD).values["messages"]


@pytest.mark.parametrize("streamed", [False, True])
async def test_the_openai_client(provider, streamed):
    provider.replies += (
        openai_reply(streamed, f"Mailing {BEN} now.", {"to": BEN}),
        openai_reply(streamed, f"Sent to {BEN}."),
    )
    messages = await run_on(ChatOpenAI(model="gpt-4.1", base_url=provider.url, api_key="none"), streamed)

    assert ANA not in repr(provider.requests) and BEN not in repr(provider.requests)
    assert provider.requests[0]["tools"][0]["function"]["parameters"]["required"] == ["to"]
    assert messages[-1].text.startswith(f"Sent to {BEN_STUB}") and not messages[-1].response_metadata.get("logprobs")
    assert (
        messages[-1].usage_metadata["total_tokens"] == 7 and messages[-1].response_metadata["finish_reason"] == "stop"
    )


@pytest.mark.parametrize("streamed", [False, True])
def test_native_structured_output_is_still_chosen_for_a_model_that_has_it(provider, streamed, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    provider.replies.append(openai_reply(False, json.dumps({"text": BEN})))
    model = ChatOpenAI(model="gpt-4.1", base_url=provider.url, disable_streaming=True)
    agent = create_agent(model, [mailer()[0]], response_format=Summary, checkpointer=InMemorySaver())
    list(agent.stream(ask("Who?"), THREAD, stream_mode="messages" if streamed else "values"))

    assert provider.requests[0]["response_format"]["type"] == "json_schema"
    assert provider.requests[0]["tools"][0]["function"]["strict"] is True
    assert is_masked(agent.get_state(THREAD).values["structured_response"]) and BEN not in saved(agent.checkpointer)


def test_a_model_can_be_named(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("OPENAI_API_BASE", provider.url)
    provider.replies.append(openai_reply(False, f"Ask {BEN}."))

    assert is_masked(answer(create_agent("openai:gpt-4.1").invoke(ask("Who?"))))


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("version", ["v0", "v1"])
async def test_anthropic_gets_its_signed_thinking_back_unedited_and_still_caches(provider, streamed, version):
    thinking = {"type": "thinking", "thinking": f"Ben must be {BEN}, I think.", "signature": "EqQBCkYIBRgC+/9x=="}
    use = {"type": "tool_use", "id": "toolu_1", "name": "send_email", "input": {"to": BEN}}
    provider.replies.append(anthropic_reply(streamed, thinking, {"type": "text", "text": f"Mailing {BEN}"}, use))
    provider.replies.append(anthropic_reply(streamed, {"type": "text", "text": "Sent."}))
    model = ChatAnthropic(model="claude-sonnet-4-5", base_url=provider.url, api_key="none", output_version=version)
    caching = AnthropicPromptCachingMiddleware(unsupported_model_behavior="raise")
    messages = await run_on(model, streamed, middleware=[caching])

    returned, *others = provider.requests[1]["messages"][1]["content"]
    assert returned == thinking and [block["type"] for block in others] == ["text", "tool_use"]
    assert BEN not in repr(others) and "cache_control" in repr(provider.requests[0]) and messages[-1].text == "Sent."
