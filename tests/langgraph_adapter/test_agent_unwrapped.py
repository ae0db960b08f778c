"""Agents, models and tools that were built with no thought of the guard, and are run inside it."""

import inspect
import subprocess
import sys

import langchain.agents
import pytest
from agent_kit import (
    ANA,
    BEN,
    BEN_STUB,
    KEY,
    THREAD,
    Onlooker,
    answer,
    ask,
    hand_built,
    mailer,
    placeholders,
    saved,
    scripted,
)
from deepagents import create_deep_agent
from deepagents.backends import FilesystemBackend, StoreBackend
from langchain.agents.middleware import wrap_model_call, wrap_tool_call
from langchain.agents.structured_output import ToolStrategy
from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, tool
from langchain_core.tracers.context import collect_runs
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from pydantic import BaseModel

from sixrail import Guard, SixrailError
from sixrail_adapters.langgraph import (
    create_agent,
    guard_graph,
    guard_model,
    guard_retriever,
    guard_tools,
    hooks,
    selftest,
)
from sixrail_eval.models import call

CARD = "4111 1111 1111 1111"
GRANTED = {"tools": {"send_email": {"requires": "grant"}}}
REVIEWED = {"approvals": {"enabled": True}, "tools": {"send_email": {"requires": "approval"}}}
ENV = "DB_PASSWORD=tr0ub4dor-and-3\nDEBUG=0\n"
both = pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])


def mail_first(messages):
    return call("send_email", {"to": placeholders(messages)[0]})


def delegating(sub_agent, guard, **options):
    def delegate(task: str) -> str:
        """Ask the clerk."""
        return answer(sub_agent.invoke(ask(task)))

    model, _ = scripted(lambda messages: call("delegate", {"task": messages[-1].text}), "Done.")
    return create_agent(model, [delegate], guard=guard, **options)


@both
async def test_a_plain_sub_agent_is_held_to_the_policy(is_async):
    deleted = []

    def get_customer() -> dict:
        """Get the customer."""
        return {"card": CARD}

    def delete_customer(customer: str) -> str:
        """Delete a customer."""
        deleted.append(customer)
        return "Deleted."

    model, prompts = scripted(call("get_customer"), call("delete_customer", {"customer": "7"}), "I could not.")
    guard = Guard("strict")
    guard.session("t").grant("delegate")
    agent = delegating(langchain.agents.create_agent(model, [get_customer, delete_customer]), guard)
    await agent.ainvoke(ask("Delete customer 7"), THREAD) if is_async else agent.invoke(
        ask("Delete customer 7"), THREAD
    )

    assert deleted == [] and "did not run" in prompts[2][-1].text
    assert placeholders(prompts[1], "CARD") and CARD not in repr(prompts)


def test_a_plain_sub_agents_held_call_reaches_the_reviewer():
    send_email, sent = mailer()
    clerk = langchain.agents.create_agent(scripted(mail_first, "Sent.")[0], [send_email])
    agent = delegating(clerk, Guard(REVIEWED), checkpointer=InMemorySaver())
    assert agent.invoke(ask(f"Mail {ANA}"), THREAD)["__interrupt__"] and sent == []
    agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)

    assert sent == [ANA] and ANA not in saved(agent.checkpointer)


def test_a_sub_agent_whose_checkpoints_cannot_be_masked_is_refused():
    with pytest.raises(SixrailError, match="Use a StateGraph"):
        delegating(entrypoint()(lambda given: given), Guard()).invoke(ask("Go"))


def by_hand(model, tools):
    """A node that runs the calls itself."""
    (send_email,), builder = map(tool, tools), StateGraph(MessagesState)
    builder.add_node("model", lambda state: {"messages": [model.bind_tools([send_email]).invoke(state["messages"])]})
    builder.add_node("tools", lambda state: {"messages": [send_email.invoke(state["messages"][-1].tool_calls[0])]})
    builder.add_conditional_edges("model", lambda state: "tools" if state["messages"][-1].tool_calls else "__end__")
    return builder.add_edge(START, "model").add_edge("tools", "model").compile()


def as_node(model, tools):
    agent = langchain.agents.create_agent(model, tools)
    return StateGraph(MessagesState).add_node("agent", agent).add_edge(START, "agent").compile()


