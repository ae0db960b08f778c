"""Fit the guard around a host's middleware, which can swap models, supply tools and call models of its own."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    ModelResponse,
    SummarizationMiddleware,
    TracePolicy,
    omit_payload,
)
from langchain.agents.structured_output import StructuredOutputValidationError

from sixrail import Channel, Guard, SixrailError
from sixrail_adapters.langgraph.messages import METADATA
from sixrail_adapters.langgraph.model import wrap_models
from sixrail_adapters.langgraph.offers import Offer, turn_of
from sixrail_adapters.langgraph.prompt import check_system
from sixrail_adapters.langgraph.run import Run, run_for
from sixrail_adapters.langgraph.runnables import models_in
from sixrail_adapters.langgraph.structured import Formats
from sixrail_adapters.langgraph.tools import GuardedTool, guard_tool

_UNTRACED = TracePolicy(process_inputs=omit_payload, process_outputs=omit_payload)
_LANGCHAINS_OWN = "langchain.agents.middleware."  # these act only through the tool
_WRAPS = ("wrap_model_call", "awrap_model_call", "wrap_tool_call", "awrap_tool_call")


def arrange(
    middleware: Sequence[Any], guard: Guard, formats: Formats | None, siblings: dict[str, GuardedTool]
) -> list[Any]:
    """The host's middleware with what the guard needs around it. A plain agent needs nothing, and pays for nothing."""
    own = [_with_guarded_parts(each, guard, siblings) for each in middleware]
    wraps = has_wraps(own)
    outer = [SixrailOuter(guard, siblings, own)] if wraps and not guard.engine.shadow else []
    return [*outer, *own, *([SixrailInner(guard, formats, siblings)] if wraps or formats else [])]


def has_wraps(middleware: Sequence[Any], hooks: Sequence[str] = _WRAPS) -> bool:
    return any(getattr(type(each), hook) is not getattr(AgentMiddleware, hook) for each in middleware for hook in hooks)


def _with_guarded_parts(middleware: Any, guard: Guard, siblings: dict[str, GuardedTool]) -> Any:
    """A twin of middleware that holds models, with those guarded. It shares all other attributes with the original."""
    channel = Channel.SUMMARY if isinstance(middleware, SummarizationMiddleware) else Channel.REASONING
    parts = {name: wrap_models(part, guard, channel) for name, part in vars(middleware).items() if models_in(part)}
    if tools := getattr(middleware, "tools", None):
        guarded = [guard_tool(tool, guard, siblings) for tool in tools]
        if not has_wraps([middleware]):  # which may know its tools by identity; they are guarded when called
            parts["tools"] = guarded
    if not parts:
        return middleware

    def part(name: str) -> property:
        def assign(_: Any, value: Any) -> None:
            parts[name] = wrap_models(value, guard, channel) if models_in(value) else value

        return property(lambda _: parts[name], assign)

    kind = type(middleware)
    twin: Any = object.__new__(
        type(kind.__name__, (kind,), {"__module__": kind.__module__} | {name: part(name) for name in parts})
    )
    twin.__dict__ = vars(middleware)
    return twin


class SixrailOuter(AgentMiddleware[Any, Any]):
    """Runs first, to mask the system prompt for other middleware and its traces, and to keep held calls from it."""

    trace_policy = _UNTRACED

    def __init__(self, guard: Guard, siblings: dict[str, GuardedTool], own: Sequence[Any]) -> None:
        self._guard, self._siblings = guard, siblings
        around_tools = [each for each in own if has_wraps([each], _WRAPS[2:])]
        self._may_run_calls = any(not type(each).__module__.startswith(_LANGCHAINS_OWN) for each in around_tools)
        self._reviewed = {
            name for each in own if isinstance(each, HumanInTheLoopMiddleware) for name in each.interrupt_on
        }

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        return handler(self._with_checked_system(request))

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        return await handler(await run_for(self._guard).session.run(self._with_checked_system, request))

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        run = run_for(self._guard)
        with self._turn(run, request, threading.Lock), Offer(run, request, self._siblings) as offer:
            held = self._screens(request) and offer.screen()
            return held or offer.settle(handler(offer.request))

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        run = run_for(self._guard)
        async with await run.session.run(self._turn, run, request, asyncio.Lock):
            with Offer(run, request, self._siblings) as offer:
                held = self._screens(request) and await run.session.run(offer.screen)
                return held or await run.session.run(offer.settle, await handler(offer.request))

    def _turn(self, run: Run, request: Any, new_lock: Callable[[], Any]) -> Any:
        return turn_of(run, request, self._siblings, new_lock) if self._may_run_calls else nullcontext()

    def _screens(self, request: Any) -> bool:
        """A reviewer's edit may turn a held call into a permitted one, so that call is judged at the tool alone."""
        return self._may_run_calls and request.tool_call["name"] not in self._reviewed

    def _with_checked_system(self, request: Any) -> Any:
        if request.system_message is None:
            return request
        try:
            run = run_for(self._guard)
            run.refresh()
            return request.override(system_message=check_system(run, request.system_message))
        except SixrailError:  # the model wrapper meets the same error, and answers with it
            return request.override(system_message=None)


class SixrailInner(AgentMiddleware[Any, Any]):
    """Runs just before the model or tool, whichever other middleware has chosen."""

    trace_policy = _UNTRACED

    def __init__(self, guard: Guard, formats: Formats | None, siblings: dict[str, GuardedTool]) -> None:
        self._guard, self._formats, self._siblings = guard, formats, siblings

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        try:
            return handler(self._with_guarded_model(request))
        except StructuredOutputValidationError as error:
            return _refusal_in(error)

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        try:
            return await handler(self._with_guarded_model(request))
        except StructuredOutputValidationError as error:
            return _refusal_in(error)

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        return handler(self._with_guarded_tool(request))

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        return await handler(self._with_guarded_tool(request))

    def _with_guarded_model(self, request: Any) -> Any:
        formats = self._formats
        model = wrap_models(
            request.model, self._guard, Channel.ANSWER, formats.answer_tools if formats else frozenset()
        )
        chosen = formats.choose(request) if formats else request.response_format
        return request.override(model=model, response_format=chosen)

    def _with_guarded_tool(self, request: Any) -> Any:
        tool = request.tool
        if tool is None or isinstance(tool, GuardedTool):
            return request
        known = self._siblings.get(tool.name)
        return request.override(tool=known if known and known.inner is tool else guard_tool(tool, self._guard, {}))


def _refusal_in(error: StructuredOutputValidationError) -> ModelResponse[Any]:
    """A refusal is plain text. It ends the turn with no structured response, and not with an exception."""
    if error.ai_message.response_metadata.get(METADATA, {}).get("action") != "deny":
        raise error
    return ModelResponse(result=[error.ai_message])
