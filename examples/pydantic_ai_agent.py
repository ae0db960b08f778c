"""A pydantic-ai agent with no import of sixrail: its base URL points at the gateway.

pip install "pydantic-ai-slim[openai]"
sixrail serve --upstream https://api.openai.com/v1
OPENAI_BASE_URL=http://127.0.0.1:8600/v1 OPENAI_API_KEY=... python examples/pydantic_ai_agent.py MODEL
"""

import sys

from pydantic_ai import Agent

agent = Agent(f"openai:{sys.argv[1]}", instructions="Call a tool to find out, and then answer in one sentence.")


@agent.tool_plain
def find_order(email: str) -> str:
    """Find a customer's order."""
    print(f"find_order({email!r})")
    return f"The order for {email} shipped on Monday. Card: 4111 1111 1111 1111."


print(agent.run_sync("Find the order for ana@corp.test").output)
