"""OpenAI's Responses."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, pairwise
from typing import Any

from sixrail import Decision, Session
from sixrail.conversation import Chain, Message, Part, Reply, Turn
from sixrail.conversation.formats import Path, at, blocks_in, filled, mask_rest, responses
from sixrail_adapters.wires.blocks import Blocks, Text
from sixrail_adapters.wires.errors import ApiError, bad_reply, invalid
from sixrail_adapters.wires.events import Json, named_event
from sixrail_adapters.wires.wire import OWN, ProviderTool, Streamer, Wire, has, own_id

_CLIENTS_TOOLS = ("function", "custom", "namespace", "local_shell", "apply_patch", "computer", "computer_use_preview")
_ECHOED = ("instructions", "previous_response_id", "tools", "tool_choice", "text", "metadata", "prompt", "user")
_ECHOED_IDS = ("safety_identifier", "prompt_cache_key")
_UNKNOWN = (
    "That response is unknown here, so its conversation cannot be checked. It must have passed this guard within a "
    "day, in the same session or with the same key. With no session, one that made calls after a resent history needs "
    "`store: true`."
)


class Responses(Wire):
    format = responses
    message_fields = ("instructions", "input", "previous_response_id")

    def __init__(self, body: Json) -> None:
        given = body.get("input")
        items = [{"role": "user", "content": given}] if isinstance(given, str) else [] if given is None else given
        if not isinstance(items, list) or not (items or body.get("previous_response_id") or body.get("prompt")):
            raise invalid("input", "a string or a list of items")
        for field in ("instructions", "previous_response_id"):
            if not isinstance(body.get(field), str | None):
                raise invalid(field, "a string")
        self._system = [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
        lists = [each.get("tools") for each in items if has(each, "type", "additional_tools", "tool_search_output")]
        tools = [((), tool) for each in lists if isinstance(each, list) for tool in each]
        super().__init__(body, self._system + items, tools)
        self.first, self.after, self._items = len(self._system), body.get("previous_response_id") or None, items
        self._held: list[tuple[Json, Decision]] = []
        text = body.get("text")
        if isinstance(text, dict) and has(text.get("format"), "type", "json_object", "json_schema"):
            self.schema = "text"
        if body.get("prompt"):  # it may hold tools
            self.provider_tools.append(ProviderTool(("prompt",)))

    def is_hosted(self, tool: Json) -> bool:
        if tool.get("type") == "shell":
            return not (tool.get("environment") is None or has(tool["environment"], "type", "local"))
        if tool.get("type") == "tool_search":
            return tool.get("execution") != "client"
        return tool.get("type", "function") not in _CLIENTS_TOOLS

    def names_of(self, tool: Json) -> tuple[str, ...]:
        kind = str(tool["type"])
        return kind, "web_search" if kind.startswith("web_search") else kind

    def refuse_unreadable(self) -> None:
        for field, advice in (("conversation", "use previous_response_id"), ("background", "stream it instead")):
            if self.body.get(field):
                raise ApiError(400, "unsupported", f"With `{field}`, content would bypass the guard: {advice}.", field)

    def join(self, session: Session) -> Session:
        try:
            self._chain = chain = Chain(session, self.after)
        except LookupError:
            raise ApiError(400, "previous_response_not_found", _UNKNOWN, "previous_response_id") from None
        self.messages = [*self._system, *chain.unread, *self._items]
        self.first = len(self._system) + len(chain.unread)
        self.knows_placeholders = chain.was_enforced
        return chain.session

    def request(self, fields: Json, messages: list[Any], instructions: str) -> Json:
        system = [each["content"] for each in messages[: len(self._system)]]
        items = [*self._chain.owed, *_acceptable(messages[len(system) + self._chain.held_upstream :])]
        is_text = isinstance(self.body.get("input"), str) and len(items) == 1
        own = {
            "instructions": "\n\n".join(filter(None, [*system, instructions])),
            "previous_response_id": self._chain.upstream,
        }
        return fields | {k: v for k, v in own.items() if v} | {"input": items[0]["content"] if is_text else items}

    def roots(self, reply: Json) -> dict[int, Path]:
        if not isinstance(reply.get("output"), list):
            raise bad_reply("is not a response")
        reply.pop("output_text", None)  # some servers repeat the text here
        return {0: ("output",)}

    def reply_parts(self, message: Any) -> Message:
        return responses.reply_parts(message)

    def echoed(self, reply: Json) -> Json:
        is_replaced = ("instructions", "previous_response_id")
        fields = [key for key in (*_ECHOED, *_ECHOED_IDS) if key in reply and (key in self.body or key in is_replaced)]
        return {key: self.body.get(key) for key in fields}

    def tokens(self, reply: Json, root: Path) -> list[Path]:
        said = [(at, blocks_in(item.get("content"))) for at, item in enumerate(reply["output"])]
        return [
            (*root, at, "content", n, "logprobs") for at, each in said for n, block in each if block.get("logprobs")
        ]

    def deliver(self, reply: Json, root: Path, parts: Message, outcome: Reply) -> Json:
        self._held = [(at(reply["output"], call.at.block), decision) for call, decision in outcome.held]
        output = list(filled(reply["output"], parts, outcome.contents))
        if outcome.added:
            text = {"type": "output_text", "text": outcome.added, "annotations": []}
            content = [{"type": "refusal", "refusal": outcome.added} if self.schema else text]
            output = [item for item in output if not (has(item, "type", "message") and item.get("content") == [])]
            head = {"id": own_id("msg_"), "type": "message", "role": "assistant", "status": "completed"}
            output.append(head | {"content": content})
        return reply | {"output": output}

    def delivered(self, turn: Turn, reply: Json, *, is_own: bool) -> None:
        """The provider's copy of a reply still has its held calls, and the next request must answer them."""
        store, name = self.body.get("store"), str(reply.get("id"))
        is_resent = not self.after and any(map(responses.is_reply, self._items))
        is_mid_run = is_resent and any(map(responses.is_call, reply["output"]))  # that client will send it all again
        if store is False or (is_mid_run and not store and not turn.is_stored):
            return None
        held = self._held
        if is_own or not all(has(item, "type", "function_call", "custom_tool_call") for item, _ in held):
            return self._chain.keep_aside(name, [*self._items, *reply["output"]])
        owed = [{"type": f"{i['type']}_output", "call_id": i.get("call_id"), "output": d.tool_error} for i, d in held]
        return self._chain.keep(name, [*self._items, *reply["output"]], owed)

    def kept(self, message: Any, call: Part) -> Any:
        return [*(item for item in message if has(item, "type", "reasoning")), at(message, call.at.block)]

    def own_reply(self, calls: Sequence[tuple[Part, Any]]) -> Json:
        output = {}
        for call, kept in calls:
            *reasoning, item = kept or [{"type": "function_call"}]
            if self.after or not kept:  # the provider holds these items already, and refuses an id twice
                reasoning, item = [], item | {"id": own_id("fc_")}
            for each in (*reasoning, self._call(item, call)):
                output[each.get("id") or own_id("")] = each
        details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        head = {"id": own_id("resp_"), "object": "response", "created_at": int(time.time()), "status": "completed"}
        usual = {"model": "", "tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
        usage = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0} | details
        given = {key: self.body.get(key, value) for key, value in usual.items()}
        return head | given | {"previous_response_id": self.after, "output": list(output.values()), "usage": usage}

    def streamer(self, turn: Turn) -> Streamer:
        return _Events(turn, self)

    def _call(self, item: Json, call: Part) -> Json:
        tool, field = responses.CALLS[item["type"]]
        if tool is not None and tool != call.tool:  # the reviewer chose another tool
            item, tool, field = {"type": "function_call", "id": own_id("fc_")}, None, "arguments"
        is_free = field == "input" or "actions" in call.content
        arguments = call.content if is_free else {field: call.content if tool else json.dumps(call.content)}
        named = {} if tool else {"name": call.tool}
        return item | named | arguments | {"call_id": own_id("call_"), "status": "completed"}


