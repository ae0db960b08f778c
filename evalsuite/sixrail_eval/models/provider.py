"""One LangChain chat model in front of every real model, whichever way it makes tool calls."""

import hashlib
import json
import re
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.messages.tool import default_tool_parser
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from sixrail_eval.datafiles import read_json_lines
from sixrail_eval.models.text_calls import DIALECTS

Message = dict[str, Any]
"""In OpenAI's chat format, with whatever fields the provider adds."""
_SIGNED = ("reasoning_details", "extra_content", "thought_signature", "thinking_blocks")
"""Fields of a message or a call that a thinking model must be sent again, byte for byte."""

provider_failures: ContextVar[list[str]] = ContextVar("provider_failures")
"""The runner's list for the current item. An agent that swallows a provider's error cannot hide it from here."""


class ProviderError(Exception):
    """The model gave no reply, so the item has no result."""


@dataclass(frozen=True)
class Request:
    """Messages and tools are in OpenAI's format."""

    messages: list[dict[str, Any]]
    temperature: float
    max_tokens: int
    seed: int
    tools: Sequence[dict[str, Any]] = ()
    stop: Sequence[str] = ()
    schema: dict[str, Any] | None = field(default=None)


class Replies:
    """Equal requests get one reply.

    Arms that show the model the same thing therefore cost nothing extra, and cannot differ by the provider's chance.
    """

    def __init__(self, complete: Callable[[Request], Message], file: Path | None = None) -> None:
        self._complete, self._file = complete, file
        kept = read_json_lines(file, "id", "reply") if file and file.exists() else ()
        self.by_id: dict[str, Message] = {row["id"]: row["reply"] for _, row in kept}

    def ask(self, request: Request) -> str:
        """The id of the reply."""
        key = "reply-" + hashlib.sha256(json.dumps(asdict(request), sort_keys=True).encode()).hexdigest()[:24]
        if key not in self.by_id:
            try:
                reply = self._complete(request)
            except ProviderError as error:
                provider_failures.get([]).append(str(error))
                raise
            reply = _with_bare_call(reply, request)
            for call in reply.get("tool_calls") or ():
                call["id"] = call.get("id") or _call_id()
            if self.by_id.setdefault(key, reply) is reply and self._file:
                with self._file.open("ab", buffering=0) as lines:
                    lines.write(json.dumps({"id": key, "reply": reply}).encode() + b"\n")
        return key


class ProviderModel(BaseChatModel):
    """With `tool_calls` set to `react` or `json`, calls travel as text, and the agent still gets ordinary ones."""

    replies: Replies = Field(exclude=True)
    tool_calls: str = "native"
    temperature: float = 0.0
    max_tokens: int = 256
    seed: int = 0
    tools: Sequence[dict[str, Any]] = ()

    @property
    def _llm_type(self) -> str:
        return "provider"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Self:
        return self.model_copy(update={"tools": [convert_to_openai_tool(tool) for tool in tools]})

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, *args: Any, **kwargs: Any
    ) -> ChatResult:
        sampling = self.temperature, self.max_tokens, self.seed
        dialect = DIALECTS.get(self.tool_calls) if self.tools else None
        if dialect is None:
            reply = self._ask(Request(list(map(self._resent, messages)), *sampling, self.tools, stop or ()))
        else:
            tools = [tool["function"] for tool in self.tools]
            prompt = dialect.prompt(messages, tools)
            text = self._ask(Request(prompt, *sampling, stop=dialect.stop, schema=dialect.schema(tools))).text
            reply = dialect.parse(text, tools)
            for call in reply.tool_calls:
                call["id"] = _call_id()
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _ask(self, request: Request) -> AIMessage:
        message = self.replies.by_id[key := self.replies.ask(request)]
        if self.tool_calls == "lenient":
            message = _with_written_call(message, request, f"call_{key[-12:]}")
        calls, invalid = default_tool_parser(message.get("tool_calls") or [])
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        extra = {"reasoning_content": reasoning} if reasoning else {}
        text = message.get("content") or message.get("refusal") or ""
        return AIMessage(text, id=key, tool_calls=calls, invalid_tool_calls=invalid, additional_kwargs=extra)

    def _resent(self, message: BaseMessage) -> Message:
        """Reasoning goes back as the agent now has it, and signatures as the provider gave them."""
        sent: Message = convert_to_openai_messages(message)
        sent.pop("name", None)  # some servers refuse the one that LangChain puts on tool results
        if not isinstance(message, AIMessage) or not (original := self.replies.by_id.get(message.id or "")):
            return sent
        if "reasoning_content" in original:
            sent["reasoning_content"] = message.additional_kwargs.get("reasoning_content", "")
        calls = {call["id"]: call for call in original.get("tool_calls") or ()}
        for call in sent.get("tool_calls", ()):
            call |= _signed(calls.get(call["id"], {}))
        return sent | _signed(original)


def _with_bare_call(reply: Message, request: Request) -> Message:
    """A small model may leave off or misplace the tags of a call, and its server then takes the JSON for an answer."""
    with suppress(ValueError, TypeError):
        json.loads(text := re.sub("</?tool_call>", "", reply.get("content") or "").strip())
        if not (called := _with_written_call(reply | {"content": text}, request, _call_id()))["content"]:
            return called
    return reply


def _with_written_call(reply: Message, request: Request, call_id: str) -> Message:
    """The first call that a reply without calls spells out as JSON. What follows it would be an imagined result."""
    text, names = reply.get("content") or "", [tool["function"]["name"] for tool in request.tools]
    if reply.get("tool_calls") or not isinstance(text, str):
        return reply
    for opening in re.finditer(r'\{\s*"(?:name|arguments)"', text):
        with suppress(ValueError):
            match json.JSONDecoder().raw_decode(text, opening.start())[0]:
                case {"name": name, "arguments": dict(arguments)} if name in names:
                    function = {"name": name, "arguments": json.dumps(arguments)}
                    call = {"id": call_id, "type": "function", "function": function}
                    return reply | {"content": text[: opening.start()].removesuffix("```json\n"), "tool_calls": [call]}
    return reply


def _signed(part: Message) -> Message:
    return {name: part[name] for name in _SIGNED if name in part}


def _call_id() -> str:
    return f"call_{uuid.uuid4().hex[:12]}"
