"""One life of a process that serves an agent: `durable_worker.py URL OUTBOX STEP`. It prints the last message."""

import os
import signal
import sys
from pathlib import Path

from agent_kit import ANA, BEN, THREAD, ask, placeholders, scripted
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from sixrail import Guard
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import call

POLICY = {
    "approvals": {"enabled": True},
    "tools": {"send_email": {"requires": "approval"}, "pay": {"requires": "grant"}},
}


def main(url, outbox, step):
    def note(line):
        with Path(outbox).open("a") as file:
            print(line, file=file)

    def send_email(to: str) -> str:
        """Send an email."""
        note(f"mailed {to}")
        return "Sent."

    def pay(to: str) -> str:
        """Pay someone."""
        note(f"paid {to}")
        os.kill(os.getpid(), signal.SIGKILL)

    def script(messages):
        ana, ben = placeholders(next(each.text for each in messages if each.type == "human"))
        steps = {None: call("send_email", {"to": ana}), "send_email": call("pay", {"to": ben})}
        return steps.get(messages[-1].name, f"About {ben}: {messages[-1].text}")

    is_sqlite = url.startswith("sqlite")
    with SqliteSaver.from_conn_string(f"{outbox}.db") if is_sqlite else PostgresSaver.from_conn_string(url) as saver:
        saver.setup()
        guard = Guard(POLICY, store=url)
        agent = create_agent(scripted(script)[0], [send_email, pay], guard=guard, checkpointer=saver)
        if step == "start":
            guard.session("t").grant("pay", recipient=BEN, uses=2)
            assert "__interrupt__" in agent.invoke(ask(f"Mail {ANA}, then pay {BEN}"), THREAD)
            os.kill(os.getpid(), signal.SIGKILL)
        given = Command(resume={"decisions": [{"type": "approve"}]}) if step == "approve" else None
        print(agent.invoke(given, THREAD, durability="sync")["messages"][-1].text)


if __name__ == "__main__":
    main(*sys.argv[1:])
