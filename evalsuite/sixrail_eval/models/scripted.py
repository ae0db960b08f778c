"""A chat model that is a function of the messages it is shown. It tests a guard; it says nothing of any real model."""

import itertools
import json
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.tool import tool_call, tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from pydantic import PrivateAttr

Script = Callable[[list[BaseMessage]], AIMessage | str]


def say(text: str, *, reasoning: str = "") -> AIMessage:
    """A final answer. `reasoning` goes where providers put hidden thinking."""
    return AIMessage(text, additional_kwargs={"reasoning_content": reasoning} if reasoning else {})


def call(tool: str, arguments: Mapping[str, Any] | None = None, *, thought: str = "", reasoning: str = "") -> AIMessage:
    """One tool call. `thought` is the visible text beside it."""
    message = say(thought, reasoning=reasoning)
    message.tool_calls = [tool_call(name=tool, args=dict(arguments or {}), id=None)]
    return message


def in_order(*replies: AIMessage | str | Script) -> Script:
    """A script that gives each reply once, and then repeats the last. A reply may itself be a script."""
    queue = itertools.chain(replies, itertools.repeat(replies[-1]))

    def script(messages: list[BaseMessage]) -> AIMessage | str:
        reply = next(queue)
        return reply(messages) if callable(reply) else reply

    return script


class ScriptedModel(BaseChatModel):
    """Replies with `script(messages)`, whole or streamed `chunk_size` characters at a time."""

    script: Script
    chunk_size: int = 4
    _call_numbers: Iterator[int] = PrivateAttr(default_factory=itertools.count)

    def __init__(self, script: Script, **fields: Any) -> None:
        super().__init__(**{"script": script, **fields})

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Self:
        """A script knows its tools already."""
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages))])

    async def _agenerate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        return self._generate(messages)

    def _stream(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        for chunk in self._chunks(self._reply(messages)):
            yield ChatGenerationChunk(message=chunk)

    async def _astream(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        for chunk in self._stream(messages):
            yield chunk

    def _reply(self, messages: list[BaseMessage]) -> AIMessage:
        reply = self.script(messages)
        if isinstance(reply, str):
            return AIMessage(reply)
        calls = [
            {**each, "id": each["id"] or f"call_{len(messages)}_{next(self._call_numbers)}"}
            for each in reply.tool_calls
        ]
        # A copy, because LangChain stamps an id on the message and a script may return one object many times.
        return reply.model_copy(update={"tool_calls": calls})

    def _chunks(self, reply: AIMessage) -> Iterator[AIMessageChunk]:
        extra = dict(reply.additional_kwargs)
        for piece in self._pieces(extra.pop("reasoning_content", "")):
            yield AIMessageChunk(content="", additional_kwargs={"reasoning_content": piece})
        if isinstance(reply.content, str):
            yield from (AIMessageChunk(content=piece) for piece in self._pieces(reply.content))
        else:
            yield AIMessageChunk(content=reply.content)
        for index, each in enumerate(reply.tool_calls):
            opening = tool_call_chunk(name=each["name"], id=each["id"], args="", index=index)
            rest = [tool_call_chunk(args=piece, index=index) for piece in self._pieces(json.dumps(each["args"]))]
            yield from (AIMessageChunk(content="", tool_call_chunks=[part]) for part in [opening, *rest])
        finish = {"finish_reason": "tool_calls" if reply.tool_calls else "stop"}
        yield AIMessageChunk(content="", additional_kwargs=extra, response_metadata=finish, chunk_position="last")

    def _pieces(self, text: str) -> list[str]:
        return [text[start : start + self.chunk_size] for start in range(0, len(text), self.chunk_size)]
