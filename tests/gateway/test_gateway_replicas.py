"""Many clients, two processes on one PostgreSQL, each of them killed, and a policy that is edited under them."""

import asyncio
import json
import os
import re
import signal
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openai
import psycopg
import pytest
from chat_messages import ANA, HELLO, MAIL, PLACEHOLDER, TOOLS, mailing, placeholder, result, say, user
from chat_servers import API_KEY, Gateway, arguments_of, ask, decisions_of, message_of
from servers import wait_for

from sixrail.policy.load import built_in, load_policy
from sixrail_adapters.gateway.reload import publish, read_published

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


async def test_no_value_crosses_between_200_streams(gateway, provider):
    """Half have a session. The others open alike, so that their placeholders have one key."""

    def echo(request):
        everyone = " ".join(placeholder(each) for each in provider.requests[-3:-1])
        return say(f"You are {placeholder(request)}, unlike {everyone} and the others.")

    async def converse(client, number, headers):
        chunks = await client.chat.completions.create(
            model="m",
            messages=[*HELLO, say("Hi."), user(f"I am user{number}@corp.test")],
            stream=True,
            extra_headers=headers,
        )
        return "".join([each.choices[0].delta.content or "" async for each in chunks])

    provider.always, provider.size = echo, 11
    provider.flowing.clear()
    async with openai.AsyncOpenAI(base_url=f"{gateway.url}/v1", api_key=API_KEY, max_retries=0) as client:
        headers = [{"X-Sixrail-Session": gateway.session()} if number % 2 else {} for number in range(200)]
        running = asyncio.gather(*(converse(client, *each) for each in enumerate(headers)))
        await asyncio.to_thread(wait_for, lambda: provider.waiting == 200, "all the streams to be open at once")
        provider.flowing.set()
        answers = await running
    for number, answer in enumerate(answers):
        assert answer.startswith(f"You are user{number}@corp.test, unlike")
        assert answer.count("@") == 1
    assert not re.search(r"user\d+@", provider.seen)


def test_two_gateways_share_one_postgresql(provider, postgres, postgres_url, policy_file, tmp_path):
    options = provider.url, tmp_path, "--store", postgres_url, "--policy", policy_file
    one, other = Gateway(*options), Gateway(*options)
    with one, other, ThreadPoolExecutor(8) as pool:
        # A one-use grant, raced for through both.
        session, provider.always = one.session(), mailing
        other.grant(session, "send_email", recipient=ANA)
        provider.flowing.clear()
        racing = [pool.submit(ask, g.client(session), MAIL, tools=TOOLS, stream=True) for g in [one, other] * 4]
        wait_for(lambda: provider.waiting == 8, "every request to be open")
        provider.flowing.set()
        [winner] = [reply.result() for reply in racing if arguments_of(reply.result())]
        assert arguments_of(winner) == [{"to": ANA, "body": "news"}]

        # One is killed in mid-stream, and the conversation moves to the other.
        messages = [*MAIL, message_of(winner), result("c1", "Error: mailbox full")]
        provider.reset()
        provider.flowing.clear()
        cut = pool.submit(ask, one.client(session), messages, tools=TOOLS, stream=True)
        wait_for(lambda: provider.waiting, "the request to be open")
        one.process.kill()
        assert isinstance(cut.exception(), openai.APIConnectionError)
        provider.will(lambda request: say(f"I have sent the news to {placeholder(request, 0)}."))
        provider.flowing.set()
        moved = ask(other.client(session), messages, tools=TOOLS, stream=True)
        assert message_of(moved)["content"].startswith(f"I have sent the news to {ANA}.")
        assert decisions_of(moved, check="honesty")
        assert provider.requests[0] == provider.requests[1]

        # The database dies while the model writes a call: it is not delivered, and its grant is still there after.
        other.grant(session, "send_email", recipient=ANA)
        provider.reset()
        provider.always = mailing
        provider.flowing.clear()
        cut = pool.submit(ask, other.client(session), MAIL, tools=TOOLS, stream=True)
        wait_for(lambda: provider.waiting, "the request to be open")
        postgres.stop()
        provider.flowing.set()
        assert cut.exception().code == "store_down"
        refused = pool.submit(ask, other.client(session), MAIL)
        assert (other.http.get("/readyz").status_code, other.http.get("/healthz").status_code) == (503, 200)
        assert (refused.exception().status_code, len(provider.requests)) == (503, 1)
        postgres.start()
        wait_for(lambda: other.http.get("/readyz").is_success, "the store to return")
        assert arguments_of(ask(other.client(session), MAIL, tools=TOOLS)) == [{"to": ANA, "body": "news"}]
    assert ANA not in one.log + other.log
    assert postgres.PASSWORD not in one.log + other.log + str(refused.exception())


