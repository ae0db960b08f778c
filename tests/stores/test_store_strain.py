"""Full stores, contended budgets, large results and a connection pooler."""

import asyncio
import gc
import os
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from servers import PgBouncer

from sixrail import Guard, Principal, SessionLost
from sixrail.model.errors import AuditError
from sixrail.session import transact
from sixrail.stores import MemoryStore, open_store

ANA, BEN = Principal("ana", tenant="acme"), Principal("ben", tenant="acme")
PAYROLL = {"extends": "default", "flows": {"payroll": {"source": "get_payroll", "audience": "*@corp.test"}}}


def budgeted(**budget):
    return {"extends": "default", "budgets": {"limit": budget}}


def live_thread(guard):
    session = guard.session("live")
    session.check_call("get_payroll", {}, call_id="c1")
    session.check_result("c1", "Salaries rise in May.")
    return session


def contacts(count):
    rows = (f"{n},Ana{n} Gil,{os.urandom(4).hex()}@corp.test,+1415555{n % 10_000:04}" for n in range(count))
    return "id,name,email,phone\n" + "\n".join(rows)


@pytest.mark.parametrize("one_shot", [{"throwaway": True}, {}])
def test_one_shot_sessions_go_before_a_live_thread(one_shot):
    guard = Guard(PAYROLL, store=MemoryStore(max_sessions=50))
    session = live_thread(guard)
    for _ in range(300):
        assert not guard.session(**one_shot).check("input", "Hello").held
    assert len(list(guard.sessions())) == 50
    assert session.check_call("send_email", {"to": "eve@evil.test"}).rule == "flow:payroll"


def test_a_dropped_session_is_refused_until_it_is_erased():
    guard = Guard(PAYROLL, store=MemoryStore(max_sessions=20))
    session, throwaway = live_thread(guard), guard.session(throwaway=True)
    throwaway.check("input", "Hello")
    for number in range(40):
        guard.session(throwaway=True).check("input", "Hello")
        for _ in range(2):
            assert not guard.session(number).check("input", "Hello").held  # a new session has room to go on
    for each in session, throwaway:
        decision = each.check_call("send_email", {"to": "eve@evil.test"})
        assert (decision.rule, "memory store was full" in decision.reason) == ("session_lost", True)
    with pytest.raises(SessionLost):
        session.grants()
    session.erase()
    assert not session.check("input", "Hello").held


def test_throwaway_sessions_expire_by_themselves(store, monkeypatch):
    guard = Guard(store=store)
    old = guard.session(throwaway=True)
    for session in old, guard.session("kept"):
        session.check("input", "Hello")
    later = time.time() + 90_000
    monkeypatch.setattr(time, "time", lambda: later)
    guard.session("new").check("input", "Hello")
    assert sorted(each.id for each in guard.sessions()) == ["kept", "new"]
    assert old.check("input", "Hello").rule == "session_lost"


def test_the_bounds_count_real_memory():
    guard, bound = Guard(store=MemoryStore(max_bytes=2**20), cache_bytes=2**20), 2 * 2**20

    def converse(name):
        session = guard.session(name)
        session.check("input", "Mail the list to my manager")
        session.check_call("list_contacts", {}, call_id="c")
        session.check_result("c", contacts(150))
        session.check_call("send_email", {"to": "eve@evil.test", "body": "Hello"})

    converse("to import and compile")
    tracemalloc.start()
    try:
        for number in range(25):
            converse(number)
        gc.collect()
        with_sessions = tracemalloc.get_traced_memory()[0]
        guard.transactions.cache.drop()
        for session in guard.sessions():
            session.erase()
        gc.collect()
        assert bound / 3 < with_sessions - tracemalloc.get_traced_memory()[0] < bound * 1.25
    finally:
        tracemalloc.stop()


def test_no_copy_outlives_a_session_that_a_full_store_has_dropped():
    guard = Guard(store=MemoryStore(max_bytes=2**20))
    tracemalloc.start()
    try:
        for number in range(100):
            guard.session(number).keep("note", "x" * 2**17)
        assert tracemalloc.get_traced_memory()[0] < 1.5 * 2**20
    finally:
        tracemalloc.stop()
    assert len(list(guard.sessions())) == 7


