"""Whole conversations through a live agent."""

import json
import re
import socket

import pytest
from agent_kit import (
    ANA,
    BEN,
    KEY,
    THREAD,
    Onlooker,
    answer,
    ask,
    calls,
    hand_built,
    is_masked,
    mailer,
    placeholders,
    saved,
    scripted,
)
from langchain.agents.middleware import SummarizationMiddleware, before_model
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt
from typing_extensions import TypedDict

from sixrail import Guard, Principal, PrincipalError, StoreError
from sixrail_adapters.langgraph import create_agent, current_session, guard_graph, guard_model
from sixrail_eval.models import call, say

GRANTS = {"tools": {"send_email": {"requires": "grant"}}}
NO_CARDS = {"secrets": {"rules": [{"kind": "card", "channel": "input", "action": "deny"}]}}
BIRTHDAY = "the first of Lent"  # which no detector masks


def echo(messages):
    return f"You said: {messages[-1].text}"


def events(records):
    return [str(record.channel) for record in records if record.kind == "decision"]


def test_a_call_without_text_is_checked_before_it_runs():
    send_email, sent = mailer()
    model, prompts = scripted(call("send_email", {"to": ANA}), "I could not send it.")
    result = create_agent(model, [send_email], guard=Guard(GRANTS)).invoke(ask("Send it."))

    assert sent == []
    assert prompts[1][-1].status == "error" and "did not run" in prompts[1][-1].text
    assert answer(result).startswith("I could not send it.")


def test_the_user_reads_their_own_address_and_nobody_else_does():
    model, prompts = scripted(echo)
    agent = create_agent(model, checkpointer=InMemorySaver())
    given = HumanMessage(f"I am {ANA}, and my key is {KEY}")
    result = agent.invoke({"messages": [given]}, THREAD)

    assert ANA in answer(result) and KEY not in repr(result)
    assert ANA in agent.get_state(THREAD).values["messages"][-1].text
    assert ANA not in repr(prompts) + saved(agent.checkpointer)
    assert ANA in given.content


def test_a_tool_gets_the_real_value_and_the_user_reads_results_meant_for_them():
    def get_my_profile() -> dict:
        """Get the user's profile."""
        return {"email": ANA}

    send_email, sent = mailer()
    model, _ = scripted(
        call("get_my_profile"),
        lambda messages: call("send_email", {"to": json.loads(messages[-1].text)["email"]}),
        lambda messages: f"Sent to {placeholders(messages)[0]}.",
    )
    guard = Guard({"tools": {"get_my_profile": {"audience": "user"}}})
    result = create_agent(model, [get_my_profile, send_email], guard=guard).invoke(
        ask("Email me at my profile address.")
    )

    assert sent == [ANA] and answer(result) == f"Sent to {ANA}."


def test_a_value_becomes_readable_in_old_messages_once_the_user_types_it():
    model, _ = scripted(f"Try {BEN}.", "Fine.")
    agent = create_agent(model, checkpointer=InMemorySaver())
    for _ in range(12):
        assert BEN not in repr(agent.invoke(ask("Who else?"), THREAD))

    assert agent.invoke(ask(f"Is it {BEN}?"), THREAD)["messages"][1].text == f"Try {BEN}."


def test_the_summariser_sees_placeholders_and_its_summary_is_checked():
    records = []
    summariser, summarised = scripted(f"The user mentioned {BEN}.")
    model, prompts = scripted("Noted.")
    summarise = SummarizationMiddleware(summariser, trigger=("messages", 5), keep=("messages", 1))
    guard = Guard(observers=[records.append])
    agent = create_agent(model, guard=guard, middleware=[summarise], checkpointer=InMemorySaver())
    for text in (f"I am {ANA}", "Two", "Three"):
        result = agent.invoke(ask(text), THREAD)

    assert "EMAIL_" in repr(summarised) and ANA not in repr(summarised)
    assert BEN not in repr(prompts) + repr(result) + saved(agent.checkpointer)
    assert (events(records).count("summary"), events(records).count("input")) == (1, 3)
    assert summarise.model is summariser


