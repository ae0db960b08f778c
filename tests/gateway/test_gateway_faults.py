"""Keys, limits, and an upstream or client that misbehaves."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx
import openai
import pytest
from aiohttp import web
from chat_messages import HELLO, TOOLS, call, chunk, say, sse, user
from chat_servers import API_KEY, UPSTREAM_KEY, Gateway, ask, message_of
from click.testing import CliRunner
from servers import wait_for

from sixrail.commands.main import main

PLANTED = "quokka.value@corp.test"


def test_each_api_needs_its_own_key(gateway):
    body = {"model": "m", "messages": HELLO}
    for key in ("", "Bearer wrong", "Bearer admin-key", "client-key"):
        for route in ("/v1/chat/completions", "/v1/sessions", "/v1/check"):
            assert gateway.http.post(route, json=body, headers={"authorization": key}).status_code == 401
    assert gateway.http.post("/admin/forget", json={"subject": "Ana"}).status_code == 401
    for route in ("/healthz", "/readyz", "/metrics", "/docs", "/openapi.json"):
        assert gateway.http.get(route, headers={"authorization": ""}).status_code == 200


@pytest.mark.parametrize(
    ("options", "environment", "message"),
    [
        (["--host", "0.0.0.0"], {}, "Set SIXRAIL_API_KEY"),
        (["--workers", "2"], {}, "give a --store"),
        (["--upstream", "provider.test"], {}, "http or https URL"),
        ([], {"SIXRAIL_POLICY": "missing.yaml"}, "missing.yaml"),
        ([], {"SIXRAIL_API_KEY": "same", "SIXRAIL_ADMIN_KEY": "same"}, "could approve itself"),
    ],
)
def test_an_unsafe_start_is_refused(provider, monkeypatch, options, environment, message):
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: pytest.fail("it started"))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    outcome = CliRunner().invoke(main, ["serve", "--upstream", provider.url, *options], env=environment)
    assert (outcome.exit_code, message in outcome.output) == (1, True), outcome.output


def test_a_large_body_is_refused_with_or_without_a_length(gateway, provider):
    body = json.dumps({"model": "m", "messages": [user("a" * 1_000_000)]}).encode()
    for content in (body, iter([body])):
        assert gateway.http.post("/v1/chat/completions", content=content).status_code == 413
    assert provider.requests == []


@pytest.mark.parametrize("depth", [200, 950, 100_000])
@pytest.mark.parametrize("in_session", [False, True])
def test_deep_nesting_is_refused(gateway, provider, depth, in_session):
    body = f'{{"messages": [{{"role": "user", "content": {"[" * depth}{"]" * depth}}}]}}'
    headers = {"X-Sixrail-Session": gateway.session()} if in_session else {}
    assert gateway.http.post("/v1/chat/completions", content=body, headers=headers).status_code in (400, 413)


@pytest.mark.parametrize(
    ("status", "kind"),
    [(400, openai.BadRequestError), (429, openai.RateLimitError), (503, openai.InternalServerError)],
)
def test_an_upstream_error_keeps_its_status_code_and_pacing(gateway, provider, stream, status, kind):
    error = {"message": f"No: {PLANTED}", "type": "t", "code": "its_code", "param": None}
    headers = {"Retry-After": "7", "X-Request-Id": "req-1", "Set-Cookie": "a=b"}
    provider.will(web.json_response({"error": error}, status=status, headers=headers))
    with pytest.raises(kind, match="No: <EMAIL_") as raised:
        ask(gateway.client(), HELLO, stream=stream)
    assert (raised.value.code, raised.value.request_id) == ("its_code", "req-1")
    assert (raised.value.response.headers["retry-after"], "set-cookie" in raised.value.response.headers) == ("7", False)


def test_the_clients_own_retry_gets_past_a_rate_limit(gateway, provider):
    provider.will(web.json_response({"error": {"message": "Slow"}}, status=429, headers={"retry-after-ms": "1"}))
    assert message_of(ask(gateway.client(gateway.session()).copy(max_retries=1), HELLO))["content"] == "Fine."
    assert provider.requests[0] == provider.requests[1]


def test_a_silent_upstream_is_a_504(provider, tmp_path):
    provider.flowing.clear()
    with (
        Gateway(provider.url, tmp_path, "--timeout", 0.2) as gateway,
        pytest.raises(openai.InternalServerError) as raised,
    ):
        ask(gateway.client(), HELLO)
    assert (raised.value.status_code, raised.value.code) == (504, "upstream_timeout")


def test_an_upstream_that_dies_and_returns(gateway, provider):
    provider.flowing.clear()
    provider.will(say(f"Write to {PLANTED[:-2]}"))
    chunks, text = gateway.client().chat.completions.create(model="m", messages=HELLO, stream=True), []
    wait_for(lambda: provider.waiting, "the provider to pause")
    provider.stop()
    try:
        with pytest.raises(openai.APIError, match="upstream"):
            text.extend(each.choices[0].delta.content for each in chunks)
        with pytest.raises(openai.InternalServerError, match="connection to the upstream failed"):
            ask(gateway.client(), HELLO)
    finally:
        provider.reset()
        provider.start()
    assert "quokka" not in "".join(text)
    assert message_of(ask(gateway.client(), HELLO))["content"] == "Fine."


def test_a_call_whose_stream_broke_off_is_neither_delivered_nor_paid_for(strict, provider):
    session = strict.session()
    strict.grant(session, "send_email")
    provider.always, provider.breaks = call("send_email", to="Bob"), True
    with pytest.raises(openai.APIError, match="broke off"):
        ask(strict.client(session), [user("Email Bob")], tools=TOOLS, stream=True)
    assert len(strict.admin.get(f"/admin/sessions/{session}/grants").json()) == 1


def test_a_client_that_hangs_up_ends_the_upstream_request_and_spends_nothing(strict, provider, stream):
    session = strict.session()
    strict.grant(session, "send_email")
    provider.will(call("send_email", to="Bob"))
    provider.flowing.clear()
    body = json.dumps({"messages": [user("Email Bob")], "tools": TOOLS, "stream": stream})
    headers = {"authorization": f"Bearer {API_KEY}", "X-Sixrail-Session": session}
    with closing(HTTPConnection(strict.url.removeprefix("http://"))) as connection:
        connection.request("POST", "/v1/chat/completions", body, headers)
        wait_for(lambda: provider.waiting, "the request to be open")
    wait_for(lambda: provider.hang_ups, "the upstream's connection to close")
    assert len(strict.admin.get(f"/admin/sessions/{session}/grants").json()) == 1


def test_a_planted_value_is_in_no_error_log_metric_or_audit_record(gateway, provider):
    session, chat = gateway.session(), "/v1/chat/completions"
    events = {"content_type": "text/event-stream"}
    provider.will(
        web.Response(status=500, text=f"<html>{PLANTED}</html>"),
        web.json_response({"detail": [{"input": PLANTED}]}, status=422),
        web.Response(text=PLANTED),
        web.Response(status=307, text=PLANTED, headers={"location": f"{provider.url}/models?{PLANTED}"}),
        web.json_response({"choices": [{"message": {"tool_calls": [PLANTED]}}]}),
        web.Response(body=sse(chunk({"content": "Hi"})) + sse({"error": {"message": PLANTED}}), **events),
        web.Response(body=f"data: {PLANTED}\n\n".encode(), **events),
    )
    good = {"model": "m", "messages": [user(PLANTED)], "stream": True}
    replies = [gateway.http.post(chat, json=good) for _ in range(len(provider.replies))]
    replies += [
        gateway.http.post(chat, content=PLANTED),
        gateway.http.post(chat, json={"messages": [{"role": PLANTED}]}),
        gateway.http.post(chat, json=good | {"tools": [{"type": PLANTED}]}),
        gateway.http.post(chat, json=good | {"n": PLANTED}),
        gateway.http.post(chat, json=good, headers={"X-Sixrail-Session": PLANTED}),
        gateway.http.post(chat, json=good, headers={"authorization": PLANTED}),
        gateway.http.post("/v1/check", json={"channel": PLANTED, "content": PLANTED}),
        gateway.http.post("/v1/check", json={"channel": "input", "content": "", PLANTED: 1}),
        gateway.http.get(f"/v1/{PLANTED}?q={PLANTED}"),
        gateway.http.get(f"/v1/models/{PLANTED}"),
        gateway.admin.post("/admin/protect", json={"values": PLANTED}),
        gateway.admin.post(f"/admin/sessions/{session}/grants", json={"tool": "t", "when": f"args.to == {PLANTED}"}),
        gateway.admin.post(f"/admin/sessions/{session}/approvals/{PLANTED}/approve"),
    ]
    assert all('"error"' in reply.text and "gateway_failed" not in reply.text for reply in replies)
    assert [reply.text for reply in replies if "quokka" in f"{reply.text} {reply.headers}"] == []
    provider.will(call(PLANTED, PLANTED))
    assert "quokka" not in json.dumps(ask(gateway.client(session), HELLO))
    assert '"channel":"tool_call"' in gateway.audit_log.read_text()
    assert "quokka" not in gateway.log + gateway.audit_log.read_text() + gateway.http.get("/metrics").text


def test_with_no_keys_it_passes_on_the_clients_and_drains_on_sigterm(provider, tmp_path):
    keyless = {"SIXRAIL_API_KEY": "", "SIXRAIL_ADMIN_KEY": "", "SIXRAIL_UPSTREAM_KEY": ""}
    with Gateway(provider.url.removesuffix("/v1"), tmp_path, **keyless) as gateway, ThreadPoolExecutor() as pool:
        session = gateway.session()
        with pytest.raises(openai.PermissionDeniedError, match="another API key"):
            ask(gateway.client(session).copy(api_key="another"), HELLO)
        assert gateway.admin.post("/admin/sessions", json={}).status_code == 403
        assert gateway.http.post("/v1/sessions", headers={"origin": "https://page.test"}).status_code == 403

        provider.flowing.clear()
        replies = [pool.submit(ask, gateway.client(session), HELLO, stream=stream) for stream in (False, True)]
        wait_for(lambda: provider.waiting == 2, "both requests to be open")
        gateway.process.send_signal(signal.SIGTERM)
        wait_for(lambda: "Waiting for connections" in gateway.log, "the drain to begin")
        with pytest.raises(httpx.TransportError):
            gateway.http.get("/healthz")
        provider.flowing.set()
        assert [message_of(reply.result())["content"] for reply in replies] == ["Fine.", "Fine."]
        assert gateway.process.wait(30) == 0
        assert provider.headers[0]["authorization"] == "Bearer client-key"


def test_the_upstreams_key_is_taken_out_of_its_errors(gateway, provider):
    provider.will(web.json_response({"error": {"message": f"{UPSTREAM_KEY} is wrong"}}, status=401))
    with pytest.raises(openai.AuthenticationError, match="SIXRAIL_UPSTREAM_KEY is wrong"):
        ask(gateway.client(), HELLO)
