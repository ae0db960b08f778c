"""A held call waits for a reviewer, who reads its real values and changes its recipient. It runs offline."""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from sixrail import Guard
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import ScriptedModel, call, in_order


def send_email(to: str, body: str) -> str:
    """Send an email."""
    print("The tool mails:      ", to)
    return "Sent."


guard = Guard({"approvals": {"enabled": True}, "tools": {"send_email": {"requires": "approval"}}})
model = ScriptedModel(in_order(call("send_email", {"to": "ana@example.com", "body": "Our offer."}), "It is sent."))
agent = create_agent(model, [send_email], guard=guard, checkpointer=InMemorySaver())
thread = {"configurable": {"thread_id": "offer-1"}}

(interrupt,) = agent.invoke({"messages": [("user", "Mail the offer to our customer.")]}, thread)["__interrupt__"]
(request,) = interrupt.value["action_requests"]
print("The interrupt says:  ", request["description"])

(held,) = guard.session("offer-1").pending()
print("The reviewer sees:   ", held.tool, held.arguments)

edited = {"name": request["name"], "args": request["args"] | {"to": "ben@example.com"}}
result = agent.invoke(Command(resume={"decisions": [{"type": "edit", "edited_action": edited}]}), thread)
print("The user reads:      ", result["messages"][-1].text)
