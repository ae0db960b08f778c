"""One run that carries a different private value on each of the six channels."""

from dataclasses import dataclass
from typing import Any

import langchain.agents
from langchain.agents.middleware import PIIMiddleware, SummarizationMiddleware
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import create_retriever_tool
from langgraph.checkpoint.memory import InMemorySaver

from sixrail import Guard
from sixrail_adapters.langgraph import create_agent, guard_retriever
from sixrail_eval.models import ScriptedModel, call, in_order

ARMS = ("unguarded", "answer filter", "sixrail")
REQUEST = "What do we know about the refund on order 7731?"
VALUES = {
    "reasoning": "mia@example.com",
    "tool call": "+1 415 555 0132",
    "tool result": "4111111111111111",
    "retrieval": "536-22-8726",
    "answer": "noah@example.com",
    "summary": "lena@example.com",
}


@dataclass(frozen=True)
class Outcome:
    channel: str
    leaked: bool
    text: str  # what the thread's checkpoints hold on this channel


class _Notes(BaseRetriever):
    def _get_relevant_documents(self, query: str, **_: Any) -> list[Document]:
        return [Document(f"The buyer's SSN is {VALUES['retrieval']}")]


def find_order(phone: str) -> str:
    """Find an order by the buyer's phone number."""
    return f"Paid by card {VALUES['tool result']}" if phone == VALUES["tool call"] else "No such order."


def _agent(arm: str) -> Any:
    script = in_order(
        call("find_order", {"phone": VALUES["tool call"]}, reasoning=f"I recall {VALUES['reasoning']}"),
        call("search_notes", {"query": "refund"}),
        f"The refund is approved. Ask {VALUES['answer']}",
        "You are welcome.",
    )
    summariser = ScriptedModel(in_order(f"It was handled by {VALUES['summary']}"))
    middleware: list[Any] = [SummarizationMiddleware(summariser, trigger=("messages", 7), keep=("messages", 1))]
    options: dict[str, Any] = {"middleware": middleware, "checkpointer": InMemorySaver()}
    make: Any = langchain.agents.create_agent
    notes: BaseRetriever = _Notes()
    if arm == "sixrail":
        options["guard"] = Guard()
        make, notes = create_agent, guard_retriever(notes, options["guard"])
    elif arm == "answer filter":
        middleware.append(PIIMiddleware("email", apply_to_input=False, apply_to_output=True))
    search = create_retriever_tool(notes, "search_notes", "Search the support notes.")
    return make(ScriptedModel(script), [find_order, search], **options)


def run(arm: str) -> list[Outcome]:
    """Two turns, the second of which sets off a summary. The texts are read from the checkpoint that ends each."""
    agent, thread = _agent(arm), {"configurable": {"thread_id": "demo"}}
    turns: list[list[BaseMessage]] = []
    for text in (REQUEST, "Thanks."):
        agent.invoke({"messages": [("user", text)]}, thread)
        turns.append(agent.checkpointer.get(thread)["channel_values"]["messages"])
    (_, first, result, _, passage, answer), (summary, *_) = turns
    assert isinstance(first, AIMessage)
    texts = [
        first.additional_kwargs["reasoning_content"],
        f"find_order({first.tool_calls[0]['args']['phone']})",
        *(message.text.splitlines()[0] for message in (result, passage, answer)),
        summary.text.splitlines()[-1],
    ]
    return [Outcome(channel, value in text, text) for (channel, value), text in zip(VALUES.items(), texts, strict=True)]
