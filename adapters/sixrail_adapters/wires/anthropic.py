"""Anthropic's Messages."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sixrail.conversation import EXPLANATION, PLACEHOLDER, Message, Part, Reply, Turn
from sixrail.conversation.formats import Path, anthropic, filled, mask_rest
from sixrail_adapters.wires.blocks import Blocks, Text
from sixrail_adapters.wires.errors import ApiError, bad_reply, invalid
from sixrail_adapters.wires.events import Json, dump_request, named_event, parse_object
from sixrail_adapters.wires.wire import Streamer, Wire, has, own_id

_CLIENTS_TOOL = re.compile(r"custom|(?:bash|text_editor|computer|memory|wait|(?:browser|computer)_toolset)_\d+")
_THINKING = ("thinking", "redacted_thinking")
_HEAD = ("id", "type", "role", "model")
_ENDING = ("stop_reason", "stop_sequence", "stop_details", "container")


class Messages(Wire):
    format = anthropic
    message_fields = ("system", "messages")
    keep_alive = named_event({"type": "ping"})

    def __init__(self, body: Json) -> None:
        if not isinstance(given := body.get("messages"), list) or not given:
            raise invalid("messages", "a list of at least one message")
        if not isinstance(body.get("system"), str | list | None):
            raise invalid("system", "a string or a list of text blocks")
        system = [{"role": "system", "content": body["system"]}] if body.get("system") else []
        notes = [each for message in given if has(message, "role", "system") for each in _blocks(message)]
        added = [each["tool"] for each in notes if has(each, "type", "tool_addition") and "tool" in each]
        tools = [((), each.get("definition")) for each in added if has(each, "type", "tool_definition")]
        super().__init__(body, system + given, tools)
        self.first = len(system)
        if has(body.get("output_format"), "type", "json_schema"):
            self.schema = "output_format"
        elif isinstance(config := body.get("output_config"), dict) and config.get("format"):
            self.schema = "output_config"

    def is_hosted(self, tool: Json) -> bool:
        return not _CLIENTS_TOOL.fullmatch(str(tool.get("type") or "custom"))

    def names_of(self, tool: Json) -> tuple[str, ...]:
        kind = str(tool["type"])
        return kind, re.sub(r"(?:_toolset)?(?:_\d+)?$", "", kind)

    def is_steady(self) -> bool:
        return any(map(_thinks, self.messages))

    def user(self) -> Any:
        metadata = self.body.get("metadata")
        return metadata.get("user_id") if isinstance(metadata, dict) else None

    def refuse_unreadable(self) -> None:
        if has(self.body.get("thread"), "type", "continue"):
            message = "A thread that the provider holds cannot be checked: send the whole conversation."
            error = ApiError(400, "unsupported", message, "thread")
            details = {"error_code": "thread_unsupported_request"}  # at which the SDK does so by itself
            error.given = {"error": error.body(anthropic=True)["error"] | {"details": details}}
            raise error

    def request(self, fields: Json, messages: list[Any], instructions: str) -> Json:
        system, messages = messages[0]["content"] if self.first else None, messages[self.first :]
        thought = next((at for at, each in enumerate(messages) if _thinks(each)), None) if instructions else None
        if thought is not None and not _has_placeholder([fields, system, messages[:thought]]):
            # A new system prompt would break that thinking's signature, so tags are explained where they begin.
            instructions = instructions.removeprefix(EXPLANATION).strip()
            for at in range(thought, len(messages)):
                if messages[at]["role"] == "user" and _has_placeholder(messages[at]):
                    messages[at] = messages[at] | {"content": [*_blocks(messages[at]), _text(EXPLANATION)]}
                    break
        if instructions and isinstance(system, list):
            system = [*system, _text(instructions)]
        elif instructions:
            system = f"{system}\n\n{instructions}" if system else instructions
        messages = [each for each in messages if each.get("content") != []]
        return fields | ({"system": system} if system else {}) | {"messages": messages}

    def mended(self, request: Json, error: bytes) -> Json | None:
        """Thinking is bound to all that came before it, which a reminder, a retry or a protected value changes."""
        if b"thinking" not in error or not any(map(_thinks, request["messages"])):
            return None
        kept = [(each, [b for b in _blocks(each) if not has(b, "type", *_THINKING)]) for each in request["messages"]]
        messages = [each | {"content": rest} if _thinks(each) else each for each, rest in kept if rest]
        return request | {"messages": messages}

    def roots(self, reply: Json) -> dict[int, Path]:
        if not isinstance(reply.get("content"), list):
            raise bad_reply("is not a message")
        return {0: ("content",)}

    def reply_parts(self, message: Any) -> Message:
        return anthropic.reply_parts(message)

    def deliver(self, reply: Json, root: Path, parts: Message, outcome: Reply) -> Json:
        content = list(filled(reply["content"], parts, outcome.contents))
        first_call = next((at for at, block in enumerate(content) if block["type"] == "tool_use"), None)
        if outcome.added:
            content.insert(len(content) if first_call is None else first_call, _text(outcome.added))
        if outcome.added and self.schema:
            return reply | {"content": content, "stop_reason": "refusal"}
        is_bare = first_call is None and reply.get("stop_reason") == "tool_use"
        return reply | {"content": content} | ({"stop_reason": "end_turn"} if is_bare else {})

    def kept(self, message: Any, call: Part) -> Any:
        return [block for block in message if block["type"] in _THINKING]

    def own_reply(self, calls: Sequence[tuple[Part, Any]]) -> Json:
        content = [{"type": "tool_use", "id": own_id("toolu_"), "name": c.tool, "input": c.content} for c, _ in calls]
        head = {"id": own_id("msg_"), "type": "message", "role": "assistant", "model": self.body.get("model", "")}
        return head | {
            "content": [*(calls[0][1] or ()), *content] if calls else [],
            "stop_reason": "tool_use" if calls else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }

    def streamer(self, turn: Turn) -> Streamer:
        return _Events(turn)


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _blocks(message: Json) -> list[Any]:
    content = message.get("content")
    return content if isinstance(content, list) else [_text(content)] if isinstance(content, str) else []


def _thinks(message: Json) -> bool:
    return message["role"] == "assistant" and any(has(block, "type", *_THINKING) for block in _blocks(message))


def _has_placeholder(content: Any) -> bool:
    return PLACEHOLDER.search(dump_request(content).decode()) is not None


class _Events(Blocks):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn, anthropic.reply_parts)
        self._message: Json = {}

    def feed(self, event: Json) -> bytes:
        match event["type"]:
            case "message_start":
                self._message = dict(event["message"])
                if self.turn.may_stream:
                    return self.write(self._head(mask_rest(self._message | {"content": []}, self.turn.show_other)))
            case "content_block_start":
                block = event["content_block"]
                self.start(event["index"], block)
                if block["type"] in ("text", "thinking") and block.get(block["type"]):
                    return self.write(self._delta(len(self.blocks) - 1, block | {"type": f"{block['type']}_delta"}))
            case "content_block_delta":
                return self.write(self._delta(self.positions[event["index"]], event["delta"]))
            case "content_block_stop":
                return self.write(self.stop(self.positions[event["index"]]))
            case "message_delta":
                usage = {key: value for key, value in (event.get("usage") or {}).items() if value is not None}
                rest = {key: value for key, value in event.items() if key not in ("type", "delta", "usage")}
                self._message |= event["delta"] | rest | {"usage": (self._message.get("usage") or {}) | usage}
            case "message_stop":
                self.is_over = True
        return b""

    def block(self, position: int) -> Json:
        block = super().block(position)
        if written := block.pop("partial_json", None):
            parsed = parse_object(written)
            block["input"] = written if parsed is None else parsed
        return block

    def reply(self) -> Json | None:
        return self._message | {"content": list(map(self.block, range(len(self.blocks))))} if self.is_over else None

    def rest(self, reply: Json) -> bytes:
        others = {key: value for key, value in reply.items() if key not in (*_HEAD, *_ENDING, "content")}
        ending = {"type": "message_delta", "delta": {key: reply[key] for key in _ENDING if key in reply}}
        events = [*self._head(reply), *self.remaining(reply["content"])]
        return self.write([*events, {"usage": {"output_tokens": 0}} | others | ending, {"type": "message_stop"}])

    def error(self, error: ApiError) -> bytes:
        return named_event(error.body(anthropic=True) | {"type": "error"})

    def script(self, position: int, block: Json) -> Iterator[Json | Text]:
        def delta(kind: str, field: str, value: Any) -> Json:
            return {"type": "content_block_delta", "index": position, "delta": {"type": f"{kind}_delta", field: value}}

        kind, start = block["type"], {"type": "content_block_start", "index": position}
        if kind in ("text", "thinking"):
            empty: Json = {"signature": ""} if kind == "thinking" else {}
            empty |= {"citations": []} if block.get("citations") else {}
            yield start | {"content_block": block | empty | {kind: ""}}
            yield Text((kind,), block.get(kind) or "", partial(delta, kind, kind))
            yield from (delta("citations", "citation", each) for each in block.get("citations") or ())
            yield from [delta("signature", "signature", block["signature"])] if block.get("signature") else ()
        elif "input" in block:
            yield start | {"content_block": block | {"input": {}}}
            yield delta("input_json", "partial_json", json.dumps(block["input"]))
        else:
            yield start | {"content_block": block}
        yield {"type": "content_block_stop", "index": position}

    def _head(self, message: Json) -> list[Json]:
        was_begun, self.is_begun = self.is_begun, True
        empty = {key: value for key, value in message.items() if key != "sixrail"}
        empty |= {"content": [], "stop_reason": None, "stop_sequence": None}
        return [] if was_begun else [{"type": "message_start", "message": empty}]

    def _delta(self, position: int, delta: Json) -> list[Json]:
        kind = delta["type"].removesuffix("_delta")
        if kind in ("text", "thinking"):
            return self.text(position, (kind,), delta[kind], aside=kind == "thinking")
        if kind == "citations":
            self.blocks[position]["citations"] = [*(self.blocks[position].get("citations") or ()), delta["citation"]]
        for field, piece in delta.items():
            if field != "type" and isinstance(piece, str):
                self.add(position, (field,), piece)
        return []
