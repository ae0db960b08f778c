import subprocess
import sys
import traceback
import tracemalloc

import pytest

from sixrail import Guard, Principal, StoreError
from sixrail.facts.history import MAX_OPEN, OPEN_CALLS
from sixrail.model.errors import AuditError
from sixrail.session import transact
from sixrail.stores import MemoryStore
from sixrail.telemetry import LiveRates
from sixrail.text.content import MAX_DEPTH, MAX_SIZE

ANA = "ana@corp.test"


def nested(depth, value):
    for _ in range(depth):
        value = {"a": value}
    return value


def test_content_within_the_limits_is_checked():
    session = Guard().session()
    for content in (nested(MAX_DEPTH, ANA), "word " * 2_200_000 + ANA):
        decision = session.check("retrieval", content)
        assert decision.action == "redact" and ANA not in str(decision.content)


def test_content_past_the_limits_is_denied_and_the_thread_carries_on():
    session, loop = Guard().session(), []
    loop.append(loop)
    for content in (nested(MAX_DEPTH + 1, ANA), "x" * (MAX_SIZE + 1), loop):
        decision = session.check("retrieval", content)
        assert (decision.action, decision.rule) == ("deny", "limit")
    assert session.check("input", "Hello").action == "allow"


def test_a_detector_that_raises_denies_without_quoting_it(monkeypatch):
    def explode(self, *text, **options):
        raise RuntimeError(text)

    session = Guard().session()
    stream = session.stream()
    monkeypatch.setattr(type(session.guard.engine.scanner), "_scan", explode)
    assert stream.feed(f"Write to {ANA} and then some more ") == ""
    for decision in (session.check("answer", ANA), session.check_call("send", {"to": ANA}), stream.close()[1]):
        assert (decision.action, decision.arguments) == ("deny", None) and ANA not in repr(decision)


def test_an_observer_that_fails_denies_and_the_others_hear_of_it():
    def full_disk(record):
        raise AuditError("The disk is full.")

    records = []
    assert Guard(observers=[full_disk, records.append]).session().check_call("read_file", {}).action == "deny"
    assert (records[-1].action, records[-1].verdicts[0].rule) == ("deny", "audit_failed")


class CountingStore(MemoryStore):
    reads = commits = 0
    down = False

    def read(self, seen):
        if self.down:
            raise StoreError("It is down.")
        self.reads += 1
        return super().read(seen)

    def commit(self, writes):
        self.commits += 1
        return super().commit(writes)


def test_an_event_costs_one_read_and_one_commit_and_a_token_neither():
    store = CountingStore()
    session = Guard(store=store).session(principal=Principal("ana", tenant="acme"))
    session.check("input", ANA)
    session.check_call("send_email", {"to": ANA}, call_id="c")
    session.check_result("c", "sent")
    assert (store.reads, store.commits) == (3, 3)
    stream = session.stream()
    for token in ["Mail ", "ben@corp", ".test ", "now."]:
        stream.feed(token)
    assert (store.reads, store.commits) == (4, 3)


def test_work_resumes_when_the_store_is_back():
    store = CountingStore()
    session = Guard(store=store).session()
    masked = session.check("input", ANA).content
    store.down = True
    assert (session.check("input", "Hello").rule, session.reveal(masked)) == ("store_down", "[hidden]")
    store.down = False
    assert session.reveal(masked) == ANA


async def test_sync_and_async_give_the_same_decisions():
    store = MemoryStore()
    session = Guard(store=store).session("same")
    sync = [
        session.check("input", f"Mail {ANA}"),
        session.check_call("send_email", {"to": ANA}, call_id="c"),
        session.check_result("c", "Error: mailbox full", error=True),
        session.check("answer", "I sent the mail."),
    ]
    session.erase()
    assert sync == [
        await session.acheck("input", f"Mail {ANA}"),
        await session.acheck_call("send_email", {"to": ANA}, call_id="c"),
        await session.acheck_result("c", "Error: mailbox full", error=True),
        await session.acheck("answer", "I sent the mail."),
    ]


