"""Requests made from the gateway's own OpenAPI document, and spans exported from a running gateway."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from chat_servers import ADMIN_KEY, API_KEY, Gateway, ask, user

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


def test_spans_join_the_callers_trace_and_hold_no_content(provider, tmp_path):
    received, trace = [], "4bf92f3577b34da6a3ce929d0e0e4736"

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{receiver.server_port}"
        environment = {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "FASTAPI_OTEL_AUTO_CONFIGURE": "true"}
        with Gateway(provider.url, tmp_path, **environment) as gateway:
            ask(gateway.client(traceparent=f"00-{trace}-00f067aa0ba902b7-01"), [user("I am planted@corp.test")])
            gateway.http.post("/v1/check?who=planted", json={"channel": "planted"})
        receiver.shutdown()
    exported = b"".join(received)
    assert b"sixrail.check input" in exported
    assert bytes.fromhex(trace) in exported
    assert b"planted" not in exported
