"""Threads, processes, forks and kills."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sixrail import Guard, Principal
from sixrail.session import transact

POLICY = {
    "extends": "default",
    "tools": {"pay": {"requires": "grant"}, "deploy": {"requires": "approval"}},
    "budgets": {"refunds": {"tool": "refund", "per": "principal", "sum": "amount", "limit": 100}},
}
ANA = Principal("ana")
FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def in_threads(work, count):
    barrier = threading.Barrier(count)
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda number: work(number, barrier), range(count)))


def in_processes(work, count):
    barrier, results = FORK.Barrier(count), FORK.Queue()
    workers = [FORK.Process(target=lambda n=n: results.put(work(n, barrier)), daemon=True) for n in range(count)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(60)
    assert [worker.exitcode for worker in workers] == [0] * count
    return [results.get() for _ in workers]


def race_for_a_grant(guard, racing):
    guard.session("s").grant("pay", uses=3)

    def pay(_, barrier):
        barrier.wait()
        return [guard.session("s").check_call("pay", {"amount": 5}).rule for _ in range(3)]

    rules = [rule for each in racing(pay, 6) for rule in each]
    assert (rules.count(None), rules.count("grant_spent")) == (3, 15)


def race_for_a_budget(guard, racing):
    def refund(number, barrier):
        session = guard.session(f"s{number}", principal=ANA)
        session.check("input", "Refund my orders, 7 each")
        barrier.wait()
        return [session.check_call("refund", {"amount": 7}).rule for _ in range(5)]

    rules = [rule for each in racing(refund, 6) for rule in each]
    assert (rules.count(None), rules.count("budget:refunds")) == (14, 16)


@pytest.mark.parametrize("race", [race_for_a_grant, race_for_a_budget])
def test_threads_spend_exactly_what_there_is(store, race):
    race(Guard(POLICY, store=store), in_threads)


@pytest.mark.parametrize("race", [race_for_a_grant, race_for_a_budget])
def test_forked_processes_spend_exactly_what_there_is(url, race):
    with Guard(POLICY, store=url) as guard:
        race(guard, in_processes)
        assert not guard.session("parent").check("input", "still here").held


def test_processes_that_start_together_share_one_key(url):
    def start(_, barrier):
        barrier.wait()
        return Guard(store=url).store.secret

    assert len(set(in_processes(start, 6))) == 1


def test_a_fork_is_not_stuck_behind_its_parents_threads(store):
    session, inside, done = Guard(store=store).session("s"), threading.Event(), threading.Event()
    busy = threading.Thread(target=transact, args=[session, lambda _: inside.set() or done.wait()])
    busy.start()
    inside.wait()
    try:
        assert in_processes(lambda *_: session.check("input", "hello").action, 1) == ["allow"]
    finally:
        done.set()
        busy.join()


def test_a_childs_writes_outlive_its_parents_connection(url):
    guard, go = Guard(store=url), FORK.Event()
    guard.session("s").keep("by", "parent")
    child = FORK.Process(target=lambda: go.wait() and guard.session("s").keep("by", "child"))
    child.start()
    guard.close()
    go.set()
    child.join()
    with Guard(store=url) as later:
        assert later.session("s").recall("by") == "child"


def test_protected_values_and_forgotten_people_reach_other_workers(url):
    text = "The code is ZX-4471-QP. Robert Gill was born on 3 March 1999."
    with Guard(store=url) as one, Guard(store=url) as other:
        assert "ZX-4471-QP" in other.session().check("answer", text).content
        one.protect("ZX-4471-QP")
        assert "ZX-4471-QP" not in other.session().check("answer", text).content
        one.forget("Robert Gill")
        assert "1999" not in other.session().check("answer", text).content


def test_a_killed_process_restarts_with_its_grants_placeholders_and_approval(url):
    receiver, sender = FORK.Pipe(duplex=False)

    def work_until_killed():
        session = Guard(POLICY, store=url).session("s")
        session.grant("pay", uses=2)
        session.check_call("pay", {"amount": 1})
        masked = session.check("input", "I am ana@corp.test. Deploy it.").content
        approval = session.check_call("deploy", {"version": 2}).approval
        for number in range(100_000):
            session.check("input", "go on")
            if number == 20:
                sender.send((masked, approval))

    worker = FORK.Process(target=work_until_killed, daemon=True)
    worker.start()
    sender.close()
    assert receiver.poll(30)
    masked, approval = receiver.recv()
    os.kill(worker.pid, signal.SIGKILL)
    worker.join()

    with Guard(POLICY, store=url) as guard:
        session = guard.session("s")
        assert session.reveal(masked) == "I am ana@corp.test. Deploy it." != masked
        assert [session.check_call("pay", {"amount": 1}).rule for _ in range(2)] == [None, "grant_spent"]
        assert [held.id for held in session.pending()] == [approval]
        session.approve(approval)
        assert not session.check_call("deploy", {"version": 2}).held