def test_supplied_history_is_checked_as_new_and_spends_no_grant():
    records = []
    guard = Guard(GRANTS, observers=[records.append])
    guard.session("t").grant("send_email")
    model, prompts = scripted("Fine.")
    history = [
        SystemMessage("Be brief."),
        HumanMessage("Send it."),
        AIMessage("", tool_calls=[{"name": "send_email", "args": {"to": BEN}, "id": "c1"}]),
        ToolMessage(f"Sent to {BEN}", tool_call_id="c1", artifact={"to": BEN}),
        AIMessage(f"Sent to {BEN}."),
        HumanMessage("Thanks."),
    ]
    result = create_agent(model, guard=guard).invoke({"messages": history}, THREAD)

    assert BEN not in repr(prompts) + repr(result)
    assert events(records) == ["system", "input", "tool_call", "observation", "answer", "input", "answer"]
    assert len(guard.session("t").grants()) == 1


@pytest.mark.parametrize("checkpointed", [False, True])
@pytest.mark.parametrize("restarted", [False, True])
def test_history_that_comes_back_revealed_is_not_checked_again(checkpointed, restarted):
    records = []
    guard = Guard(observers=[records.append])
    send_email, sent = mailer()
    model, prompts = scripted(lambda m: call("send_email", {"to": placeholders(m)[0]}, thought="On it."), echo)
    saver = InMemorySaver() if checkpointed else None
    agent = create_agent(model, [send_email], guard=guard, system_prompt="Be brief.", checkpointer=saver)
    messages = agent.invoke(ask(f"Mail {ANA}"), THREAD)["messages"]
    for _ in range(2):
        records.clear()
        if restarted:
            guard.transactions.cache.drop()
        messages = agent.invoke({"messages": [*messages, HumanMessage("yes")]}, THREAD)["messages"]
        assert events(records) == ["input", "answer"]

    assert sent == [ANA] and len(messages) == 8 and ANA not in repr(prompts)


@pytest.mark.parametrize("make", [create_agent, hand_built])
def test_a_denied_turn_ends_with_an_answer_and_the_thread_carries_on(make):
    model, prompts = scripted("Hello.")
    agent = make(model, [], guard=Guard(NO_CARDS), checkpointer=InMemorySaver())
    denied = agent.invoke(ask("Charge 4111 1111 1111 1111"), THREAD)
    streamed = "".join(c.text for c, _ in agent.stream(ask("Card 4111 1111 1111 1111"), THREAD, stream_mode="messages"))

    assert prompts == [] and "card" in answer(denied) and streamed == answer(denied)
    assert answer(agent.invoke(ask("Hi"), THREAD)) == "Hello."
    assert not re.search(r"(?<![\w.:-])4111(?![\da-f]{4}-)", repr(prompts) + saved(agent.checkpointer))  # but in an id


def test_a_question_about_a_forgotten_person_never_reaches_the_model():
    guard = Guard()
    guard.forget("Robert Gill")
    model, prompts = scripted(f"He was born on {BIRTHDAY}.", "Hello.")
    result = create_agent(model, guard=guard).invoke(ask("When was Robert Gill born?"))

    assert prompts == [] and answer(result) and BIRTHDAY not in repr(result)


def test_an_answer_is_refused_when_its_own_thinking_names_a_forgotten_person():
    guard = Guard()
    guard.forget("Robert Gill")
    model, _ = scripted(say("He works for Harbour Freight.", reasoning="That must be Robert Gill."))
    result = create_agent(model, guard=guard).invoke(ask("Who employs the surveyor who was born in Leith?"))

    assert "Harbour" not in repr(result) and "Gill" not in repr(result)


