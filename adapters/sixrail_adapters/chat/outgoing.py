"""Write the request that the provider may see, from the checked parts and the masked rest."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from sixrail import Channel, Session
from sixrail.checks.secrets.vault import READABLE
from sixrail_adapters.chat.messages import call_bodies, emptied, shaped_like, write_arguments
from sixrail_adapters.chat.request import ChatRequest, Parts
from sixrail_adapters.chat.wire import Json

_NUMBERS = frozenset({"seed", "max_tokens", "max_completion_tokens"})
_BARE_MESSAGE = {"role", "content"}
_MODEL_NAME = re.compile(r"[A-Za-z][\w./:-]{0,200}")


def masked_messages(session: Session, given: dict[int, Json], parts: Parts, contents: list[Any]) -> dict[int, Json]:
    """Messages by their index. Every field that holds no part, known or not, is masked in one pass."""
    fields: dict[int, set[str]] = {index: set() for index in given}
    for index, part in parts:
        fields[index].add(part.field)
    mask = partial(session.mask, channel=Channel.SYSTEM)
    rest = [emptied(message, fields[index]) for index, message in given.items()]
    if any(message.keys() - _BARE_MESSAGE or message.get("content") for message in rest):
        rest = mask(rest)
    messages = dict(zip(given, rest, strict=True))
    calls = {index: iter(call_bodies(message)) for index, message in messages.items()}
    for (index, part), content in zip(parts, contents, strict=True):
        if part.channel is Channel.TOOL_CALL:
            write_arguments(next(calls[index]), content, wrapped=not isinstance(part.content, Mapping))
        else:
            messages[index][part.field] = shaped_like(given[index].get(part.field), content, mask)
    return messages


def masked_fields(session: Session, request: ChatRequest) -> Json:
    """All of a request but its messages."""
    settings = {key: value for key, value in request.body.items() if _is_setting(key, value)}
    rest = {key: value for key, value in request.body.items() if key not in settings and key != "messages"}
    if request.structured:  # the client reads the answer by this schema, so it gets back the values that it lists
        wanted, mask = rest.pop("response_format"), session.guard.engine.mask
        settings["response_format"] = session.transact(lambda s: mask(wanted, s, Channel.SYSTEM, None, [READABLE]))
    return (session.mask(rest, Channel.SYSTEM) if rest else rest) | settings


def _is_setting(key: str, value: Any) -> bool:
    """A seed may look like a card, and a model may share its name with a forgotten person."""
    if key == "model":
        return isinstance(value, str) and _MODEL_NAME.fullmatch(value) is not None
    return (key in _NUMBERS and type(value) is int) or (key == "stream" and type(value) is bool)
