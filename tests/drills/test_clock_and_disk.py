"""A clock that jumps and a disk that fills, in the middle of a conversation."""

import resource

import openai
import pytest
from chat_messages import ANA, MAIL, TOOLS, mailing
from chat_servers import Gateway, arguments_of, ask
from prometheus_client import CollectorRegistry

from sixrail import Guard, Principal
from sixrail.audit import AuditLog, AuditReader
from sixrail.telemetry import Metrics, render_metrics

YEAR = 365 * 86_400
POLICY = {
    "tools": {"pay": {"requires": "grant"}, "deploy": {"requires": "approval"}},
    "budgets": {"pings": {"tool": "ping", "limit": 1}},
}


@pytest.mark.parametrize("jump", [-YEAR, YEAR])
def test_a_jump_of_the_clock_gives_no_authority_and_loses_no_state(postgres_url, tmp_path, jump):
    now, registry = [1_800_000_000.0], CollectorRegistry()
    observers = [AuditLog(tmp_path / "audit"), Metrics(registry)]
    with Guard(POLICY, store=postgres_url, clock=lambda: now[0], observers=observers) as guard:
        session = guard.session(principal=Principal("ana"))

        def runs():
            return [tool for tool in ("pay", "deploy", "ping") if not session.check_call(tool, {}).held]

        masked = session.check("input", f"I am {ANA}").content
        session.grant("pay", ttl=600, uses=2)
        assert runs() == ["pay", "ping"]
        session.approve(session.pending()[0].id)
        now[0] += jump
        assert runs() == []
        now[0] -= jump
        assert runs() == []

        assert session.reveal(masked) == f"I am {ANA}" != masked
        session.grant("pay", ttl=600)
        session.approve(session.check_call("deploy", {}))
        assert runs() == ["pay", "deploy"]
    assert sum(record.get("channel") == "tool_call" for record in AuditReader(tmp_path / "audit")) == 13
    assert b"sixrail_approvals_pending 0.0" in render_metrics(registry)


@pytest.mark.parametrize("code", ["store_down", "audit_failed"])
def test_a_gateway_on_a_full_disk_refuses_counts_it_and_recovers(provider, tmp_path, code):
    (policy := tmp_path / "policy.yaml").write_text("tools: {send_email: {recipient: to, requires: grant}}")
    writer = ["--store", f"sqlite:///{tmp_path}/db"] if code == "store_down" else ["--audit-log", tmp_path / "audit"]
    provider.always = mailing
    with Gateway(provider.url, tmp_path, "--policy", policy, *writer, SIXRAIL_KEY="a passphrase") as gateway:
        session, room = gateway.session(), resource.getrlimit(resource.RLIMIT_FSIZE)
        gateway.grant(session, "send_email", recipient=ANA)
        resource.prlimit(gateway.process.pid, resource.RLIMIT_FSIZE, (1, room[1]))
        with pytest.raises(openai.InternalServerError) as refused:
            ask(gateway.client(session), MAIL, tools=TOOLS)
        assert (refused.value.code, provider.requests) == (code, [])
        counter = "store_errors" if code == "store_down" else "check_errors"
        assert f'sixrail_{counter}_total{{mode="enforce"}} 1.0' in gateway.http.get("/metrics").text

        resource.prlimit(gateway.process.pid, resource.RLIMIT_FSIZE, room)
        calls = [arguments_of(ask(gateway.client(session), MAIL, tools=TOOLS)) for _ in range(2)]
        assert calls == [[{"to": ANA, "body": "news"}], []]
