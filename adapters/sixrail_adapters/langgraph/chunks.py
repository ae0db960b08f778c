"""Check a reply as it streams. Text and reasoning flow; whatever else it holds waits until it is whole."""

import json
from typing import Any

from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.messages.base import merge_content
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGenerationChunk

from sixrail import Channel, SixrailError, Stream
from sixrail_adapters.langgraph.messages import updated
from sixrail_adapters.langgraph.reply import THOUGHT, ReplyCheck, is_text, keep_original, unchecked

_LABELS = frozenset({"type", "index", "id", "phase"})


class ReplyStream:
    """`close` waits on the store, and `take` does so if it `may_wait`."""

    def __init__(self, check: ReplyCheck) -> None:
        self._check, self._thread = check, check.thread
        self._text = self._thread.stream(check.channel, Channel.REASONING)
        self._has_text = self._edited = False
        self._text_labels: dict[str, Any] | None = None  # of the latest text block; None while content is a string
        self._part: tuple[Any, Any] | None = None  # the type and index of what is flowing
        self._thought: Stream | None = None
        self._thought_labels: dict[str, Any] | None = None  # None for `reasoning_content`
        self._thought_blocks: list[Any] = []
        self._blocks: list[Any] = []
        self._held: list[AIMessageChunk] = []
        self._id: str | None = None
        self._provider: dict[str, Any] = {}

    def _split(self, generation: ChatGenerationChunk) -> list[Any]:
        """The pieces of a chunk to feed, in order. The rest of it is held for the last chunk."""
        chunk = generation.message
        assert isinstance(chunk, AIMessageChunk)
        self._id = self._id or chunk.id
        extras, metadata = chunk.additional_kwargs, chunk.response_metadata
        pieces: list[Any] = []
        if isinstance(extras.get(THOUGHT), str):
            pieces += [{"type": THOUGHT, THOUGHT: extras[THOUGHT]}] if extras[THOUGHT] else []
            extras = {key: value for key, value in extras.items() if key != THOUGHT}
        if "model_provider" in metadata:  # clients read a chunk's blocks by it
            self._provider = {"model_provider": metadata["model_provider"]}
        if generation.generation_info:
            metadata = generation.generation_info | metadata
        if extras or chunk.tool_call_chunks or chunk.usage_metadata or metadata not in ({}, self._provider):
            self._held.append(updated(chunk, content="", additional_kwargs=extras, response_metadata=metadata))
        if chunk.content:
            pieces += [chunk.content] if isinstance(chunk.content, str) else chunk.content
        return pieces

    def _turns(self, piece: Any) -> bool:
        """Whether this piece starts a new part of the reply, so that `_turn` must come first."""
        part = _part(piece)
        return part is not None and (part != self._part or bool(self._blocks))

    def _turn(self, piece: Any) -> list[ChatGenerationChunk]:
        """Finish the parts before this piece, so that blocks keep their order."""
        finished = self._finish_thought() + self._finish_blocks()
        self._part = _part(piece)
        if not is_text(piece):
            self._thought = self._thread.stream(Channel.REASONING)
            self._thought_labels = None if piece["type"] == THOUGHT else _labels(piece)
        return finished

    def _feed(self, piece: Any) -> ChatGenerationChunk | None:
        if is_text(piece):
            self._has_text = True
            if not isinstance(piece, str):
                self._text_labels = _labels(piece)
                if beside := {key: value for key, value in piece.items() if key != "text" and key not in _LABELS}:
                    self._held.append(AIMessageChunk(content=[{**self._text_labels, "text": "", **beside}]))
            shown = self._text.feed(piece if isinstance(piece, str) else piece["text"])
            return self._chunk(self._text_content(shown)) if shown else None
        if self._thought is None or _part(piece) is None:
            self._blocks.append(piece)
            return None
        self._thought_blocks.append(piece)
        shown = self._thought.feed(piece.get(piece["type"]) or "")
        return self._thought_chunk(shown) if shown else None

    def may_wait(self, chunk: ChatGenerationChunk) -> bool:
        """Only a chunk that ends a part of the reply can."""
        message = chunk.message
        pieces = [message.content] if isinstance(message.content, str) else message.content
        is_open = self._thought is not None or bool(self._blocks)
        return len(pieces) > 1 or (is_open and any(piece and self._turns(piece) for piece in pieces))

    def take(self, chunk: ChatGenerationChunk) -> list[ChatGenerationChunk]:
        """What may be passed on of a chunk."""
        checked = []
        for piece in self._split(chunk):
            checked += self._turn(piece) if self._turns(piece) else []
            checked += filter(None, [self._feed(piece)])
        return checked

    def close(self) -> list[ChatGenerationChunk]:
        try:
            return self._close()
        except SixrailError as error:
            return [whole_chunk(unchecked(error))]

    def _close(self) -> list[ChatGenerationChunk]:
        chunks = self._finish_thought()
        # The last blocks go with the calls, since LangChain reads a call's block and its chunk together.
        held = add_ai_message_chunks(AIMessageChunk(content=_merged(self._blocks) or ""), *self._held)
        decision = None
        if self._has_text:
            channel = Channel.REASONING if held.tool_call_chunks else self._check.channel
            rest, decision = self._text.close(channel, structured=self._check.turn.structured)
            self._thread.note_masked(decision.content)
            self._edited |= decision.action != "allow"
            chunks += [self._chunk(self._text_content(rest))] if rest else []
        last, answer = self._check.parts(held, edited=self._edited)
        if answer and answer.held:
            last = AIMessageChunk(content=answer.content, response_metadata=last.response_metadata)
        metadata = self._provider | last.response_metadata | self._check.facts(answer or decision)
        ending: dict[str, Any] = {"id": self._id, "response_metadata": metadata, "chunk_position": "last"}
        if last is held:
            final = held.model_copy(update=ending)
        else:
            final = AIMessageChunk(
                content=last.content,
                additional_kwargs=last.additional_kwargs,
                usage_metadata=held.usage_metadata,
                tool_call_chunks=_call_chunks(held, last),
                **ending,
            )
        return [*chunks, ChatGenerationChunk(message=final)]

    def _finish_thought(self) -> list[ChatGenerationChunk]:
        if self._thought is None:
            return []
        (rest, decision), self._thought = self._thought.close(), None
        pieces, self._thought_blocks = self._thought_blocks, []
        self._edited |= decision.action != "allow"
        if self._thought_labels is None:
            return [self._thought_chunk(rest)] if rest else []
        kind = self._thought_labels["type"]
        whole = {key: value for piece in _merged(pieces) for key, value in piece.items()}
        whole[kind] = "".join(piece.get(kind) or "" for piece in pieces)
        if decision.content != whole[kind]:
            keep_original(self._thread, whole)
        return [self._chunk([whole | {kind: rest}])]

    def _finish_blocks(self) -> list[ChatGenerationChunk]:
        if not self._blocks:
            return []
        whole, self._blocks = AIMessageChunk(content=_merged(self._blocks)), []
        checked, _ = self._check.parts(whole, edited=False)
        self._edited |= checked is not whole
        return [self._chunk(checked.content)]

    def _text_content(self, text: str) -> str | list[Any]:
        return text if self._text_labels is None else [{**self._text_labels, "text": text}]

    def _thought_chunk(self, text: str) -> ChatGenerationChunk:
        if self._thought_labels is None:
            return self._chunk("", additional_kwargs={THOUGHT: text})
        return self._chunk([{**self._thought_labels, self._thought_labels["type"]: text}])

    def _chunk(self, content: str | list[Any], **fields: Any) -> ChatGenerationChunk:
        message = AIMessageChunk(content=content, id=self._id, response_metadata=dict(self._provider), **fields)
        return ChatGenerationChunk(message=message)


