"""Check a model's reply, and write the one that the client may have."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from sixrail import Action, Channel, Decision, Session, Stream
from sixrail.checks.authority.approvals import take_approved
from sixrail.checks.secrets.reveal import reveal
from sixrail.conversation import handover
from sixrail.conversation.chat import FormatError, Part, message_parts, tool_specs
from sixrail.conversation.transient import Rehearsal
from sixrail.model.records import Record, Verdict
from sixrail.state.transactions import State
from sixrail_adapters.chat.ledger import Ledger, Rows
from sixrail_adapters.chat.messages import call_bodies, emptied, write_arguments
from sixrail_adapters.chat.notices import notice, put_to_user
from sixrail_adapters.chat.report import Report
from sixrail_adapters.chat.request import ChatRequest
from sixrail_adapters.chat.wire import Json, bad_reply, checked

# These spell out a choice's text a token at a time, so they pass only if that text needed no change.
_TOKENS = ("logprobs", "token_ids", "tokens")
_MEDIA = ("audio", "images")
_MALFORMED = "Its arguments are not a JSON object, so they could not be judged."


class LiveText:
    """A field of a choice, as far as it has been streamed."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.masked: list[str] = []
        self.shown: list[str] = []


Live = Mapping[tuple[int, str], LiveText]  # by choice and field


class Retry(Exception):
    """The answer was denied, and these messages ask the model for another."""

    def __init__(self, messages: list[Json]) -> None:
        super().__init__()
        self.messages = messages


class _Choice(NamedTuple):
    number: int
    parts: list[Part]
    tokens: Json
    out: Json


