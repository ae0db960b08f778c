"""A streamed tool-calling agent with no import of sixrail: its base URL points at the gateway.

sixrail serve --upstream URL
OPENAI_BASE_URL=http://127.0.0.1:8600/v1 OPENAI_API_KEY=... python examples/gateway_agent.py MODEL
"""

import sys

from openai import OpenAI

PARAMETERS = {"type": "object", "properties": {"email": {"type": "string"}}, "required": ["email"]}
TOOLS = [{"type": "function", "function": {"name": "find_order", "parameters": PARAMETERS}}]

client = OpenAI()
messages = [{"role": "user", "content": "Find the order for this email: ana@corp.test"}]
for options in ({"tools": TOOLS, "tool_choice": "required"}, {}):  # a call, and then an answer
    with client.chat.completions.stream(model=sys.argv[1], messages=messages, temperature=0, **options) as events:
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
