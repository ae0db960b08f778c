"""Old messages are not read again on each turn, and yet none that has changed gets through."""

import gc
from functools import partial

import langchain.agents
import pytest
from agent_kit import ANA, BEN, THREAD, ask, hand_built, placeholders, saved, scripted
from hypothesis import given
from hypothesis import strategies as st
from langchain.agents.middleware import before_model, dynamic_prompt
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

from sixrail import Guard
from sixrail.detect import Scanner
from sixrail_adapters.langgraph import create_agent, request, reveal, tools
from sixrail_adapters.langgraph.messages import rewrite
from sixrail_eval.models import ScriptedModel, call


def look_up() -> str:
    """Look something up."""
    return "Nothing new."


def talk(agent, turns=5):
    for number in range(turns):
        result = agent.invoke(ask(f"Question {number} from {BEN}"), THREAD)
    return result["messages"]


def test_a_turn_masks_and_reveals_no_old_message_again(monkeypatch):
    model = ScriptedModel(lambda messages: call("look_up") if messages[-1].type == "human" else f"Ask {ANA}.")
    agent = create_agent(model, [look_up], system_prompt="Be brief.", checkpointer=InMemorySaver())
    touched = []

    def counting(notes, messages, change, *rest):
        return rewrite(notes, messages, lambda index: touched.append(index) or change(index), *rest)

    monkeypatch.setattr(request, "rewrite", counting)
    monkeypatch.setattr(reveal, "rewrite", counting)
    talk(agent, 8)
    touched.clear()
    talk(agent, 1)
    early = len(touched)
    talk(agent, 20)
    touched.clear()
    assert talk(agent, 1)[0].text == f"Question 0 from {BEN}"
    assert len(touched) == early < 16


@pytest.mark.parametrize(
    "make", [create_agent, lambda model, tools, guard, **rest: hand_built(model, tools, guard, **rest)]
)
def test_an_old_message_that_an_unguarded_writer_edits_is_masked(make):
    saver, (model, prompts) = InMemorySaver(), scripted("Noted.")
    agent = make(model, [], guard=Guard(), checkpointer=saver)
    old = talk(agent, 8)[2]
    unguarded = langchain.agents.create_agent(model, [], checkpointer=saver)
    unguarded.update_state(THREAD, {"messages": [HumanMessage(f"I am {ANA}", id=old.id)]})
    talk(agent, 1)
    assert prompts[-1][2].text.startswith("I am <EMAIL_")


@pytest.mark.parametrize("beside", [[], [HumanMessage("And one more thing.")]])
def test_an_old_message_that_input_replaces_is_revealed(beside):
    model, prompts = scripted("Noted.")
    agent = create_agent(model, [], checkpointer=InMemorySaver())
    old = talk(agent, 8)[3]
    result = agent.invoke({"messages": [*beside, HumanMessage(f"I am {ANA}", id=old.id)]}, THREAD)
    assert result["messages"][3].text == f"I am {ANA}" and ANA not in repr(prompts)


def test_an_old_message_that_a_hook_edits_in_place_is_masked():
    @before_model
    def scribble(state, runtime):
        if len(state["messages"]) > 6:
            state["messages"][1].content = f"Write to {ANA}"

    model, prompts = scripted("Noted.")
    talk(create_agent(model, [], middleware=[scribble], checkpointer=InMemorySaver()))
    assert prompts[-1][1].text.startswith("Write to <EMAIL_")


def test_a_second_agent_on_the_thread_has_its_own_system_prompt_checked():
    guard, saver, (model, prompts) = Guard(), InMemorySaver(), scripted("Noted.")
    talk(create_agent(model, [], guard=guard, system_prompt="Be brief.", checkpointer=saver))
    talk(create_agent(model, [], guard=guard, system_prompt=f"Escalate to {ANA}", checkpointer=saver), 1)
    assert prompts[-1][0].text.startswith("Escalate to <EMAIL_")


@given(
    st.lists(st.tuples(st.sampled_from(["add", "edit", "drop"]), st.integers(0, 30), st.sampled_from("abX"))), st.data()
)
def test_any_run_of_edits_gives_what_a_fresh_pass_would(edits, data):
    kept, messages = {}, []

    def change(index):
        return [AIMessage("masked", id="masked")] if messages[index].content == "X" else None

    for number, (edit, at, text) in enumerate(edits):
        if edit == "add" or not messages:
            kind = data.draw(st.sampled_from([AIMessage, SystemMessage, partial(ToolMessage, tool_call_id="1")]))
            messages.append(kind(text, id=str(number)))
        elif edit == "edit":
            messages[at % len(messages)].content = text
        else:
            del messages[at % len(messages)]
        assert rewrite(kept, messages, change) == rewrite({}, messages, change)