def test_shadow_mode_records_and_changes_nothing():
    records = []
    policy = {"mode": "shadow", "tools": {"send_email": {"requires": "grant"}}}
    session = Guard(policy, observers=[records.append]).session()
    text, call = session.check("input", ANA), session.check_call("send_email", {"to": ANA})
    assert (text.action, text.content, call.action, call.arguments) == ("allow", ANA, "allow", {"to": ANA})
    assert [(record.action, record.shadow) for record in records] == [("redact", True), ("deny", True)]
    assert call.findings[0].rule == "grant_required" and ANA not in repr(records)
    assert session.stream().feed(ANA) == ANA


def test_a_result_belongs_to_the_oldest_open_call_with_its_id():
    session = Guard({"tools": {"get_mine": {"audience": "user"}, "get_held": {"requires": "grant"}}}).session()
    for tool in ("get_held", "get_mine", "get_theirs"):
        session.check_call(tool, {}, call_id="same")
    mine, theirs = (session.check_result("same", value).content for value in (ANA, "ben@corp.test"))
    assert (session.reveal(mine), session.reveal(theirs)) == (ANA, "b•••@corp.test")


def test_calls_that_get_no_result_do_not_pile_up():
    session = Guard().session()
    for number in range(MAX_OPEN + 20):
        session.check_call("get_order", {"id": number})
    assert len(transact(session, lambda state: state.session.get(OPEN_CALLS, ""))) == MAX_OPEN


def test_a_session_stays_with_its_principal():
    guard, ana = Guard(), Principal("ana", ("admin",), "acme")
    masked = guard.session("t", principal=ana).check("input", ANA).content
    assert guard.session("t").principal == ana
    intruder = guard.session("t", principal=Principal("ana", tenant="other"))
    assert (intruder.check("input", "Hello").rule, intruder.reveal(masked)) == ("principal", "[hidden]")


def test_erasing_a_principal_takes_their_sessions_and_no_others():
    guard = Guard()
    sessions = [guard.session(name, principal=Principal(name)) for name in ("ana", "ben")]
    masked = [session.check("input", ANA).content for session in sessions]
    guard.erase(Principal("ana"))
    assert [session.reveal(text) for session, text in zip(sessions, masked, strict=True)] == ["[hidden]", ANA]


def test_a_path_is_no_store(tmp_path):
    with pytest.raises(StoreError, match="sqlite:///"):
        Guard(store=tmp_path / "state.db")


def test_an_unknown_channel_is_an_error():
    with pytest.raises(ValueError, match="output"):
        Guard().session().check("output", "text")


def test_the_core_opens_no_socket_and_imports_no_framework():
    program = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
from sixrail.facts.history import MAX_OPEN, OPEN_CALLS
from sixrail import Guard
session = Guard().session()
session.check("input", "ana@corp.test, +44 20 7946 0958, GB82 WEST 1234 5698 7654 32, 8.8.8.8")
session.check_call("send_email", {"to": "ana@corp.test"})
print([name for name in ("langchain_core", "fastapi", "torch", "presidio_analyzer") if name in sys.modules])
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_a_session_in_memory_holds_little_more_than_its_text():
    session = Guard().session()
    session.check("input", "Start.")
    tracemalloc.start()
    for number in range(100):
        session.check_call("read_page", {"number": number}, call_id=str(number))
        session.check_result(str(number), "All is well. " * 300)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 4 * 100 * len("All is well. " * 300)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Guard(observers=["audit.jsonl"]), "objects such as Metrics"),
        (lambda: Guard(observers=[LiveRates]), "objects such as Metrics"),
        (lambda: Guard().session("1", principal="ana"), "must be a sixrail.Principal"),
        (lambda: Guard().session().check(ANA, "input"), "not a channel; expected one of: input, system"),
        (lambda: Guard().session().grant("pay", ttl="10m"), "number of seconds"),
        (lambda: Guard().session().grant(print), "a tool's name"),
    ],
)
def test_a_wrong_argument_is_named_at_once(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message) as raised:
        mistake()
    assert ANA not in "".join(traceback.format_exception(raised.value))


def test_a_pending_call_can_be_answered_as_it_is():
    session = Guard({"tools": {"pay": {"requires": "approval"}}}).session()
    session.check_call("pay", {"to": ANA})
    session.approve(*session.pending())
    assert not session.check_call("pay", {"to": ANA}).held
    session.check_call("pay", {"to": ANA})
    session.reject(*session.pending())
    assert session.check_call("pay", {"to": ANA}).action == "deny"
