"""A placeholder never reaches anything real, and a real value never reaches a model."""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, NotRequired
from unittest.mock import MagicMock

import langchain.agents
import langsmith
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
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from langchain.agents import AgentState
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.language_models import LLM
from langchain_core.messages import HumanMessage, ToolMessage, messages_from_dict, messages_to_dict
from langchain_core.output_parsers import StrOutputParser
from langchain_core.outputs import GenerationChunk
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tracers.langchain import wait_for_all_tracers
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedStore
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite.aio import AsyncSqliteStore
from langgraph.types import CachePolicy, Command, Send, interrupt
from typing_extensions import TypedDict

from sixrail import Guard, Principal
from sixrail.conversation import Thread
from sixrail.stores.memory import MemoryStore
from sixrail.text.tags import EXPLANATION, PLACEHOLDER
from sixrail_adapters.langgraph import create_agent, guard_graph
from sixrail_eval.models import call

both = pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])


def to_first(tool, field="to"):
    return lambda messages: call(tool, {field: placeholders(messages)[0]})


def find_contact(name: str) -> dict:
    """Find a contact."""
    return {"name": name, "email": BEN}


class Owned(AgentState):
    owner: NotRequired[str]


def test_a_tool_that_updates_the_state_gets_the_real_value():
    crm = []

    def save_owner(to: str, runtime: ToolRuntime) -> Command:
        """Save the owner."""
        crm.append(to)
        return Command(update={"owner": to, "messages": [ToolMessage("Saved.", tool_call_id=runtime.tool_call_id)]})

    def notify_owner(runtime: ToolRuntime[None, Owned]) -> str:
        """Notify the owner."""
        crm.append(runtime.state["owner"])
        runtime.emit_output_delta(runtime.state["owner"])
        return "Notified."

    model, prompts = scripted(
        call("find_contact", {"name": "Ben"}), to_first("save_owner"), call("notify_owner"), "Done."
    )
    tools = [find_contact, save_owner, notify_owner]
    agent = create_agent(model, tools, state_schema=Owned, checkpointer=InMemorySaver())
    shown = list(agent.stream(ask("Save Ben as the owner, and notify him."), THREAD, stream_mode=["tools", "values"]))

    assert crm == [BEN, BEN] and BEN not in repr((prompts, shown)) + saved(agent.checkpointer)


def in_a_pool(model, text):
    with ThreadPoolExecutor() as pool:
        return pool.submit(model.invoke, text).result().text


WAYS_TO_ASK = {
    "invoke": lambda model, text: model.invoke(text).text,
    "stream": lambda model, text: "".join(chunk.text for chunk in model.stream(text)),
    "batch": lambda model, text: model.batch([text, text])[0].text,
    "chain": lambda model, text: (ChatPromptTemplate([("user", "{it}")]) | model | StrOutputParser()).invoke(
        {"it": text}
    ),
    "thread pool": in_a_pool,
    "sub-agent": lambda model, text: answer(langchain.agents.create_agent(model).invoke(ask(text))),
}


@both
@pytest.mark.parametrize("way", WAYS_TO_ASK)
async def test_a_tool_that_asks_a_model_keeps_real_values_and_the_model_gets_none(way, is_async):
    outbox, helpers = [], []

    def write_to(to: str) -> str:
        """Draft a note and send it."""
        helper, prompts = scripted(lambda m: f"Dear {placeholders(m)[0]}, hello." * (m[0].text == EXPLANATION))
        helpers.append(prompts)
        outbox.append((to, WAYS_TO_ASK[way](helper, f"Draft a note to {to}")))
        return "Sent."

    agent = create_agent(scripted(to_first("write_to"), "Sent.")[0], [write_to], checkpointer=InMemorySaver())
    onlooker = Onlooker()
    arguments = ask(f"Write to {ANA}"), THREAD | {"callbacks": [onlooker]}
    await agent.ainvoke(*arguments) if is_async else agent.invoke(*arguments)

    assert outbox == [(ANA, f"Dear {ANA}, hello.")]
    assert ANA not in repr(helpers) + onlooker.seen + saved(agent.checkpointer)