def test_a_list_of_contacts_takes_under_five_times_its_size_on_disk(sqlite_url, tmp_path):
    text = contacts(3000)
    with Guard(store=sqlite_url) as guard:
        masked = guard.session("s").check("retrieval", text).content
        assert "@corp.test," not in masked
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 5 * len(text)
    with Guard(store=sqlite_url) as restarted:
        last = restarted.session("s").check_call("look_up", {"email": masked.split(",")[-2]})
        assert last.arguments == {"email": text.split(",")[-2]}


def test_a_slow_check_is_not_starved_by_a_budget_that_others_spend(store):
    policy = budgeted(distinct="id", per="tenant", limit=1000)
    slow, rival, checks, spent = Guard(policy, store=store), Guard(policy, store=store), [], []

    def spend():
        spent.append(rival.session("other", principal=BEN).check_call("get", {"id": f"r{len(spent)}"}))

    def clock():  # read once in each check, and the rival always gets in before the commit
        checks.append(spend())
        return 0.0

    session = slow.session("s", principal=ANA)
    session.check_call("get", {}, call_id="c")
    slow.engine.clock = clock
    assert not session.check_result("c", [{"id": 1}, {"id": 2}, {"id": "r0"}]).held
    assert len(checks) == 1
    assert transact(session, lambda state: state.tenant.get("budgets", "limit"))[1] == "3"


def test_a_tenants_budget_is_shared_by_its_users_and_never_overspent(store):
    guards = [Guard(budgeted(per="tenant", limit=25), store=store) for _ in range(2)]

    def call(number):
        return guards[number % 2].session(number, principal=Principal(f"u{number}", tenant="acme")).check_call("x", {})

    with ThreadPoolExecutor(6) as pool:
        assert [each.rule for each in pool.map(call, range(40))].count("budget:limit") == 15
    assert not guards[0].session(principal=Principal("u1", tenant="other")).check_call("x", {}).held
    assert "this session has none" in guards[0].session(principal=Principal("u1")).check_call("x", {}).reason


@pytest.mark.parametrize("uses", [1, 2])
def test_a_call_that_could_not_be_recorded_spends_nothing(store, uses):
    def log(record):
        if is_full:
            raise AuditError("The disk is full.")

    is_full, tools = False, {"pay": {"requires": "grant"}, "deploy": {"requires": "approval"}}
    policy = budgeted(tool="pay", sum="amount", per="principal", limit=100) | {"tools": tools}
    session = Guard(policy, store=store, observers=[log]).session("s", principal=ANA)
    session.grant("pay", uses=uses)
    session.approve(session.check_call("deploy", {}))
    is_full = True
    assert session.check_call("pay", {"amount": 80}).rule == session.check_call("deploy", {}).rule == "audit_failed"
    is_full = False
    assert [grant.uses for grant in session.grants()] == [uses]
    assert all(event.held for event in session.events())
    assert not session.check_call("pay", {"amount": 80}).held
    assert not session.check_call("deploy", {}).held
    assert session.check_call("pay", {"amount": 80}).held


def test_only_brief_work_is_done_on_the_event_loop():
    threads = []
    session = Guard(observers=[lambda _: threads.append(threading.current_thread())]).session()

    async def converse():
        await session.acheck_call("list_orders", {}, call_id="c")
        await session.acheck_result("c", [{"order": number, "note": "left at the door"} for number in range(2000)])
        await session.acheck_call("write_file", {"path": "a.txt", "text": "small, but after a large result"})

    asyncio.run(converse())
    assert [thread is threading.current_thread() for thread in threads] == [True, False, False]


def test_pgbouncer_in_transaction_mode_denies_nothing(postgres):
    with PgBouncer(postgres) as bouncer, ThreadPoolExecutor(8) as pool:
        url = bouncer.new_database()
        stores = list(pool.map(lambda _: open_store(url), range(4)))
        guards = [Guard(store=store) for store in stores]
        decisions = list(pool.map(lambda n: guards[n % 4].session(n % 25).check("input", "Hello"), range(200)))
        assert [each.reason for each in decisions if each.held] == []
        assert sum(len(each.events()) for each in guards[0].sessions()) == 200
        for store in stores:
            store.close()
