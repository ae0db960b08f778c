"""Messages and chunks in OpenAI's chat format, and the conversations that several tests have."""

import json
import re

from sixrail.conversation import EXPLANATION

PLACEHOLDER = re.compile(r"<[A-Z][A-Z0-9_]*_[a-z0-9_]{4,}(?:@[a-z0-9.-]+)?>")


def tool(name, *fields):
    parameters = {"type": "object", "properties": {field: {"type": "string"} for field in fields}}
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


TOOLS = [tool("send_email", "to", "body"), tool("read_file", "path"), tool("get_customer", "name")]


def system(content):
    return {"role": "system", "content": content}


def user(content):
    return {"role": "user", "content": content}


def result(call_id, content):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def say(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def call(name, call_id="c1", /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return say(None, tool_calls=[{"id": call_id, "type": "function", "function": function}])


def sent_messages(request):
    """A request's messages, without the explanation of placeholders that the guard adds."""
    first, *rest = request["messages"]
    if first["role"] != "system" or not isinstance(first["content"], str):
        return request["messages"]
    own = first["content"].removesuffix(EXPLANATION).rstrip("\n")
    return [first | {"content": own}, *rest] if own else rest


def placeholder(request, index=-1):
    """The first placeholder in one of a request's messages."""
    return PLACEHOLDER.search(json.dumps(sent_messages(request)[index]))[0]


def deltas(message, size):
    def cut(text):
        return [text[at : at + size] for at in range(0, len(text), size)]

    yield {"role": "assistant"}
    for field, value in message.items():
        if field == "tool_calls":
            for index, each in enumerate(value):
                yield {field: [each | {"index": index, "function": {"name": each["function"]["name"]}}]}
                for piece in cut(each["function"]["arguments"]):
                    yield {field: [{"index": index, "function": {"arguments": piece}}]}
        elif field != "role" and value is not None:
            yield from ({field: piece} for piece in (cut(value) if isinstance(value, str) else [value]))


def chunk(delta, index=0, **fields):
    choice = {"index": index, "delta": delta, "finish_reason": None, **fields}
    return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


def sse(value):
    return f"data: {json.dumps(value)}\n\n".encode()


def mailing(request):
    return call("send_email", to=placeholder(request, 0), body="news")


ANA = "ana@corp.test"
HELLO = [user("Hello")]
MAIL = [user(f"Email {ANA} the news")]
FAILED = [user("Email the report to Bob"), call("send_email", to="Bob"), result("c1", "Error: mailbox full")]
GRANTS = {"extends": "default", "tools": {"send_email": {"recipient": "to", "requires": "grant"}}}