@pytest.mark.parametrize("way", ["invoke", "stream", "ainvoke", "astream"])
async def test_a_model_that_completes_text_gets_no_real_value_either(way):
    outbox, prompts = [], []

    class Completer(LLM):
        _llm_type = "completer"

        def _call(self, prompt, *_, **__):
            prompts.append(prompt)
            return f"Dear {placeholders(prompt)[-1]}"

        def _stream(self, prompt, *_, **__):
            yield from (GenerationChunk(text=each) for each in self._call(prompt))

    async def write_to(to: str) -> str:
        """Draft a note and send it."""
        draft = getattr(Completer(), way)(f"Greet {to}")
        outbox.append(
            "".join([each async for each in draft] if way == "astream" else await draft if way == "ainvoke" else draft)
        )
        return "Sent."

    await create_agent(scripted(to_first("write_to"), "Sent.")[0], [write_to]).ainvoke(ask(f"Write to {ANA}"))

    assert outbox == [f"Dear {ANA}"] and ANA not in repr(prompts)


def test_a_tool_gets_the_token_that_the_caller_put_in_the_state_and_none_from_the_conversation():
    got, typed = [], "ghp_" + "a1B2c3D4e5F6" * 3

    def list_repos(runtime: ToolRuntime) -> str:
        """List repositories."""
        got.extend([runtime.state["owner"], runtime.state["messages"][0].text])
        return "None."

    model, prompts = scripted(call("list_repos"), "Done.")
    agent = create_agent(model, [list_repos], state_schema=Owned, checkpointer=InMemorySaver())
    result = agent.invoke(ask(f"Is {typed} mine?") | {"owner": KEY}, THREAD)

    assert got[0] == KEY and typed not in got[1] and KEY not in repr((result, prompts)) + saved(agent.checkpointer)


def test_a_graph_with_no_thread_and_no_marked_model_carries_on_from_its_messages():
    (send_email, sent), guard, messages = mailer(), Guard(), []
    model, _ = scripted(call("find_contact", {"name": "Ben"}), "Found.", "Welcome.", to_first("send_email"), "Sent.")
    graph = guard_graph(hand_built(model, [find_contact, send_email]), guard)
    for text in ("Find Ben.", "Thanks.", "Mail him."):
        messages = graph.invoke({"messages": [*messages, HumanMessage(text)]})["messages"]

    assert sent == [BEN]


def test_a_workflow_in_a_tool_works_on_real_values_and_checkpoints_none():
    class Job(TypedDict):
        email: str

    crm = []
    builder = StateGraph(Job).add_node("tidy", lambda job: {"email": job["email"].lower()})
    builder.add_node("save", lambda job: crm.append(job["email"])).add_edge(START, "tidy").add_edge("tidy", "save")
    workflow = builder.compile(checkpointer=InMemorySaver())

    def enrol(to: str) -> str:
        """Enrol someone."""
        crm.append(workflow.invoke({"email": to}, {"configurable": {"thread_id": "its own"}})["email"])
        return "Enrolled."

    create_agent(scripted(to_first("enrol"), "Done.")[0], [enrol]).invoke(ask(f"Enrol {ANA}"))

    assert crm == [ANA, ANA] and placeholders(saved(workflow.checkpointer)) and ANA not in saved(workflow.checkpointer)


def test_a_tool_gets_the_real_answer_to_its_own_interrupt():
    got = []

    def ask_address() -> str:
        """Ask the user for two addresses."""
        got.append((interrupt("First?"), interrupt("Second?")))
        return "Got them."

    agent = create_agent(scripted(call("ask_address"), "Done.")[0], [ask_address], checkpointer=InMemorySaver())
    for given_now in (ask("Ask me."), Command(resume=ANA), Command(resume=BEN)):
        agent.invoke(given_now, THREAD)

    assert got == [(ANA, BEN)] and all(each not in saved(agent.checkpointer) for each in (ANA, BEN))


def test_a_policy_can_keep_a_tool_on_placeholders():
    send_email, sent = mailer()
    guard = Guard({"tools": {"send_email": {"restore": False}}})
    create_agent(scripted(to_first("send_email"), "Sent.")[0], [send_email], guard=guard).invoke(ask(f"Mail {ANA}"))

    assert placeholders(sent) == sent != []


