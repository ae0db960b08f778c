"""What a codec must say about its API. An instance is one request."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from sixrail import Session
from sixrail.conversation import LiveText, Message, Part, Reply, Turn
from sixrail.conversation.formats import Format, Path, tool_specs
from sixrail_adapters.wires.errors import ApiError, invalid
from sixrail_adapters.wires.events import Json

MAX_MESSAGES = 10_000
OWN = "sixrail"  # in the id of whatever the guard has written itself


class ProviderTool(NamedTuple):
    """A tool that the provider runs. The policy may allow it by any of its names."""

    names: tuple[str, ...]
    path: Path = ()  # in the request


class Streamer(ABC):
    """A streamed reply: text goes on as it is cleared, and all else waits to be checked whole."""

    has_done: ClassVar[bool] = False  # the upstream ends with "[DONE]"

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.live: dict[tuple[int, Path], LiveText] = {}  # by choice, and by the text's path in its message
        self.is_over = False  # the upstream has said so

    @abstractmethod
    def feed(self, event: Json) -> bytes:
        """What may be passed on now. An event of the wrong shape may raise any lookup or type error."""

    @abstractmethod
    def reply(self) -> Json | None:
        """All that was fed, as one reply; None if it broke off."""

    @abstractmethod
    def rest(self, reply: Json) -> bytes:
        """What a checked reply holds beyond what was passed on."""

    @abstractmethod
    def error(self, error: ApiError) -> bytes:
        """The last event of a stream that failed."""


class Wire(ABC):
    format: Format
    message_fields: ClassVar[tuple[str, ...]]  # the request's fields that `messages` is made of
    keep_alive: ClassVar[bytes] = b": checking\n\n"

    def __init__(self, body: Json, messages: Sequence[Any] = (), tools: Sequence[tuple[Path, Any]] = ()) -> None:
        """A codec takes only the `body`, and finds in it the `messages`, and any `tools` outside its own list."""
        if len(messages) > MAX_MESSAGES:
            raise ApiError(413, "limit", f"A request holds at most {MAX_MESSAGES} messages.")
        self.body, self.messages = body, list(messages)
        self.first = 0  # the index in `messages` of the first in the request's own list
        self.after: str | None = None  # names the history that the provider holds
        self.knows_placeholders = False  # that history was masked
        self.choices = 1
        self.schema: str | None = None  # the field in which the request asks for structured output
        tools = [*listed(body, "tools"), *tools]
        hosted = [(path, tool) for path, tool in tools if isinstance(tool, dict) and self.is_hosted(tool)]
        self.provider_tools = [ProviderTool(self.names_of(tool), path) for path, tool in hosted]
        self.provider_tools += provider_features(body)
        self.tools = [tool for path, tool in tools if (path, tool) not in hosted]
        self.specs = tool_specs(self.tools)

    def opening(self) -> Any:
        """What stays the same on every request of a conversation, and tends to differ between conversations."""
        first = next((at for at, each in enumerate(self.messages) if has(each, "role", "user")), None)
        return None if first is None else [part.content for part in self.format.parts(self.messages, first)]

    def user(self) -> Any:
        """Whom the client says that the request is for."""
        return self.body.get("user"), self.body.get("safety_identifier")

    def callable(self) -> list[str]:
        """The tools that the request's `tool_choice` lets a reply call."""
        choice, names = self.body.get("tool_choice"), list(tool_specs(self.tools))
        if not isinstance(choice, dict) or has(choice, "type", "auto", "any", "none"):
            return [] if choice == "none" or has(choice, "type", "none") else names
        allowed = choice["allowed_tools"] if isinstance(choice.get("allowed_tools"), dict) else choice
        named = tool_specs(allowed.get("tools") or [choice])
        return [name for name in names if name in named]

    def is_steady(self) -> bool:
        """Whether the provider would refuse the conversation if its system prompt changed."""
        return False

    def names_of(self, tool: Json) -> tuple[str, ...]:
        return (str(tool["type"]),)

    def refuse_unreadable(self) -> None:  # noqa: B027
        """Refuse what would let content pass where no check can see it."""

    def join(self, session: Session) -> Session:
        """The session in which the request is read."""
        return session

    def echoed(self, reply: Json) -> Json:
        """The fields in which a reply repeats the request, as the client wrote them."""
        return {}

    def tokens(self, reply: Json, root: Path) -> list[Path]:
        """The fields that spell out a message a token at a time. They pass only if it needed no change."""
        return []

    def mended(self, request: Json, error: bytes) -> Json | None:
        """A request to send in place of one that the provider refused for what the guard had changed in it."""
        return None

    def delivered(self, turn: Turn, reply: Json, *, is_own: bool) -> None:  # noqa: B027
        """The client is about to get this reply."""

    @abstractmethod
    def is_hosted(self, tool: Json) -> bool:
        """Whether the provider runs it."""

    @abstractmethod
    def request(self, fields: Json, messages: list[Any], instructions: str) -> Json:
        """The request to send, from its masked fields and messages, with more for its system prompt."""

    @abstractmethod
    def roots(self, reply: Json) -> dict[int, Path]:
        """Where each choice's message stands in a reply. Raises if it is no reply."""

    @abstractmethod
    def reply_parts(self, message: Any) -> Message: ...

    @abstractmethod
    def deliver(self, reply: Json, root: Path, parts: Message, outcome: Reply) -> Json:
        """The reply with one choice's checked contents, and with the guard's own words."""

    @abstractmethod
    def kept(self, message: Any, call: Part) -> Any:
        """What the provider will need of a message if its held call is approved: its reasoning and its signatures."""

    @abstractmethod
    def own_reply(self, calls: Sequence[tuple[Part, Any]]) -> Json:
        """A reply that no model wrote. Its first choice makes these calls, each given with what was `kept` for it."""

    @abstractmethod
    def streamer(self, turn: Turn) -> Streamer: ...


def listed(body: Json, field: str) -> list[tuple[Path, Any]]:
    if not isinstance(items := body.get(field) or [], list):
        raise invalid(field, "a list")
    return [((field, index), item) for index, item in enumerate(items)]


def provider_features(body: Json) -> Iterator[ProviderTool]:
    """Providers that speak these APIs turn on tools of their own by fields other than `tools`."""
    for field, key in (("plugins", "id"), ("data_sources", "type"), ("mcp_servers", "name")):
        for path, entry in listed(body, field):
            name = str(entry.get(key)) if isinstance(entry, dict) else field
            usual = "mcp" if field == "mcp_servers" else "web_search" if name == "web" else name
            if not (has(entry, "enabled", False) and field == "plugins"):
                yield ProviderTool((field, usual), path)
    models = [body.get("model"), *(name for _, name in listed(body, "models"))]
    searches = any(body.get(field) is not None for field in ("web_search_options", "search_parameters"))
    if searches or body.get("enable_search") or any(":online" in str(name).lower() for name in models):
        yield ProviderTool(("web_search",))


def has(node: Any, key: str, *values: Any) -> bool:
    return isinstance(node, dict) and node.get(key) in values


def own_id(prefix: str) -> str:
    return f"{prefix}{OWN}{os.urandom(12).hex()}"