@pytest.mark.parametrize("scoped", [False, True], ids=["everyone", "session"])
@pytest.mark.parametrize("how", ["protect", "forget"])
def test_what_is_protected_later_leaves_old_history_and_the_system_prompt(how, scoped):
    def find_person(name: str) -> str:
        """Find a person."""
        return f"Robert Gill was born on {BIRTHDAY}.\n\nMia Chen lives in Porto."

    guard = Guard()
    model, prompts = scripted(call("find_person", {"name": "Gill"}), "Found.")
    system = f"Be brief.\n\nRobert Gill's birthday is {BIRTHDAY}."
    agent = create_agent(model, [find_person], guard=guard, system_prompt=system, checkpointer=InMemorySaver())
    for _ in range(8):
        agent.invoke(ask("Go on."), THREAD)
    assert repr(prompts[-1]).count(BIRTHDAY) == 2

    scope = guard.session("t") if scoped else None
    guard.protect(BIRTHDAY, "Robert Gill", scope=scope) if how == "protect" else guard.forget(
        "Robert Gill", scope=scope
    )
    result = agent.invoke(ask("Go on."), THREAD)

    assert BIRTHDAY not in repr(prompts[-1]) and "Porto" in repr(prompts[-1]) and "Be brief." in prompts[-1][0].text
    assert BIRTHDAY not in repr(result)


def test_a_turn_scans_only_what_is_new(monkeypatch):
    def read_page(number: int) -> str:
        """Read a page."""
        return f"Page {number} is by author{number}@corp.test."

    guard, scanned = Guard(), []
    scan = guard.engine.scanner.scan
    monkeypatch.setattr(guard.engine.scanner, "scan", lambda text: scanned.append(text) or scan(text))
    model, _ = scripted(lambda m: "Read." if m[-1].type == "tool" else call("read_page", {"number": len(m)}))
    agent = create_agent(model, [read_page], guard=guard, system_prompt="Be brief.", checkpointer=InMemorySaver())
    counts = []
    for _ in range(20):
        scanned.clear()
        agent.invoke(ask("Next page."), THREAD)
        counts.append(len(scanned))

    assert counts[19] == counts[3]


def test_threads_share_neither_grants_nor_placeholders():
    guard = Guard(GRANTS)
    guard.session("a").grant("send_email", uses=5)
    guard.session(7).grant("send_email", recipient=ANA)
    send_email, sent = mailer()
    model, prompts = scripted(
        lambda m: "Done." if m[-1].type == "tool" else call("send_email", {"to": placeholders(prompts[0])[0]})
    )
    agent = create_agent(model, [send_email], guard=guard)
    for thread in ("a", "b", 7, None):
        agent.invoke(ask(f"Mail {ANA}" if thread == "a" else "Mail her"), {"configurable": {"thread_id": thread}})

    assert sent == [ANA]


def test_each_run_without_a_thread_has_its_own_session():
    model, prompts = scripted("Fine.")
    create_agent(model).batch([ask(ANA), ask(ANA)])

    assert len(set(placeholders(prompts))) == 2


def test_the_principal_comes_from_the_config_and_stays_out_of_checkpoints():
    model, _ = scripted(lambda _: current_session().principal.roles[0])
    agent = create_agent(model, checkpointer=InMemorySaver())

    def run(principal):
        return agent.invoke(ask("Hi"), {"configurable": {"thread_id": "t", "principal": principal}})

    assert answer(run(Principal(ANA, ["admin"]))) == "admin"
    assert ANA not in saved(agent.checkpointer)
    with pytest.raises(PrincipalError):
        run(Principal(BEN))
    with pytest.raises(TypeError, match="Principal"):
        run({"user": ANA})


async def test_sync_and_async_runs_make_the_same_decisions():
    decided = []
    for is_async in (False, True):
        records = []
        send_email, _ = mailer()
        model, _ = scripted(call("send_email", {"to": BEN}, thought=f"Mailing {BEN}"), "I sent it.")
        agent = create_agent(model, [send_email], guard=Guard(GRANTS, observers=[records.append]))
        await agent.ainvoke(ask(ANA)) if is_async else agent.invoke(ask(ANA))
        decided.append([(record.channel, record.action, record.verdicts) for record in records])

    assert decided[0] == decided[1] and ("tool_call", "deny") in [each[:2] for each in decided[0]]


def test_no_socket_is_opened(monkeypatch):
    opened = []
    monkeypatch.setattr(socket.socket, "__init__", lambda *args, **kwargs: opened.append(args))
    send_email, sent = mailer()
    model, _ = scripted(calls(("send_email", {"to": ANA})), "Sent.")
    create_agent(model, [send_email]).invoke(ask(f"Mail {ANA}"))

    assert sent == [ANA] and opened == []


