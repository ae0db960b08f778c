"""The scripted provider's Responses, Messages and embeddings. Like the real ones, they refuse a broken history.

A script is the same for every API: messages in the chat format, whose `reasoning_content` is the model's thinking.
"""

import hashlib
import json
from itertools import count, pairwise

from aiohttp import web

_ids = count()


def cut(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def named(event):
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def signature(thinking):
    """It looks like a key to a detector, as a real one may."""
    return f"AKIA{hashlib.sha256(thinking.encode()).hexdigest()[:16].upper()}/4111111111111111+Eq=="


def refused(message):
    return web.json_response(
        {"type": "error", "error": {"type": "invalid_request_error", "message": message}}, status=400
    )


def anthropic_message(said):
    thinking, calls = said.get("reasoning_content"), said.get("tool_calls") or []
    content = [{"type": "thinking", "thinking": thinking, "signature": signature(thinking)}] if thinking else []
    content += [{"type": "text", "text": said["content"]}] if said.get("content") else []
    for call in calls:
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        content.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "stop_sequence": None}
    ending = {"stop_reason": "tool_use" if calls else "end_turn", "usage": {"input_tokens": 7, "output_tokens": 3}}
    return head | ending | {"content": said.get("blocks") or content}


def anthropic_events(message, size):
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        kind, deltas, start = block["type"], [], block
        if kind in ("text", "thinking"):
            start = {"type": kind, kind: ""} | ({"signature": ""} if kind == "thinking" else {})
            deltas = [{"type": "citations_delta", "citation": each} for each in block.get("citations", ())]
            deltas += [{"type": f"{kind}_delta", kind: piece} for piece in cut(block[kind], size)]
            deltas += [{"type": "signature_delta", "signature": block["signature"]}] if kind == "thinking" else []
        elif "input" in block:
            start, pieces = block | {"input": {}}, cut(json.dumps(block["input"]), size)
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 3}}
    yield {"type": "message_stop"}


def anthropic_fault(body):
    turns = [[] if isinstance(each["content"], str) else each["content"] for each in body["messages"]]
    for blocks, following in pairwise([[], *turns, []]):
        asked = {block["id"] for block in blocks if block["type"] == "tool_use"}
        if asked != {block["tool_use_id"] for block in following if block["type"] == "tool_result"}:
            return "each tool_use needs its tool_result"
        if any(each["type"] == "thinking" and each["signature"] != signature(each["thinking"]) for each in blocks):
            return "the signature is invalid"
    return None


def response(said, body):
    output, number = [], next(_ids)
    if thinking := said.get("reasoning_content"):
        summary = [{"type": "summary_text", "text": each} for each in thinking.split("\n\n")]
        output.append(
            {"type": "reasoning", "id": f"rs_{number}", "summary": summary, "encrypted_content": signature("")}
        )
    if said.get("content"):
        content = [{"type": "output_text", "text": said["content"], "annotations": []}]
        output.append({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content})
    for call in said.get("tool_calls") or ():
        output.append({"type": "function_call", "id": f"fc_{next(_ids)}", "call_id": call["id"], **call["function"]})
    details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    usage = {"input_tokens": 7, "output_tokens": 3, "total_tokens": 10} | details
    head = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    echoed = {"instructions": body.get("instructions"), "tools": body.get("tools", []), "tool_choice": "auto"}
    output = [each | {"status": "completed"} for each in said.get("blocks") or output]
    return head | echoed | {"parallel_tool_calls": True, "error": None, "usage": usage, "output": output}


def response_events(reply, size):
    def events():
        yield "created", {"response": reply | {"output": [], "status": "in_progress", "usage": None}}
        for index, item in enumerate(reply["output"]):
            where = {"output_index": index, "item_id": item["id"]}
            empty = {key: type(item[key])() for key in ("summary", "content", "arguments") if key in item}
            yield "output_item.added", {"output_index": index, "item": item | empty}
            for field, holder, name in (
                ("summary", "reasoning_summary_part", "reasoning_summary_text"),
                ("content", "content_part", "output_text"),
            ):
                for number, part in enumerate(item.get(field, ())):
                    place = where | {f"{field}_index": number}
                    yield f"{holder}.added", place | {"part": part | {"text": ""}}
                    yield from (
                        (f"{name}.delta", place | {"delta": each, "logprobs": []}) for each in cut(part["text"], size)
                    )
                    yield f"{name}.done", place | {"text": part["text"], "logprobs": []}
                    yield f"{holder}.done", place | {"part": part}
            yield from (
                ("function_call_arguments.delta", where | {"delta": e}) for e in cut(item.get("arguments", ""), size)
            )
            yield "output_item.done", {"output_index": index, "item": item}
        yield "completed", {"response": reply}

    return ({"type": f"response.{kind}", "sequence_number": n, **fields} for n, (kind, fields) in enumerate(events()))


def response_fault(items):
    ids = [item["id"] for item in items if item.get("id")]
    if len(ids) != len(set(ids)) or not all(each.partition("_")[2].isdigit() for each in ids):
        return "an item's id is unknown, or given twice"
    calls = [
        [item["call_id"] for item in items if item.get("type") == kind]
        for kind in ("function_call", "function_call_output")
    ]
    if sorted(calls[0]) != sorted(calls[1]):
        return "each function call needs its output"
    for item, following in pairwise([*items, {}]):
        if item.get("type") == "reasoning" and not (following.get("id") and item["encrypted_content"] == signature("")):
            return "reasoning must come unchanged, and with the item that followed it"
    return None
