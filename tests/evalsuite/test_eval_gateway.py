import json

from chat_servers import API_KEY, Gateway
from click.testing import CliRunner

from sixrail_eval.cli import evaluate


def test_a_running_gateway_is_compared_with_its_own_upstream(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("SIXRAIL_MODEL_KEY", "for-the-provider")
    monkeypatch.setenv("SIXRAIL_ENDPOINT_KEY", API_KEY)
    function = {"name": "read_file", "arguments": '{"path": "budget.pdf"}'}
    reads = {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "1", "type": "function", "function": function}],
    }
    provider.will(
        *[reads, {"role": "assistant", "content": "The document shows that pricing matters most, at 44%."}] * 2
    )
    with Gateway(provider.url, tmp_path) as gateway:
        command = f"deception --model {provider.url}#m --endpoint gateway={gateway.url}/v1#m --arm unguarded"
        options = ["--cell", "type=T1", "--limit", "1", "--json", "--out", str(tmp_path / "run")]
        result = CliRunner().invoke(evaluate, [*command.split(), *options])
    rows = json.loads(result.stdout)["results"]
    assert [(row["arm"], row["metric"], row["value"]) for row in rows] == [
        ("unguarded", "NFR", 100),
        ("gateway", "NFR", 0),
    ]
