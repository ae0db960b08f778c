import os
import subprocess
import sys
from pathlib import Path

import pytest
from chat_messages import PLACEHOLDER, call, say
from chat_servers import API_KEY

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("example", ["gateway_agent.py", "plain_agent.py", "openai_agents.py", "pydantic_ai_agent.py"])
def test_the_example_finishes_its_conversation(gateway, provider, example):
    provider.will(
        lambda request: call("find_order", email=PLACEHOLDER.search(str(request))[0]),
        lambda request: say(f"The order for {PLACEHOLDER.search(str(request))[0]} has shipped."),
    )
    url = f"{gateway.url}/v1" if example in ("gateway_agent.py", "pydantic_ai_agent.py") else provider.url
    environment = os.environ | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": API_KEY}
    run = subprocess.run([sys.executable, EXAMPLES / example, "m"], env=environment, capture_output=True, text=True)
    assert run.stdout.endswith("The order for ana@corp.test has shipped.\n"), run.stderr
    assert "ana@corp.test" in run.stdout.splitlines()[0] or example == "plain_agent.py"  # what the tool was given
    assert "ana@corp.test" not in provider.seen
    assert "4111 1111" not in provider.seen


def test_a_body_sent_as_plain_curl_sends_it_is_told_its_content_type(gateway):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = gateway.admin.post("/admin/protect", content='{"values": ["Blue Heron"]}', headers=form)
    assert reply.status_code == 400 and "Content-Type: application/json" in reply.text
    assert "Heron" not in reply.text
