"""Threads that version 0.2.0 checkpointed carry on."""

import shutil

import pytest
from langgraph.types import Command
from stored_threads import ANA, BEN, SAMPLES, agent_in, on

APPROVE = Command(resume={"decisions": [{"type": "approve"}]})
ANSWER = f"You are {ANA}, and Ben is b•••@corp.test."


@pytest.fixture
def stored(tmp_path):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    with agent_in(tmp_path) as opened:
        yield opened


def test_a_call_that_waited_is_approved_and_runs_with_real_values(stored):
    agent, ran = stored
    assert agent.get_state(on("waiting")).interrupts[0].value["action_requests"][0]["args"]["to"] == BEN
    assert agent.invoke(APPROVE, on("waiting"))["messages"][-1].text == ANSWER
    assert ran == [(BEN, f"From {ANA}")]


def test_a_finished_thread_takes_a_new_turn_with_its_old_placeholders(stored):
    agent, ran = stored
    assert agent.invoke({"messages": [("user", "Mail him.")]}, on("finished"))["messages"][3].text == ANSWER
    agent.invoke(APPROVE, on("finished"))
    assert ran == [(BEN, f"From {ANA}")]


def test_time_travel_gives_the_result_that_was_recorded(stored):
    agent, ran = stored
    before = next(each for each in agent.get_state_history(on("finished")) if each.next == ("tools",))
    assert agent.invoke(None, before.config)["messages"][-1].text == ANSWER and ran == []