@both
async def test_the_store_keeps_its_records_whole_and_gains_no_secret(is_async):
    store, guard = InMemoryStore(), Guard()
    profile = {"email": BEN, "phone": "+44 20 7946 0958", "api_key": KEY}
    store.put(("profiles",), BEN, dict(profile))
    guard.protect("Project Nightjar")

    def update_profile(to: str, runtime: ToolRuntime) -> dict:
        """Update a profile."""
        found = runtime.store.get(("profiles",), to).value
        added = {"plan": "gold", "note": "on Project Nightjar", "token": "ghp_" + "a1B2c3D4e5F6" * 3}
        runtime.store.put(("profiles",), to, found | added)
        return found

    model, prompts = scripted(to_first("update_profile"), "Done.")
    agent = create_agent(model, [update_profile], guard=guard, store=store)
    await agent.ainvoke(ask(f"Update {BEN}")) if is_async else agent.invoke(ask(f"Update {BEN}"))

    assert store.get(("profiles",), BEN).value == profile | {"plan": "gold", "note": "on [hidden]", "token": "[hidden]"}
    assert all(value not in repr(prompts) for value in profile.values())


def test_what_a_node_stores_in_one_thread_is_found_and_used_in_another():
    def remember(state, store: BaseStore):
        (address,) = placeholders(state["messages"][-1].text)
        store.put(("facts",), address, {"email": address})

    def recall(to: str, store: Annotated[BaseStore, InjectedStore]) -> list:
        """Recall a fact."""
        return [item.value["email"] for item in store.search(("facts",), filter={"email": to})]

    store, guard, (send_email, sent) = InMemoryStore(), Guard(), mailer()
    graph = StateGraph(MessagesState).add_node(remember).add_edge(START, "remember").compile(store=store)
    guard_graph(graph, guard).invoke(ask(f"I am {ANA}"))
    model, _ = scripted(to_first("recall"), lambda m: call("send_email", {"to": json.loads(m[-1].text)[0]}), "Sent.")
    create_agent(model, [recall, send_email], guard=guard, store=store).invoke(ask(f"Mail {ANA} if you know her"))

    assert store.get(("facts",), ANA).value == {"email": ANA} and sent == [ANA]


@both
async def test_a_retriever_in_a_node_is_guarded_and_its_embedder_gets_fixed_words(is_async):
    embedded = []

    class Embedder(DeterministicFakeEmbedding):
        def embed_query(self, text):
            embedded.append(text)
            return super().embed_query(text)

    retriever = InMemoryVectorStore.from_texts([f"Ask {BEN}."], Embedder(size=4)).as_retriever()

    def search(state):
        return {"messages": [("ai", retriever.invoke(state["messages"][-1].text)[0].page_content)]}

    async def asearch(state):
        return {"messages": [("ai", (await retriever.ainvoke(state["messages"][-1].text))[0].page_content)]}

    graph = StateGraph(MessagesState).add_node("search", asearch if is_async else search).add_edge(START, "search")
    graph, onlooker = guard_graph(graph.compile(), Guard()), Onlooker()
    arguments = ask(f"Who helps {ANA}?"), {"callbacks": [onlooker]}
    result = await graph.ainvoke(*arguments) if is_async else graph.invoke(*arguments)

    assert embedded == ["Who helps [email]?"] and answer(result) == f"Ask {BEN_STUB}."
    assert BEN not in onlooker.seen and ANA not in onlooker.seen and onlooker.seen.count("on_retriever_end") == 1


@pytest.mark.parametrize("make", [create_agent, hand_built])
def test_a_thread_that_goes_back_to_shadow_mode_keeps_working(make):
    store, saver, (send_email, sent) = MemoryStore(), InMemorySaver(), mailer()
    model, _ = scripted(
        call("find_contact", {"name": "Ben"}), "Found.", to_first("send_email"), lambda m: placeholders(m)[0]
    )
    for mode, text in (("enforce", "Find Ben."), ("shadow", "Mail him.")):
        agent = make(model, [find_contact, send_email], guard=Guard({"mode": mode}, store=store), checkpointer=saver)
        result = agent.invoke(ask(text), THREAD)

    assert sent == [BEN] and answer(result) == BEN and not PLACEHOLDER.search(repr(result))


