"""A conversation of which only the tools are in sight, as between an MCP client and its servers.

There is no request, no reasoning and no answer here, and nothing to restore what the client does with a result.
"""

import json
from collections.abc import Mapping
from typing import Any

from sixrail.checks.subjects.check import mask_subjects
from sixrail.conversation.messages import CheckFailed, digest, is_failure
from sixrail.facts.calls import judged_call, programs_of
from sixrail.model.decision import NOT_RUN, Action, Decision
from sixrail.model.events import Channel, Effect, ToolSpec
from sixrail.session import Session, transact
from sixrail.text.content import leaves
from sixrail.text.names import name_words, vocabulary
from sixrail.text.tags import EXPLANATION

_FILE_WORDS = vocabulary("path paths file files filename filepath")


class Bridge:
    """A session as a tool server's proxy uses it. Its lists raise `CheckFailed` if the guard itself fails."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.shadow = session.guard.engine.shadow
        self.instructions = "" if self.shadow else EXPLANATION
        self._passed: dict[str, bool] = {}  # by the digest of a description that has been checked

    def described(self, items: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Tools and the like as the model may read them. What a server says of itself is a third party's prose."""
        for item in items:
            if (key := digest(item)) not in self._passed:
                prose = "\n\n".join(
                    text for field, text in leaves(item) if field in ("description", "title", "default")
                )
                self._passed[key] = not (prose and self._check(prose, f"description of {item['name']}").held)
        passed = [item for item in items if self._passed[digest(item)]]
        return [each | {"name": item["name"]} for item, each in zip(passed, self._session.mask(passed), strict=True)]

    def listed(self, items: list[dict[str, Any]], server: str) -> list[dict[str, Any]]:
        """A server's list of resources, masked."""
        return [] if not items or (decision := self._check(items, server)).held else list(decision.content)

    def call(self, call_id: str, tool: str, arguments: Mapping[str, Any], spec: ToolSpec | None) -> "BridgedCall":
        return BridgedCall(self._session, call_id, tool, arguments, spec)

    def _check(self, content: Any, source: str) -> Decision:
        """An outage must not look like a server that offers nothing."""
        if is_failure(decision := self._session.check(Channel.RETRIEVAL, content, source=source)):
            raise CheckFailed(decision)
        return decision


class BridgedCall:
    """`check` it, `answer` its question if it has one, and unless there is a `refusal`, run it and `finish`."""

    def __init__(
        self, session: Session, call_id: str, tool: str, arguments: Mapping[str, Any], spec: ToolSpec | None
    ) -> None:
        self._session, self._id, self._tool, self._written, self._spec = session, call_id, tool, arguments, spec
        self._decision: Decision
        self.arguments: dict[str, Any] = {}  # with real values
        self.refusal: str | None = None  # for the model

    def check(self) -> str | None:
        """The question for the user, if their word would let the call run."""
        session = self._session
        decision = self._decision = session.check_call(self._tool, self._written, call_id=self._id, spec=self._spec)
        self.arguments, self.refusal = decision.arguments or {}, None
        if decision.held:  # the user's yes in the chat never reaches this side, so the model must not ask for it
            self.refusal = f"{NOT_RUN} {decision.reason} Do not try another way: tell the user."
        if decision.action is not Action.ASK:
            return None
        reason, arguments = session.for_reviewer((decision.reason, decision.content))
        return f"Run {self._tool}? {reason}\n\n{json.dumps(arguments, indent=2, ensure_ascii=False, default=str)}"

    def answer(self, agreed: bool) -> None:
        if agreed:
            self._session.approve(self._decision)
            self.check()
        else:
            self._session.reject(self._decision)
            self.refusal = f"{NOT_RUN} The user declined it. Do not try another way."

    def finish(self, content: Any, *, error: bool | None) -> Any:
        """The result as the model may read it, or None with a `refusal`."""
        session = self._session
        decision = session.check_result(self._id, content, error=error)
        if decision.held:
            self.refusal = f"The tool ran, but its result was withheld. {decision.reason}"
            return None
        if decision.content is content or session.guard.policy.mcp.all_writing_tools or not self._reads_a_file():
            return decision.content
        # The client may write this file back with a tool of its own, and a tag there would destroy the value.
        return transact(session, lambda state: mask_subjects(state, content))

    def _reads_a_file(self) -> bool:
        call = judged_call(self._id, self._tool, self.arguments, self._spec, self._session.guard.policy)[0]
        if call.effect is Effect.EXECUTE:
            return any(program.read and not program.is_sql for program in programs_of(call))
        names_file = (
            text.startswith("file:") or not _FILE_WORDS.isdisjoint(name_words(key)[-1:])
            for key, text in leaves(call.arguments)
            if key
        )
        return call.effect is Effect.READ and not call.recipients and any(names_file)
