"""An agent loop with no framework, guarded in its own process.

OPENAI_API_KEY=... python examples/plain_agent.py MODEL
"""

import json
import sys

from openai import OpenAI

from sixrail import Guard
from sixrail_adapters.plain import ToolError, guard_openai, guard_tool, use_session

PARAMETERS = {"type": "object", "properties": {"email": {"type": "string"}}, "required": ["email"]}
TOOLS = [{"type": "function", "function": {"name": "find_order", "parameters": PARAMETERS}}]


@guard_tool
def find_order(email):
    return f"The order for {email} shipped on Monday. Card: 4111 1111 1111 1111."


guard = Guard()
client = guard_openai(OpenAI(), guard)
messages = [{"role": "user", "content": "Find the order for the email ana@corp.test"}]
with use_session(guard.session("thread-1")):
    for _ in range(5):
        message = client.chat.completions.create(model=sys.argv[1], messages=messages, tools=TOOLS).choices[0].message
        messages.append(message)
        if not message.tool_calls:
            print(message.content)
            break
        for call in message.tool_calls:
            try:
                result = find_order(**json.loads(call.function.arguments))
            except ToolError as error:
                result = str(error)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