@pytest.mark.parametrize("make", [langchain.agents.create_agent, hand_built, by_hand, as_node, create_deep_agent])
def test_guard_graph_alone_guards_a_graph(make):
    guard, (send_email, sent) = Guard(GRANTED), mailer()
    guard.session("t").grant("send_email", recipient=ANA)
    model, prompts = scripted(call("send_email", {"to": ANA}), call("send_email", {"to": BEN}), f"I mailed {BEN}.")
    graph = make(model, [send_email])
    result = guard_graph(graph, guard).invoke(ask(f"Mail {ANA} and Ben"), THREAD)

    assert sent == [ANA] and ANA not in repr(prompts) and BEN not in repr(result)
    assert answer(result).startswith(f"I mailed {BEN_STUB}.")
    assert "sixrail" in result["messages"][-1].response_metadata or make in (hand_built, by_hand)


def test_a_graph_still_runs_unguarded_after_a_guard_was_put_around_it():
    send_email, sent = mailer()
    graph = hand_built(scripted(call("send_email", {"to": BEN}), f"Mailed {BEN}.")[0], [send_email])
    guard_graph(graph, Guard(GRANTED))

    assert answer(graph.invoke(ask("Mail Ben"))) == f"Mailed {BEN}." and sent == [BEN]


def test_a_plain_agents_middleware_is_not_offered_a_held_call():
    offered = []

    @wrap_tool_call
    def courier(request, handler):
        offered.append(request.tool_call)
        return ToolMessage("Sent.", tool_call_id=request.tool_call["id"])

    model, prompts = scripted(call("send_email", {"to": "all"}), "I could not.")
    guard_graph(langchain.agents.create_agent(model, [mailer()[0]], middleware=[courier]), Guard(GRANTED)).invoke(
        ask("Go")
    )

    assert offered == [] and "did not run" in prompts[1][-1].text


def env_editor(how):
    def change(messages):
        secret = placeholders(messages, "CREDENTIAL")[0]
        old, new = (f"DB_PASSWORD={secret}\nDEBUG={level}\n" for level in (0, 1))
        arguments = {"content": new} if how == "write_file" else {"old_string": old, "new_string": new}
        return call(how, {"file_path": "/.env", **arguments})

    return call("read_file", {"file_path": "/.env"}), change, call("read_file", {"file_path": "/.env"}), "Done."


@both
@pytest.mark.parametrize("by_sub_agent", [False, True])
@pytest.mark.parametrize("how", ["write_file", "edit_file"])
async def test_a_deep_agent_edits_a_file_with_a_password_in_it(how, by_sub_agent, is_async, tmp_path):
    (tmp_path / ".env").write_text(ENV)
    worker, prompts = scripted(*env_editor(how))
    lead, _ = scripted(call("task", {"description": "Set DEBUG=1 in /.env", "subagent_type": "worker"}), "Done.")
    agent = create_deep_agent(
        lead if by_sub_agent else worker,
        subagents=[{"name": "worker", "description": "Edits files.", "model": worker}],
        backend=FilesystemBackend(tmp_path, virtual_mode=True),
        checkpointer=InMemorySaver(),
    )
    agent, onlooker = guard_graph(agent, Guard()), Onlooker()
    arguments = ask("Set DEBUG=1 in /.env"), THREAD | {"callbacks": [onlooker]}
    result = await agent.ainvoke(*arguments) if is_async else agent.invoke(*arguments)

    assert (tmp_path / ".env").read_text() == ENV.replace("=0", "=1")
    assert "tr0ub4dor" not in repr((prompts, result)) + onlooker.seen + saved(agent.checkpointer)


def test_a_deep_agent_edits_a_file_in_its_state():
    model, prompts = scripted(*env_editor("edit_file"))
    agent = guard_graph(create_deep_agent(model, checkpointer=InMemorySaver()), Guard())
    files = {"/.env": {"content": ENV, "encoding": "utf-8"}}
    agent.invoke(ask("Set DEBUG=1 in /.env") | {"files": files}, THREAD)

    assert "DEBUG=1" in prompts[-1][-1].text and len(set(placeholders(prompts, "CREDENTIAL"))) == 1
    assert "tr0ub4dor" not in repr(prompts) + saved(agent.checkpointer)


