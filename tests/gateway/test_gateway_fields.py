"""No field of a request or a reply is a way around the checks."""

import base64
import json

import openai
import pytest
from chat_messages import ANA, HELLO, PLACEHOLDER, TOOLS, call, placeholder, say, tool, user
from chat_servers import Gateway, ask, decisions_of, message_of


@pytest.mark.parametrize(
    "fields",
    [
        {"user": ANA, "metadata": {ANA: ANA}, "safety_identifier": ANA, "prompt_cache_key": ANA, "stop": [ANA]},
        {"prediction": {"type": "content", "content": f"Dear {ANA}"}},
        {"tools": [{"type": "function", "function": {"name": "f", "description": f"Mails {ANA}"}}]},
        {"functions": [{"name": "f", "parameters": {"properties": {"to": {"enum": [ANA]}}}}]},
        {"response_format": {"type": "json_schema", "json_schema": {"name": "s", "description": ANA}}},
        {"vendor": {"documents": [{"text": ANA}]}},
        {"messages": [{"role": "system", "content": ANA}, {"role": "developer", "content": ANA}, *HELLO]},
        {"messages": [user([{"type": "text", "text": "Hi"}, {"type": "text", "text": ANA}]) | {"name": ANA}]},
        {"messages": [user([{"type": "image_url", "image_url": {"url": f"https://x.test/?u={ANA}"}}])]},
        {"messages": [*HELLO, say(None, refusal=ANA, reasoning_content=ANA, thinking=[{"text": ANA}]), *HELLO]},
        {"messages": [*HELLO, say(None, function_call={"name": "f", "arguments": f'{{"to": "{ANA}'}), *HELLO]},
        {
            "messages": [
                *HELLO,
                say(None, function_call={"name": "f", "arguments": f'{{"a": "{ANA}", "a": 1}}', "b": ANA}),
            ]
        },
        {
            "messages": [
                *HELLO,
                say(None, tool_calls=[{"id": "c", "type": "custom", "custom": {"name": "f", "input": ANA}}]),
            ]
        },
        {"messages": [*HELLO, {"role": "function", "name": "f", "content": ANA}]},
        {"messages": [user("Hello") | {"tool_calls": call("f", to=ANA)["tool_calls"]}]},
    ],
)
def test_a_value_in_any_field_of_a_request_is_masked(gateway, provider, fields):
    body = {"model": "m", "messages": HELLO} | fields
    gateway.http.post("/v1/chat/completions", json=body).raise_for_status()
    assert ANA not in provider.seen
    assert PLACEHOLDER.search(provider.seen)
    assert provider.requests[0].keys() == body.keys()


def test_a_request_with_nothing_to_mask_arrives_as_it_was_sent(gateway, provider):
    picture = "data:image/png;base64," + base64.b64encode(b"\x89PNG " + ANA.encode() * 9).decode()
    parts = [{"type": "text", "text": "What is it? \ud83d"}, {"type": "image_url", "image_url": {"url": picture}}]
    messages = [{"role": "system", "content": [{"type": "text", "text": "Be brief."}]}, user(parts), call("f", n=2**70)]
    body = {"model": "m", "messages": messages, "tools": TOOLS, "seed": 4111111111111111, "top_k": 5, "x": {"y": None}}
    gateway.http.post("/v1/chat/completions", content=json.dumps(body)).raise_for_status()
    assert provider.requests == [body]


@pytest.mark.parametrize("field", ["refusal", "reasoning_content", "vendor_thoughts"])
def test_a_value_in_any_field_of_a_reply_is_masked(gateway, provider, stream, field):
    provider.will(say("Hm.", **{field: f"It is {ANA}, I think."}))
    reply = ask(gateway.client(), HELLO, stream=stream)
    assert message_of(reply)[field] == "It is a•••@corp.test, I think."


def logprobs(*tokens):
    return {"content": [{"token": t, "logprob": -1.0, "bytes": list(t.encode()), "top_logprobs": []} for t in tokens]}


