"""A streamed reply: text goes on as it is cleared, and all else waits to be checked whole."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sixrail import Channel
from sixrail.conversation.chat import REASONING_FIELDS
from sixrail_adapters.chat.reply import Live, LiveText, Replies
from sixrail_adapters.chat.wire import Json, bad_reply

_TEXT_FIELDS = (*REASONING_FIELDS, "content", "refusal")
_HEAD = ("id", "model", "system_fingerprint", "service_tier")
_REPEATED = frozenset({"role", "type", "id", "index", "format", "finish_reason"})  # sent again, not continued


class Chunks:
    """Gathers the chunks of one reply into a completion."""

    def __init__(self, replies: Replies, head: Json | None = None) -> None:
        self.head = head  # the fields that each chunk repeats
        self.live: dict[tuple[int, str], LiveText] = {}
        self._replies = replies
        self._begun = {0} if head else set()
        self._fields: Json = {}
        self._choices: dict[int, list[Json]] = defaultdict(list)

    @property
    def finished(self) -> bool:
        ended = [any(piece.get("finish_reason") for piece in pieces) for pieces in self._choices.values()]
        return bool(ended) and all(ended)

    def feed(self, chunk: Json) -> Json | None:
        """The chunk to pass on now, if there is one."""
        choices = chunk.get("choices") or []
        if not isinstance(choices, list) or not all(map(self._is_choice, choices)):
            raise bad_reply("holds a malformed chunk")
        self._fields |= {key: value for key, value in chunk.items() if value is not None and key != "obfuscation"}
        if self.head is None and choices:
            self.head = head_of(self._replies.session.mask({key: chunk[key] for key in _HEAD if key in chunk}))
            self.head["created"] = chunk["created"] if type(chunk.get("created")) is int else 0
        deltas = [(choice.get("index") or 0, self._take(choice)) for choice in choices]
        passed = [{"index": index, "delta": delta, "finish_reason": None} for index, delta in deltas if delta]
        return (self.head or {}) | {"choices": passed} if passed else None

    def completion(self) -> Json:
        choices = []
        for index, pieces in sorted(self._choices.items()):
            deltas = [piece.get("delta") or {} for piece in pieces]
            message = _merged([{key: value for key, value in d.items() if key != "tool_calls"} for d in deltas])
            if calls := _calls([call for delta in deltas for call in delta.get("tool_calls") or ()]):
                message["tool_calls"] = calls
            choice = _merged([{key: value for key, value in p.items() if key != "delta"} for p in pieces], joins=False)
            ending = choice.get("finish_reason") or ("tool_calls" if calls else "stop")
            choices.append(
                choice | {"index": index, "message": message | {"role": "assistant"}, "finish_reason": ending}
            )
        return self._fields | {"choices": choices}

    def _is_choice(self, choice: Any) -> bool:
        if not isinstance(choice, dict) or not isinstance(delta := choice.get("delta") or {}, dict):
            return False
        index, calls = choice.get("index") or 0, delta.get("tool_calls") or []
        return (
            type(index) is int
            and 0 <= index < self._replies.request.choices
            and isinstance(calls, list)
            and all(isinstance(call, dict) for call in calls)
            and all(isinstance(delta.get(field) or "", str) for field in _TEXT_FIELDS)
        )

    def _take(self, choice: Json) -> Json:
        index, delta = choice.get("index") or 0, choice.get("delta") or {}
        self._choices[index].append(choice)
        passed = {} if index in self._begun else {"role": "assistant", "content": ""}
        self._begun.add(index)
        for field in _TEXT_FIELDS:
            if delta.get(field):
                text = self.live.get((index, field)) or self._begin(index, field)
                if masked := text.stream.feed(delta[field]):
                    passed[field] = self._replies.session.reveal(masked)
                    text.masked.append(masked)
                    text.shown.append(passed[field])
        return passed

    def _begin(self, index: int, field: str) -> LiveText:
        """Whether text is an answer is known only at its end, when a tool call may follow it."""
        channels = [Channel.REASONING] if field in REASONING_FIELDS else [Channel.ANSWER]
        if field not in REASONING_FIELDS and self._replies.request.specs:
            channels.append(Channel.REASONING)
        self.live[index, field] = LiveText(self._replies.text_session(index).stream(*channels))
        return self.live[index, field]


def head_of(completion: Json) -> Json:
    return {key: completion[key] for key in (*_HEAD, "created") if key in completion} | {
        "object": "chat.completion.chunk"
    }


def remaining_chunks(reply: Json, head: Json, live: Live, *, begun: bool, usage_apart: bool) -> Iterator[Json]:
    """What a checked completion holds beyond the text that has been streamed.

    Only a client that asked for usage expects a chunk with no choice.
    """
    placed = (*_HEAD, "created", "object", "choices", *["usage"] * usage_apart)
    extras = {key: value for key, value in reply.items() if key not in placed}
    for position, choice in enumerate(reply["choices"]):
        index, delta = choice["index"], dict(choice["message"])
        for field in _TEXT_FIELDS:
            if streamed := live.get((index, field)):
                delta[field] = delta[field][sum(map(len, streamed.shown)) :]
        if begun:
            del delta["role"]
        if delta.get("tool_calls"):
            delta["tool_calls"] = [call | {"index": number} for number, call in enumerate(delta["tool_calls"])]
        if delta := {key: value for key, value in delta.items() if value}:
            yield head | {"choices": [{"index": index, "delta": delta, "finish_reason": None}]}
        ending: Json = {key: value for key, value in choice.items() if key != "message"} | {"index": index, "delta": {}}
        yield head | (extras if position == len(reply["choices"]) - 1 else {}) | {"choices": [ending]}
    if usage_apart and reply.get("usage"):
        yield head | {"choices": [], "usage": reply["usage"]}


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
