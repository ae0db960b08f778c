"""A chat completion, streamed in chunks."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sixrail.conversation import Turn
from sixrail.conversation.formats import DROP, chat, edited, mask_rest
from sixrail_adapters.wires.errors import ApiError
from sixrail_adapters.wires.events import Json, event
from sixrail_adapters.wires.wire import Streamer

_TEXT_FIELDS = (*chat.REASONING_FIELDS, "content", "refusal")
_HEAD = ("id", "model", "system_fingerprint", "service_tier", "created")  # the fields that each chunk repeats
_REPEATED = frozenset({"role", "type", "id", "index", "format", "finish_reason"})  # sent again, not continued
_BLOCKS = "content_blocks"  # holds a list-valued content's other blocks, until they are written out


class Chunks(Streamer):
    has_done = True

    def __init__(self, turn: Turn, count: int, *, usage_apart: bool) -> None:
        super().__init__(turn)
        self._count, self._usage_apart = count, usage_apart
        self._head: Json = {}
        self._begun: set[int] = set()
        self._fields: Json = {}
        self._choices: dict[int, list[Json]] = defaultdict(list)
        self._thinks_in_blocks = False

    def feed(self, chunk: Json) -> bytes:
        self._fields |= {key: value for key, value in chunk.items() if value is not None and key != "obfuscation"}
        passed = []
        for choice in chunk.get("choices") or ():
            index, delta = choice.get("index") or 0, self._without_blocks(choice.get("delta") or {})
            if type(index) is not int or not 0 <= index < self._count:
                raise IndexError
            self._choices[index].append(choice | {"delta": delta})
            if self.turn.may_stream and (cleared := self._cleared(index, delta)):
                passed.append({"index": index, "delta": self._with_blocks(cleared), "finish_reason": None})
        if passed and not self._head:
            self._head = _head_of(mask_rest(_head_of(chunk), self.turn.show_other))
        return event(self._head | {"choices": passed}) if passed else b""

    def reply(self) -> Json | None:
        choices, has_ended = [], bool(self._choices)
        for index, pieces in sorted(self._choices.items()):
            deltas = [piece["delta"] for piece in pieces]
            message = _merged([{key: value for key, value in d.items() if key != "tool_calls"} for d in deltas])
            if calls := _calls([call for delta in deltas for call in delta.get("tool_calls") or ()]):
                message["tool_calls"] = calls
            choice = _merged([{key: value for key, value in p.items() if key != "delta"} for p in pieces], joins=False)
            has_ended = has_ended and bool(choice.get("finish_reason"))
            ending = choice.get("finish_reason") or ("tool_calls" if calls else "stop")
            choices.append(choice | {"index": index, "message": message, "finish_reason": ending})
        return self._fields | {"choices": choices} if self.is_over or has_ended else None

    def rest(self, reply: Json) -> bytes:
        return b"".join([*map(event, self._remaining(reply, self._head or _head_of(reply))), b"data: [DONE]\n\n"])

    def error(self, error: ApiError) -> bytes:
        return event(error.body())

    def _cleared(self, index: int, delta: Json) -> Json:
        cleared = {} if index in self._begun else {"role": "assistant", "content": ""}
        self._begun.add(index)
        for field in _TEXT_FIELDS:
            if piece := delta.get(field):
                if not isinstance(piece, str):
                    raise TypeError
                if (index, (field,)) not in self.live:
                    self.live[index, (field,)] = self.turn.stream(aside=field in chat.REASONING_FIELDS, choice=index)
                if shown := self.live[index, (field,)].feed(piece):
                    cleared[field] = shown
        return cleared

    def _remaining(self, reply: Json, head: Json) -> Iterator[Json]:
        """Only a client that asked for usage expects a chunk with no choice."""
        placed = (*_HEAD, "object", "choices", *["usage"] * self._usage_apart)
        extras = {key: value for key, value in reply.items() if key not in placed}
        for choice in reply["choices"]:
            index, delta = choice["index"], dict(choice["message"])
            for field in _TEXT_FIELDS:
                if (live := self.live.get((index, (field,)))) and delta.get(field):
                    delta[field] = delta[field][sum(map(len, live.shown)) :]
            if index in self._begun:
                del delta["role"]
            if delta.get("tool_calls"):
                delta["tool_calls"] = [call | {"index": number} for number, call in enumerate(delta["tool_calls"])]
            if delta := {key: value for key, value in delta.items() if value}:
                yield head | {"choices": [{"index": index, "delta": self._with_blocks(delta), "finish_reason": None}]}
            ending = edited(choice, {("message",): DROP, ("delta",): {}})
            yield head | (extras if choice is reply["choices"][-1] else {}) | {"choices": [ending]}
        if self._usage_apart and reply.get("usage"):
            yield head | {"choices": [], "usage": reply["usage"]}

    def _without_blocks(self, delta: Json) -> Json:
        """Mistral streams `content` as lists of blocks, with its thinking among them. Here each is a field."""
        if not isinstance(blocks := delta.get("content"), list):
            return delta
        thoughts = [each["text"] for block in blocks if block["type"] == "thinking" for each in block["thinking"]]
        self._thinks_in_blocks = self._thinks_in_blocks or bool(thoughts)
        fields: Json = {"content": "".join(block["text"] for block in blocks if block["type"] == "text")}
        others = [block for block in blocks if block["type"] not in ("text", "thinking")]
        fields |= {"thinking": "".join(thoughts)} if thoughts else {}
        return delta | fields | ({_BLOCKS: others} if others else {})

    def _with_blocks(self, delta: Json) -> Json:
        thinking = delta.pop("thinking", None) if self._thinks_in_blocks else None
        if not thinking and _BLOCKS not in delta:
            return delta
        blocks = [{"type": "thinking", "thinking": [{"type": "text", "text": thinking}]}] if thinking else []
        blocks += [{"type": "text", "text": delta["content"]}] if delta.get("content") else []
        others = delta.pop(_BLOCKS, [])
        return delta | {"content": blocks + others}


def _head_of(chunk: Json) -> Json:
    return {"created": 0} | {key: chunk[key] for key in _HEAD if key in chunk} | {"object": "chat.completion.chunk"}


def _calls(pieces: list[Json]) -> list[Json]:
    """Some servers give every call the same index, or none, and tell them apart by id."""
    groups: list[list[Json]] = []
    latest: dict[str, list[Json]] = {}
    for piece in pieces:
        group, body = latest.get(index := str(piece.get("index"))), piece.get("function")
        is_named = isinstance(body, dict) and body.get("name")
        if group is None or (is_named and piece.get("id") and group[0].get("id") not in (None, "", piece["id"])):
            group = latest[index] = []
            groups.append(group)
        group.append({key: value for key, value in piece.items() if key != "index"})
    return [_merged(group) for group in groups]


def _merged(pieces: list[Any], key: str = "", *, joins: bool = True) -> Any:
    """Join what was streamed in pieces, so that a value cut across chunks is seen whole.

    Only a delta's strings continue. Those beside it, such as a content filter's verdict, are given anew.
    """
    given = [piece for piece in pieces if piece is not None]
    if not given:
        return None
    if key in _REPEATED or (key == "name" and all(piece in ("", given[0]) for piece in given)):
        return next((piece for piece in given if piece), given[0])
    if joins and all(isinstance(piece, str) for piece in given):
        return "".join(given)
    if all(isinstance(piece, dict) for piece in given):
        fields = defaultdict(list)
        for piece in given:
            for name, value in piece.items():
                fields[name].append(value)
        return {name: _merged(values, name, joins=joins) for name, values in fields.items()}
    if all(isinstance(piece, list) for piece in given):
        groups = defaultdict(list)
        for position, item in enumerate(item for piece in given for item in piece):
            continues = isinstance(item, dict) and ("index" in item or item.get("type") in ("text", "reasoning.text"))
            groups[f"{item.get('index')} {item.get('type')}" if continues else position].append(item)
        return [group[0] if len(group) == 1 else _merged(group, joins=joins) for group in groups.values()]
    return given[-1]
