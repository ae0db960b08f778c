"""A chat request's shape, and what in it must be refused."""

from collections.abc import Iterable
from typing import Any

from sixrail.conversation.chat import FormatError, Part, message_parts, tool_specs
from sixrail.model.settings import matches
from sixrail.policy.model import Policy
from sixrail_adapters.chat.ledger import digest
from sixrail_adapters.chat.messages import plain
from sixrail_adapters.chat.wire import ApiError, Json

Parts = list[tuple[int, Part]]  # each with the index of its message

MAX_MESSAGES = 10_000
MAX_CHOICES = 128
_PROVIDER_TOOL = "A tool that the provider executes never passes the guard; list it under the policy's provider_tools."


class ChatRequest:
    """A request whose shape has been validated. `size` is in bytes."""

    def __init__(self, body: Json, size: int) -> None:
        self.body, self.size = body, size
        self.messages = _messages(body)
        for field in ("tools", "functions"):
            if not isinstance(body.get(field) or [], list):
                raise ApiError(400, "invalid_request", f"`{field}` must be a list.", field)
        self.client_tools = [tool for tool in body.get("tools") or () if not _is_provider_tool(tool)]
        self.specs = tool_specs([*self.client_tools, *(body.get("functions") or ())])
        self.choices: int = 1 if body.get("n") is None else body["n"]
        if type(self.choices) is not int or not 1 <= self.choices <= MAX_CHOICES:
            raise ApiError(400, "invalid_request", f"`n` must be a whole number from 1 to {MAX_CHOICES}.", "n")
        self.last_reply = next(filter(self.is_reply, reversed(range(len(self.messages)))), -1)
        options = body.get("stream_options")
        self.wants_usage = isinstance(options, dict) and bool(options.get("include_usage"))
        wanted = body.get("response_format")
        self.structured = isinstance(wanted, dict) and wanted.get("type") in ("json_object", "json_schema")

    def is_reply(self, index: int) -> bool:
        return _has_role(self.messages[index], "assistant")

    def parts(self, indexes: Iterable[int]) -> Parts:
        parts: Parts = []
        for index in indexes:
            try:
                parts += [(index, part) for part in message_parts(plain(self.messages[index]))]
            except FormatError as error:
                raise ApiError(400, "invalid_request", f"messages[{index}]: {error}.", "messages") from None
        return parts

    def opening(self) -> str:
        """What stays the same on every request of a conversation, and tends to differ between conversations."""
        first = next((plain(each).get("content") for each in self.messages if _has_role(each, "user")), None)
        return digest(first, self.body.get("user"), self.body.get("safety_identifier"))

    def refuse_unguardable(self, policy: Policy) -> None:
        """Refuse what would let content pass where no check can see it."""
        modalities = self.body.get("modalities")
        if self.body.get("audio") or (modalities and modalities != ["text"]):
            message = "Only text output can be checked, so no other is allowed."
            raise ApiError(400, "unsupported", message, "modalities")
        executed = [str(tool["type"]) for tool in self.body.get("tools") or () if _is_provider_tool(tool)]
        if self.body.get("web_search_options") is not None:
            executed.append("web_search")
        if not all(matches(kind, policy.provider_tools) for kind in executed):
            raise ApiError(400, "provider_tool", _PROVIDER_TOOL, "tools")


def _messages(body: Json) -> list[Any]:
    messages = body.get("messages")
    if not isinstance(messages, list) or not messages:
        raise ApiError(400, "invalid_request", "`messages` must be a list of at least one message.", "messages")
    if len(messages) > MAX_MESSAGES:
        raise ApiError(413, "limit", f"A request holds at most {MAX_MESSAGES} messages.", "messages")
    return messages


def _has_role(message: Any, role: str) -> bool:
    return isinstance(message, dict) and message.get("role") == role


def _is_provider_tool(tool: Any) -> bool:
    return isinstance(tool, dict) and tool.get("type", "function") not in ("function", "custom")
