"""Guard a LangGraph agent by changing one import. The model is scripted, so this runs offline."""

from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import ScriptedModel, call


def find_customer(email: str) -> str:
    """Find a customer by email address."""
    print("The tool gets:  ", email)
    return f"{email} is on the Gold plan, and pays by card 4111 1111 1111 1111."


def script(messages):
    print("The model sees: ", messages[-1].text)
    if messages[-1].type == "human":
        return call("find_customer", {"email": messages[-1].text.split()[-1]})
    return messages[-1].text


agent = create_agent(ScriptedModel(script), [find_customer])
result = agent.invoke({"messages": [("user", "Which plan am I on? I am ana@example.com")]})
print("The user reads: ", result["messages"][-1].text)