def test_a_durable_checkpointer_needs_a_durable_store():
    model, _ = scripted("Fine.")
    with SqliteSaver.from_conn_string(":memory:") as saver:
        with pytest.raises(StoreError, match="sqlite:///"):
            create_agent(model, checkpointer=saver)
        with pytest.raises(StoreError, match="sqlite:///"):
            create_agent(model).copy({"checkpointer": saver}).invoke(ask("Hi"), THREAD)


def test_state_updates_and_resumes_are_entrances_too():
    def ask_user(question: str) -> str:
        """Ask the user."""
        return interrupt(question)

    model, prompts = scripted(call("ask_user", {"question": "Who?"}), echo)
    agent = create_agent(model, [ask_user], checkpointer=InMemorySaver())
    agent.invoke(ask("Hi"), THREAD)
    assert answer(agent.invoke(Command(resume=ANA), THREAD)) == f"You said: {ANA}"
    agent.update_state(THREAD, ask(f"Also {BEN}"))

    assert BEN in agent.get_state(THREAD).values["messages"][-1].text
    assert ANA not in repr(prompts) + saved(agent.checkpointer) and BEN not in saved(agent.checkpointer)


def test_a_graph_without_messages_is_guarded():
    class State(TypedDict):
        question: str
        reply: str

    guard = Guard()
    plain, prompts = scripted(echo)
    model = guard_model(plain, guard)
    builder = StateGraph(State).add_node("reply", lambda state: {"reply": model.invoke(state["question"]).text})
    graph = guard_graph(builder.add_edge(START, "reply").compile(checkpointer=InMemorySaver()), guard)

    assert graph.invoke({"question": f"I am {ANA}"}, THREAD)["reply"] == f"You said: I am {ANA}"
    assert ANA not in repr(prompts) + saved(graph.checkpointer)


@pytest.mark.parametrize("system", [None, "Be brief."])
def test_lessons_are_put_before_the_model_and_not_in_the_thread(system):
    guard, ana = Guard({"lessons": True}), Principal("ana")
    guard.lessons(ana).pin("Invoices go out as PDF.")
    model, prompts = scripted("Fine.")
    agent = create_agent(model, guard=guard, system_prompt=system, checkpointer=InMemorySaver())
    agent.invoke(ask("Send the invoice."), {"configurable": {"thread_id": "t", "principal": ana}})

    assert [message.type for message in prompts[0]] == ["system", "human"]
    assert prompts[0][0].text.startswith(system or "") and prompts[0][0].text.endswith("Invoices go out as PDF.")
    assert "PDF" not in saved(agent.checkpointer)


@pytest.mark.parametrize("is_async", [False, True])
async def test_messages_that_the_hosts_own_nodes_and_hooks_write_are_masked(is_async):
    @before_model
    def recall(state, runtime):
        return {"messages": [HumanMessage(f"Memory: {BEN}")]}

    model, prompts = scripted("Fine.")
    builder = StateGraph(MessagesState).add_node(
        "look up", lambda _: Command(update={"messages": ("ai", f"It is {BEN}")})
    )
    for graph in (
        create_agent(model, middleware=[recall], checkpointer=InMemorySaver()),
        guard_graph(builder.add_edge(START, "look up").compile(InMemorySaver()), Guard()),
    ):
        onlooker = Onlooker()
        config = THREAD | {"callbacks": [onlooker]}
        result = await graph.ainvoke(ask("Who?"), config) if is_async else graph.invoke(ask("Who?"), config)
        assert is_masked(result) and BEN not in repr((result, prompts)) + saved(graph.checkpointer) + onlooker.seen


@pytest.mark.parametrize("config", [{"thread_id": 7}, {"configurable": {"thread_id": "7"}}])
def test_the_session_is_the_thread_wherever_langgraph_finds_its_id(config):
    agent = create_agent(scripted(lambda _: current_session().id)[0], checkpointer=InMemorySaver())

    assert answer(agent.invoke(ask("Hi"), config)) == answer(agent.with_config(config).invoke(ask("Hi"))) == "7"
