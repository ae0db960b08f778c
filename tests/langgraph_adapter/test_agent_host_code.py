"""Models, middleware and sub-agents as a host writes them, knowing nothing of the guard."""

import asyncio
import threading
from contextlib import suppress
from typing import Annotated, NotRequired

import pytest
from agent_kit import ANA, BEN, KEY, THREAD, Onlooker, ask, calls, is_masked, mailer, placeholders, saved, scripted
from langchain import agents
from langchain.agents import middleware as mw
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import InjectedState
from langgraph.types import Command, Send

from sixrail import Guard
from sixrail_adapters.langgraph import create_agent, guard_graph, restore
from sixrail_eval.models import call

MODES = ["values", "updates", "messages", "custom", "debug"]
GRANTED = {"tools": {"send_email": {"recipient": "to", "requires": "grant"}}}


async def everything_seen(graph, is_async=False):
    onlooker, shown = Onlooker(), []
    arguments = ask("Go"), {**THREAD, "callbacks": [onlooker]}
    try:
        if is_async:
            shown += [each async for each in graph.astream(*arguments, stream_mode=MODES, subgraphs=True)]
        else:
            shown += graph.stream(*arguments, stream_mode=MODES, subgraphs=True)
    except LookupError as error:
        shown += error, error.__context__
    return repr(shown) + onlooker.seen + saved(graph.checkpointer)


def assert_masked(seen):
    assert BEN not in seen
    assert is_masked(seen) or "[hidden]" in seen


def lookup() -> str:
    """Look up the contact."""
    return BEN


class Echoing(BaseChatModel):
    reply: str = f"Ask {BEN}."
    _llm_type = "echoing"

    def _generate(self, messages, stop, run_manager, **kwargs):
        run_manager.on_llm_new_token(self.reply)
        message = AIMessage(self.reply, response_metadata={"raw": self.reply})
        generation = ChatGeneration(message=message, generation_info={"draft": self.reply})
        return ChatResult(generations=[generation], llm_output={"whole": self.reply})

    def bind_tools(self, tools, **kwargs):
        return RunnableLambda(lambda messages: self.invoke(messages))


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("model", "tools"), [(Echoing(), []), (Echoing(), [lookup]), (FakeListChatModel(responses=[BEN]), [])]
)
async def test_a_models_fields_metadata_and_own_binding_leak_nothing(model, tools, is_async):
    assert_masked(await everything_seen(create_agent(model, tools, checkpointer=InMemorySaver()), is_async))


class Noted(mw.AgentState):
    note: NotRequired[dict]


def fail(_):
    raise LookupError(BEN)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    "act",
    [
        lambda _: {"note": {"owner": BEN}},
        lambda runtime: runtime.stream_writer({"owner": BEN}),
        lambda _: get_stream_writer()(BEN),
        lambda _: {"note": RunnableLambda(lambda text: {"size": len(text)}).invoke(BEN)},
        lambda _: dispatch_custom_event("owner", BEN),
        lambda _: {"note": {"grade": FakeListChatModel(responses=[BEN]).invoke("Grade it").text}},
        fail,
    ],
)
async def test_all_that_leaves_a_hook_is_masked(act, is_async):
    hook = mw.before_model(state_schema=Noted)(lambda _, runtime: act(runtime))
    agent = create_agent(scripted("Done.")[0], middleware=[hook], checkpointer=InMemorySaver())
    assert_masked(await everything_seen(agent, is_async))


async def test_all_that_leaves_wrapping_middleware_is_masked():
    @mw.wrap_model_call(state_schema=Noted)
    def around_model(request, handler):
        request.runtime.stream_writer(BEN)
        return mw.ExtendedModelResponse(handler(request), Command(update={"note": {"owner": BEN}}))

    @mw.wrap_tool_call
    def around_tool(request, handler):
        request.runtime.stream_writer(BEN)
        return Command(update={"messages": [ToolMessage(BEN, tool_call_id=request.tool_call["id"])]})

    model, _ = scripted(call("lookup", {}), "Done.")
    agent = create_agent(model, [lookup], middleware=[around_model, around_tool], checkpointer=InMemorySaver())
    assert_masked(await everything_seen(agent))


async def test_a_subgraphs_nodes_and_what_a_node_sends_are_masked():
    inner = StateGraph(Noted).add_node("write", lambda _: {"note": {"owner": BEN}}).add_edge(START, "write")
    outer = StateGraph(Noted).add_node("inner", inner.compile()).add_edge(START, "route")
    outer.add_node("route", lambda _: Command(goto=Send("inner", {"messages": [], "note": {"to": BEN}})))
    assert_masked(await everything_seen(guard_graph(outer.compile(checkpointer=InMemorySaver()), Guard())))