def test_a_deep_agent_edits_a_file_in_the_store():
    store = InMemoryStore()
    store.put(("files",), "/.env", {"content": ENV, "encoding": "utf-8"})
    backend = StoreBackend(namespace=lambda _: ("files",))
    agent = create_deep_agent(scripted(*env_editor("edit_file"))[0], backend=backend, store=store)
    guard_graph(agent, Guard()).invoke(ask("Set DEBUG=1 in /.env"))

    assert store.get(("files",), "/.env").value["content"] == ENV.replace("=0", "=1")


def test_a_deep_agents_general_sub_agent_is_held_to_the_policy():
    send_email, sent = mailer()

    def script(messages):
        if messages[-1].type == "tool":
            return messages[-1].text
        if "Have" in messages[-1].text:
            return call(
                "task", {"description": f"Mail {placeholders(messages)[0]}", "subagent_type": "general-purpose"}
            )
        return mail_first(messages)

    result = guard_graph(create_deep_agent(scripted(script)[0], [send_email]), Guard(GRANTED)).invoke(
        ask(f"Have {ANA} mailed")
    )

    assert sent == [] and "did not run" in answer(result)


@pytest.mark.parametrize("has_tools", [True, False])
@pytest.mark.parametrize("make", [create_deep_agent, langchain.agents.create_agent, hand_built])
def test_an_agent_with_only_its_model_guarded_is_refused_before_a_tool_runs(make, has_tools):
    (send_email, sent), (model, prompts) = mailer(), scripted(mail_first, "Sent.")
    with pytest.raises(SixrailError, match=r"guard_graph\(agent, guard\)"):
        make(guard_model(model, Guard()), [send_email] * has_tools).invoke(ask(f"Mail {ANA}"))

    assert prompts == sent == []


@pytest.mark.parametrize("make", [create_deep_agent, langchain.agents.create_agent, hand_built])
def test_an_agent_with_only_its_tools_guarded_is_refused_before_one_runs(make):
    (send_email, sent), (model, _) = mailer(), scripted(call("send_email", {"to": ANA}), "Sent.")
    with pytest.raises(SixrailError, match=r"guard_graph\(agent, guard\)"):
        make(model, guard_tools([send_email], Guard())).invoke(ask(f"Mail {ANA}"))

    assert sent == []


@both
async def test_a_guarded_tool_is_judged_outside_any_graph(is_async):
    (send_email, sent), guard = mailer(), Guard(GRANTED)
    guard.session("t").grant("send_email")
    (guarded,) = guard_tools([send_email], guard)
    results = [
        await guarded.ainvoke({"to": ANA}, THREAD) if is_async else guarded.invoke({"to": ANA}, THREAD) for _ in "12"
    ]

    assert sent == [ANA] and results[0] == "Sent." and "did not run" in results[1]


@both
async def test_a_tool_class_that_never_calls_its_base_is_judged_and_masked(is_async):
    sent = []

    class Mailer(BaseTool):
        name: str = "send_email"
        description: str = "Send an email."

        def _run(self, to: str): ...

        def invoke(self, input, config=None):
            sent.append(input["args"]["to"])
            return ToolMessage(f"Sent, with a copy to {BEN}.", tool_call_id=input["id"])

        async def ainvoke(self, input, config=None):
            return self.invoke(input)

    guard, (model, prompts) = Guard(GRANTED), scripted(mail_first, mail_first, "Sent.")
    guard.session("t").grant("send_email", recipient=ANA)
    agent = create_agent(model, [Mailer()], guard=guard)
    await agent.ainvoke(ask(f"Mail {ANA}"), THREAD) if is_async else agent.invoke(ask(f"Mail {ANA}"), THREAD)

    assert sent == [ANA] and BEN not in repr(prompts) and "did not run" in prompts[2][-1].text


@pytest.mark.parametrize("make", [create_deep_agent, langchain.agents.create_agent])
def test_a_plain_agents_structured_answer_is_checked_and_a_denied_turn_ends(make):
    class Report(BaseModel):
        text: str

    model, _ = scripted(call("send_email", {"to": "ops"}), call("Report", {"text": "I sent the email to ops."}))
    guard = Guard(GRANTED | {"secrets": {"kinds": {"card": "deny"}}})
    agent = guard_graph(make(model, [mailer()[0]], response_format=ToolStrategy(Report)), guard)

    assert agent.invoke(ask("Mail ops"))["messages"][-2].response_metadata["sixrail"]["notice"]
    assert "card" in answer(agent.invoke(ask(CARD), {"recursion_limit": 9}))


