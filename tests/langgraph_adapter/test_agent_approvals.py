"""Held calls, reviewers, and the ways in which LangGraph runs a task again."""

import itertools

import pytest
from agent_kit import ANA, BEN, THREAD, answer, ask, calls, hand_built, mailer, saved, scripted
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, RetryPolicy, interrupt

from sixrail import ApprovalError, Guard
from sixrail_adapters.langgraph import create_agent, guard_graph, guard_model, guard_tools
from sixrail_eval.models import call

REVIEWED = {"approvals": {"enabled": True}, "tools": {"send_email": {"requires": "approval"}}}
GRANTED = {"tools": {"send_email": {"requires": "grant"}}}
APPROVE, REJECT = {"type": "approve"}, {"type": "reject", "message": "Not her."}
MAIL_ANA = call("send_email", {"to": ANA})

either = pytest.mark.parametrize("make", [create_agent, hand_built])


def decide(*decisions):
    return Command(resume={"decisions": list(decisions)})


def edit(name="send_email", **args):
    return {"type": "edit", "edited_action": {"name": name, "args": args}}


def reviewed(*replies, make=create_agent, policy=REVIEWED, tools=(), **guard_options):
    send_email, sent = mailer()
    model, prompts = scripted(*replies)
    agent = make(model, [send_email, *tools], guard=Guard(policy, **guard_options), checkpointer=InMemorySaver())
    return agent, sent, prompts


@either
async def test_a_held_call_interrupts_and_runs_once_approved(make):
    agent, sent, _ = reviewed(MAIL_ANA, "Sent.", make=make)
    (held,) = (await agent.ainvoke(ask("Mail Ana"), THREAD))["__interrupt__"]
    (request,), (review,) = held.value["action_requests"], held.value["review_configs"]
    (pending,) = agent.guard.session("t").pending()

    assert sent == [] and request["name"] == "send_email" and request["args"]["to"] in request["description"]
    assert review["allowed_decisions"] == ["approve", "edit", "reject"]
    assert (pending.id, pending.arguments) == (held.value["approval"], {"to": ANA})
    assert answer(await agent.ainvoke(decide(APPROVE), THREAD)) == "Sent."
    assert sent == [ANA] and ANA not in saved(agent.checkpointer)


@either
def test_an_approval_does_not_carry_over_from_an_edit(make):
    agent, sent, prompts = reviewed(MAIL_ANA, MAIL_ANA, "Done.", make=make)
    agent.invoke(ask("Mail Ana"), THREAD)
    result = agent.invoke(decide(edit(to=BEN)), THREAD)

    assert sent == [BEN] and len(result["__interrupt__"]) == 1
    assert "reviewer edited" in prompts[1][-1].text and BEN not in saved(agent.checkpointer) + repr(prompts)


def test_a_reviewer_can_choose_another_tool():
    drafts = []

    def save_draft(to: str) -> str:
        """Save a draft."""
        drafts.append(to)
        return "Saved."

    agent, sent, _ = reviewed(MAIL_ANA, "Saved.", tools=[save_draft])
    (held,) = agent.invoke(ask("Mail Ana"), THREAD)["__interrupt__"]
    agent.invoke(decide(edit("save_draft", **held.value["action_requests"][0]["args"])), THREAD)

    assert (sent, drafts) == ([], [ANA])


@either
def test_a_rejection_holds_when_the_call_is_reworded(make):
    agent, sent, prompts = reviewed(MAIL_ANA, call("send_email", {"to": ANA, "body": "Hi"}), "I could not.", make=make)
    agent.invoke(ask("Mail Ana"), THREAD)
    result = agent.invoke(decide(REJECT), THREAD)

    assert sent == [] and "__interrupt__" not in result
    assert "Not her." in prompts[1][-1].text and "rejected" in prompts[2][-1].text


