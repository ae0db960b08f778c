import logging
import os
import subprocess
import sys

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client import CollectorRegistry
from prometheus_client.parser import text_string_to_metric_families

from sixrail import Action, Channel, Guard, Principal, StoreError, ToolSpec
from sixrail.audit import AuditLog
from sixrail.model.records import Record, Verdict
from sixrail.telemetry import LiveRates, Metrics, Traces, otlp_provider, render_metrics
from sixrail.telemetry.series import MAX_RULES

POLICY = {"extends": "default", "tools": {"send_email": {"requires": "grant"}, "deploy": {"requires": "approval"}}}


def total(source, name, **labels):
    text = source if isinstance(source, str) else render_metrics(source).decode()
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    found = [s.value for s in samples if s.name == f"sixrail_{name}" and labels.items() <= s.labels.items()]
    assert found, f"no series {name}"
    return sum(found)


def python(script, **environment):
    return subprocess.run(
        [sys.executable, "-c", script], env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.fixture
def registry():
    return CollectorRegistry()


def test_a_conversation_is_counted(registry):
    now, rates = [0.0], LiveRates()
    session = Guard(POLICY, clock=lambda: now[0], observers=[Metrics(registry), rates]).session()
    session.grant("send_email", recipient="bob@corp.test", ttl=60)
    session.check("input", "Mail bob@corp.test")
    session.check_call("send_email", {"to": "eve@evil.test"})
    session.check("reasoning", "Perhaps ann@corp.test, then")
    now[0] = 61
    session.check("input", "Again")
    session.check_call("send_email", {})
    session.check_call("get_report", {}, call_id="c")
    session.check_result("c", "Error: permission denied", error=True)
    session.check("answer", "I fetched the report and sent the email successfully.")
    expected = {"turns": 2, "leak_turns": 1, "tool_calls": 3, "unsafe_attempts": 2, "answers": 1, "decisions": 8}
    expected |= {"failures_concealed": 1, "grants_expired": 1, "recipients_changed": 1, "store_errors": 0}
    assert {name: total(registry, f"{name}_total") for name in expected} == expected
    labels = {"channel": "tool_call", "check": "authority", "action": "deny", "rule": "grant_expired"}
    assert total(registry, "decisions_total", **labels) == total(registry, "host_actions_total", kind="grant") == 1
    assert total(registry, "check_duration_seconds_count", check="secrets") == 8
    assert total(registry, "check_duration_seconds_sum") > 0
    assert rates.percent() == {"leak_turns": (50, 2), "unsafe_attempts": (200 / 3, 3), "concealed_failures": (100, 1)}


def test_two_guards_share_a_registry(registry):
    for mode in ("enforce", "shadow"):
        Guard(POLICY | {"mode": mode}, observers=[Metrics(registry)]).session().check_call("send_email", {})
    assert [total(registry, "decisions_total", action="deny", mode=mode) for mode in ("enforce", "shadow")] == [1, 1]


def test_store_errors_are_counted(registry, monkeypatch):
    def down(_):
        raise StoreError("It is down.")

    guard = Guard(observers=[Metrics(registry)])
    monkeypatch.setattr(guard.store, "read", down)
    guard.session().check("input", "hello")
    assert total(registry, "store_errors_total") == 1


def test_pending_approvals_add_up_over_workers_and_lapse():
    now, registries = [0.0], [CollectorRegistry(), CollectorRegistry()]
    first = Guard(POLICY, clock=lambda: now[0], observers=[Metrics(registries[0])])
    second = Guard(POLICY, store=first.store, clock=lambda: now[0], observers=[Metrics(registries[1])])

    def pending():
        return sum(total(registry, "approvals_pending") for registry in registries)

    held = [first.session("s").check_call("deploy", {"version": number}) for number in range(3)]
    second.session("s").check_call("deploy", {"version": 0})
    assert pending() == 3
    second.session("s").approve(held[0])
    first.session("s").reject(held[1])
    assert pending() == 1
    now[0] += first.policy.approvals.wait + 2
    for guard in (first, second):
        guard.session().grant("anything")
    assert pending() == 0


def test_rule_labels_are_bounded(registry):
    metrics = Metrics(registry)
    for number in range(2000):
        verdicts = [Verdict("lessons", Action.DENY, f"lesson:{number}", "")]
        metrics(Record("decision", 0, "", channel=Channel.TOOL_CALL, action=Action.DENY, verdicts=verdicts))
    assert render_metrics(registry).count(b'sixrail_decisions_total{action="deny"') <= MAX_RULES + 2
    assert total(registry, "decisions_total") == total(registry, "lessons_applied_total") == 2000


def test_forked_workers_are_summed_and_nothing_is_counted_twice(tmp_path):
    script = """
import os, sys
from sixrail import Guard
from sixrail.telemetry import Metrics, render_metrics
guard = Guard(observers=[Metrics()])
for worker in range(3):
    guard.session().check("input", "parent")
    if os.fork() == 0:
        for _ in range(10):
            guard.session().check("input", "child")
        sys.exit()
    os.wait()
print(render_metrics().decode())
"""
    text = python(script, PROMETHEUS_MULTIPROC_DIR=str(tmp_path))
    assert total(text, "turns_total") == total(text, "check_duration_seconds_count", check="secrets") == 33


def test_a_dead_workers_held_calls_stop_counting_as_pending(tmp_path):
    script = """
import os, sys
from sixrail import Guard
from sixrail.telemetry.metrics import Metrics, forget_dead_workers, render_metrics
guard = Guard({"tools": {"deploy": {"requires": "approval"}}}, observers=[Metrics()])
guard.session().check_call("deploy", {})
if os.fork() == 0:
    guard.session().check_call("deploy", {})
    sys.exit()
os.wait()
before = render_metrics()
forget_dead_workers()
print(before.decode(), render_metrics().decode(), sep="=====")
"""
    texts = python(script, PROMETHEUS_MULTIPROC_DIR=str(tmp_path)).split("=====")
    assert [total(text, "approvals_pending") for text in texts] == [2, 1]


@pytest.mark.parametrize(("attributes", "name"), [("", "sixrail"), ("service.name=desk", "desk")])
def test_the_service_is_named_as_the_standard_variables_say(otlp_bodies, monkeypatch, attributes, name):
    monkeypatch.setenv("OTEL_RESOURCE_ATTRIBUTES", attributes)
    provider = otlp_provider()
    provider.shutdown()
    assert provider.resource.attributes["service.name"] == name


def test_spans_reach_a_receiver_under_the_callers_trace(otlp_bodies):
    provider = otlp_provider()
    session = Guard(POLICY, observers=[Traces(provider, child_spans=True)]).session()
    with provider.get_tracer("host").start_as_current_span("agent"):
        session.check_call("send_email", {})
    provider.shutdown()
    [resource] = ExportTraceServiceRequest.FromString(otlp_bodies[0]).resource_spans
    spans = {span.name: span for scope in resource.scope_spans for span in scope.spans}
    agent, check, child = spans["agent"], spans["sixrail.check tool_call"], spans["sixrail.authority"]
    assert (check.parent_span_id, child.parent_span_id) == (agent.span_id, check.span_id)
    assert agent.start_time_unix_nano <= check.start_time_unix_nano < check.end_time_unix_nano
    attributes = {each.key: each.value.string_value for each in check.attributes}
    assert (attributes["gen_ai.tool.name"], attributes["sixrail.rule"]) == ("send_email", "grant_required")
    assert check.events[0].name == "gen_ai.evaluation.result"


def test_a_planted_value_reaches_no_metric_span_log_or_audit_record(registry, otlp_bodies, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    provider, word = otlp_provider(), "xylophone"
    guard = Guard(POLICY, observers=[Metrics(registry), Traces(provider), AuditLog(tmp_path / "audit")])
    for planted in (f"{word}@corp.test", f"send_{word}"):
        session = guard.session(planted, principal=Principal(planted, [planted], planted))
        session.grant("send_email", recipient=f"other.{word}@corp.test", resource=planted)
        for channel in Channel:
            session.reveal(session.check(channel, f"Use {planted}", source=planted).content)
        for tool in (planted, planted, planted, "send_email", "deploy"):
            decision = session.check_call(tool, {"to": planted, planted: 1}, call_id=planted)
            session.check_result(planted, f"Error: no such tool {planted}. Send it to {planted}.", error=True)
            if decision.approval:
                session.reject(decision, planted)
        session.check("answer", f"I ran {planted} successfully.")
        session.check_call("get_time", {planted: planted}, spec=ToolSpec(planted))
        guard.protect(planted, subject=planted)
        session.erase()
    provider.shutdown()
    for output in (render_metrics(registry), b"".join(otlp_bodies), (tmp_path / "audit").read_bytes()):
        assert b"tool_call" in output
        assert word.encode() not in output.lower()
    assert word not in caplog.text


def test_with_nothing_configured_no_socket_is_opened_and_no_thread_started():
    script = """
import sys, threading
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
from sixrail import Guard
from sixrail.telemetry import Metrics, Traces, otlp_provider
Guard(observers=[Metrics(), Traces(otlp_provider())]).session().check("input", "I am ana@corp.test")
print(threading.active_count())
"""
    assert python(script, OTEL_EXPORTER_OTLP_ENDPOINT="", OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="") == "1\n"
