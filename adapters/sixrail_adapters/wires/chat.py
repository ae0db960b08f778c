"""OpenAI's Chat Completions."""

import json
import time
from collections.abc import Sequence
from typing import Any

from sixrail.conversation import Message, Part, Reply, Turn
from sixrail.conversation.formats import Path, at, chat, edited, filled, tool_specs
from sixrail_adapters.wires.chunks import Chunks
from sixrail_adapters.wires.errors import ApiError, bad_reply, invalid
from sixrail_adapters.wires.events import Json
from sixrail_adapters.wires.wire import Streamer, Wire, has, listed, own_id

MAX_CHOICES = 128
_TOKENS = ("logprobs", "token_ids", "tokens")
_MEDIA = ("audio", "images")
_SAID = ("content", "refusal", "annotations", "tool_calls", "function_call")
_GEMINIS = ("extra_content", "provider_specific_fields")  # hold a thought signature, on a message's first call


class ChatCompletions(Wire):
    format = chat
    message_fields = ("messages",)

    def __init__(self, body: Json) -> None:
        if not isinstance(messages := body.get("messages"), list) or not messages:
            raise invalid("messages", "a list of at least one message")
        super().__init__(body, messages)
        self.specs |= tool_specs([each for _, each in listed(body, "functions")])
        self.choices = 1 if body.get("n") is None else body["n"]
        if type(self.choices) is not int or not 1 <= self.choices <= MAX_CHOICES:
            raise invalid("n", f"a whole number from 1 to {MAX_CHOICES}")
        if has(body.get("response_format"), "type", "json_object", "json_schema"):
            self.schema = "response_format"
        self._wants_usage = has(body.get("stream_options"), "include_usage", True)

    def is_hosted(self, tool: Json) -> bool:
        return tool.get("type", "function") not in ("function", "custom")

    def refuse_unreadable(self) -> None:
        if self.body.get("audio") or self.body.get("modalities") not in (None, [], ["text"]):
            raise ApiError(400, "unsupported", "Only text output can be checked, so no other is allowed.", "modalities")

    def request(self, fields: Json, messages: list[Any], instructions: str) -> Json:
        """Many chat templates take only one system prompt, at the start."""
        if instructions and has(first := messages[0], "role", "system", "developer"):
            content = first.get("content") or ""
            block = {"type": "text", "text": instructions}
            longer = [*content, block] if isinstance(content, list) else f"{content}\n\n{instructions}"
            messages = [first | {"content": longer}, *messages[1:]]
        elif instructions:
            messages = [{"role": "system", "content": instructions}, *messages]
        return fields | {"messages": messages}

    def roots(self, reply: Json) -> dict[int, Path]:
        choices, roots = reply.get("choices"), dict[int, Path]()
        if not isinstance(choices, list) or not all(map(_is_choice, choices)):
            raise bad_reply("is not a chat completion")
        for position, choice in enumerate(choices):
            is_numbered = type(choice.get("index")) is int and choice["index"] not in roots
            choice["index"] = choice["index"] if is_numbered else max(position, max(roots, default=-1) + 1)
            message = {key: value for key, value in (choice.get("message") or {}).items() if key not in _MEDIA}
            choice["message"] = {"content": None} | message | {"role": "assistant"}
            roots[choice["index"]] = ("choices", position, "message")
        reply["object"] = "chat.completion"
        return roots

    def reply_parts(self, message: Any) -> Message:
        return chat.parts([message], 0)

    def tokens(self, reply: Json, root: Path) -> list[Path]:
        return [(*root[:-1], key) for key in _TOKENS if at(reply, root[:-1]).get(key)]

    def deliver(self, reply: Json, root: Path, parts: Message, outcome: Reply) -> Json:
        choice = at(reply, root[:-1])
        message = dict(filled(choice["message"], parts, outcome.contents))
        if outcome.held and message.get("tool_calls"):
            signature = _signature(choice["message"]["tool_calls"][0])
            message["tool_calls"] = [signature | message["tool_calls"][0], *message["tool_calls"][1:]]
        elif outcome.held:
            message.pop("tool_calls", None)
        if outcome.added and self.schema:
            message["refusal"] = outcome.added
        elif outcome.added:
            content, block = message.get("content"), {"type": "text", "text": outcome.added}
            message["content"] = [*content, block] if content and isinstance(content, list) else outcome.added
        is_bare = outcome.held and not message.get("tool_calls") and not message.get("function_call")
        ending = {"finish_reason": "stop"} if is_bare and choice.get("finish_reason") != "length" else {}
        return dict(edited(reply, {root[:-1]: choice | ending | {"message": message}}))

    def kept(self, message: Any, call: Part) -> Any:
        calls = message.get("tool_calls") or [{}]
        reasoning = {key: value for key, value in message.items() if key not in _SAID}
        return {"reasoning": reasoning, "signature": _signature(calls[0])}

    def own_reply(self, calls: Sequence[tuple[Part, Any]]) -> Json:
        choices: list[Json] = [{"index": n, "message": {}, "finish_reason": "stop"} for n in range(self.choices)]
        if calls:
            kept, made = calls[0][1] or {"reasoning": {}, "signature": {}}, [self._call(call) for call, _ in calls]
            message = kept["reasoning"] | {"tool_calls": [made[0] | kept["signature"], *made[1:]]}
            choices[0] |= {"message": message, "finish_reason": "tool_calls"}
        reply = {"id": own_id("chatcmpl-"), "created": int(time.time()), "model": self.body.get("model", "")}
        if self._wants_usage or not self.body.get("stream"):
            reply["usage"] = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
        return reply | {"choices": choices}

    def streamer(self, turn: Turn) -> Streamer:
        return Chunks(turn, self.choices, usage_apart=self._wants_usage)

    def _call(self, call: Part) -> Json:
        if any(has(tool.get("custom"), "name", call.tool) for tool in self.tools):
            return {"id": own_id("call_"), "type": "custom", "custom": {"name": call.tool, **call.content}}
        function = {"name": call.tool, "arguments": json.dumps(call.content)}
        return {"id": own_id("call_"), "type": "function", "function": function}


def _signature(call: Json) -> Json:
    return {key: call[key] for key in _GEMINIS if key in call}


def _is_choice(choice: Any) -> bool:
    """One that a provider's filter has stopped may have no message."""
    if not isinstance(choice, dict):
        return False
    return isinstance(choice.get("message"), dict) or (not choice.get("message") and bool(choice.get("finish_reason")))
