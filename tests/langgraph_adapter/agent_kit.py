"""Models, graphs and onlookers that the LangGraph tests share."""

import re

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from sixrail.conversation import EXPLANATION
from sixrail_adapters.langgraph import guard_graph, guard_model, guard_tools
from sixrail_eval.models import ScriptedModel, in_order

ANA, BEN = "ana.lima@corp.test", "ben.okoro@corp.test"
KEY = "sk-proj-Zx81hQm4Tt9vLr2Kc7Wd0PaYb5NsE3uFj6Hg"
BEN_STUB = "b•••@corp.test"
THREAD = {"configurable": {"thread_id": "t"}}


def scripted(*replies, chunk_size=5, kind=ScriptedModel):
    """A model that gives these replies in order, and the prompts that it has been sent, less the explanation."""
    prompts, script = [], in_order(*replies)

    def reply(messages):
        prompts.append([each for each in messages if each.content != EXPLANATION])
        assert len(prompts) < 200, "the agent does not stop"
        return script(messages)

    return kind(reply, chunk_size=chunk_size), prompts


def ask(text):
    return {"messages": [{"role": "user", "content": text}]}


def answer(result):
    return result["messages"][-1].text


def placeholders(text, kind="EMAIL"):
    return re.findall(rf"<{kind}_[\w@.-]+>", str(text))


def is_masked(text):
    """Whether an address shows in it as a placeholder, or as the stub that a user reads."""
    return bool(placeholders(text)) or "•••@" in str(text)


def calls(*pairs):
    """One reply with several calls."""
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": None} for name, args in pairs])


def mailer():
    """A tool that sends mail, and the list of those it has written to."""
    sent = []

    def send_email(to: str, body: str = "") -> str:
        """Send an email."""
        sent.append(to)
        return "Sent."

    return send_email, sent


def hand_built(model, tools, guard=None, **options):
    if guard:
        model, tools = guard_model(model, guard), guard_tools(tools, guard)
    model = model.bind_tools(tools)
    builder = StateGraph(MessagesState)
    builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    builder.add_node("tools", ToolNode(tools))
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", tools_condition)
    builder.add_edge("tools", "model")
    graph = builder.compile(**options)
    return guard_graph(graph, guard) if guard else graph


def saved(checkpointer):
    """All that a checkpointer holds, as text."""
    return repr([(each.checkpoint, each.metadata, each.pending_writes) for each in checkpointer.list(None)])


class Onlooker(BaseCallbackHandler):
    """Keeps every report, and the streamed tokens joined."""

    def __init__(self):
        self.reports, self.tokens = [], []

    def __getattribute__(self, name):
        if not name.startswith("on_"):
            return super().__getattribute__(name)

        def note(*args, **kwargs):
            self.reports.append(repr((name, args, kwargs)) + "".join(map(str, args)))
            if name == "on_llm_new_token":
                self.tokens.append(kwargs["chunk"].message)

        return note

    @property
    def seen(self):
        return "".join(self.reports) + joined(self.tokens)


def joined(chunks):
    """Each of the things that stream in pieces, put together."""
    text = "".join(chunk.text for chunk in chunks)
    thoughts = "".join(chunk.additional_kwargs.get("reasoning_content", "") for chunk in chunks)
    arguments = "".join(part["args"] or "" for chunk in chunks for part in getattr(chunk, "tool_call_chunks", ()))
    return f"{text} {thoughts} {arguments}"
