"""The guarded routes, and the kinds that are no turn of a conversation."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sixrail.conversation import Rehearsal, TransientSession, Turn, read_transcript
from sixrail.conversation.formats import mask_rest
from sixrail_adapters.wires.anthropic import Messages
from sixrail_adapters.wires.chat import ChatCompletions
from sixrail_adapters.wires.errors import bad_reply, invalid, unguarded_route
from sixrail_adapters.wires.events import Json, dump_request, parse_object
from sixrail_adapters.wires.exchange import HOP_HEADERS, Caller, Exchange
from sixrail_adapters.wires.responses import Responses
from sixrail_adapters.wires.turns import TurnExchange, masked_fields, refuse_unguardable, seed_of
from sixrail_adapters.wires.wire import Wire

_TEXT = "text, since tokens cannot be checked (for LangChain's OpenAIEmbeddings, set check_embedding_ctx_length=False)"


class Embeddings(Exchange):
    """Each value becomes a fixed word for its kind, so that an index stays valid from one session to the next."""

    def check(self, body: Json) -> None:
        given = body.get("input")
        if not given or not all(isinstance(each, str) for each in (given if isinstance(given, list) else [given])):
            raise invalid("input", _TEXT)
        session = Rehearsal(self.session)
        rest = mask_rest(body | {"input": None}, session.mask)
        self.outgoing = dump_request(rest | {"input": session.for_embedder(given)})


class TokenCount(Exchange):
    """The request is masked as a turn's would be, and leaves no trace in the session."""

    def __init__(self, kind: type[Wire], caller: Caller, body: bytes, *, is_anthropic: bool = False) -> None:
        super().__init__(caller, body, is_anthropic=is_anthropic)
        self._kind = kind

    def check(self, body: Json) -> None:
        wire = self._kind(body)
        self.mend = wire.mended
        refuse_unguardable(self.caller, wire)
        stored = self.caller.session
        wire.join(stored or TransientSession(self.guard, seed_of(self.caller, wire)))
        scratch = TransientSession(self.guard, b"count", stored.principal if stored else None, repr(wire.opening()))
        scratch.is_silent = True
        turn = Turn(scratch, wire.specs)
        messages = read_transcript(turn, wire.format, wire.messages, len(self.outgoing))
        request: Any = wire.request(masked_fields(turn, wire), messages, scratch.explanation())
        self.outgoing = dump_request(mask_rest(request, Rehearsal(stored).mask) if stored else request)


class Models(Exchange):
    """The request has no body, and the reply is no part of a conversation. Only an error is masked."""

    def open(self) -> None:
        self.outgoing, self.session = b"", TransientSession(self.guard, b"models")

    def end(self) -> bytes:
        if parse_object(data := super().end() or b"") is None:
            raise bad_reply("is not a JSON object")
        return data


class Unguarded(Exchange):
    """Any other route. It is refused; in shadow mode that is only recorded."""

    def open(self) -> None:
        if not self.shadow:
            raise unguarded_route()
        self.is_verbatim = True
        self.note(unguarded_route())

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        left_out = (*HOP_HEADERS, "set-cookie", "date")
        self.status, self.headers = status, {k.lower(): v for k, v in headers.items() if k.lower() not in left_out}

    def feed(self, received: bytes) -> bytes:
        return received

    @property
    def streams(self) -> bool:
        return self.is_verbatim


Route = Callable[..., Exchange]  # takes what `Exchange` does

OPENAI_ROUTES: dict[str, Route] = {
    "chat/completions": partial(TurnExchange, ChatCompletions),
    "responses": partial(TurnExchange, Responses),
    "responses/input_tokens": partial(TokenCount, Responses),
    "embeddings": Embeddings,
}
ANTHROPIC_ROUTES: dict[str, Route] = {
    "messages": partial(TurnExchange, Messages),
    "messages/count_tokens": partial(TokenCount, Messages),
}
