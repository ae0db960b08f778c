"""A call as LangGraph makes it, holds it and takes its result. `ToolCall` sees to it that it runs once.

A held call is an interrupt in the shape of LangChain's `HumanInTheLoopMiddleware`. `interrupt()` hands out answers by
position, so parallel calls could take each other's. Here each has an id of its own, and reads the answer that bears it.
"""

import base64
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple, Self

from langchain_core.messages import BaseMessage, ToolMessage, convert_to_messages
from langchain_core.tools import BaseTool
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.errors import GraphInterrupt
from langgraph.types import Command, Interrupt

from sixrail import Decision, SixrailError, ToolSpec
from sixrail.conversation import CallState, Review, Reviewer, ToolCall, call_key
from sixrail_adapters.langgraph import private
from sixrail_adapters.langgraph.messages import map_items, mask_message, mask_update, updated
from sixrail_adapters.langgraph.run import Run, once_for_each

# The tools of these modules touch nothing real: they keep a plan in the state, or start a sub-agent.
_STATE_ONLY = ("langchain.agents.middleware.todo", "deepagents.middleware.subagents")
_DECISIONS = ("approve", "edit", "reject")
_SHAPE = (
    'A held call is answered with Command(resume={"decisions": [DECISION]}), one decision for each call: '
    '{"type": "approve"}, {"type": "reject", "message": ...} or '
    '{"type": "edit", "edited_action": {"name": ..., "args": {...}}}.'
)
_BY_ID = (
    "Parallel calls interrupt in no fixed order, so different decisions must name their calls: "
    'Command(resume={interrupt.id: {"decisions": [DECISION]}, ...}).'
)


class Described(NamedTuple):
    spec: ToolSpec
    injected: frozenset[str]  # the arguments that the host fills in
    given_state: frozenset[str]  # those of them that hold graph state


@once_for_each
def describe(tool: BaseTool) -> Described:
    schema, metadata = tool.tool_call_schema, tool.metadata or {}
    if not isinstance(schema, dict):
        required = [name for name, field in getattr(schema, "model_fields", {}).items() if field.is_required()]
        schema = {"type": "object", "properties": tool.args, "required": required}
    hints = {key: value for key, value in metadata.items() if key.endswith(("Hint", "_hint")) or key == "title"}
    with suppress(KeyError, TypeError):
        hints |= metadata["mcp"]["tool"]["annotations"]
    hints = {key: value for key, value in hints.items() if value is not None}
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    injected, state = private.injected_arguments(tool)
    spec = ToolSpec(tool.description, schema, hints, getattr(function, "__module__", None) in _STATE_ONLY, bool(state))
    return Described(spec, injected, state)