@either
async def test_each_parallel_call_gets_its_own_answer_and_a_finished_one_does_not_run_again(make):
    looked = []

    def get_time() -> str:
        """Get the time."""
        looked.append(1)
        return "Noon."

    both = calls(("get_time", {}), ("send_email", {"to": ANA}), ("send_email", {"to": BEN}))
    agent, sent, prompts = reviewed(both, "Done.", make=make, tools=[get_time])
    result = await agent.ainvoke(ask("Mail both"), THREAD)
    while held := result.get("__interrupt__"):
        real = {each.id: each.arguments["to"] for each in agent.guard.session("t").pending()}
        decision = APPROVE if real[held[-1].value["approval"]] == BEN else REJECT
        result = await agent.ainvoke(Command(resume={held[-1].id: {"decisions": [decision]}}), THREAD)

    assert (sent, looked) == ([BEN], [1])
    assert [message.status for message in prompts[-1][-3:]] == ["success", "error", "success"]


def test_one_list_answers_several_held_calls_only_if_their_order_cannot_matter():
    agent, sent, _ = reviewed(calls(("send_email", {"to": ANA}), ("send_email", {"to": BEN})), "Done.")
    agent.invoke(ask(f"Mail {ANA} and {BEN}"), THREAD)
    with pytest.raises(ValueError, match="no fixed order"):
        agent.invoke(decide(REJECT, APPROVE), THREAD)
    agent.invoke(decide(APPROVE, APPROVE), THREAD)

    assert sorted(sent) == [ANA, BEN]


@pytest.mark.parametrize("resume", ["yes", True, {"decisions": []}, {"decisions": [{"type": "edit"}]}])
def test_an_answer_that_cannot_be_read_leaves_the_call_waiting(resume):
    agent, sent, _ = reviewed(MAIL_ANA, "Sent.")
    agent.invoke(ask("Mail Ana"), THREAD)
    with pytest.raises(ValueError, match="decisions"):
        agent.invoke(Command(resume=resume), THREAD)
    assert "__interrupt__" in agent.invoke(None, THREAD) and sent == []

    agent.invoke(decide(APPROVE), THREAD)
    assert sent == [ANA]


def test_the_host_can_answer_through_the_session():
    agent, sent, _ = reviewed(MAIL_ANA, "Sent.")
    (held,) = agent.invoke(ask("Mail Ana"), THREAD)["__interrupt__"]
    agent.guard.session("t").approve(held.value["approval"])

    assert answer(agent.invoke(None, THREAD)) == "Sent." and sent == [ANA]


def test_an_approval_that_comes_too_late_asks_again():
    now = [0.0]
    agent, sent, _ = reviewed(MAIL_ANA, "Sent.", clock=lambda: now[0])
    agent.invoke(ask("Mail Ana"), THREAD)
    now[0] += 2 * 86_400

    assert "__interrupt__" in agent.invoke(decide(APPROVE), THREAD) and sent == []
    assert "__interrupt__" in agent.invoke(None, THREAD) and sent == []
    agent.invoke(decide(APPROVE), THREAD)
    assert sent == [ANA]


def test_new_input_closes_the_call_that_waited():
    agent, sent, prompts = reviewed(MAIL_ANA, "As you wish.")
    agent.invoke(ask("Mail Ana"), THREAD)
    agent.invoke(ask("Never mind."), THREAD)

    assert sent == [] and [message.type for message in prompts[-1]] == ["human", "ai", "tool", "human"]


def test_without_approvals_a_hold_is_a_tool_error():
    agent, sent, prompts = reviewed(MAIL_ANA, "It needs approval.", policy={"tools": REVIEWED["tools"]})

    assert "__interrupt__" not in agent.invoke(ask("Mail Ana"), THREAD)
    assert sent == [] and prompts[1][-1].status == "error"