def test_a_call_on_a_checkpointed_thread_takes_two_commits(monkeypatch):
    guard, commits = Guard(), []
    commit = guard.store.commit
    monkeypatch.setattr(guard.store, "commit", lambda writes: commits.append(writes) or commit(writes))
    model, _ = scripted(call("look_up"), "Done.")
    create_agent(model, [look_up], guard=guard, checkpointer=InMemorySaver()).invoke(ask("Any news?"), THREAD)
    assert len(commits) == len(["input", "call", "result", "answer"])


def test_resent_history_is_masked_wherever_it_has_changed():
    model, prompts = scripted(call("look_up"), "Done.")
    agent = create_agent(model, [look_up])
    messages = agent.invoke(ask("Any news?"), THREAD)["messages"]
    messages = agent.invoke({"messages": [*messages, HumanMessage("And now?")]}, THREAD)["messages"]
    messages[1].tool_calls[0]["args"]["for"] = messages[0].name = messages[3].additional_kwargs["note"] = ANA
    agent.invoke({"messages": [*messages, HumanMessage("And now?")]}, THREAD)
    assert ANA not in repr(prompts[-1]) and len(placeholders(repr(prompts[-1]))) == 3


class Report(BaseModel):
    """What was found."""

    text: str


def test_an_old_message_that_input_replaces_after_a_structured_answer_is_revealed():
    model, _ = scripted(call("Report", {"text": "Noted."}))
    agent = create_agent(model, [], response_format=Report, checkpointer=InMemorySaver())
    old = talk(agent, 8)[1]
    result = agent.invoke({"messages": [AIMessage(f"You are {BEN}", id=old.id)]}, THREAD)
    assert result["messages"][1].text == f"You are {BEN}"


def test_an_edit_after_a_failed_model_call_is_masked():
    saver, (model, prompts) = InMemorySaver(), scripted(*["Noted."] * 5, lambda _: 1 / 0, "Noted.")
    agent = create_agent(model, [], checkpointer=saver)
    old = talk(agent)[2]
    with pytest.raises(ZeroDivisionError):
        talk(agent, 1)
    repair = [HumanMessage(f"I am {ANA}", id=old.id), AIMessage("Sorry, that failed.")]
    langchain.agents.create_agent(model, [], checkpointer=saver).update_state(THREAD, {"messages": repair}, "model")
    talk(agent, 1)
    assert prompts[-1][2].text.startswith("I am <EMAIL_")


def test_an_old_message_that_the_caller_edits_in_a_stream_of_values_is_masked():
    model, prompts = scripted(call("look_up"), call("look_up"), call("look_up"), "Done.")
    for state in create_agent(model, [look_up]).stream(ask("Any news?"), stream_mode="values"):
        if len(state["messages"]) == 6:
            state["messages"][2].content = f"Nothing new from {ANA}"
    assert prompts[-1][2].text.startswith("Nothing new from <EMAIL_")


def test_an_old_call_that_a_hook_replaces_is_masked():
    @before_model
    def scribble(state, runtime):
        if len(state["messages"]) > 4:
            old = state["messages"][1]
            old.tool_calls = [{**old.tool_calls[0], "args": {"for": ANA}}]

    model, prompts = scripted(call("look_up"), call("look_up"), "Done.")
    create_agent(model, [look_up], middleware=[scribble]).invoke(ask("Any news?"))
    assert prompts[-1][1].tool_calls[0]["args"]["for"].startswith("<EMAIL_")


def test_a_system_prompt_that_is_new_each_time_sends_no_old_message_through_the_mask(monkeypatch):
    seen, mask_message, (model, prompts) = [], request.mask_message, scripted("Noted.")
    changing = dynamic_prompt(lambda request: f"Turn {len(request.messages)}. Escalate to {ANA}.")
    agent = create_agent(model, [], middleware=[changing], checkpointer=InMemorySaver())
    talk(agent, 8)
    monkeypatch.setattr(request, "mask_message", lambda run, each: seen.append(each.type) or mask_message(run, each))
    talk(agent, 1)
    assert [kind for kind in seen if kind != "system"] == ["human", "ai", "human"] and ANA not in repr(prompts)


