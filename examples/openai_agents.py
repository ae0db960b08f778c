"""An agent on the OpenAI Agents SDK, guarded by one wrapped client.

pip install openai-agents
OPENAI_API_KEY=... python examples/openai_agents.py MODEL
"""

import sys

from agents import Agent, Runner, function_tool, set_default_openai_client, set_tracing_disabled
from openai import AsyncOpenAI

from sixrail import Guard
from sixrail_adapters.plain import guard_openai, use_session

guard = Guard()
set_default_openai_client(guard_openai(AsyncOpenAI(), guard))
set_tracing_disabled(True)  # its traces go to OpenAI by another route, with the real values


@function_tool
def find_order(email: str) -> str:
    """Find a customer's order."""
    print(f"find_order({email!r})")
    return f"The order for {email} shipped on Monday. Card: 4111 1111 1111 1111."


agent = Agent(
    name="Support",
    instructions="Call a tool to find out, and then answer in one sentence.",
    model=sys.argv[1],
    tools=[find_order],
)
with use_session(guard.session("thread-1")):
    print(Runner.run_sync(agent, "Find the order for ana@corp.test").final_output)