def test_a_sub_agents_held_call_reaches_the_reviewer():
    send_email, sent = mailer()
    clerk = create_agent(scripted(MAIL_ANA, "Sent.")[0], [send_email])

    def delegate(task: str) -> str:
        """Ask the clerk."""
        return answer(clerk.invoke(ask(task)))

    agent, _, _ = reviewed(call("delegate", {"task": "Mail Ana"}), "Done.", tools=[delegate])
    assert "__interrupt__" in agent.invoke(ask("Have the clerk mail Ana"), THREAD)
    assert answer(agent.invoke(decide(APPROVE), THREAD)) == "Done." and sent == [ANA]


def test_approvals_work_inside_an_unguarded_graph():
    send_email, sent = mailer()
    agent = create_agent(scripted(MAIL_ANA, "Sent.")[0], [send_email], guard=Guard(REVIEWED))
    graph = StateGraph(MessagesState).add_node("agent", agent).add_edge(START, "agent").compile(InMemorySaver())
    graph.invoke(ask("Mail Ana"), THREAD)

    assert answer(graph.invoke(decide(APPROVE), THREAD)) == "Sent." and sent == [ANA]


@either
def test_parallel_calls_spend_a_grant_no_more_often_than_it_allows(make):
    six = calls(*[("send_email", {"to": ANA, "body": str(n)}) for n in range(6)])
    agent, sent, _ = reviewed(six, "Some failed.", make=make, policy=GRANTED)
    agent.guard.session("t").grant("send_email", recipient=ANA, uses=3)
    agent.invoke(ask("Mail Ana"), THREAD)

    assert sent == [ANA] * 3


@either
def test_time_travel_replays_a_result_and_does_not_run_or_spend_again(make):
    agent, sent, prompts = reviewed(MAIL_ANA, "Sent.", make=make, policy=GRANTED)
    agent.guard.session("t").grant("send_email", recipient=ANA, uses=2)
    agent.invoke(ask("Mail Ana"), THREAD)
    agent.invoke(None, next(each for each in agent.get_state_history(THREAD) if each.next == ("tools",)).config)

    assert sent == [ANA] and len(prompts) == 3 and prompts[-1][-1].text == "Sent."
    assert len(agent.guard.session("t").grants()) == 1


def test_a_call_that_repeats_an_earlier_one_exactly_still_waits_and_runs():
    same = AIMessage("", tool_calls=[{"name": "send_email", "args": {"to": ANA}, "id": "call_0"}])
    agent, sent, _ = reviewed(same, "Sent.", same, "Sent.")
    for count in (1, 2):
        assert "__interrupt__" in agent.invoke(ask("Mail Ana"), THREAD)
        agent.invoke(decide(APPROVE), THREAD)
        assert sent == [ANA] * count


def test_a_tool_that_interrupts_spends_its_grant_once():
    paid = []

    def pay(to: str) -> str:
        """Pay someone."""
        if interrupt(f"Pay {to}?"):
            paid.append(to)
        return "Paid."

    policy = {"tools": {"pay": {"requires": "grant"}}}
    agent, _, _ = reviewed(call("pay", {"to": ANA}), "Paid.", policy=policy, tools=[pay])
    agent.guard.session("t").grant("pay")
    assert agent.invoke(ask("Pay Ana"), THREAD)["__interrupt__"][0].value == "Pay a•••@corp.test?"
    agent.invoke(Command(resume=True), THREAD)

    assert paid == [ANA] and ANA not in saved(agent.checkpointer)


@pytest.mark.parametrize(("decision", "expected"), [(APPROVE, [ANA]), (edit(to=BEN), [])])
def test_an_edit_in_langchains_own_review_is_authorised_at_the_tool(decision, expected):
    send_email, sent = mailer()
    guard = Guard(GRANTED)
    guard.session("t").grant("send_email", recipient=ANA)
    review = HumanInTheLoopMiddleware({"send_email": True})
    model, _ = scripted(MAIL_ANA, "Done.")
    agent = create_agent(model, [send_email], guard=guard, middleware=[review], checkpointer=InMemorySaver())
    agent.invoke(ask("Mail Ana"), THREAD)
    agent.invoke(decide(decision), THREAD)

    assert sent == expected and BEN not in saved(agent.checkpointer)


