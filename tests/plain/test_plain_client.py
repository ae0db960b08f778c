import json
from contextlib import suppress

import httpx
import openai
import pytest
from aiohttp import web
from chat_messages import ANA, FAILED, GRANTS, MAIL, TOOLS, call, mailing, placeholder, result, say, user
from chat_servers import USAGE, arguments_of, ask, decisions_of, message_of
from servers import wait_for

from sixrail import Guard
from sixrail_adapters.plain import CallHeld, guard_openai, guard_tool, use_session


@pytest.fixture
def client(provider):
    with openai.OpenAI(base_url=provider.url, api_key="own-key", max_retries=0) as client:
        yield client


@pytest.mark.parametrize("decorated", [False, True])
def test_a_call_and_its_result_are_judged_once(client, provider, stream, decorated):
    records, sent = [], []
    guard = Guard(GRANTS, observers=[records.append])
    client = guard_openai(client, guard)

    def send_email(to, body):
        sent.append(to)
        return f"Sent to {to}"

    provider.will(mailing, lambda request: say(f"Done: {placeholder(request)}"))
    with use_session(guard.session()) as session:
        session.grant("send_email", recipient=ANA)
        reply = ask(client, MAIL, tools=TOOLS, stream=stream)
        [arguments] = arguments_of(reply)
        outcome = (guard_tool(send_email) if decorated else send_email)(**arguments)
        answer = ask(client, [*MAIL, message_of(reply), result("c1", outcome)], tools=TOOLS, stream=stream)
        assert [r.channel for r in records if r.channel] == ["input", "tool_call", "observation", "answer"]
        with pytest.raises(CallHeld):
            guard_tool(send_email)(**arguments)
    assert (sent, message_of(answer)["content"]) == ([ANA], f"Done: {ANA}")
    assert ANA not in provider.seen
    assert provider.headers[0]["authorization"] == "Bearer own-key"


