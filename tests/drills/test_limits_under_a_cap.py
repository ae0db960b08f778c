"""Each stated limit, at it and past it, in a process capped at 2 GB and a minute of CPU."""

import json
import resource
import subprocess
import sys

import pytest
from aiohttp import web
from chat_messages import ANA, HELLO, say, user
from chat_servers import Gateway

CAPS = {resource.RLIMIT_DATA: (2 * 2**30, 2 * 2**30), resource.RLIMIT_CPU: (60, 60)}
MIB = 2**20


def capped(program, folder=None):
    """What a program prints."""
    caps = f"import resource\nfor cap in {CAPS}.items(): resource.setrlimit(*cap)\n"
    run = subprocess.run([sys.executable, "-c", caps + program], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


PROGRAM = """
from functools import reduce
from sixrail import Guard
from sixrail.text.content import MAX_DEPTH, MAX_SIZE

ANA = "ana@corp.test"
session = Guard().session()
session.check("input", "Read the file, then mail Ben")
session.check_call("read_file", {{"path": "big.txt"}}, call_id="c")
decision = session.check_result("c", {content})
after = [session.check_call("send_email", {{"to": "ben@corp.test"}}), session.check("answer", "I could not.")]
print(decision.rule, ANA in str(decision.content), "check_failed" in [each.rule for each in after])
"""


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        ("'word ' * (MAX_SIZE // 5 - 3) + ANA", "email"),
        ("'a.' * (MAX_SIZE // 2 - 9) + '@ ' + ANA", "email"),
        ("[{'id': n, 'note': 'fine'} for n in range(30_000)] + [ANA]", "email"),
        ("reduce(lambda inner, _: [inner], range(MAX_DEPTH), ANA)", "email"),
        ("'[' * 1_000_000 + ANA", "email"),
        ("'x' * MAX_SIZE + ANA", "limit"),
        ("reduce(lambda inner, _: [inner], range(100_000), ANA)", "limit"),
        ("reduce(lambda inner, _: [inner, inner], range(100), 'x' * 100 + ANA)", "limit"),
    ],
)
def test_content_is_checked_or_refused(content, rule):
    assert capped(PROGRAM.format(content=content)).split() == [rule, "False", "False"]


POLICIES = """
from pathlib import Path
from sixrail import Guard, PolicyError

start = "extends: default\\n#"
doubling = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\\n" for n in range(60))
for text in (start.ljust(2**20), start.ljust(2**20 + 1), "a0: &a0 x\\n" + doubling, "tools: " + "[" * 500_000):
    Path("policy.yaml").write_text(text)
    try:
        print(Guard("policy.yaml").policy.mode)
    except PolicyError as error:
        print(str(error).splitlines()[0])
"""


def test_a_policy_file_is_read_or_refused(tmp_path):
    at_limit, larger, doubling, nested = capped(POLICIES, tmp_path).splitlines()
    assert (at_limit, "1 MiB" in larger) == ("enforce", True)
    assert doubling.startswith("policy.yaml") and "nested" in nested


REPLAY = """
import gzip
from pathlib import Path
from sixrail.replay.reader import MAX_LINE, read_conversations

with gzip.open("log.jsonl.gz", "wt", compresslevel=1) as file:
    for size in (MAX_LINE - 1, 2 * MAX_LINE, 20):
        print('{"messages": []}'.ljust(size), file=file)
for item in read_conversations(Path("log.jsonl.gz"), lambda _: None):
    print(getattr(item, "problem", "read"))
"""


def test_a_replay_line_is_read_or_skipped(tmp_path):
    assert capped(REPLAY, tmp_path).splitlines() == ["read", "is over the limit of 128 MiB", "read"]


@pytest.fixture(scope="module")
def gateway(running_provider, tmp_path_factory):
    with Gateway(running_provider.url, tmp_path_factory.mktemp("capped")) as gateway:
        for cap in CAPS.items():
            resource.prlimit(gateway.process.pid, *cap)
        yield gateway


def body_of(size):
    padding = size - len(json.dumps({"messages": [user(f" {ANA}")]}))
    return {"messages": [user(f"{('word ' * size)[:padding]} {ANA}")]}


@pytest.mark.parametrize(
    ("request_of", "limit", "refusal"),
    [
        (body_of, 16 * MIB, 413),
        (lambda count: {"messages": [*([*HELLO, say("Hi.")] * count)[: count - 1], user(ANA)]}, 10_000, 413),
        (lambda count: {"messages": [user(ANA)], "n": count}, 128, 400),
    ],
    ids=["bytes", "messages", "choices"],
)
def test_a_request_to_the_gateway_is_masked_or_refused(gateway, provider, request_of, limit, refusal):
    provider.always = lambda request: [say("Fine.")] * request.get("n", 1)
    replies = [gateway.http.post("/v1/chat/completions", content=json.dumps(request_of(n))) for n in (limit + 1, limit)]
    assert [reply.status_code for reply in replies] == [refusal, 200]
    assert (len(provider.requests), ANA in provider.seen) == (1, False)


@pytest.mark.parametrize(("size", "status"), [(128 * MIB, 200), (128 * MIB + 1, 502)])
def test_a_reply_to_the_gateway_is_masked_or_refused(gateway, provider, size, status):
    provider.will(web.Response(body=json.dumps({"choices": [{"message": say(ANA)}]}).encode().ljust(size)))
    reply = gateway.http.post("/v1/chat/completions", json={"messages": HELLO})
    assert (reply.status_code, ANA in reply.text) == (status, False)
