"""A streamed tool-calling agent that knows nothing of sixrail. Only its base URL points at the gateway.

sixrail serve --upstream URL
OPENAI_BASE_URL=http://127.0.0.1:8600/v1 OPENAI_API_KEY=... python examples/gateway_agent.py MODEL
"""

import sys

from openai import OpenAI

PARAMETERS = {"type": "object", "properties": {"email": {"type": "string"}}, "required": ["email"]}
TOOLS = [{"type": "function", "function": {"name": "find_order", "parameters": PARAMETERS}}]

client = OpenAI()
messages = [{"role": "user", "content": "Find the order for the email ana@corp.test"}]
for tool_choice in ("required", "none"):
    request = {"model": sys.argv[1], "messages": messages, "tools": TOOLS, "tool_choice": tool_choice}
    with client.chat.completions.stream(**request, temperature=0) as events:
        for event in events:
            if event.type == "content.delta":
                print(event.delta, end="", flush=True)
        message = events.get_final_completion().choices[0].message
    messages.append(message)
    for call in message.tool_calls or ():
        print(f"{call.function.name}({call.function.arguments})")
        order = "The order for ana@corp.test shipped on Monday. Card: 4111 1111 1111 1111."
        messages.append({"role": "tool", "tool_call_id": call.id, "content": order})
print()