def graph_of(node, guard):
    builder = StateGraph(MessagesState).add_node("node", node).add_edge(START, "node")
    return guard_graph(builder.compile(checkpointer=InMemorySaver()), guard)


def test_a_nodes_own_call_runs_in_each_turn_that_makes_it_and_not_on_time_travel():
    guard, (send_email, sent) = Guard(), mailer()
    (tool,) = guard_tools([send_email], guard)

    def node(state):
        tool.invoke({"to": "before"})
        interrupt("Go on?")
        tool.invoke({"to": "after"})

    graph = graph_of(node, guard)
    for _ in range(2):
        graph.invoke(ask("Mail"), THREAD)
        graph.invoke(Command(resume="yes"), THREAD)
    assert sent == ["before", "after"] * 2
    graph.invoke(None, next(each for each in graph.get_state_history(THREAD) if each.next == ("node",)).config)
    assert sent == ["before", "after"] * 2


def test_a_node_that_repeats_a_call_gets_each_result_on_a_resume():
    guard, numbers, seen = Guard(), itertools.count(), []

    def get_status() -> str:
        """Get the status."""
        return str(next(numbers))

    def node(state):
        seen.extend(tool.invoke({}) for _ in range(2))
        interrupt("Go on?")
        seen.extend(tool.invoke({}) for _ in range(2))

    (tool,), graph = guard_tools([get_status], guard), graph_of(node, guard)
    graph.invoke(ask("Watch it"), THREAD)
    graph.invoke(Command(resume="yes"), THREAD)
    assert seen == ["0", "1", "0", "1", "2", "3"]


def test_a_nodes_own_call_needs_an_approval_in_each_turn():
    guard = Guard({"approvals": {"enabled": True}, "tools": {"send_email": {"requires": "approval"}}})
    send_email, sent = mailer()
    (tool,) = guard_tools([send_email], guard)
    graph = graph_of(lambda _: {"messages": [AIMessage(tool.invoke({"to": "ops"}))]}, guard)
    for turn in range(2):
        assert graph.invoke(ask("Mail"), THREAD)["__interrupt__"] and len(sent) == turn
        assert answer(graph.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)) == "Sent."
    assert sent == ["ops", "ops"]


def test_a_retry_of_a_tool_node_does_not_repeat_the_call_that_had_finished():
    guard, (send_email, sent), failures = Guard(), mailer(), [ConnectionError("No route.")]

    def get_status() -> str:
        """Get the status."""
        if failures:
            raise failures.pop()
        return "Up."

    model = guard_model(scripted(calls(("send_email", {"to": "ops"}), ("get_status", {})))[0], guard)
    builder = StateGraph(MessagesState).add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    retries = RetryPolicy(initial_interval=0, jitter=False)
    builder.add_node("tools", ToolNode(guard_tools([send_email, get_status], guard)), retry_policy=retries)
    graph = builder.add_edge(START, "model").add_edge("model", "tools").compile(checkpointer=InMemorySaver())
    result = guard_graph(graph, guard).invoke(ask("Mail ops"), THREAD)
    assert sent == ["ops"] and [each.text for each in result["messages"][2:]] == ["Sent.", "Up."]


def test_a_call_that_the_conversation_has_left_behind_leaves_the_reviewers_queue():
    agent, sent, _ = reviewed(MAIL_ANA, "As you wish.")
    (held,) = agent.invoke(ask("Mail Ana"), THREAD)["__interrupt__"]
    agent.invoke(ask("Are you still there?"), THREAD)

    assert agent.guard.session("t").pending() == [] == sent
    with pytest.raises(ApprovalError):
        agent.guard.session("t").approve(held.value["approval"])
