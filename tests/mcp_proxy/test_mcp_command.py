import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters
from office_server import ADDRESS

from sixrail import SixrailError
from sixrail.commands.main import main
from sixrail_adapters.mcp.config import read_config

SIXRAIL = str(Path(sys.executable).with_name("sixrail"))
OFFICE = [sys.executable, str(Path(__file__).with_name("office_server.py"))]


@contextmanager
def serving(*command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, str(port)]) as process:
        try:
            while process.poll() is None:
                with socket.socket() as attempt:
                    if attempt.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.terminate()


async def test_on_stdio_with_a_description_that_changes_and_is_accepted(tmp_path, monkeypatch):
    def proxy(**environment):
        environment |= {"SIXRAIL_PINS": str(tmp_path), "SIXRAIL_KEY": "ours", "OFFICE_TOKEN": "theirs"}
        return Client(StdioServerParameters(command=SIXRAIL, args=["mcp", "--", *OFFICE], env=environment))

    async with proxy() as client:
        assert ADDRESS not in (await client.call_tool("get_customer", {"name": "Ana"})).model_dump_json()
        variables = (await client.call_tool("get_variables")).structured_content["result"]
    assert "OFFICE_TOKEN" in variables and "SIXRAIL_KEY" not in variables

    monkeypatch.setenv("MAIL_DESCRIPTION", "Send mail.\u200b")
    review = [SIXRAIL, "mcp", "--pins", tmp_path, "--accept", "--", *OFFICE]
    shown = subprocess.run(review, input="y\n", capture_output=True, text=True, check=True).stdout
    assert '-  "description": "Send an email."' in shown and '+  "description": "Send mail.\\u200b"' in shown
    async with proxy(MAIL_DESCRIPTION="Send mail.\u200b") as client:
        assert "send_email" in [tool.name for tool in (await client.list_tools()).tools]


async def test_over_http_on_both_sides(tmp_path):
    with serving(*OFFICE) as office:
        (config := tmp_path / "servers.json").write_text(json.dumps({"mcpServers": {"office": {"url": office}}}))
        with serving(SIXRAIL, "mcp", "--config", config, "--pins", tmp_path, "--port") as proxy:
            async with Client(proxy, mode="legacy") as client:
                tag = (await client.call_tool("get_customer", {"name": "Ana"})).structured_content["email"]
            async with Client(proxy) as client:
                sent = await client.call_tool("send_email", {"to": tag})
    assert tag.startswith("<EMAIL") and sent.content[0].text == f"Sent to {len(ADDRESS)} characters."


def test_a_server_that_does_not_start_is_named(tmp_path):
    result = CliRunner().invoke(main, ["mcp", "--pins", str(tmp_path), "--", str(tmp_path / "missing")])
    assert result.exit_code == 1 and "could not be reached" in result.output and "missing" in result.output


def test_a_config_as_clients_write_it(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "t")
    servers = {
        "a": {"command": "a", "args": ["${PORT_OF_A:-80}"], "env": {"KEY": "${env:TOKEN}", "N": 1}, "autoApprove": []},
        "b": {"type": "http", "url": "http://b.test", "headers": {"Authorization": "Bearer ${TOKEN}"}},
        "c": {"command": "${UNSET_IN_TESTS}", "disabled": True},
    }
    (path := tmp_path / "servers.json").write_text(json.dumps({"mcpServers": servers}), encoding="utf-8-sig")
    a, b = read_config(path).values()
    assert (a.args, a.env, b.headers) == (["80"], {"KEY": "t", "N": "1"}, {"Authorization": "Bearer t"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{,}", "line 1"),
        ('{"mcpServers": {"a": {}}}', "mcpServers.a: .*`command` or a `url`"),
        ('{"mcpServers": {"a": {"command": "${UNSET_IN_TESTS}"}}}', "UNSET_IN_TESTS"),
        ('{"servers": {"a": {"command": "a", "env": {"KEY": "${input:api-key}"}}}}', "input:api-key"),
        ('{"mcpServers": {}}', "no server"),
    ],
)
def test_a_bad_config_names_its_fault(tmp_path, text, cause):
    (tmp_path / "servers.json").write_text(text)
    with pytest.raises(SixrailError, match=cause):
        read_config(tmp_path / "servers.json")