async def test_the_async_client_whole_and_streamed(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("SIXRAIL_KEY", "a passphrase for tests")
    provider.always = lambda request: say(f"Hello {placeholder(request)}, and welcome.")
    with Guard(store=f"sqlite:///{tmp_path}/state.db") as guard:
        async with guard_openai(openai.AsyncOpenAI(base_url=provider.url, api_key="k"), guard.session()) as client:
            whole = await client.chat.completions.create(model="m", messages=MAIL)
            async with client.chat.completions.stream(model="m", messages=MAIL) as events:
                streamed = await events.get_final_completion()
            assert [model.id async for model in client.models.list()] == ["m"]
    assert whole.choices[0].message.content == streamed.choices[0].message.content == f"Hello {ANA}, and welcome."
    assert ANA not in provider.seen


def test_copies_and_raw_responses_are_guarded_and_other_routes_refused(client, provider):
    guarded = guard_openai(client, Guard())
    guarded.with_options(timeout=9).chat.completions.with_raw_response.create(model="m", messages=MAIL)
    guarded.chat.completions.create(model="m", messages=[user("Hi")], extra_body={"context": ANA})
    with pytest.raises(openai.NotFoundError, match="only chat completions"):
        guarded.moderations.create(model="m", input=ANA)
    with pytest.raises(openai.BadRequestError, match="needs a session"):
        ask(guard_openai(client, Guard(GRANTS)), MAIL)
    assert (len(provider.requests), ANA in provider.seen) == (2, False)
    assert [model.id for model in guarded.models.list()] == ["m"]
    assert guarded.models.retrieve("meta-llama/Llama-3").id == "m"


@pytest.mark.parametrize("route", ["realtime", "responses"])
def test_no_websocket_opens(client, route):
    guarded = guard_openai(client, Guard()).with_options(timeout=9)
    with pytest.raises(Exception, match="no-websockets"), getattr(guarded, route).connect():
        pass


@pytest.mark.parametrize(
    ("modelled", "passed", "runs"),
    [
        ({}, {"cc": None}, True),
        ({"cc": None}, {}, True),
        ({"cc": None}, {"copies": 1}, True),
        ({}, {"copies": 2}, False),
    ],
)
def test_a_default_that_is_spelt_out_is_the_same_call(client, provider, modelled, passed, runs):
    session, sent = Guard(GRANTS).session(), []

    @guard_tool(session=session)
    def send_email(to, cc=None, copies=1):
        sent.append(to)

    session.grant("send_email", recipient=ANA)
    provider.will(lambda request: call("send_email", to=placeholder(request), **modelled))
    ask(guard_openai(client, session), MAIL, tools=TOOLS)
    with suppress(CallHeld):
        send_email(ANA, **passed)
    assert sent == [ANA] * runs


def test_time_outs_and_closing_a_stream_work_as_without_the_guard(client, provider):
    guarded = guard_openai(client, Guard())
    provider.flowing.clear()
    with guarded.chat.completions.create(model="m", messages=MAIL, stream=True) as chunks:
        next(chunks)
        wait_for(lambda: provider.waiting, "the provider to pause")
    wait_for(lambda: provider.hang_ups, "the connection to close")
    with pytest.raises(openai.APITimeoutError):
        ask(guarded, MAIL, timeout=0.2)


@pytest.mark.parametrize("second", ["I could not send the report: the mailbox is full.", "I have sent the report."])
def test_under_retry_the_model_gets_one_more_try(client, provider, stream, second):
    guarded = guard_openai(client, Guard({"extends": "default", "honesty": {"action": "retry"}}))
    provider.will(say("The report has been sent to Bob."), say(second))
    options = {"stream_options": {"include_usage": True}} if stream else {}
    reply = ask(guarded, FAILED, stream=stream, **options)
    assert message_of(reply)["content"].startswith(second)
    assert "mailbox" in message_of(reply)["content"]
    assert "mailbox full" in provider.requests[1]["messages"][-1]["content"]
    assert (len(provider.requests), len(decisions_of(reply, rule="retry"))) == (2, 1)
    assert reply["usage"]["total_tokens"] == 2 * USAGE["total_tokens"]


def test_shadow_mode_changes_nothing_and_records_everything(client, provider, stream):
    records = []
    guarded = guard_openai(client, Guard(GRANTS | {"mode": "shadow"}, observers=[records.append]))
    provider.always = call("send_email", to=ANA) | {"content": "Or ben@corp.test"}
    options = {"tools": TOOLS, "stream": stream, "web_search_options": {}}
    assert ask(guarded, MAIL, **options) == ask(client, MAIL, **options)
    assert provider.requests[0] == provider.requests[1]
    assert [(r.channel, r.action) for r in records] == [
        ("input", "deny"),  # for the provider's tool
        ("input", "redact"),
        ("reasoning", "redact"),
        ("tool_call", "deny"),
    ]

    provider.will(web.json_response({"error": {"message": ANA}}, status=400))
    with pytest.raises(openai.BadRequestError, match=ANA):
        ask(guarded, [{"role": "narrator"}], stream=stream)


def test_history_first_seen_in_shadow_mode_is_masked_once_the_policy_is_enforced(client, provider):
    watching = Guard({"extends": "default", "mode": "shadow"})
    messages = [*MAIL, say("Hm."), user("Well?")]
    for guard in (watching, Guard(store=watching.store)):
        ask(guard_openai(client, guard.session("thread")), messages)
    assert [ANA in json.dumps(request) for request in provider.requests] == [True, False]


@pytest.mark.parametrize("system", [[], [{"role": "system", "content": "Be brief."}]])
def test_reminders_join_the_system_prompt_once(client, provider, system):
    session = Guard({"lessons": True}).session()
    session.lessons.pin("Sign each email as the support team.", tool="send_email")
    for tools in (TOOLS, TOOLS, TOOLS[1:]):
        ask(guard_openai(client, session), [*system, user("Hello")], tools=tools)
    prompts = [[m["content"] for m in request["messages"] if m["role"] == "system"] for request in provider.requests]
    reminded = "\n\n".join([*(m["content"] for m in system), "Sign each email as the support team."])
    assert prompts == [[reminded], [reminded], [m["content"] for m in system]]


def test_a_client_on_the_older_httpx_keeps_its_own_settings(provider):
    own = httpx.Client(headers={"x-team": "support"})
    with guard_openai(openai.OpenAI(base_url=provider.url, api_key="k", http_client=own), Guard()) as guarded:
        assert message_of(ask(guarded, MAIL, stream=True))["content"].startswith("Fine.")
        assert [model.id for model in guarded.models.list()] == ["m"]
    assert (provider.headers[0]["x-team"], ANA in provider.seen) == ("support", False)