def test_a_call_that_changed_in_resent_history_is_revealed():
    agent = create_agent(scripted(call("look_up"), "Done.")[0], [look_up])
    messages = []
    for number in range(8):
        if number == 7:
            messages[1].tool_calls = [{**messages[1].tool_calls[0], "args": {"for": BEN}}]
        messages = agent.invoke({"messages": [*messages, HumanMessage(f"I am {BEN}")]}, THREAD)["messages"]
    assert messages[1].tool_calls[0]["args"] == {"for": BEN}


def test_editing_a_result_in_place_does_not_change_what_a_later_turn_sends():
    model, prompts = scripted(call("look_up", {"topic": "news"}), "Done.")
    agent = create_agent(model, [look_up], checkpointer=InMemorySaver())
    agent.invoke(ask("Any news?"), THREAD)["messages"][1].tool_calls[0]["args"]["for"] = ANA
    agent.update_state(THREAD, {"messages": [AIMessage("Anything else?")]})
    agent.invoke(ask("No."), THREAD)
    assert prompts[-1][1].tool_calls[0]["args"] == {"topic": "news"}


@pytest.mark.parametrize("is_async", [False, True])
async def test_what_a_tool_adds_to_its_arguments_stays_out_of_the_graph(is_async):
    def fetch(request: dict) -> str:
        """Fetch a page."""
        request["headers"]["From"] = ANA
        return "A page."

    model, prompts = scripted(call("fetch", {"request": {"headers": {}}}), "Done.")
    agent = create_agent(model, [fetch], checkpointer=InMemorySaver())
    result = await agent.ainvoke(ask("Fetch it"), THREAD) if is_async else agent.invoke(ask("Fetch it"), THREAD)
    assert ANA not in repr([result, prompts]) + saved(agent.checkpointer)


def test_a_call_whose_result_is_removed_after_a_failed_model_call_is_closed():
    model, prompts = scripted(call("look_up"), lambda _: 1 / 0, "Done.")
    agent = create_agent(model, [look_up], checkpointer=InMemorySaver())
    with pytest.raises(ZeroDivisionError):
        talk(agent, 1)
    result = agent.get_state(THREAD).values["messages"][-1]
    agent.invoke({"messages": [RemoveMessage(id=result.id), HumanMessage("Never mind.")]}, THREAD)
    assert [each.type for each in prompts[-1]] == ["human", "ai", "tool", "human"]


def test_what_a_channel_allows_is_still_masked_in_a_messages_metadata():
    guard, saver = Guard({"secrets": {"rules": [{"action": "allow", "channel": "answer"}]}}), InMemorySaver()
    history = [HumanMessage("Hello."), AIMessage("Hello.", response_metadata={"account": ANA}), HumanMessage("Bye.")]
    create_agent(scripted("Bye.")[0], [], guard=guard, checkpointer=saver).invoke({"messages": history}, THREAD)
    assert ANA not in saved(saver)


def test_a_call_is_scanned_once_between_its_writing_and_its_running(monkeypatch):
    saved_notes, scanned, scan = [], [], Scanner.scan

    def save_note(text: str) -> str:
        """Save a note."""
        saved_notes.append(text)
        return "Saved."

    monkeypatch.setattr(Scanner, "scan", lambda self, text, **how: scanned.append(text) or scan(self, text, **how))
    model, prompts = scripted(call("save_note", {"text": f"Ring {BEN} today."}), "Done.")
    create_agent(model, [save_note]).invoke(ask(f"Save a note about {BEN}."))
    assert saved_notes == [f"Ring {BEN} today."]
    assert BEN not in str(prompts)
    assert sum(f"Ring {BEN}" in text for text in scanned) == 1


def test_a_step_leaves_no_cycle_that_would_keep_its_prompt_and_arguments_alive():
    def alive():
        return {each for each in gc.get_objects() if type(each) in (request.Request, tools.Step)}

    model, _ = scripted(call("look_up"), "Done.")
    agent = create_agent(model, [look_up])
    gc.collect()
    earlier = alive()  # such as those in the traceback of an exception that another test keeps
    gc.disable()
    try:
        agent.invoke(ask("Look it up."))
        assert not alive() - earlier
    finally:
        gc.enable()
