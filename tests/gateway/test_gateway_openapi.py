"""Requests made from the gateway's own OpenAPI document."""

import subprocess
import sys

import pytest
from chat_servers import ADMIN_KEY, API_KEY, Gateway

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.fixture(scope="module")
def fuzzed(running_provider, tmp_path_factory):
    with Gateway(running_provider.url, tmp_path_factory.mktemp("fuzzed")) as gateway:
        yield gateway


@pytest.mark.parametrize(("key", "paths"), [(API_KEY, "^/(?!admin)"), (ADMIN_KEY, "^/admin")])
def test_schemathesis_finds_no_fault(fuzzed, provider, tmp_path, key, paths):
    session = fuzzed.session()
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.session" = "{session}"\n')
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{fuzzed.url}/openapi.json", "--checks", CHECKS]
    command += ["-H", f"Authorization: Bearer {key}", "-H", f"X-Sixrail-Session: {session}", "--seed", "1"]
    command += ["--include-path-regex", paths, "--exclude-name", "DELETE /admin/sessions/{session}"]
    command += ["--phases", "fuzzing", "--max-examples", "5", "--suppress-health-check", "all"]
    outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout + fuzzed.log