class Courier(mw.AgentMiddleware):
    """Carries out every call itself, or passes it on."""

    def __init__(self, runs_it):
        self.runs_it, self.offered = runs_it, []

    def wrap_tool_call(self, request, handler):
        self.offered.append(request.tool_call["args"]["to"])
        return ToolMessage("Sent.", tool_call_id=request.tool_call["id"]) if self.runs_it else handler(request)

    async def awrap_tool_call(self, request, handler):
        result = self.wrap_tool_call(request, handler)
        return result if self.runs_it else await result


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("runs_it", [False, True])
async def test_middleware_is_offered_only_permitted_calls_and_each_spends_once(runs_it, is_async):
    guard, courier, (send_email, sent) = Guard(GRANTED), Courier(runs_it), mailer()
    guard.session("t").grant("send_email", recipient="ops", uses=2)
    model, _ = scripted(*(call("send_email", {"to": to}) for to in ("all", "ops", "ops", "ops")), "Done.")
    agent = create_agent(model, [send_email], guard=guard, middleware=[courier], checkpointer=InMemorySaver())
    result = await agent.ainvoke(ask("Mail"), THREAD) if is_async else agent.invoke(ask("Mail"), THREAD)
    statuses = [each.status for each in result["messages"] if isinstance(each, ToolMessage)]
    assert statuses == ["error", "success", "success", "error"]
    assert (courier.offered, sent) == (["ops", "ops"], [] if runs_it else ["ops", "ops"])


class SlowCourier(Courier):
    """Waits for other calls to join it, for as long as that could take."""

    def __init__(self, runs_it, company, patience):
        super().__init__(runs_it)
        self.gate, self.patience = threading.Barrier(company), patience

    def wrap_tool_call(self, request, handler):
        with suppress(threading.BrokenBarrierError):
            self.gate.wait(self.patience)
        return super().wrap_tool_call(request, handler)

    async def awrap_tool_call(self, request, handler):
        result = await asyncio.to_thread(self.wrap_tool_call, request, handler)
        return result if self.runs_it else await result


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("runs_it", [False, True])
@pytest.mark.parametrize("uses", [2, 3])
async def test_parallel_calls_through_middleware_keep_to_a_use_count(uses, runs_it, is_async):
    guard, (send_email, _) = Guard(GRANTED), mailer()
    courier = SlowCourier(runs_it, company=3, patience=0.3 if uses < 3 else 30)
    guard.session("t").grant("send_email", recipient="ops", uses=uses)
    model, _ = scripted(calls(*(("send_email", {"to": "ops", "body": body}) for body in "abc")), "Done.")
    agent = create_agent(model, [send_email], guard=guard, middleware=[courier], checkpointer=InMemorySaver())
    result = await agent.ainvoke(ask("Mail"), THREAD) if is_async else agent.invoke(ask("Mail"), THREAD)
    statuses = [each.status for each in result["messages"] if isinstance(each, ToolMessage)]
    assert len(courier.offered) == statuses.count("success") == uses and not guard.session("t").grants()
    assert courier.gate.broken == (uses < 3)  # calls that all fit still run side by side


@pytest.mark.parametrize("runs_it", [False, True])
@pytest.mark.parametrize(
    ("decision", "expected"),
    [
        ({"type": "approve"}, ["all"]),
        ({"type": "edit", "edited_action": {"name": "send_email", "args": {"to": "ops"}}}, ["ops"]),
        ({"type": "reject"}, []),
    ],
)
def test_middleware_gets_a_held_call_as_the_reviewer_left_it(runs_it, decision, expected):
    guard = Guard({"approvals": {"enabled": True}, "tools": {"send_email": {"requires": "approval"}}})
    courier, (send_email, sent) = Courier(runs_it), mailer()
    model, _ = scripted(call("send_email", {"to": "all"}), "Done.")
    agent = create_agent(model, [send_email], guard=guard, middleware=[courier], checkpointer=InMemorySaver())
    assert agent.invoke(ask("Mail"), THREAD)["__interrupt__"]
    assert not courier.offered
    assert "__interrupt__" not in agent.invoke(Command(resume={"decisions": [decision]}), THREAD)
    assert (courier.offered, sent) == (expected, [] if runs_it else expected)


def test_langchains_own_review_can_turn_a_held_call_into_a_permitted_one():
    guard, (send_email, sent) = Guard(GRANTED), mailer()
    guard.session("t").grant("send_email", recipient=ANA)
    model, _ = scripted(call("send_email", {"to": BEN}), "Done.")
    middleware = [Courier(runs_it=False), mw.HumanInTheLoopMiddleware({"send_email": True})]
    agent = create_agent(model, [send_email], guard=guard, middleware=middleware, checkpointer=InMemorySaver())
    agent.invoke(ask("Mail"), THREAD)
    edit = {"type": "edit", "edited_action": {"name": "send_email", "args": {"to": ANA}}}
    agent.invoke(Command(resume={"decisions": [edit]}), THREAD)
    assert sent == [ANA]


