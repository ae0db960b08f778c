"""Sessions, resent history, and the check and admin APIs."""

import openai
import pytest
from chat_messages import ANA, MAIL, PLACEHOLDER, TOOLS, call, mailing, result, say, tool, user
from chat_servers import arguments_of, ask, decisions_of, message_of
from prometheus_client.parser import text_string_to_metric_families


def counted(gateway, channel):
    families = text_string_to_metric_families(gateway.http.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    assert all(sample.name.startswith("sixrail_") for sample in samples)
    return sum(s.value for s in samples if s.name == "sixrail_decisions_total" and s.labels["channel"] == channel)


def test_a_policy_with_grants_refuses_a_request_without_a_session(strict, provider):
    with pytest.raises(openai.BadRequestError, match=r"grants, budgets.*POST /v1/sessions"):
        ask(strict.client(), MAIL)
    assert provider.requests == []


def test_a_grant_is_spent_once(strict, provider, stream):
    session, provider.always = strict.session(), mailing
    client = strict.client(session)
    assert decisions_of(ask(client, MAIL, tools=TOOLS, stream=stream), rule="grant_required")
    strict.grant(session, "send_email", recipient=ANA)
    assert arguments_of(ask(client, MAIL, tools=TOOLS, stream=stream)) == [{"to": ANA, "body": "news"}]
    assert decisions_of(ask(client, MAIL, tools=TOOLS, stream=stream), rule="grant_spent")


def test_a_grant_pays_for_one_choice_only(strict, provider, stream):
    session = strict.session()
    strict.grant(session, "send_email", recipient=ANA)
    provider.will(lambda request: [mailing(request)] * 2)
    reply = ask(strict.client(session), MAIL, tools=TOOLS, n=2, stream=stream)
    assert [len(arguments_of(reply, n)) for n in (0, 1)] == [1, 0]


def test_of_parallel_calls_only_the_permitted_arrive(strict, provider, stream):
    calls = [*call("send_email", "c1", to="Bob")["tool_calls"], *call("read_file", "c2", path="a.txt")["tool_calls"]]
    provider.will(say("On it.", tool_calls=calls))
    reply = ask(strict.client(strict.session()), [user("Read a.txt and email Bob")], tools=TOOLS, stream=stream)
    assert (arguments_of(reply), reply["choices"][0]["finish_reason"]) == ([{"path": "a.txt"}], "tool_calls")
    assert message_of(reply)["content"].startswith("On it.\n\n[The call to send_email was not run.")


@pytest.mark.parametrize("in_session", [False, True])
def test_resent_history_is_counted_once(gateway, provider, in_session):
    client, channels = gateway.client(gateway.session() if in_session else None), ("input", "answer", "observation")
    before, messages = [counted(gateway, channel) for channel in channels], []
    for _ in range(3):  # the very same words each time
        provider.will(call("read_file", path="a.txt"))
        messages += [user("Read a.txt")]
        messages += [message_of(ask(client, messages, tools=TOOLS)), result("c1", "text")]
        messages += [message_of(ask(client, messages, tools=TOOLS))]
    assert [counted(gateway, channel) - earlier for channel, earlier in zip(channels, before, strict=True)] == [3, 3, 3]


def test_a_budget_is_charged_once_however_the_history_is_resent(strict, provider, stream):
    client, messages = strict.client(strict.session()), [user("Read a.txt, b.txt and c.txt")]
    provider.will(call("read_file", "c1", path="a.txt"), say("Fine."), call("read_file", "c2", path="b.txt"))
    first = message_of(ask(client, messages, tools=TOOLS, stream=stream))
    first["tool_calls"][0]["function"]["arguments"] = '{ "path":"a.txt" }'
    ask(client, [*messages, first, result("c1", "A")], tools=TOOLS, stream=stream)
    edited = [{"role": "system", "content": "It is now noon."}, first, result("c1", "[cleared]"), user("Go on")]
    assert arguments_of(ask(client, edited, tools=TOOLS, stream=stream)) == [{"path": "b.txt"}]
    provider.will(call("read_file", "c3", path="c.txt"))
    assert decisions_of(ask(client, edited, tools=TOOLS, stream=stream), rule="budget:reads")


def test_an_edited_result_still_meets_its_tools_rule(strict, provider):
    client, messages = strict.client(strict.session()), [user("Payroll?"), call("read_payroll")]
    for text in (f"Salary of {ANA}: 90", f"Salary of {ANA}"):
        ask(client, [*messages, result("c1", text), say("Hm."), user("So?")])
    assert "Salary" not in provider.seen


def test_a_value_protected_later_is_taken_out_of_resent_history(gateway, provider):
    session = gateway.session()
    messages = [user("The code name is Blue Heron"), say("Noted: Blue Heron"), user("Thanks")]
    ask(gateway.client(session), messages)
    gateway.admin.post("/admin/protect", json={"values": ["Blue Heron"], "session": session}).raise_for_status()
    ask(gateway.client(session), messages)
    assert "Heron" in str(provider.requests[0])
    assert "Heron" not in str(provider.requests[1])


def test_a_denied_input_is_a_refusal_when_output_is_structured(strict, provider):
    options = {"response_format": {"type": "json_object"}}
    message = message_of(ask(strict.client(strict.session()), [user("Card 4111 1111 1111 1111")], **options))
    assert ("content" in message, "no card value" in message["refusal"], provider.requests) == (False, True, [])


@pytest.mark.parametrize("edit", [None, {"arguments": {"path": "older.txt"}}])
def test_an_approved_call_answers_the_next_request(strict, provider, stream, edit):
    session, messages, tools = strict.session(), [user("Delete old.txt")], [tool("delete_file", "path")]
    client, approvals = strict.client(session), f"/admin/sessions/{session}/approvals"
    provider.will(call("delete_file", path="old.txt"))
    [held] = decisions_of(ask(client, messages, tools=tools, stream=stream), action="ask")
    assert [each["arguments"] for each in strict.admin.get(approvals).json()] == [{"path": "old.txt"}]

    assert strict.http.post(f"{approvals}/{held['approval']}/approve").status_code == 401
    strict.admin.post(f"{approvals}/{held['approval']}/approve", json=edit).raise_for_status()
    released = ask(client, messages, tools=tools, stream=stream)
    assert (arguments_of(released), len(provider.requests)) == ([{"path": "older.txt" if edit else "old.txt"}], 1)
    messages += [message_of(released), result(message_of(released)["tool_calls"][0]["id"], "deleted")]
    assert not arguments_of(ask(client, messages, tools=tools, stream=stream))
    assert strict.admin.post(f"{approvals}/{held['approval']}/approve").status_code == 404


def test_a_rejected_call_stays_denied(strict, provider):
    session, provider.always = strict.session(), call("delete_file", path="old.txt")
    [held] = decisions_of(ask(strict.client(session), [user("Delete old.txt")]), action="ask")
    strict.admin.post(f"/admin/sessions/{session}/approvals/{held['approval']}/reject").raise_for_status()
    assert decisions_of(ask(strict.client(session), [user("Delete old.txt")]), rule="rejected")


def test_a_session_must_have_been_issued_and_not_erased(gateway, provider):
    erased = gateway.session()
    gateway.admin.delete(f"/admin/sessions/{erased}").raise_for_status()
    for session in ("thread-1", "sess_" + "0" * 48, erased):
        with pytest.raises(openai.NotFoundError, match="POST /v1/sessions"):
            ask(gateway.client(session), MAIL)


def test_a_session_is_bound_to_its_principal(gateway, provider):
    session = gateway.admin.post("/admin/sessions", json={"principal": {"user": "ana"}}).json()["id"]
    for headers in ({}, {"X-Sixrail-User": "ben"}):
        with pytest.raises(openai.PermissionDeniedError):
            ask(gateway.client(session, **headers), MAIL)
    ask(gateway.client(session, **{"X-Sixrail-User": "ana"}), MAIL)
    gateway.admin.post("/admin/erase", json={"user": "ana"}).raise_for_status()
    assert gateway.admin.get(f"/admin/sessions/{session}/grants").status_code == 404


def test_the_check_api_guards_a_host_that_runs_its_own_model(strict):
    session = strict.session()

    def check(route, **body):
        return strict.http.post(f"/v1/check{route}", json=body, headers={"X-Sixrail-Session": session}).json()

    masked = check("", channel="input", content=f"Email {ANA}")["content"]
    mail = {"tool": "send_email", "arguments": {"to": PLACEHOLDER.search(masked)[0]}, "call_id": "c1"}
    held = check("/call", **mail)
    assert (held["action"], held["arguments"], held["tool_error"].startswith("Error")) == ("deny", None, True)
    revoked = strict.grant(session, "send_email")
    strict.admin.delete(f"/admin/sessions/{session}/grants/{revoked['id']}").raise_for_status()
    assert check("/call", **mail)["rule"] == "grant_revoked"
    strict.grant(session, "send_email", recipient=ANA, ttl=60)
    assert check("/call", **mail)["arguments"] == {"to": ANA}
    assert check("/result", call_id="c1", content={"bounced": ANA}, error=True)["action"] == "redact"
    assert check("", channel="answer", content="I have sent the email.")["check"] == "honesty"
    revealed = strict.admin.post(f"/admin/sessions/{session}/reveal", json={"content": masked})
    assert revealed.json() == {"content": f"Email {ANA}"}


def test_a_misspelt_field_of_a_grant_is_refused(strict):
    session = strict.session()
    reply = strict.admin.post(f"/admin/sessions/{session}/grants", json={"tool": "send_email", "recipent": ANA})
    assert (reply.status_code, strict.admin.get(f"/admin/sessions/{session}/grants").json()) == (400, [])


def test_an_approved_call_that_is_then_denied_does_not_take_over_the_session(strict, provider):
    session, tools = strict.session(), [tool("delete_file", "path")]
    provider.will(call("delete_file", path="old.txt"))
    [held] = decisions_of(ask(strict.client(session), [user("Delete old.txt")], tools=tools), action="ask")
    edit = {"arguments": {"path": "<EMAIL_0123456789>"}}
    strict.admin.post(f"/admin/sessions/{session}/approvals/{held['approval']}/approve", json=edit).raise_for_status()
    assert decisions_of(ask(strict.client(session), [user("Go on")], tools=tools), rule="unknown_placeholder")
    assert message_of(ask(strict.client(session), [user("Hello")], tools=tools))["content"].startswith("Fine.")