class Call(ToolCall):
    """A call that the host's code makes has no id: it is known by its task, and by how often that has made it."""

    def __init__(self, run: Run, made: Any, tool: BaseTool | None, settings: dict[str, Any]) -> None:
        """`tool` is None if only middleware knows how to carry the call out."""
        name, arguments = made["name"], made["args"]
        if tool and isinstance(arguments, dict):
            arguments = {key: value for key, value in arguments.items() if key not in describe(tool).injected}
        super().__init__(run.session, made["id"], name, arguments, durable=run.checkpointed, rewound=run.rewound)
        self.resumed = run.resumed or bool(settings.get(private.RESUMING))  # a node's retry is marked so too
        self.rewritten = run.loose or name in run.thread.rewritten
        self.task = settings.get(private.TASK_ID)
        self.place = self.task, self.id
        self._run, self._settings, self._called = run, settings, name
        self.runner: Any = tool
        self._result: list[Any] = []  # what the tool returned in this attempt, checked
        if self.id is None:
            self.repeat = next(run.repeats.setdefault((self.task, call_key(None, name, arguments)), count()))

    def spec(self, name: str) -> ToolSpec | None:
        """That of the tool that is to run, which is another of the graph's if a reviewer chose so."""
        if name != self._called:
            self.runner = self._run.tools.get(name)
        return describe(self.runner).spec if self.runner else ToolSpec() if name == self._called else None

    @property
    def is_over(self) -> bool:
        return self.state is CallState.ENDED

    def started(self) -> Self:
        """Judge the call. Raises `GraphInterrupt` to wait for a reviewer."""
        reviewer = Reviewer(self._question, self._review) if self.durable else None
        if self.begin(self.spec, reviewer) is CallState.WAITING:
            raise GraphInterrupt([Interrupt(self.question, id=self.key)])
        return self

    def finish(self, output: Any) -> None:
        """Check what the tool returned, and record it."""
        self._output, self._is_answered = output, False
        try:
            checked = self._checked(output)
            if not self._is_answered:
                self.check_result("Done.", error=False)
        except SixrailError as error:
            checked = self._decoded({"content": f"[The tool ran; its result is withheld. {error}]", "status": "error"})
        self._result = [output if self._run.shadow else checked]
        if self.durable:
            with suppress(TypeError):  # it cannot be stored, so the record goes on saying that the call started
                self.end(_encoded(checked))

    def result(self) -> Any:
        return self._result[0] if self._result else self._decoded(self.output or {})

    def _checked(self, output: Any) -> Any:
        """The message that answers the call is its result. All else that the tool puts in the state is only masked."""
        if isinstance(output, ToolMessage):
            return self._message(output)
        if isinstance(output, list) and self.id is not None:
            return map_items(output, self._checked)
        if not isinstance(output, Command):
            return self._answer(output, None)
        update, thread = output.update, self._run.thread
        if isinstance(update, list) and all(isinstance(item, BaseMessage) for item in update):
            update = map_items(update, self._message)
        elif isinstance(update, dict) and isinstance(update.get("messages"), list):
            messages = map_items(update["messages"], self._message)
            update = mask_update(thread, update | {"messages": []}) | {"messages": messages}
        else:
            update = mask_update(thread, update)
        return replace(output, update=update, goto=mask_update(thread, output.goto), resume=thread.mask(output.resume))

    def _message(self, given: Any) -> Any:
        found = given if isinstance(given, BaseMessage) else convert_to_messages([given])[0]
        if isinstance(found, ToolMessage) and found.tool_call_id == self.id and not self._is_answered:
            found = updated(found, content=self._answer(found.content, found.status == "error" or None))
        return mask_message(self._run.thread, found, whole=True)

    def _answer(self, content: Any, error: bool | None) -> Any:
        thread, output, self._is_answered = self._run.thread, self._output, True
        is_all = _is_bare(output) and not self.edited  # so one commit does for the check and the record
        rest = {"name": output.name, "status": output.status} if is_all else None
        checked = self.check_result(content, error, rest).content
        if self.edited:
            note = f"[A reviewer edited this call. It ran as {self.tool} with {thread.mask(self.arguments)}.]"
            checked = [{"type": "text", "text": note}, *checked] if isinstance(checked, list) else f"{note}\n{checked}"
        thread.note_masked(checked)
        return checked

    def _decoded(self, stored: dict[str, Any]) -> Any:
        if "packed" in stored:
            return JsonPlusSerializer().loads_typed((stored["format"], base64.b64decode(stored["packed"])))
        if stored["status"] == "error":  # so the guard's own words reach the model even while its store is down
            self._run.thread.note_masked(stored["content"])
        if self.id is None:
            return stored["content"]
        return ToolMessage(**{"name": self.tool} | stored, tool_call_id=self.id)

    def _question(self, decision: Decision, spec: ToolSpec) -> dict[str, Any]:
        """The interrupt's payload. It is checkpointed, so it holds placeholders until it leaves the graph."""
        held = next((each for each in self.session.pending() if each.id == decision.approval), None)
        to = (
            f" to {', '.join(self._run.thread.mask(list(held.recipients), by='model'))}"
            if held and held.recipients
            else ""
        )
        description = f"The guard held a call of {self.tool}{to}. {held.reason if held else decision.reason}"
        review = {"action_name": self.tool, "allowed_decisions": list(_DECISIONS), "args_schema": dict(spec.schema)}
        return {
            "action_requests": [{"name": self.tool, "args": decision.content, "description": description}],
            "review_configs": [review],
            "approval": decision.approval,
        }

    def _review(self) -> Review | None:
        given = (self._settings.get(private.RESUME_MAP) or {}).get(self.key)
        if given is None and self._run.embedded:  # the answer bears no id, and the first to ask for it takes it
            given = self._settings[private.SCRATCHPAD].get_null_resume(True)
        if given is None:
            return None
        (decision,) = _decisions(given, 1)
        edit = decision["edited_action"] if decision["type"] == "edit" else {}
        return Review(decision["type"] != "reject", edit.get("name"), edit.get("args"), decision.get("message"))


def is_review(payload: Any) -> bool:
    """Whether an interrupt asks someone to decide on calls, be it the guard's or `HumanInTheLoopMiddleware`'s."""
    return isinstance(payload, dict) and ("action_requests" in payload or payload.get("type") == "tool_approval")


def addressed(run: Run, resume: Any, waiting: Sequence[Interrupt]) -> Any:
    """Address an answer to the held calls that wait. One that cannot be read leaves them waiting."""
    reviews = [each for each in waiting if is_review(each.value)]
    held = [each for each in reviews if "approval" in each.value]
    if reviews:
        resume = run.thread.as_reviewed(resume, [each.value for each in reviews])
    if isinstance(resume, dict) and any(each.id in resume for each in waiting):
        for key in resume.keys() & {each.id for each in held}:
            _decisions(resume[key], 1)
        return resume
    if not held or len(held) < len(waiting):
        return resume
    first, *others = _decisions(resume, len(held))
    if others and (first["type"] == "edit" or any(other["type"] != first["type"] for other in others)):
        raise ValueError(_BY_ID)
    return {each.id: {"decisions": [first]} for each in held}


def _decisions(answer: Any, count: int) -> list[dict[str, Any]]:
    decisions = answer.get("decisions") if isinstance(answer, dict) else None
    if not isinstance(decisions, list) or len(decisions) != count or not all(map(_is_decision, decisions)):
        raise ValueError(f"{_SHAPE} Calls that wait: {count}.")
    return decisions


def _is_decision(decision: Any) -> bool:
    match decision:
        case {"type": "approve" | "reject"} | {"type": "edit", "edited_action": {"args": dict()}}:
            return True
    return False


def _is_bare(output: Any) -> bool:
    return type(output) is ToolMessage and output.artifact is None and not output.additional_kwargs


def _encoded(output: Any) -> dict[str, Any]:
    if _is_bare(output):
        return {"content": output.content, "name": output.name, "status": output.status}
    kind, packed = JsonPlusSerializer().dumps_typed(output)
    return {"format": kind, "packed": base64.b64encode(packed).decode()}
