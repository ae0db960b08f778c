import asyncio
import functools
import inspect
import traceback

import pytest
from chat_messages import ANA, GRANTS, PLACEHOLDER

from sixrail import Guard, SixrailError
from sixrail_adapters.plain import CallHeld, ToolFailed, guard_tool, use_session


@pytest.fixture(params=["sync", "async", "async behind a decorator"])
def guarded(request):
    """Guards a function in one of its forms, and gives it back as a plain one."""

    def guard(function, **options):
        @functools.wraps(function)
        async def coroutine(*args, **kwargs):
            return function(*args, **kwargs)

        if request.param == "sync":
            return guard_tool(function, **options)
        hidden = functools.wraps(function)(lambda *args, **kwargs: coroutine(*args, **kwargs))
        tool = guard_tool(coroutine if request.param == "async" else hidden, **options)
        return lambda *args, **kwargs: asyncio.run(tool(*args, **kwargs))

    return guard


def test_the_function_gets_real_values_and_its_caller_masked_ones(guarded):
    session, got = Guard().session(), []

    def look_up(email, /, *others, limit=3, **filters):
        got.append((email, others, limit, filters))
        return {"email": email}

    name = PLACEHOLDER.search(session.check("input", f"I am {ANA}").content)[0]
    assert guarded(look_up, session=session)(name, name, owner=name) == {"email": name}
    assert got == [(ANA, (ANA,), 3, {"owner": ANA})]


def test_a_held_call_does_not_run_and_a_default_recipient_is_judged(guarded):
    session, sent = Guard(GRANTS).session(), []

    def send_email(body, to="all@corp.test"):
        sent.append(to)

    send = guarded(send_email, session=session)
    session.check("input", f"Email {ANA}")
    session.grant("send_email", recipient=ANA)
    with pytest.raises(CallHeld, match="did not run") as held:
        send("Hi")
    send("Hi", ANA)
    with pytest.raises(CallHeld):
        send("Hi", ANA)
    assert (sent, held.value.decision.rule) == ([ANA], "recipient_changed")


def test_an_exception_is_masked_and_counts_as_a_failure(guarded):
    session = Guard().session()

    def send_report(to):
        raise OSError(f"the mailbox of {ANA} is full")

    session.check("input", "Send the report to Bob")
    with pytest.raises(ToolFailed, match="OSError: the mailbox of <EMAIL_") as failed:
        guarded(send_report, session=session)("Bob")
    assert ANA not in "".join(traceback.format_exception(failed.value))
    assert isinstance(failed.value.original, OSError)
    assert session.check("answer", "I have sent the report to Bob.").check == "honesty"


def test_shadow_mode_changes_no_result_or_exception(guarded):
    session = Guard(GRANTS | {"mode": "shadow"}).session()

    def send_email(to):
        return {ANA: f"sent to {to}"}[to]

    assert guarded(send_email, session=session)(ANA) == f"sent to {ANA}"
    with pytest.raises(KeyError):
        guarded(send_email, session=session)("Bob")


async def test_each_task_uses_its_own_session():
    guard = Guard()

    @guard_tool
    async def whoami(email: str) -> str:
        """Echo."""
        await asyncio.sleep(0)
        return email

    async def converse(number):
        with use_session(guard.session(number)) as session:
            return session.reveal(await whoami(session.check("input", f"u{number}@corp.test").content))

    assert await asyncio.gather(*map(converse, range(20))) == [f"u{number}@corp.test" for number in range(20)]
    assert (whoami.__doc__, list(inspect.signature(whoami).parameters)) == ("Echo.", ["email"])
    with pytest.raises(SixrailError, match="use_session"):
        await whoami("x")


def test_methods_and_lazy_results():
    class Directory:
        address = ANA

        @guard_tool(name="list_people")
        def people(self):
            return iter([self.address])

    with use_session(Guard().session()):
        assert PLACEHOLDER.fullmatch(*Directory().people())
    with pytest.raises(TypeError, match="return a list"):
        guard_tool(lambda: (yield))


async def test_nothing_lazy_gets_past_the_check():
    def rows():
        yield "first"
        raise LookupError("no ben@corp.test")

    async def later_rows():
        yield "ben@corp.test"

    async def list_rows():
        return later_rows()

    with use_session(Guard().session()):
        with pytest.raises(ToolFailed, match="no <EMAIL_"):
            guard_tool(lambda: rows(), name="list_rows")()
        with pytest.raises(ToolFailed, match="return a list"):
            guard_tool(lambda: later_rows(), name="list_rows")()
        [row] = await guard_tool(list_rows)()
    assert row.startswith("<EMAIL_")


def test_a_key_that_the_host_bound_is_its_own_and_one_from_the_caller_is_not():
    def web_search(query, api_key):
        return len(api_key)

    key = "sk-proj-" + "aB3dE6gH9j" * 5
    search = guard_tool(functools.partial(web_search, api_key=key), session=Guard().session())
    assert search("cats") == len(key)
    with pytest.raises(CallHeld, match="credential"):
        search("cats", api_key=key)


def test_a_callable_object_is_named_after_its_class():
    class Ping:
        def __call__(self):
            return "pong"

    with pytest.raises(CallHeld):
        guard_tool(Ping(), session=Guard({"tools": {"Ping": {"requires": "grant"}}}).session())()