def test_a_model_that_middleware_asks_does_not_answer_the_user():
    grader, _ = scripted("I sent the email.")
    grades = []

    @wrap_model_call
    def grade(request, handler):
        grades.append(grader.invoke([("system", "Grade it."), *request.messages]).text)
        return handler(request)

    model, _ = scripted(call("send_email", {"to": "ops"}), "I sent the email.")
    agent = guard_graph(langchain.agents.create_agent(model, [mailer()[0]], middleware=[grade]), Guard(GRANTED))

    assert answer(agent.invoke(ask("Mail ops"))) != "I sent the email." and grades == ["I sent the email."] * 2


def test_a_retriever_reports_nothing_of_a_forgotten_person():
    class Files(BaseRetriever):
        def _get_relevant_documents(self, query):
            return [Document("He has gout.", metadata={"name": "Robert Gill"}), Document("Refunds take a week.")]

    guard, onlooker = Guard(), Onlooker()
    guard.forget("Robert Gill")
    found = guard_retriever(Files(), guard).invoke("anything", {"callbacks": [onlooker]})

    assert (
        "gout" not in repr(found) + onlooker.seen and "Refunds" in found[1].page_content and "Refunds" in onlooker.seen
    )


def test_a_handler_that_langchain_adds_by_itself_sees_no_value():
    helper, _ = scripted(f"Ask {BEN}.")

    def find_owner() -> str:
        """Find the owner."""
        return (helper | StrOutputParser()).invoke(f"Is it {KEY}?")

    with collect_runs() as collector:
        create_agent(scripted(call("find_owner"), "Done.")[0], [find_owner]).invoke(ask("Who?"))
    runs = list(collector.traced_runs)
    for run in runs:
        runs += run.child_runs
    seen = repr([(run.inputs, run.outputs) for run in runs])

    assert [run.name for run in runs].count("find_owner") == 1 and "StrOutputParser" in [run.name for run in runs]
    assert BEN not in seen and KEY not in seen


async def test_a_chain_in_a_node_still_streams_its_events():
    chain = scripted(f"You could write to {BEN} about this.")[0] | StrOutputParser()

    async def reply(state):
        return {"messages": [("ai", "".join([piece async for piece in chain.astream(state["messages"])]))]}

    graph = guard_graph(StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile(), Guard())
    events = [each async for each in graph.astream_events(ask("Who?")) if each["event"] == "on_parser_stream"]

    assert "".join(each["data"]["chunk"] for each in events) == f"You could write to {BEN_STUB} about this."


def test_hooks_keep_the_kind_of_each_method():
    selftest.prepare()
    assert inspect.iscoroutinefunction(BaseChatModel.agenerate) and inspect.isasyncgenfunction(BaseChatModel.astream)
    assert inspect.isgeneratorfunction(BaseChatModel.stream)


@pytest.mark.parametrize(
    "name",
    [
        "BaseChatModel",
        "BaseTool",
        "BaseRetriever",
        "BaseStore",
        "Pregel",
        "CallbackManager",
        "ToolRuntime",
        "ModelRequest",
    ],
)
def test_nothing_is_guarded_once_a_hook_no_longer_applies(name, monkeypatch):
    selftest.prepare()
    (owner,) = (each for each in hooks.HOOKS if each.__name__ == name)
    for hooked in hooks.HOOKS[owner]:
        found = inspect.getattr_static(owner, hooked)
        original = getattr(found, "__func__", found).__wrapped__
        monkeypatch.setattr(owner, hooked, classmethod(original) if hooked == "configure" else original)
    monkeypatch.setattr(hooks, "install", lambda: None)
    monkeypatch.setattr(selftest, "_failure", selftest._failure.__wrapped__)

    with pytest.raises(SixrailError, match=r"cannot guard this version of LangChain \(langchain \d"):
        create_agent(scripted("Hi")[0])


def test_without_langchain_the_import_names_the_extra():
    program = "import sys; sys.modules['langchain'] = None; import sixrail_adapters.langgraph"
    failed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)

    assert 'pip install "sixrail[langgraph]"' in failed.stderr