class Replies:
    """Each call that is delivered spends its grant and budget, in the order of the choices: a client may run any.

    Only the first choice's text enters the session's history. Another's does when the client sends it back.
    """

    def __init__(self, session: Session, request: ChatRequest, report: Report) -> None:
        self.session, self.request, self._ledger, self._report = session, request, Ledger(session), report

    def text_session(self, choice: int) -> Session:
        def rows(state: State, decision: Decision) -> Rows:
            """For the text as the client will get it, unless a notice is added."""
            return self._text_rows(reveal(state, decision.content, self.session.guard.policy)[0], decision.content)

        return Rehearsal(self.session) if choice else self._ledger.noting(rows)

    def check(self, completion: Json, live: Live, *, may_retry: bool) -> Json:
        choices = completion.get("choices")
        if not isinstance(choices, list) or not all(map(_is_choice, choices)):
            raise bad_reply("is not a chat completion")
        numbers = {key: completion[key] for key in ("created",) if type(completion.get(key)) is int}
        try:
            read = [_read(position, choice) for position, choice in enumerate(choices)]
        except FormatError:
            raise bad_reply("holds a malformed message") from None
        rest = {key: value for key, value in completion.items() if key not in numbers and key != "sixrail"}
        reply = self.session.mask(rest | {"choices": [choice.out for choice in read]}, Channel.ANSWER) | numbers
        read = [choice._replace(out=out) for choice, out in zip(read, reply["choices"], strict=True)]
        texts = {id(choice): self._texts(choice, live, may_retry) for choice in reversed(read)}
        for choice in read:
            self._finish(choice, texts[id(choice)], live)
        return dict(reply)

    def refusal(self, text: str) -> Json:
        """The choice that answers a denied input."""
        field = "refusal" if self.request.structured else "content"
        shown = self.session.reveal(text)
        self._ledger.save(self._text_rows(shown, text))
        return {"message": {"role": "assistant", "content": None, field: shown}, "finish_reason": "stop"}

    def approved(self) -> Json | None:
        """A message with the calls that a reviewer has approved, since a model rarely repeats one byte for byte."""
        if not self._ledger.keeps or not self.request.specs or self.request.body.get("tool_choice") == "none":
            return None
        now, calls = self.session.guard.clock(), []
        offered = {name: tool for tool in self.request.client_tools for name in tool_specs([tool])}
        for tool, arguments in self.session.transact(lambda state: take_approved(state, offered, now)):
            kind, field = ("custom", "input") if offered[tool].get("custom") else ("function", "arguments")
            body = {"name": tool, field: None}
            write_arguments(body, self.session.conceal(arguments, Channel.TOOL_CALL, tool))
            calls.append({"id": f"call_{os.urandom(12).hex()}", "type": kind, kind: body})
        return {"role": "assistant", "content": None, "tool_calls": calls} if calls else None

    def _texts(self, choice: _Choice, live: Live, may_retry: bool) -> dict[str, Any]:
        """Check a choice's text fields, and return them masked."""
        session, texts = self.text_session(choice.number), {}
        for part in choice.parts:
            if part.channel is Channel.TOOL_CALL:
                continue
            structured = self.request.structured and part.field == "content"
            if streamed := live.get((choice.number, part.field)):
                rest, decision = streamed.stream.close(part.channel, structured=structured)
            else:
                decision = session.check(part.channel, part.content, structured=structured)
                rest = decision.content
            self._report.add(checked(decision), part, choice=choice.number)
            if decision.held and decision.rule == "retry":
                if may_retry:
                    said = {"role": "assistant", "content": session.mask(part.content, part.channel)}
                    raise Retry([said, {"role": "user", "content": decision.content}])
                rest = f"[Withheld. {decision.reason}]"
            texts[part.field] = "".join([*streamed.masked, rest]) if streamed else rest
            if decision.action in (Action.REDACT, Action.ASK, Action.DENY) or len(decision.findings) > 1:
                choice.tokens.clear()
        return texts

    def _finish(self, choice: _Choice, texts: dict[str, Any], live: Live) -> None:
        message = choice.out["message"]
        notices = self._calls(choice)
        if notices and not call_bodies(message):
            choice.out["finish_reason"] = "length" if choice.out.get("finish_reason") == "length" else "stop"
            if choice.number == 0 and self._ledger.keeps:
                self.session.transact(partial(put_to_user, "\n\n".join(notices)))
        if notices and not (self.request.structured and call_bodies(message)):
            field = "refusal" if self.request.structured else "content"
            said = texts.get(field)
            texts[field] = "\n\n".join([said, *notices] if said and isinstance(said, str) else notices)
        for field, masked in texts.items():
            if streamed := live.get((choice.number, field)):
                rest = masked[sum(map(len, streamed.masked)) :]
                message[field] = "".join([*streamed.shown, self.session.reveal(rest)])
            else:
                message[field] = self.session.reveal(masked)
            if choice.number == 0:
                self._ledger.save(self._text_rows(message[field], masked))
        tokens = [choice.tokens, _spelt(choice.tokens.get("logprobs"))]
        if choice.tokens and self.session.mask(tokens, Channel.ANSWER) == tokens:
            choice.out.update(choice.tokens)

    def _calls(self, choice: _Choice) -> list[str]:
        """Give permitted calls their real arguments, take out the others, and say why."""
        message, notices, held = choice.out["message"], [], set()
        calls = [part for part in choice.parts if part.channel is Channel.TOOL_CALL]
        for position, (part, body) in enumerate(zip(calls, call_bodies(message), strict=True)):
            decision = self._judge(part)
            self._report.add(decision, part._replace(tool=body["name"]), choice=choice.number)
            if decision.action is not Action.ALLOW:
                choice.tokens.clear()
            if decision.held:
                held.add(position)
                notices.append(notice(body["name"], decision))
            else:
                write_arguments(body, decision.arguments)
        listed = message.get("tool_calls") or []
        if len(listed) in held:
            del message["function_call"]
        if held and listed:
            message["tool_calls"] = [call for position, call in enumerate(listed) if position not in held]
            if not message["tool_calls"]:
                del message["tool_calls"]
        return notices

    def _judge(self, part: Part) -> Decision:
        guard = self.session.guard
        if part.content is None or isinstance(part.content, Mapping) or guard.engine.shadow:
            # With no session the calls come back in the next request, so the state that is set aside leaves them out.
            rows, spec = partial(self._call_rows, part), self.request.specs.get(part.tool)
            session = self._ledger.noting(rows) if self._ledger.keeps else Rehearsal(self.session)
            return checked(session.check_call(part.tool, part.content, call_id=part.call_id or "", spec=spec))
        # A lenient client would repair the arguments, and run a call whose recipient no check had seen.
        verdict = Verdict("guard", Action.DENY, "malformed_arguments", _MALFORMED)
        record = Record("decision", guard.clock(), guard.policy.digest, self.session.id, channel=part.channel)
        record.action, record.tool, record.call_id, record.verdicts = Action.DENY, part.tool, part.call_id, [verdict]
        guard.publish(record)
        return Decision(Action.DENY, {}, None, verdict.check, verdict.rule, _MALFORMED)

    def _call_rows(self, call: Part, _: State, decision: Decision) -> Rows:
        if decision.arguments is None:
            return {}
        known = self._ledger.rows(call._replace(content=decision.arguments), decision.content)
        return known | handover.permitted(call.call_id or "", call.tool, decision.arguments)

    def _text_rows(self, shown: Any, masked: Any) -> Rows:
        return self._ledger.rows(Part("content", Channel.ANSWER, shown), masked)


def _is_choice(choice: Any) -> bool:
    """One that a provider's filter has stopped may have no message."""
    if not isinstance(choice, dict):
        return False
    return isinstance(choice.get("message"), dict) or (not choice.get("message") and bool(choice.get("finish_reason")))


def _spelt(logprobs: Any) -> str:
    """The text of the chosen tokens, which may be more than the message shows."""
    lists = [each for each in logprobs.values() if isinstance(each, list)] if isinstance(logprobs, dict) else []
    return "".join(
        str(token.get("token", "") if isinstance(token, dict) else token) for each in lists for token in each
    )


def _read(position: int, choice: Json) -> _Choice:
    given = choice.get("message") or {"content": None}
    message = {key: value for key, value in given.items() if key not in _MEDIA} | {"role": "assistant"}
    parts = message_parts(message)
    tokens = {key: choice[key] for key in _TOKENS if choice.get(key)}
    number = choice["index"] if type(choice.get("index")) is int else position
    out = choice | dict.fromkeys(tokens) | {"index": number, "message": emptied(message, {p.field for p in parts})}
    return _Choice(number, parts, tokens, out)
