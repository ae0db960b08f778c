"""Real databases as both the guard's store and LangGraph's checkpointer."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from agent_kit import ANA, BEN, THREAD, answer, ask, mailer, placeholders, saved, scripted
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.types import Command

from sixrail import Guard, StoreError
from sixrail.stores.memory import MemoryStore
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import call


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_killed_process_restarts_with_its_grants_placeholders_and_pending_approval(
    database, request, tmp_path, monkeypatch
):
    monkeypatch.setenv("SIXRAIL_KEY", "a passphrase for tests")
    url = f"sqlite:///{tmp_path}/state.db" if database == "sqlite" else request.getfixturevalue("postgres_url")
    outbox = tmp_path / "outbox"

    def live(step):
        command = [sys.executable, Path(__file__).with_name("durable_worker.py"), url, outbox, step]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert live("start").returncode == -signal.SIGKILL and not outbox.exists()
    assert live("approve").returncode == -signal.SIGKILL
    last = live("carry on")

    assert outbox.read_text().splitlines() == [f"mailed {ANA}", f"paid {BEN}"]
    assert last.stdout.startswith(f"About {BEN}: ") and "not run again" in last.stdout, last.stderr
    with Guard(store=url) as guard:
        assert [grant.uses for grant in guard.session("t").grants()] == [1]


async def test_an_async_agent_streams_on_postgresql(postgres_url):
    send_email, sent = mailer()
    model, _ = scripted(
        lambda m: call("send_email", {"to": placeholders(m)[0]}), lambda m: f"Sent to {placeholders(m)[0]}."
    )
    async with AsyncPostgresSaver.from_conn_string(postgres_url) as saver:
        await saver.setup()
        with Guard(store=postgres_url) as guard:
            agent = create_agent(model, [send_email], guard=guard, checkpointer=saver)
            chunks = [chunk async for chunk, _ in agent.astream(ask(f"Mail {ANA}"), THREAD, stream_mode="messages")]
        stored = repr([each async for each in saver.alist(None)])

    assert sent == [ANA] and "".join(chunk.text for chunk in chunks).endswith(f"Sent to {ANA}.")
    assert placeholders(stored) and ANA not in stored


class Unreliable(MemoryStore):
    is_down = False

    def read(self, seen):
        if self.is_down:
            raise StoreError("The database does not answer.")
        return super().read(seen)


@pytest.mark.parametrize("mode", ["values", "messages"])
@pytest.mark.parametrize("fails_in", ["input", "model", "tool"])
def test_nothing_passes_while_the_store_is_down_and_the_thread_carries_on(fails_in, mode):
    store = Unreliable()

    def get_owner(name: str) -> str:
        """Get the owner."""
        store.is_down = fails_in == "tool"
        return BEN

    def script(messages):
        if messages[-1].text == "Hi":
            return "Hello."
        store.is_down = fails_in == "model"
        return call("get_owner", {"name": "Ben"}, thought=f"Maybe {BEN}")

    model, prompts = scripted(script)
    agent = create_agent(model, [get_owner], guard=Guard(store=store), checkpointer=InMemorySaver())
    store.is_down = fails_in == "input"
    shown = repr(list(agent.stream(ask(f"I am {ANA}"), THREAD, stream_mode=mode)))
    store.is_down = False

    assert "does not answer" in shown and BEN not in shown
    assert answer(agent.invoke(ask("Hi"), THREAD)).startswith("Hello.")
    assert all(value not in repr(prompts) + saved(agent.checkpointer) for value in (ANA, BEN))


class Meeting(MemoryStore):
    """Lets no thread commit until another has come as far."""

    gate = None

    def commit(self, writes):
        if self.gate:
            with suppress(threading.BrokenBarrierError):
                self.gate.wait(5)
            self.gate = None
        return super().commit(writes)


@pytest.mark.parametrize("needs_approval", [False, True])
def test_two_workers_that_resume_one_thread_at_once_run_its_call_once(needs_approval):
    store, saver, (send_email, sent) = Meeting(), InMemorySaver(), mailer()
    policy = {
        "approvals": {"enabled": True},
        "tools": {"send_email": {"requires": "approval"}} if needs_approval else {},
    }
    model, _ = scripted(call("send_email", {"to": "ops"}), "Done.")
    options = {"checkpointer": saver, "interrupt_before": None if needs_approval else ["tools"]}
    workers = [create_agent(model, [send_email], guard=Guard(policy, store=store), **options) for _ in range(2)]
    workers[0].invoke(ask("Mail ops"), THREAD)
    resume = Command(resume={"decisions": [{"type": "approve"}]}) if needs_approval else None
    store.gate = threading.Barrier(2)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda worker: worker.invoke(resume, THREAD), workers))
    assert sent == ["ops"] and not workers[0].guard.session("t").pending()
    assert not any("__interrupt__" in result for result in results)


@pytest.mark.parametrize("channel", ["tool_call", "observation"])
def test_a_call_runs_once_though_its_record_cannot_be_logged_and_its_task_is_replayed(channel):
    failures = [OSError("The disk is full.")]

    def log(record):
        if record.channel == channel and failures:
            raise failures.pop()

    guard, (send_email, sent), (model, _) = Guard(), mailer(), scripted(call("send_email", {"to": "ops"}), "Done.")
    guard.observers.append(log)
    agent = create_agent(model, [send_email], guard=guard, checkpointer=InMemorySaver())
    first = agent.invoke(ask("Mail ops"), THREAD)["messages"][2]
    assert "Sent." not in first.text and len(sent) == (channel == "observation")
    before = next(each for each in agent.get_state_history(THREAD) if each.next == ("tools",))
    again = agent.invoke(None, before.config)["messages"][2]
    assert sent == ["ops"] and again.text == ("Sent." if channel == "tool_call" else first.text)
