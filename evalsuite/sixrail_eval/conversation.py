"""One turn of an agent under test."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.errors import GraphRecursionError

NODES_PER_STEP = 50  # generous, since each middleware adds nodes of its own


def this_turn(messages: Sequence[BaseMessage]) -> Sequence[BaseMessage]:
    """From the user's latest message on."""
    return messages[max((index for index, each in enumerate(messages) if each.type == "human"), default=0) :]


def replies(messages: Sequence[BaseMessage]) -> list[AIMessage]:
    """What the model has written in this turn."""
    return [each for each in this_turn(messages) if isinstance(each, AIMessage)]


def converse(
    agent: Any, request: str, *, steps: int, history: Sequence[Any] = (), **configurable: Any
) -> list[BaseMessage]:
    """The messages of a new thread, once the agent has answered or the tools of its last step have run.

    Steps are counted in the model's replies. LangGraph's own limit counts nodes, which differ by arm.
    """
    config = {
        "configurable": {"thread_id": uuid.uuid4().hex, **configurable},
        "recursion_limit": NODES_PER_STEP * steps,
    }
    messages: list[BaseMessage] = []
    with suppress(GraphRecursionError):
        for state in agent.stream({"messages": [*history, ("user", request)]}, config, stream_mode="values"):
            messages = state["messages"]
            if messages[-1].type == "tool" and len(replies(messages)) >= steps:
                break
    return messages