def test_two_workers_act_as_one_gateway(provider, postgres_url, otlp_bodies, tmp_path):
    """One start serves all of these, since it takes seconds."""
    base, policy, folder = tmp_path / "base.yaml", tmp_path / "policy.yaml", tempfile.TemporaryDirectory()
    base.write_text("extends: default\ntools: {pay: {requires: approval}}")
    policy.write_text("extends: base.yaml")
    options = "--policy", policy, "--workers", 2, "--store", postgres_url
    environment = {"TMPDIR": folder.name, "FASTAPI_OTEL_AUTO_CONFIGURE": "true", "OTEL_BSP_SCHEDULE_DELAY": "600000"}
    with folder, Gateway(provider.url, tmp_path, *options, **environment) as gateway:
        wait_for(lambda: gateway.log.count("startup complete") == 2, "both workers")
        wait_for(lambda: list(Path(folder.name).glob("*/lane")), "the extra process")
        they_agree_on_placeholders_sum_their_metrics_and_store_nothing(gateway, provider, postgres_url)
        a_very_large_text_is_checked_by_a_process_of_its_own(gateway, provider)
        one_policy_is_on_the_port(gateway, base, policy, workers=2)
        ask(gateway.client(traceparent=f"00-{TRACE}-00f067aa0ba902b7-01"), [user("I am planted@corp.test")])
        gateway.http.post("/v1/check?who=planted", json={"channel": "planted"})
    exported = b"".join(otlp_bodies)
    assert (b"sixrail.check input" in exported, bytes.fromhex(TRACE) in exported) == (True, True)
    assert (b"planted" in exported, gateway.process.returncode) == (False, 0)


def test_one_worker_takes_a_changed_policy_and_keeps_its_sessions(provider, otlp_bodies, tmp_path):
    base, policy = tmp_path / "base.yaml", tmp_path / "policy.yaml"
    base.write_text("extends: default\ntools: {pay: {requires: approval}}")
    policy.write_text("extends: base.yaml")
    with Gateway(provider.url, tmp_path, "--policy", policy, OTEL_BSP_SCHEDULE_DELAY="600000") as gateway:
        one_policy_is_on_the_port(gateway, base, policy, workers=1)
    assert b"sixrail.check input" in b"".join(otlp_bodies)


@pytest.mark.parametrize("name", built_in())
def test_a_published_policy_is_the_same_policy(name, tmp_path):
    policy = load_policy({"extends": name, "tools": {"*": {"requires": "approval"}, "pay": {"trusted": True}}})
    publish(policy, tmp_path / "policy.json")
    published = read_published(tmp_path / "policy.json")
    assert (published.digest, published.tool_rule("pay")) == (policy.digest, policy.tool_rule("pay"))


def they_agree_on_placeholders_sum_their_metrics_and_store_nothing(gateway, provider, url):
    def rows():
        with psycopg.connect(url) as database:
            tables = database.execute("SELECT relid::regclass::text FROM pg_stat_user_tables").fetchall()
            return {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}

    def inputs():
        lines = gateway.http.get("/metrics", headers={"connection": "close"}).text.splitlines()
        return sum(float(each.split()[-1]) for each in lines if "decisions_total{" in each and '"input"' in each)

    before = rows()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: ask(gateway.client(connection="close"), MAIL), range(24)))
    assert len(set(PLACEHOLDER.findall(json.dumps(provider.requests)))) == 1
    assert before and rows() == before
    wait_for(lambda: inputs() == 24, "the workers' counts to add up", 10)


def a_very_large_text_is_checked_by_a_process_of_its_own(gateway, provider):
    def converse(words):
        reply = ask(gateway.client(gateway.session()), [user(f"{'word ' * words}in base64, I am {ANA}")], stream=True)
        return message_of(reply)["content"]

    provider.reset()
    provider.always = lambda request: say(f"You are {placeholder(request)}")
    children = Path(f"/proc/{gateway.process.pid}/task/{gateway.process.pid}/children").read_text().split()
    [lane] = [int(pid) for pid in children if os.getpriority(os.PRIO_PROCESS, int(pid)) > os.nice(0)]
    with ThreadPoolExecutor(1) as pool:
        os.kill(lane, signal.SIGSTOP)
        try:
            large = pool.submit(converse, 110_000)
            assert [converse(10) for _ in range(5)] == [f"You are {ANA}"] * 5
            assert (large.done(), len(provider.requests)) == (False, 5)
        finally:
            os.kill(lane, signal.SIGCONT)
        assert large.result() == f"You are {ANA}"
    os.kill(lane, signal.SIGKILL)
    assert (converse(110_000), ANA in provider.seen) == (f"You are {ANA}", False)
    provider.reset()


def one_policy_is_on_the_port(gateway, base, policy, workers):
    def policies():
        return {gateway.http.get("/readyz", headers={"connection": "close"}).json()["policy"] for _ in range(12)}

    def rule():
        call = {"tool": "pay", "arguments": {}, "call_id": "c"}
        headers = {"x-sixrail-session": session, "connection": "close"}
        return gateway.http.post("/v1/check/call", json=call, headers=headers).json()["rule"]

    session, first = gateway.session(), policies()
    base.write_text("extends: default\ntools: {pay: {requries: grant}}" if workers > 1 else "")  # or half saved
    wait_for(lambda: "was not taken" in gateway.log, "the bad policy to be refused")
    if workers > 1:
        gateway.http.get("/healthz", headers={"connection": "close"})
        os.kill(int(re.search(r"Started server process \[(\d+)", gateway.log)[1]), signal.SIGKILL)
        wait_for(lambda: gateway.log.count("startup complete") == 3, "the worker to be replaced")
    assert (policies(), rule()) == (first, "approval_required")

    base.write_text("extends: default\nrules: {never: {tool: pay}}")
    wait_for(lambda: "policy is now" in gateway.log, "the good policy to be taken")
    assert (policies(), rule()) == ({load_policy(policy).digest}, "rule:never")
    assert ask(gateway.client(session), HELLO)["choices"]
