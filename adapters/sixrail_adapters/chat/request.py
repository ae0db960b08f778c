"""Read a request's history into a session, and write the request that the provider may see."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from sixrail import Channel, Decision, Session, history
from sixrail.chat import FormatError, Part, check_part, message_parts, tool_specs
from sixrail.policy.model import Policy
from sixrail.settings import matches
from sixrail.state import State
from sixrail.transient import TransientSession
from sixrail_adapters.chat import handover
from sixrail_adapters.chat.conceal import conceal
from sixrail_adapters.chat.ledger import UNSEEN, Ledger, digest, part_key
from sixrail_adapters.chat.messages import call_bodies, emptied, write_arguments
from sixrail_adapters.chat.report import Report
from sixrail_adapters.chat.wire import ApiError, Json, checked

MAX_MESSAGES = 10_000
MAX_CHOICES = 128
_NUMBERS = frozenset({"seed", "max_tokens", "max_completion_tokens"})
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

    def __init__(self, body: Json) -> None:
        self.body = body
        self.messages = _messages(body)
        for field in ("tools", "functions"):
            if not isinstance(body.get(field) or [], list):
                raise ApiError(400, "invalid_request", f"`{field}` must be a list.", field)
        self.client_tools = [tool for tool in body.get("tools") or () if not _is_provider_tool(tool)]
        self.specs = tool_specs([*self.client_tools, *(body.get("functions") or ())])
        self.parts: list[tuple[int, Part]] = []
        for index, message in enumerate(self.messages):
            try:
                self.parts += [(index, part) for part in message_parts(message)]
            except FormatError as error:
                raise ApiError(400, "invalid_request", f"messages[{index}]: {error}.", "messages") from None
        self.choices: int = 1 if body.get("n") is None else body["n"]
        if type(self.choices) is not int or not 1 <= self.choices <= MAX_CHOICES:
            raise ApiError(400, "invalid_request", f"`n` must be a whole number from 1 to {MAX_CHOICES}.", "n")
        self.last_reply = max((i for i, m in enumerate(self.messages) if m["role"] == "assistant"), default=-1)
        wanted = body.get("response_format")
        self.structured = isinstance(wanted, dict) and wanted.get("type") in ("json_object", "json_schema")

    def check(self, session: Session, ledger: Ledger, report: Report) -> tuple[Json, str | None]:
        """The masked request; and what to answer in the model's place, if the last message was denied."""
        places, refusal = list(self._places()), None
        contents = ledger.look_up([part for _, part in self.parts], places)
        try:
            for at, ((index, part), place) in enumerate(zip(self.parts, places, strict=True)):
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
        return self._masked(session, contents), refusal

    def _places(self) -> Iterator[str | None]:
        """Where each part stands after the last assistant message; None for the parts up to it."""
        replies = Counter(part_key(part) for index, part in self.parts if self.messages[index]["role"] == "assistant")
        last = [part_key(part) for index, part in self.parts if index == self.last_reply]
        place = digest([(key, replies[key]) for key in last])
        for index, part in self.parts:
            if index > self.last_reply:
                place = digest(place, part_key(part)) if part.channel is not Channel.SYSTEM else place
            yield None if index <= self.last_reply else digest(place, part.channel)

    def _check_part(self, session: Session, part: Part, role: str) -> tuple[Any, Decision | None]:
        if role == "assistant":
            part = part._replace(content=conceal(session, part.content, part.channel, part.tool or None))
        elif part.channel is Channel.OBSERVATION and _was_checked_by_tool(session, part.call_id or ""):
            return session.mask(part.content, part.channel), None
        decision = checked(check_part(session, part, self.specs))
        content = decision.content
        if role == "assistant" and decision.check == "honesty":  # it was said already, so it stays as it was said
            content = session.mask(part.content, part.channel)
        return content, decision

    def _masked(self, session: Session, contents: list[Any]) -> Json:
        """Every field that is no part of a message, known or not, is masked in one pass."""
        fields: list[set[str]] = [set() for _ in self.messages]
        for index, part in self.parts:
            fields[index].add(part.field)
        settings = {key: value for key, value in self.body.items() if _is_setting(key, value)}
        rest = {key: value for key, value in self.body.items() if key not in settings}
        rest["messages"] = [emptied(message, each) for message, each in zip(self.messages, fields, strict=True)]
        masked = session.mask(rest, Channel.SYSTEM) | settings
        messages, calls = masked["messages"], [iter(call_bodies(message)) for message in masked["messages"]]
        for (index, part), content in zip(self.parts, contents, strict=True):
            if part.channel is Channel.TOOL_CALL:
                write_arguments(next(calls[index]), content, wrapped=not isinstance(part.content, Mapping))
            else:
                messages[index][part.field] = (
                    self.messages[index].get(part.field) if content == part.content else content
                )
        return dict(masked)


def _is_setting(key: str, value: Any) -> bool:
    """A seed may look like a card, and a model may share its name with a forgotten person."""
    if key == "model":
        return isinstance(value, str) and _MODEL_NAME.fullmatch(value) is not None
    return key in _NUMBERS and type(value) is int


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
