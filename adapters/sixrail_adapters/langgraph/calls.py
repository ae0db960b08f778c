"""A call as LangGraph makes it and takes its result. `ToolCall` sees to it that it runs once."""

import base64
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage, convert_to_messages
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.errors import GraphInterrupt
from langgraph.types import Command, Interrupt

from sixrail import SixrailError, ToolSpec
from sixrail.conversation import CallState, ToolCall, call_key
from sixrail_adapters.langgraph import approvals, private
from sixrail_adapters.langgraph.messages import each, mask_message, mask_update, updated
from sixrail_adapters.langgraph.run import Run, settings_of


class Call(ToolCall):
    """A call that the host's code makes has no id: it is known by its task, and by how often that has made it."""

    def __init__(self, run: Run, call_id: str | None, tool: str, arguments: Any, settings: dict[str, Any]) -> None:
        super().__init__(run.session, call_id, tool, arguments, durable=run.checkpointed, rewound=run.rewound)
        self.resumed = run.resumed or bool(settings.get(private.RESUMING))  # a node's retry is marked so too
        self.rewritten = run.loose or tool in run.thread.rewritten
        self.task = settings.get(private.TASK_ID)
        self.offer_key = self.task, call_id
        self._run, self._settings = run, settings
        self._result: list[Any] = []  # what the tool returned in this attempt, checked
        if call_id is None:
            self.repeat = next(run.repeats.setdefault((self.task, call_key(None, tool, arguments)), count()))

    @staticmethod
    def key_of_offer(call_id: str | None) -> tuple[Any, str | None]:
        return settings_of().get(private.TASK_ID), call_id

    @property
    def is_over(self) -> bool:
        return self.state is CallState.ENDED

    def begin(self, specs: Callable[[str], ToolSpec | None], reviewer: Any = None) -> CallState:
        """Raises `GraphInterrupt` to wait for a reviewer."""
        reviewer = approvals.reviewer(self._run, self, self._settings) if self.durable else None
        if super().begin(specs, reviewer) is CallState.WAITING:
            raise GraphInterrupt([Interrupt(self.question, id=self.key)])
        return self.state

    def finish(self, output: Any) -> None:
        """Check what the tool returned, and record it."""
        try:
            checked = _Output(self, self._run, output).checked()
        except SixrailError as error:
            checked = self._as_output(
                {"content": f"[The tool ran; its result is withheld. {error}]", "status": "error"}
            )
        self._result = [output if self._run.shadow else checked]
        if self.durable:
            with suppress(TypeError):  # it cannot be stored, so the record goes on saying that the call started
                self.end(_encoded(checked))

    def result(self) -> Any:
        return self._result[0] if self._result else self._as_output(self.output or {})

    def _as_output(self, stored: dict[str, Any]) -> Any:
        if "packed" in stored:
            return JsonPlusSerializer().loads_typed((stored["format"], base64.b64decode(stored["packed"])))
        if stored["status"] == "error":  # so the guard's own words reach the model even while its store is down
            self._run.thread.note_masked(stored["content"])
        return (
            stored["content"] if self.id is None else ToolMessage(**{"name": self.tool} | stored, tool_call_id=self.id)
        )


class _Output:
    """The message that answers the call is its result. All else that the tool puts in the state is only masked."""

    def __init__(self, call: Call, run: Run, output: Any) -> None:
        self._call, self._thread, self._output, self._is_answered = call, run.thread, output, False

    def checked(self) -> Any:
        output = self._output
        if isinstance(output, ToolMessage | Command):
            checked = self._part(output)
        elif self._call.id is not None and isinstance(output, list):
            checked = each(output, self._part)
        else:
            checked = self._answer(output, None)
        if not self._is_answered:
            self._call.check_result("Done.", error=False)
        return checked

    def _answer(self, content: Any, error: bool | None) -> Any:
        call, output, self._is_answered = self._call, self._output, True
        is_all = _is_bare(output) and output.content is content and not call.edited  # so one commit does for both
        checked = call.check_result(
            content, error, {"name": output.name, "status": output.status} if is_all else None
        ).content
        if call.edited:
            note = f"[A reviewer edited this call. It ran as {call.tool} with {self._thread.mask(call.arguments)}.]"
            checked = [{"type": "text", "text": note}, *checked] if isinstance(checked, list) else f"{note}\n{checked}"
        self._thread.note_masked(checked)
        return checked

    def _message(self, given: Any) -> Any:
        found = given if isinstance(given, BaseMessage) else convert_to_messages([given])[0]
        if isinstance(found, ToolMessage) and found.tool_call_id == self._call.id and not self._is_answered:
            found = updated(found, content=self._answer(found.content, found.status == "error" or None))
        return mask_message(self._thread, found, whole=True)

    def _part(self, given: Any) -> Any:
        if not isinstance(given, Command):
            return self._message(given)
        update, thread = given.update, self._thread
        if isinstance(update, list) and all(isinstance(item, BaseMessage) for item in update):
            update = each(update, self._message)
        elif isinstance(update, dict) and isinstance(update.get("messages"), list):
            messages = each(update["messages"], self._message)
            update = mask_update(thread, update | {"messages": []}) | {"messages": messages}
        else:
            update = mask_update(thread, update)
        return replace(given, update=update, goto=mask_update(thread, given.goto), resume=thread.mask(given.resume))


def _is_bare(output: Any) -> bool:
    return type(output) is ToolMessage and output.artifact is None and not output.additional_kwargs


def _encoded(output: Any) -> dict[str, Any]:
    if _is_bare(output):
        return {"content": output.content, "name": output.name, "status": output.status}
    kind, packed = JsonPlusSerializer().dumps_typed(output)
    return {"format": kind, "packed": base64.b64encode(packed).decode()}