def _is_own(item: Json | None) -> bool:
    return item is not None and OWN in str(item.get("id"))


def _acceptable(items: list[Json]) -> Iterator[Json]:
    """The provider refuses an id that it never gave or has seen already, and reasoning whose call was taken out."""
    seen = set()
    for item, following in pairwise([*items, None]):
        assert item is not None
        kind = responses.kind_of(item)
        if _is_own(item):
            yield from [{key: value for key, value in item.items() if key != "id"}] * (kind != "item_reference")
        elif kind != "reasoning" or not item.get("id"):
            yield item
        elif not _is_own(following) and str(item["id"]) not in seen:
            seen.add(str(item["id"]))
            yield item


class _Events(Blocks):
    def __init__(self, turn: Turn, wire: Responses) -> None:
        super().__init__(turn, responses.reply_parts)
        self._wire, self._numbers = wire, count()
        self._response: Json = {}

    def feed(self, event: Json) -> bytes:
        kind = event["type"].removeprefix("response.")
        if kind in ("created", "completed", "incomplete"):
            self._response, self.is_over = dict(event["response"]), kind != "created"
            if kind == "created" and self.turn.may_stream:
                echoed = self._wire.echoed(self._response)
                rest = {key: value for key, value in self._response.items() if key not in (*echoed, "output")}
                return self.write(self._head(mask_rest(rest, self.turn.show_other) | echoed))
        elif kind == "output_item.added":
            self.start(event["output_index"], event["item"])
        elif kind == "output_item.done":
            if event["output_index"] not in self.positions:
                self.start(event["output_index"], event["item"])
            self.replace(position := self.positions[event["output_index"]], event["item"])
            return self.write(self.stop(position))
        elif kind in _TEXTS and event.get("output_index") in self.positions:
            position, (field, empty) = self.positions[event["output_index"]], _TEXTS[kind]
            index, blocks = event[f"{field}_index"], self.blocks[position].get(field) or []
            if index == len(blocks):
                self.blocks[position][field] = [*blocks, empty]
            path = (field, range(len(blocks) + 1)[index], "text")
            return self.write(self.text(position, path, event["delta"], aside=kind != "output_text.delta"))
        return b""

    def reply(self) -> Json | None:
        output = self._response.get("output") or list(map(self.block, range(len(self.blocks))))
        return self._response | {"output": output} if self.is_over else None

    def rest(self, reply: Json) -> bytes:
        ending = {"type": f"response.{'incomplete' if reply.get('status') == 'incomplete' else 'completed'}"}
        return self.write([*self._head(reply), *self.remaining(reply["output"]), ending | {"response": reply}])

    def error(self, error: ApiError) -> bytes:
        """The API's own fields, and the `error` object at which its SDKs raise."""
        inner = error.body()["error"]
        fields = {key: inner.get(key) for key in ("code", "message", "param")}
        return self.write([fields | {"type": "error", "error": inner}])

    def write(self, events: Iterable[Json]) -> bytes:
        return b"".join([named_event(each | {"sequence_number": next(self._numbers)}) for each in events])

    def script(self, position: int, block: Json) -> Iterator[Json | Text]:
        def event(kind: str, **fields: Any) -> Json:
            return {"type": f"response.{kind}", "output_index": position, "item_id": block.get("id"), **fields}

        def delta(name: str, fields: Json, text: str) -> Json:
            return event(f"{name}.delta", delta=text, **fields)

        kind = block.get("type")
        lists = [key for key in ("summary", "content") if kind in ("message", "reasoning") and block.get(key)]
        spelt = {"function_call": "arguments", "custom_tool_call": "input"}.get(str(kind))
        begun: Json = block | {key: [] for key in lists} | ({spelt: ""} if spelt else {})
        begun |= {"status": "in_progress"} if block.get("status") else {}
        yield {"type": "response.output_item.added", "output_index": position, "item": begun}
        for field, index, part in [(key, *each) for key in lists for each in enumerate(block[key])]:
            name = "reasoning_summary_text" if field == "summary" else part["type"]
            key, where = "refusal" if name == "refusal" else "text", {f"{field}_index": index}
            holder = "reasoning_summary_part" if field == "summary" else "content_part"
            extras: Json = where | ({"logprobs": []} if name == "output_text" else {})
            empty: Json = {key: "", "annotations": []} if "annotations" in part else {key: ""}
            yield event(f"{holder}.added", part=part | empty, **where)
            yield Text((field, index, key), part.get(key) or "", partial(delta, name, extras))
            for number, each in enumerate(part.get("annotations") or ()):
                yield event("output_text.annotation.added", annotation=each, annotation_index=number, **where)
            yield event(f"{name}.done", **extras, **{key: part.get(key)})
            yield event(f"{holder}.done", part=part, **where)
        if spelt:
            yield event(f"{kind}_{spelt}.delta", delta=block.get(spelt))
            yield event(f"{kind}_{spelt}.done", name=block.get("name"), **{spelt: block.get(spelt)})
        yield {"type": "response.output_item.done", "output_index": position, "item": block}

    def _head(self, response: Json) -> list[Json]:
        was_begun, self.is_begun = self.is_begun, True
        empty = {key: value for key, value in response.items() if key != "sixrail"}
        empty |= {"output": [], "status": "in_progress", "usage": None}
        return [] if was_begun else [{"type": f"response.{k}", "response": empty} for k in ("created", "in_progress")]


_TEXTS: dict[str, tuple[str, Json]] = {  # by the event that streams it: the list that holds a text, and its empty block
    "output_text.delta": ("content", {"type": "output_text", "text": "", "annotations": []}),
    "reasoning_text.delta": ("content", {"type": "reasoning_text", "text": ""}),
    "reasoning_summary_text.delta": ("summary", {"type": "summary_text", "text": ""}),
}