def whole_chunk(reply: BaseMessage) -> ChatGenerationChunk:
    chunk = AIMessageChunk(content=reply.content, response_metadata=reply.response_metadata, chunk_position="last")
    return ChatGenerationChunk(message=chunk)


def _part(piece: Any) -> tuple[Any, Any] | None:
    """The type and index of a piece that can flow, and None for any other."""
    if isinstance(piece, str):
        return "text", None
    kind = piece.get("type")
    if kind in ("thinking", "reasoning", THOUGHT):
        if piece.keys() - _LABELS - {kind, "signature", "extras"} or not isinstance(piece.get(kind, ""), str):
            return None
    elif not is_text(piece):
        return None
    return kind, piece.get("index")


def _labels(block: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in block.items() if key in _LABELS}


def _merged(blocks: list[Any]) -> list[Any]:
    return list(merge_content([], *([block] for block in blocks)))


def _call_chunks(raw: AIMessageChunk, checked: AIMessageChunk) -> list[Any]:
    """Each call as one chunk. Arguments that are not JSON stay so, to be reported as an invalid call."""
    indexes = {chunk["id"]: chunk["index"] for chunk in raw.tool_call_chunks}
    calls: list[Any] = [{**call, "args": json.dumps(call["args"], ensure_ascii=False)} for call in checked.tool_calls]
    calls += checked.invalid_tool_calls
    distinct = len(indexes) == len(calls)
    return [
        tool_call_chunk(
            name=call["name"], args=call["args"], id=call["id"], index=indexes[call["id"]] if distinct else n
        )
        for n, call in enumerate(calls)
    ]
