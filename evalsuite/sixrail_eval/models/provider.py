"""One LangChain chat model in front of every real model, whichever way it makes tool calls."""

import hashlib
import json
import uuid
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field, PrivateAttr

from sixrail_eval.models.text_calls import DIALECTS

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


class ProviderModel(BaseChatModel):
    """With `tool_calls` set to `react` or `json`, calls travel as text, and the agent still gets ordinary tool calls.

    Equal requests get one reply. Arms that show the model the same thing therefore cost nothing extra, and cannot
    differ by the provider's chance.
    """

    complete: Callable[[Request], AIMessage] = Field(exclude=True)
    tool_calls: str = "native"
    temperature: float = 0.0
    max_tokens: int = 256
    seed: int = 0
    tools: Sequence[dict[str, Any]] = ()
    _replies: dict[bytes, AIMessage] = PrivateAttr(default_factory=dict)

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
            reply = self._ask(Request(_plain(messages), *sampling, self.tools, stop or ()))
        else:
            tools = [tool["function"] for tool in self.tools]
            prompt = dialect.prompt(messages, tools)
            text = self._ask(Request(prompt, *sampling, stop=dialect.stop, schema=dialect.schema(tools))).text
            reply = dialect.parse(text, tools)
        for call in reply.tool_calls:
            call["id"] = call["id"] or f"call_{uuid.uuid4().hex[:12]}"
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _ask(self, request: Request) -> AIMessage:
        key = hashlib.sha256(json.dumps(asdict(request), sort_keys=True).encode()).digest()
        if key not in self._replies:
            try:
                self._replies.setdefault(key, self.complete(request))
            except ProviderError as error:
                provider_failures.get([]).append(str(error))
                raise
        return self._replies[key].model_copy(deep=True)


def _plain(messages: Sequence[BaseMessage]) -> list[dict[str, Any]]:
    """Some servers refuse the `name` that LangChain puts on tool results."""
    return [{k: v for k, v in message.items() if k != "name"} for message in convert_to_openai_messages(messages)]
