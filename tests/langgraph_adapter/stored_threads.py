"""An agent on SQLite files. Run under version 0.2.0, this wrote the two threads in `threads_v1`."""

import re
from contextlib import contextmanager
from pathlib import Path

from langchain_core.messages import AIMessage
from langgraph.checkpoint.sqlite import SqliteSaver

from sixrail import Guard
from sixrail.stores import open_store
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import ScriptedModel

ANA, BEN = "ana.lima@corp.test", "ben.okoro@corp.test"
SAMPLES = Path(__file__).with_name("threads_v1")
POLICY = {"approvals": {"enabled": True}, "tools": {"send_email": {"requires": "approval"}}}


def script(messages):
    def call(name, /, **arguments):
        return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call_{name}"}])

    tags, last = re.findall(r"<EMAIL_\w+>", repr(messages)), messages[-1]
    if last.type == "tool":
        return f"You are {tags[0]}, and Ben is {tags[1]}."
    if "Find" in last.text:
        return call("find_contact", name="Ben")
    return call("send_email", to=tags[1], body=f"From {ANA}")  # written out, so the graph holds other arguments


@contextmanager
def agent_in(folder):
    """The agent, and the calls that it has run."""
    ran = []

    def find_contact(name: str) -> dict:
        """Find a contact."""
        ran.append(name)
        return {"name": name, "email": BEN}

    def send_email(to: str, body: str) -> str:
        """Send an email."""
        ran.append((to, body))
        return "Sent."

    store = open_store(f"sqlite:///{folder}/state.sqlite", key="a passphrase for samples")
    guard = Guard(POLICY, store=store, clock=lambda: 1_800_000_000.0)
    with guard, SqliteSaver.from_conn_string(f"{folder}/checkpoints.sqlite") as saver:
        yield create_agent(ScriptedModel(script), [find_contact, send_email], guard=guard, checkpointer=saver), ran


def on(thread):
    return {"configurable": {"thread_id": thread}}


if __name__ == "__main__":
    with agent_in(SAMPLES) as (agent, _):
        for thread in ("finished", "waiting"):
            agent.invoke({"messages": [("user", f"I am {ANA}. Find Ben.")]}, on(thread))
        assert agent.invoke({"messages": [("user", "Mail him.")]}, on("waiting"))["__interrupt__"]
