"""Middleware may carry out a call itself, so a call that would be held is never offered to it.

Any other is judged at the tool, as middleware has left it; or afterwards, if it never got there.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, Self

from langchain_core.messages import AIMessage, ToolMessage

from sixrail import SixrailError, ToolSpec
from sixrail.conversation.transient import Rehearsal
from sixrail_adapters.langgraph.calls import Call
from sixrail_adapters.langgraph.results import check_output
from sixrail_adapters.langgraph.run import Run, settings_of
from sixrail_adapters.langgraph.tools import GuardedTool
from sixrail_adapters.langgraph.updates import mask_update


def turn_of(run: Run, request: Any, tools: dict[str, GuardedTool], new_lock: Callable[[], Any]) -> Any:
    """What to hold while a call is offered: a lock, if the calls of its reply cannot all have what they would spend."""
    reply = next((each for each in reversed(request.state["messages"]) if isinstance(each, AIMessage)), None)
    if reply is None or len(reply.tool_calls) < 2:
        return nullcontext()
    if reply.id not in run.turns:  # the first to answer does so before any of the calls has spent
        run.turns.setdefault(reply.id, new_lock() if _compete(run, reply.tool_calls, tools) else nullcontext())
    return run.turns[reply.id]


def _compete(run: Run, made: list[Any], tools: dict[str, GuardedTool]) -> bool:
    """Whether one of these calls would be held only because of the others."""
    calls = [(_as_call(run, each, tools), getattr(tools.get(each["name"]), "spec", ToolSpec())) for each in made]
    try:
        held = Rehearsal(run.session).transact(
            lambda state: [(call, spec) for call, spec in calls if call.rehearse(state, spec)]
        )
    except Exception:  # each call's own check meets it too
        return True
    return not all(call.may_not_run(spec) for call, spec in held)


def _as_call(run: Run, made: Any, tools: dict[str, GuardedTool]) -> Call:
    arguments = tools[made["name"]].written(made["args"]) if made["name"] in tools else made["args"]
    return Call(run, made["id"], made["name"], arguments, settings_of())


class Offer:
    def __init__(self, run: Run, request: Any, tools: dict[str, GuardedTool]) -> None:
        self.request, self._tools = request, tools
        self._call = _as_call(run, request.tool_call, tools)
        self._offered = self._call.tool, self._call.arguments
        self._is_permitted = self._is_taken = False

    def __enter__(self) -> Self:
        self._call.run.offers[self._call.offer_key] = self
        return self

    def __exit__(self, *_: object) -> None:
        self._call.run.offers.pop(self._call.offer_key, None)

    def screen(self) -> Any:
        """What stands in for the result of a call that may not run. Raises `GraphInterrupt` to wait for a reviewer."""
        call = self._call
        if call.may_not_run(self._spec(call.tool) or ToolSpec()):
            call.authorise(self._spec)
            self._is_permitted = True
            if call.edited and call.output is None:
                self._offered = call.tool, call.run.mask(call.arguments)
                made = {**self.request.tool_call, "name": call.tool, "args": self._offered[1]}
                self.request = self.request.override(tool_call=made, tool=self._tools.get(call.tool))
        return call.output

    def take(self, arrived: Call) -> Call | None:
        """The call has reached a tool. Gives the permission that it has already, once, unless it was changed."""
        unused, self._is_taken = self._is_permitted and not self._is_taken, True
        return self._call if unused and (arrived.tool, arrived.arguments) == self._offered else None

    def settle(self, output: Any) -> Any:
        """Mask what middleware returned. If it ran the call itself, that is the call's result, and it spends now."""
        call = self._call
        refused = isinstance(output, ToolMessage) and output.status == "error"
        try:
            if self._is_taken or (refused and not self._is_permitted):
                return mask_update(call.run, output)
            if not self._is_permitted:
                call.authorise(self._spec)
            if call.output is None:
                call.finish(check_output(call, output))
            return call.output
        except SixrailError as error:
            return call.error(f"[The result is withheld. {error}]")

    def _spec(self, name: str) -> ToolSpec | None:
        if name in self._tools:
            return self._tools[name].spec
        return ToolSpec() if name == self.request.tool_call["name"] else None  # middleware may supply it