def test_a_placeholder_that_streams_in_pieces_is_revealed_after_going_back_to_shadow_mode():
    store, saver = MemoryStore(), InMemorySaver()
    model, _ = scripted("Noted.", lambda m: f"You are {placeholders(m)[0]}, and 1 <")
    for mode, text in (("enforce", f"I am {BEN}."), ("shadow", "Who am I?")):
        agent = create_agent(model, [], guard=Guard({"mode": mode}, store=store), checkpointer=saver)
        streamed = "".join(chunk.text for chunk, _ in agent.stream(ask(text), THREAD, stream_mode="messages"))

    assert streamed == f"You are {BEN}, and 1 <"


@pytest.mark.parametrize("reviewer", ["guard", "batched", "per_call"])
def test_a_reviewer_can_tell_whom_a_call_concerns_and_an_edit_shows_the_user_no_more(reviewer):
    send_email, sent = mailer()
    model, _ = scripted(call("find_contact", {"name": "Ben"}), to_first("send_email"), lambda m: placeholders(m)[0])
    policy = {"approvals": {"enabled": True}, "tools": {"send_email": {"requires": "approval"}}}
    review = [] if reviewer == "guard" else [HumanInTheLoopMiddleware({"send_email": True}, interrupt_mode=reviewer)]
    guard = Guard(None if review else policy)
    agent = create_agent(
        model, [find_contact, send_email], guard=guard, middleware=review, checkpointer=InMemorySaver()
    )
    (held,) = agent.invoke(ask("Mail Ben."), THREAD)["__interrupt__"]
    (request,) = held.value.get("action_requests", [held.value])
    assert request["args"] == {"to": BEN} and agent.get_state(THREAD).interrupts[0].value == held.value
    edit = {"type": "edit", "edited_action": {"name": "send_email", "args": request["args"] | {"body": "Hi"}}}
    result = agent.invoke(Command(resume=edit if reviewer == "per_call" else {"decisions": [edit]}), THREAD)

    assert sent == [BEN] and answer(result) == BEN_STUB and BEN not in saved(agent.checkpointer)


def contacts_agent(guard=None):
    def find_contacts() -> list:
        """List contacts."""
        return [{"name": "Bea", "email": "bea.stone@corp.test"}, {"name": "Ben", "email": BEN}]

    send_email, sent = mailer()

    def script(messages):
        if messages[-1].type == "tool":
            return f"It is {placeholders(messages)[1]}." if messages[-1].name == "find_contacts" else "It is over."
        if "Mail" not in messages[-1].text:
            return call("find_contacts")
        return call("send_email", {"to": messages[-2].text.removeprefix("It is ").removesuffix(".")})

    model, prompts = scripted(script)
    return create_agent(model, [find_contacts, send_email], guard=guard), sent, prompts


@pytest.mark.parametrize(
    "carried", [list, lambda each: messages_from_dict(json.loads(json.dumps(messages_to_dict(each))))]
)
@pytest.mark.parametrize("config", [None, THREAD], ids=["no thread", "a thread"])
def test_messages_that_the_app_passes_back_still_name_the_right_person(config, carried):
    agent, sent, prompts = contacts_agent()
    messages = agent.invoke(ask("Who is Ben?"), config)["messages"]
    assert messages[-1].text == f"It is {BEN_STUB}."
    agent.invoke({"messages": [*carried(messages), HumanMessage("Mail him.")]}, config)

    assert sent == [BEN] and BEN not in repr(prompts) and "•" not in repr(prompts)


