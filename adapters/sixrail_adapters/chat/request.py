"""Read a request's history into a session, and write the request that the provider may see."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from sixrail import Channel, Decision, Session, history
from sixrail.chat import FormatError, Part, check_part, message_parts, tool_specs
from sixrail.policy.model import Policy
from sixrail.secrets.vault import READABLE
from sixrail.settings import matches
from sixrail.state import State
from sixrail.transient import TransientSession
from sixrail_adapters.chat import handover
from sixrail_adapters.chat.conceal import conceal
from sixrail_adapters.chat.ledger import UNSEEN, Ledger, digest, part_key
from sixrail_adapters.chat.messages import call_bodies, emptied, shaped_like, write_arguments
from sixrail_adapters.chat.notices import split_calls
from sixrail_adapters.chat.prefix import find_prefix, keep_prefix
from sixrail_adapters.chat.report import Report
from sixrail_adapters.chat.wire import ApiError, Json, checked

Parts = list[tuple[int, Part]]  # each with the index of its message

MAX_MESSAGES = 10_000
MAX_CHOICES = 128
_NUMBERS = frozenset({"seed", "max_tokens", "max_completion_tokens"})
_BARE_MESSAGE = {"role", "content"}
_MODEL_NAME = re.compile(r"[A-Za-z][\w./:-]{0,200}")


def refuse_unguardable(body: Json, policy: Policy) -> None:
    """Refuse what would let content pass where no check can see it."""
    modalities = body.get("modalities")
    if body.get("audio") or (modalities and modalities != ["text"]):
        raise ApiError(400, "unsupported", "Only text output can be checked, so no other is allowed.", "modalities")
    executed = [str(tool.get("type", "function")) for tool in body.get("tools") or () if isinstance(tool, dict)]
    executed = [kind for kind in executed if kind not in ("function", "custom")]
    if body.get("web_search_options") is not None:
        executed.append("web_search")
    if not all(matches(kind, policy.provider_tools) for kind in executed):
        message = "A tool that the provider executes never passes the guard; list it under the policy's provider_tools."
        raise ApiError(400, "provider_tool", message, "tools")


def opening(body: Json) -> str:
    """What stays the same on every request of a conversation, and tends to differ between conversations."""
    first = next((m.get("content") for m in _messages(body) if isinstance(m, dict) and m.get("role") == "user"), None)
    return digest(first, body.get("user"), body.get("safety_identifier"))


def _messages(body: Json) -> list[Any]:
    messages = body.get("messages")
    if not isinstance(messages, list) or not messages:
        raise ApiError(400, "invalid_request", "`messages` must be a list of at least one message.", "messages")
    if len(messages) > MAX_MESSAGES:
        raise ApiError(413, "limit", f"A request holds at most {MAX_MESSAGES} messages.", "messages")
    return messages


class ChatRequest:
    """A request whose shape has been validated."""

    def __init__(self, body: Json, size: int) -> None:
        self.body, self._size = body, size
        self.messages = _messages(body)
        for field in ("tools", "functions"):
            if not isinstance(body.get(field) or [], list):
                raise ApiError(400, "invalid_request", f"`{field}` must be a list.", field)
        self.client_tools = [tool for tool in body.get("tools") or () if not _is_provider_tool(tool)]
        self.specs = tool_specs([*self.client_tools, *(body.get("functions") or ())])
        self.choices: int = 1 if body.get("n") is None else body["n"]
        if type(self.choices) is not int or not 1 <= self.choices <= MAX_CHOICES:
            raise ApiError(400, "invalid_request", f"`n` must be a whole number from 1 to {MAX_CHOICES}.", "n")
        replies = (at for at in reversed(range(len(self.messages))) if _is_reply(self.messages[at]))
        self.last_reply = next(replies, -1)
        options = body.get("stream_options")
        self.wants_usage = isinstance(options, dict) and bool(options.get("include_usage"))
        wanted = body.get("response_format")
        self.structured = isinstance(wanted, dict) and wanted.get("type") in ("json_object", "json_schema")

    def check(self, session: Session, ledger: Ledger, report: Report) -> tuple[Json, str | None]:
        """The masked request; and what to answer in the model's place, if the last message was denied."""
        known = find_prefix(session, self.messages[: max(self.last_reply, 0)], self.specs)
        parts, refusal = list(self._parts(len(known.messages))), None
        replies = known.replies.copy()
        places: list[str | None] = [None if index <= self.last_reply else "new" for index, _ in parts]
        if ledger.keeps:
            replies.update(part_key(part) for index, part in parts if _is_reply(self.messages[index]))
            places = list(self._places(parts, replies))
        contents = ledger.look_up([part for _, part in parts], places)
        try:
            for at, ((index, part), place) in enumerate(zip(parts, places, strict=True)):
                if contents[at] is not UNSEEN:
                    continue
                is_resent = isinstance(session, TransientSession) and place is None
                if isinstance(session, TransientSession):
                    session.quiet = is_resent
                contents[at], decision = self._check_part(session, part, self.messages[index]["role"])
                is_refused = decision is not None and decision.held and part.channel is Channel.INPUT
                ledger.note(part, contents[at], None if is_refused else place)
                if decision and not is_resent:
                    report.add(decision, part, message=index)
                if is_refused and index == len(self.messages) - 1:
                    refusal = contents[at]
        finally:
            if isinstance(session, TransientSession):
                session.quiet = False
            ledger.save()
        masked = known.masked + self._masked_messages(session, parts, contents, len(known.messages))
        keep_prefix(session, known._replace(messages=self.messages, masked=masked, replies=replies, size=self._size))
        return self._masked_fields(session) | {"messages": masked}, refusal

    def _parts(self, start: int) -> Iterator[tuple[int, Part]]:
        for index in range(start, len(self.messages)):
            try:
                yield from ((index, part) for part in message_parts(self.messages[index]))
            except FormatError as error:
                raise ApiError(400, "invalid_request", f"messages[{index}]: {error}.", "messages") from None

    def _places(self, parts: Parts, replies: Counter[str]) -> Iterator[str | None]:
        """Where each part stands after the last assistant message; None for the parts up to it."""
        last = [part_key(part) for index, part in parts if index == self.last_reply]
        place = digest([(key, replies[key]) for key in last])
        for index, part in parts:
            if index > self.last_reply:
                place = digest(place, part_key(part)) if part.channel is not Channel.SYSTEM else place
            yield None if index <= self.last_reply else digest(place, part.channel)

    def _check_part(self, session: Session, part: Part, role: str) -> tuple[Any, Decision | None]:
        if role == "assistant":
            part = part._replace(content=conceal(session, part.content, part.channel, part.tool or None))
        elif part.channel is Channel.OBSERVATION and _was_checked_by_tool(session, part.call_id or ""):
            return session.mask(part.content, part.channel), None
        is_said = part.channel is Channel.ANSWER and isinstance(part.content, str)
        said, held = split_calls(part.content) if is_said and isinstance(session, TransientSession) else ("", [])
        for tool, arguments in held:
            checked(session.check_call(tool, arguments, spec=self.specs.get(tool)))
        decision = checked(check_part(session, part._replace(content=said) if held else part, self.specs))
        content = decision.content
        if role == "assistant" and (decision.check == "honesty" or (held and not decision.held)):
            content = session.mask(part.content, part.channel)  # it was said already, so it stays as it was said
        return content, decision

    def _masked_messages(self, session: Session, parts: Parts, contents: list[Any], start: int) -> list[Json]:
        """The messages from `start` on. Every field that holds no part, known or not, is masked in one pass."""
        fields: list[set[str]] = [set() for _ in self.messages[start:]]
        for index, part in parts:
            fields[index - start].add(part.field)
        messages = [emptied(message, each) for message, each in zip(self.messages[start:], fields, strict=True)]
        if any(message.keys() - _BARE_MESSAGE or message.get("content") for message in messages):
            messages = session.mask(messages, Channel.SYSTEM)
        calls = [iter(call_bodies(message)) for message in messages]
        for (index, part), content in zip(parts, contents, strict=True):
            if part.channel is Channel.TOOL_CALL:
                write_arguments(next(calls[index - start]), content, wrapped=not isinstance(part.content, Mapping))
            else:
                given = self.messages[index].get(part.field)
                messages[index - start][part.field] = given if content == part.content else shaped_like(given, content)
        return messages

    def _masked_fields(self, session: Session) -> Json:
        settings = {key: value for key, value in self.body.items() if _is_setting(key, value)}
        rest = {key: value for key, value in self.body.items() if key not in settings and key != "messages"}
        if self.structured:  # the client reads the answer by this schema, so it gets back the values that it lists
            wanted, mask = rest.pop("response_format"), session.guard.engine.mask
            settings["response_format"] = session.transact(lambda s: mask(wanted, s, Channel.SYSTEM, None, [READABLE]))
        return (session.mask(rest, Channel.SYSTEM) if rest else rest) | settings


def _is_reply(message: Any) -> bool:
    return isinstance(message, dict) and message.get("role") == "assistant"


def _is_setting(key: str, value: Any) -> bool:
    """A seed may look like a card, and a model may share its name with a forgotten person."""
    if key == "model":
        return isinstance(value, str) and _MODEL_NAME.fullmatch(value) is not None
    return (key in _NUMBERS and type(value) is int) or (key == "stream" and type(value) is bool)


def _is_provider_tool(tool: Any) -> bool:
    return isinstance(tool, dict) and tool.get("type", "function") not in ("function", "custom")


def _was_checked_by_tool(session: Session, call_id: str) -> bool:
    """Whether `guard_tool` has checked this result. If not, its call is made ready to take it."""

    def work(state: State) -> bool:
        if handover.settle(state, call_id):
            return True
        history.reopen_call(state.session, call_id)
        return False

    return not isinstance(session, TransientSession) and session.transact(work)