def test_logprobs_pass_only_when_they_spell_nothing_that_is_masked(gateway, provider, stream):
    provider.choice_fields = {"logprobs": logprobs("Fine", ".")}
    reply = ask(gateway.client(), HELLO, logprobs=True, stream=stream)
    assert reply["choices"][0]["logprobs"] == logprobs("Fine", ".")
    provider.choice_fields = {"logprobs": logprobs("ana", "@corp", ".test")}
    for content in (ANA, "Fine."):
        provider.will(say(content))
        assert "logprobs" not in ask(gateway.client(), HELLO, logprobs=True, stream=stream)["choices"][0]


@pytest.mark.parametrize(
    "fields",
    [
        {"modalities": ["text", "audio"], "audio": {"voice": "alloy", "format": "wav"}},
        {"web_search_options": {}},
        {"tools": [{"type": "code_interpreter"}]},
    ],
)
def test_what_no_check_could_see_is_refused(gateway, provider, fields):
    with pytest.raises(openai.BadRequestError, match=r"Only text output|provider_tools"):
        ask(gateway.client(), HELLO, **fields)
    assert provider.requests == []


def test_audio_that_was_not_asked_for_is_dropped(gateway, provider, stream):
    provider.will(say("Hi", audio={"id": "a", "data": "AAAA", "expires_at": 1, "transcript": "Hi"}))
    assert "audio" not in message_of(ask(gateway.client(), HELLO, stream=stream))


def test_the_older_function_call_is_judged_like_any_call(gateway, provider, stream):
    def calling(to):
        return say(None, function_call={"name": "send_email", "arguments": json.dumps({"to": to})})

    provider.will(lambda request: calling(placeholder(request)), calling("<EMAIL_0123456789>"))
    options = {"functions": [tool("send_email", "to")["function"]], "stream": stream}
    permitted = ask(gateway.client(), [user(f"Email {ANA}")], **options)
    assert json.loads(message_of(permitted)["function_call"]["arguments"]) == {"to": ANA}
    held = ask(gateway.client(), [user(f"Email {ANA}")], **options)
    assert "function_call" not in message_of(held)
    assert held["choices"][0]["finish_reason"] == "stop"


def test_a_custom_tool_gets_its_text_restored(gateway, provider):
    def custom(request):
        return say(
            None, tool_calls=[{"id": "c", "type": "custom", "custom": {"name": "note", "input": placeholder(request)}}]
        )

    provider.will(custom)
    reply = ask(gateway.client(), [user(f"Note {ANA}")], tools=[{"type": "custom", "custom": {"name": "note"}}])
    assert message_of(reply)["tool_calls"][0]["custom"] == {"name": "note", "input": ANA}


@pytest.mark.parametrize("arguments", ['{"to": "eve@evil.test", ', '["eve@evil.test"]', '"{\\"to\\": \\"eve\\"}"'])
def test_arguments_that_are_not_an_object_are_held(gateway, provider, stream, arguments):
    message = call("send_email")
    message["tool_calls"][0]["function"]["arguments"] = arguments
    provider.will(message)
    reply = ask(gateway.client(), HELLO, tools=TOOLS, stream=stream)
    assert "tool_calls" not in message_of(reply)
    assert decisions_of(reply, rule="malformed_arguments", action="deny")


def test_shadow_mode_passes_every_byte_both_ways(provider, tmp_path):
    (tmp_path / "shadow.yaml").write_text("extends: default\nmode: shadow\n")
    provider.always = say(f"It is {ANA}.")
    with Gateway(provider.url, tmp_path, "--policy", tmp_path / "shadow.yaml") as gateway:
        for stream in (False, True):
            body = {"model": "m", "messages": [user(ANA)], "stream": stream}
            direct, passed = (gateway.http.post(f"{u}/chat/completions", json=body) for u in (provider.url, "/v1"))
            assert (passed.content, provider.requests[-1]) == (direct.content, body)
        assert 'channel="answer",check="secrets",mode="shadow",rule="email"} 2.0' in gateway.http.get("/metrics").text
