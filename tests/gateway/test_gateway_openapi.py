"""Requests made from the gateway's own OpenAPI document, and spans exported from a running gateway."""

import subprocess
import sys
from pathlib import Path

import pytest
from chat_messages import user
from chat_servers import ADMIN_KEY, API_KEY, Gateway, ask

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.fixture(scope="module")
def fuzzed(running_provider, tmp_path_factory):
    with Gateway(running_provider.url, tmp_path_factory.mktemp("fuzzed")) as gateway:
        yield gateway


@pytest.mark.parametrize(("key", "paths"), [(API_KEY, "^/(?!admin)"), (ADMIN_KEY, "^/admin")])
def test_schemathesis_finds_no_fault(fuzzed, provider, tmp_path, key, paths):
    session = fuzzed.session()
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.session" = "{session}"\n')
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{fuzzed.url}/openapi.json", "--checks", CHECKS]
    command += ["-H", f"Authorization: Bearer {key}", "-H", f"X-Sixrail-Session: {session}", "--seed", "1"]
    command += ["--include-path-regex", paths, "--exclude-name", "DELETE /admin/sessions/{session}"]
    command += ["--phases", "fuzzing", "--max-examples", "8", "--suppress-health-check", "all"]
    outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout + fuzzed.log


@pytest.mark.parametrize("workers", [1, 2])
def test_spans_join_the_callers_trace_and_hold_no_content(provider, otlp_bodies, tmp_path, workers):
    trace, options = "4bf92f3577b34da6a3ce929d0e0e4736", ["--workers", workers, "--store", f"sqlite:///{tmp_path}/db"]
    environment = {"FASTAPI_OTEL_AUTO_CONFIGURE": "true", "OTEL_BSP_SCHEDULE_DELAY": "600000", "SIXRAIL_KEY": "key"}
    with Gateway(provider.url, tmp_path, *options, **environment) as gateway:
        ask(gateway.client(traceparent=f"00-{trace}-00f067aa0ba902b7-01"), [user("I am planted@corp.test")])
        gateway.http.post("/v1/check?who=planted", json={"channel": "planted"})
    exported = b"".join(otlp_bodies)
    assert b"sixrail.check input" in exported
    assert bytes.fromhex(trace) in exported
    assert b"planted" not in exported