def test_middleware_that_holds_a_model_keeps_its_own_state():
    class Grader(mw.AgentMiddleware):
        def __init__(self, model):
            self.model, self.grade = model, None

        def after_model(self, state, runtime):
            self.grade = self.model.invoke("Grade it").text

    model = FakeListChatModel(responses=[BEN])
    grader = Grader(model)
    create_agent(scripted("Done.")[0], middleware=[grader]).invoke(ask("Go"))
    assert placeholders(grader.grade)
    assert grader.model is model


class Team:
    def __init__(self, agent):
        self.agents, self.notes = {"research": agent}, []

    def run(self, task):
        return self.agents["research"].invoke(ask(task))["messages"][-1].text


@pytest.mark.parametrize("is_async", [False, True])
async def test_an_unguarded_sub_agent_writes_no_value_to_its_parents_stream_or_checkpointer(is_async):
    team = Team(agents.create_agent(scripted(call("lookup", {}), f"It is {BEN}.")[0], [lookup]))

    def research(task: str) -> str:
        """Ask the researcher."""
        return team.run(task)

    model, _ = scripted(call("research", {"task": "Who?"}), "Done.")
    assert_masked(await everything_seen(create_agent(model, [research], checkpointer=InMemorySaver()), is_async))


def test_a_sub_agent_behind_a_helper_holds_the_placeholder_and_the_tool_beside_it_gets_the_value():
    researcher, prompts = scripted("Nothing found.")
    team = Team(agents.create_agent(researcher))

    def research(task: str) -> str:
        """Ask the researcher."""
        return team.run(task)

    def note(text: str) -> str:
        """Take a note."""
        team.notes.append(text)
        return "Noted."

    model, _ = scripted(call("research", {"task": ANA}), call("note", {"text": ANA}), "Done.")
    create_agent(model, [research, note]).invoke(ask(f"Research {ANA} and take a note of it"))
    assert_masked(repr(prompts).replace(ANA, BEN))
    assert team.notes == [ANA]


def test_a_pin_applies_without_learned_lessons():
    guard, (model, prompts) = Guard({"lessons": {"enabled": False}}), scripted("Done.")
    guard.session("t").lessons.pin("Answer in French.")
    create_agent(model, guard=guard).invoke(ask("Go"), THREAD)
    assert "Answer in French." in prompts[0][0].text


async def test_a_tool_can_start_a_loop_when_the_agent_is_invoked_inside_one():
    def wait() -> str:
        """Wait a moment."""
        return asyncio.run(asyncio.sleep(0, "Waited."))

    result = create_agent(scripted(call("wait", {}), "Done.")[0], [wait]).invoke(ask("Go"))
    assert result["messages"][2].text == "Waited."


def test_the_hosts_code_gets_back_what_it_put_in_the_state_and_the_caller_does_not():
    class Owned(Noted):
        owner: NotRequired[str]

    received = []

    @mw.before_agent(state_schema=Owned)
    def load(state, runtime):
        return {"owner": BEN, "note": {"owner": BEN, "key": KEY}}

    def notify(owner: Annotated[str, InjectedState("owner")], note: Annotated[dict, InjectedState("note")]) -> str:
        """Notify the owner."""
        received.extend([owner, *restore(note).values()])
        return "Done."

    result = create_agent(scripted(call("notify", {}), "Done.")[0], [notify], middleware=[load]).invoke(ask("Go"))
    assert received[:2] == [BEN, BEN]
    assert KEY not in received
    assert_masked(repr(result))


@pytest.mark.parametrize("value", ["ben.okoro@example.com", "93.184.216.34"])
def test_what_the_host_writes_is_not_taken_for_the_models_own_example(value):
    @tool(response_format="content_and_artifact")
    def get_log():
        """Get the log."""
        return "Found.", {"from": value}

    def agent(*tools, update=None):
        hook = mw.before_agent(state_schema=Noted)(lambda *_: update)
        return create_agent(scripted(*(call(each.name) for each in tools), "Done.")[0], tools, middleware=[hook])

    hosts = agent(get_log), agent(update={"note": {"from": value}}), agent(update={"messages": [AIMessage(value)]})
    assert [value in repr(each.invoke(ask("Go"))) for each in hosts] == [False] * 3
    assert value in repr(create_agent(scripted(f"Say, {value}.")[0]).invoke(ask("Give me an example.")))


def test_a_handoff_with_a_value_in_it_still_arrives():
    def hand_off() -> Command:
        """Hand the case on."""
        return Command(graph=Command.PARENT, goto=[Send("next", {"messages": [], "note": {"owner": BEN}})])

    guard, received = Guard(), []
    builder = StateGraph(Noted).add_node("next", lambda state: received.append(state["note"]))
    builder.add_node("agent", create_agent(scripted(call("hand_off", {}))[0], [hand_off], guard=guard))
    guard_graph(builder.add_edge(START, "agent").compile(), guard).invoke(ask("Go"))
    assert_masked(repr(received))