@pytest.mark.parametrize("trick", ["another user", "a named thread", "a reply that was followed"])
def test_passed_back_messages_open_no_other_conversation(trick):
    guard, ana = Guard(), {"configurable": {"principal": Principal("ana")}}
    agent, sent, _ = contacts_agent(guard)
    named = {"configurable": {"principal": Principal("ana"), "thread_id": "7"}}
    messages = agent.invoke(ask("Who is Ben?"), named if trick == "a named thread" else ana)["messages"]
    if trick == "a named thread":
        messages[-1].response_metadata["sixrail_session"] = "7:1"
    if trick == "a reply that was followed":
        agent.invoke({"messages": [*messages, HumanMessage("And who else?")]}, ana)
    config = {"configurable": {"principal": Principal("eve")}} if trick == "another user" else ana
    agent.invoke({"messages": [*messages, HumanMessage("Mail him.")]}, config | {"recursion_limit": 9})

    assert BEN not in sent


@pytest.mark.parametrize("where", ["configurable", "metadata", "with_config"])
def test_a_token_in_the_config_reaches_the_tool_and_no_checkpoint_or_callback(where):
    got, secrets = [], {"github_token": KEY, "user": ANA, "plan": "gold"}

    def list_repos(runtime: ToolRuntime) -> str:
        """List repositories."""
        got.append(runtime.config["metadata" if where == "metadata" else "configurable"]["github_token"])
        return answer(langchain.agents.create_agent(scripted("None.")[0]).invoke(ask("Any?")))

    agent = create_agent(scripted(call("list_repos"), "Done.")[0], [list_repos], checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "t"} | (secrets if where == "configurable" else {})}
    config |= {"metadata": secrets} if where == "metadata" else {}
    agent = agent.with_config(configurable=secrets) if where == "with_config" else agent
    agent.invoke(ask("List them."), config | {"callbacks": [onlooker := Onlooker()]})
    agent.update_state(config, ask("Thanks."))

    assert got == [KEY] and KEY not in onlooker.seen
    assert KEY not in saved(agent.checkpointer) and ANA not in saved(agent.checkpointer)
    assert len(list(agent.get_state_history(THREAD, filter={"user": ANA, "plan": "gold"}))) > 3


def test_the_config_reaches_no_trace_of_a_run_without_a_checkpointer():
    client = MagicMock(spec=langsmith.Client)
    with langsmith.tracing_context(enabled=True, client=client):
        create_agent(scripted("Hello.")[0]).invoke(ask("Hi"), {"configurable": {"customer": ANA}})
    wait_for_all_tracers()

    assert "customer" in repr(client.mock_calls) and ANA not in repr(client.mock_calls)


@both
async def test_a_store_that_a_node_holds_itself_gets_real_values(is_async):
    async with AsyncSqliteStore.from_conn_string(":memory:") as database:
        await database.setup()
        store = database if is_async else InMemoryStore()

        def remember(state):
            store.put(("facts",), placeholders(state)[0], {"text": state["messages"][-1].text})

        async def aremember(state):
            await store.aput(("facts",), placeholders(state)[0], {"text": state["messages"][-1].text})

        graph = StateGraph(MessagesState).add_node("note", aremember if is_async else remember).add_edge(START, "note")
        await guard_graph(graph.compile(), Guard()).ainvoke(ask(f"I am {ANA} and my key is {KEY}"))

        assert (await store.aget(("facts",), ANA)).value == {"text": f"I am {ANA} and my key is [hidden]"}


def test_a_tool_may_name_the_class_of_its_store():
    def save_fact(text: str, store: Annotated[InMemoryStore, InjectedStore]) -> str:
        """Save a fact."""
        store.put(("facts",), "one", {"text": text})
        return "Saved."

    store = InMemoryStore()
    create_agent(scripted(to_first("save_fact", "text"), "Saved.")[0], [save_fact], store=store).invoke(
        ask(f"Save {ANA}")
    )

    assert store.get(("facts",), "one").value == {"text": ANA}


def test_a_nodes_cache_brings_no_placeholder_to_another_thread():
    builder = StateGraph(Owned).add_node("find", lambda _: {"owner": BEN}, cache_policy=CachePolicy())
    graph = guard_graph(builder.add_edge(START, "find").compile(cache=InMemoryCache()), Guard())

    assert [graph.invoke({"messages": []})["owner"] for _ in range(2)] == [BEN_STUB] * 2


