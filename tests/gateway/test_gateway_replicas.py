"""Many clients, two processes on one PostgreSQL, and each of them killed."""

import asyncio
import json
import os
import signal
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openai
import psycopg
from chat_messages import ANA, HELLO, MAIL, PLACEHOLDER, TOOLS, mailing, placeholder, result, say, user
from chat_servers import API_KEY, Gateway, arguments_of, ask, decisions_of, message_of
from servers import wait_for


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
    assert "corp.test" not in provider.seen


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


def test_workers_agree_on_placeholders_sum_their_metrics_and_store_nothing(provider, postgres_url, tmp_path):
    def rows():
        with psycopg.connect(postgres_url) as database:
            tables = database.execute("SELECT relid::regclass::text FROM pg_stat_user_tables").fetchall()
            return {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}

    def inputs():
        lines = gateway.http.get("/metrics", headers={"connection": "close"}).text.splitlines()
        return sum(float(each.split()[-1]) for each in lines if "decisions_total{" in each and '"input"' in each)

    with Gateway(provider.url, tmp_path, "--store", postgres_url, "--workers", 2) as gateway:
        wait_for(lambda: gateway.log.count("startup complete") == 2, "both workers")
        before = rows()
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: ask(gateway.client(connection="close"), MAIL), range(24)))
        assert len(set(PLACEHOLDER.findall(json.dumps(provider.requests)))) == 1
        assert before and rows() == before
        wait_for(lambda: inputs() == 24, "the workers' counts to add up", 10)
    assert gateway.process.returncode == 0


def test_a_very_large_result_is_checked_by_a_process_of_its_own(provider, tmp_path):
    def lane():
        children = Path(f"/proc/{gateway.process.pid}/task/{gateway.process.pid}/children").read_text().split()
        return next((int(pid) for pid in children if os.getpriority(os.PRIO_PROCESS, int(pid)) > os.nice(0)), None)

    def converse(words):
        reply = ask(gateway.client(gateway.session()), [user(f"{'word ' * words}I am {ANA}")], stream=True)
        return message_of(reply)["content"]

    provider.always = lambda request: say(f"You are {placeholder(request)}")
    options, folder = ["--store", f"sqlite:///{tmp_path}/db", "--workers", 2], tempfile.TemporaryDirectory()
    with folder, Gateway(provider.url, tmp_path, *options, SIXRAIL_KEY="key", TMPDIR=folder.name) as gateway:
        wait_for(lambda: list(Path(folder.name).glob("*/lane")), "the extra process")
        with ThreadPoolExecutor(1) as pool:
            os.kill(process := lane(), signal.SIGSTOP)
            try:
                large = pool.submit(converse, 110_000)
                assert [converse(10) for _ in range(5)] == [f"You are {ANA}"] * 5
                assert (large.done(), len(provider.requests)) == (False, 5)
            finally:
                os.kill(process, signal.SIGCONT)
            assert large.result() == f"You are {ANA}"
        os.kill(process, signal.SIGKILL)
        wait_for(lambda: "State:\tZ" in Path(f"/proc/{process}/status").read_text(), "it to end")
        assert converse(110_000) == f"You are {ANA}"
    assert ANA not in provider.seen