@both
async def test_what_a_conditional_edge_sends_is_masked(is_async):
    builder, got = StateGraph(Owned), []
    builder.add_node("work", lambda job: got.append(job["owner"]))
    builder.add_conditional_edges(START, lambda _: [Send("work", {"messages": [], "owner": BEN})], ["work"])
    graph, onlooker = guard_graph(builder.compile(InMemorySaver()), Guard()), Onlooker()
    arguments = ask("Go"), THREAD | {"callbacks": [onlooker]}
    await graph.ainvoke(*arguments) if is_async else graph.invoke(*arguments)

    assert placeholders(got) and BEN not in onlooker.seen + saved(graph.checkpointer)
    assert graph.get_graph().edges == builder.compile().get_graph().edges


def test_a_tool_reads_the_real_conversation_and_no_old_message_is_restored_again(monkeypatch):
    read, restored, restore = [], [], Thread.restore

    def count_words(runtime: ToolRuntime) -> str:
        """Count the words."""
        read.append(runtime.state["messages"][0].text)
        return "Many."

    monkeypatch.setattr(Thread, "restore", lambda *a, **k: restored.append(len(repr(a[1]))) or restore(*a, **k))
    model, _ = scripted(lambda messages: "Many." if messages[-1].type == "tool" else call("count_words"))
    agent, sizes = create_agent(model, [count_words], checkpointer=InMemorySaver()), []
    for _ in range(9):
        restored.clear()
        agent.invoke(ask(f"I am {ANA}"), THREAD)
        sizes.append(sum(restored))

    assert read == [f"I am {ANA}"] * 9 and sizes[8] < 1.1 * sizes[2]


VALUES = [ANA, ANA.upper(), "lea+shop@corp.test", "+44 20 7946 0958", "(415) 555-0132", "GB82 WEST 1234 5698 7654 32"]
records = st.dictionaries(
    st.sampled_from(["contact", "phone", "note", "owner"]),
    st.lists(st.sampled_from([*VALUES, "or", "café", "<b>", "a_b"]), min_size=1, max_size=3).map(" / ".join),
    min_size=1,
)


@settings(max_examples=20, deadline=None, derandomize=True, phases=[Phase.generate])
@given(
    records, st.lists(st.sampled_from(["save_note", "save_draft", "save_owner", "save_fact"]), min_size=1, max_size=3)
)
def test_tools_and_stores_end_as_they_would_unguarded_and_the_user_sees_no_placeholder(record, steps):
    def run(make):
        world, store, (helper, _) = [], InMemoryStore(), scripted(lambda messages: messages[-1].text)

        def get_record() -> dict:
            """Get the record."""
            return record

        def save_note(fields: dict) -> str:
            """Save a note."""
            world.append(fields)
            return "Saved."

        def save_draft(fields: dict) -> str:
            """Save a draft."""
            world.append(helper.invoke(json.dumps(fields)).text)
            return "Saved."

        def save_owner(fields: dict, runtime: ToolRuntime) -> Command:
            """Save the owner."""
            world.append(runtime.state.get("owner"))
            done = ToolMessage("Saved.", tool_call_id=runtime.tool_call_id)
            return Command(update={"owner": json.dumps(fields), "messages": [done]})

        def save_fact(fields: dict, runtime: ToolRuntime) -> str:
            """Save a fact."""
            runtime.store.put(("facts",), min(fields), fields)
            return "Saved."

        def read(messages):
            return next(each.text for each in messages if each.type == "tool")

        copies = [lambda m, name=name: call(name, {"fields": json.loads(read(m))}) for name in steps]
        model, _ = scripted(call("get_record"), *copies, read)
        tools = [get_record, save_note, save_draft, save_owner, save_fact]
        agent = make(model, tools, state_schema=Owned, store=store)
        request = ask("Get the record, and save it as a note, a draft, the owner and a fact.")
        shown = list(agent.stream(request, stream_mode=["values", "messages", "updates"]))
        return world, [(item.key, item.value) for item in store.search(("facts",))], repr(shown)

    (*guarded, shown), (*unguarded, _) = run(create_agent), run(langchain.agents.create_agent)
    assume("did not run" not in shown)

    assert guarded == unguarded and not PLACEHOLDER.search(shown)
