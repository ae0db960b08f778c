"""Fit the guard around a host's middleware, which can swap models, supply tools and call models of its own."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelResponse,
    SummarizationMiddleware,
    TracePolicy,
    omit_payload,
)
from langchain.agents.structured_output import StructuredOutputValidationError
from langchain_core.messages import BaseMessage

from sixrail import Channel, Guard, SixrailError
from sixrail_adapters.langgraph.messages import mask_message
from sixrail_adapters.langgraph.model import wrap_models
from sixrail_adapters.langgraph.prompt import check_system
from sixrail_adapters.langgraph.reply import METADATA
from sixrail_adapters.langgraph.run import run_for
from sixrail_adapters.langgraph.runnables import models_in
from sixrail_adapters.langgraph.structured import Formats
from sixrail_adapters.langgraph.tools import GuardedTool, guard_tool

_UNTRACED = TracePolicy(process_inputs=omit_payload, process_outputs=omit_payload)
_WRAPS = ("wrap_model_call", "awrap_model_call", "wrap_tool_call", "awrap_tool_call")


def arrange(
    middleware: Sequence[Any], guard: Guard, formats: Formats | None, siblings: dict[str, GuardedTool]
) -> list[Any]:
    """The host's middleware with what the guard needs around it. A plain agent needs nothing, and pays for nothing."""
    own = [_with_guarded_parts(each, guard, siblings) for each in middleware]
    wraps = any(getattr(type(each), hook) is not getattr(AgentMiddleware, hook) for each in own for hook in _WRAPS)
    outer = [SixrailOuter(guard)] if wraps and not guard.engine.shadow else []
    return [*outer, *own, *([SixrailInner(guard, formats, siblings)] if wraps or formats else [])]


def _with_guarded_parts(middleware: Any, guard: Guard, siblings: dict[str, GuardedTool]) -> Any:
    """A copy of middleware that holds models, with those guarded. Its tools are guarded when they are called."""
    channel = Channel.SUMMARY if isinstance(middleware, SummarizationMiddleware) else Channel.REASONING
    parts = {name: wrap_models(part, guard, channel) for name, part in vars(middleware).items() if models_in(part)}
    if tools := getattr(middleware, "tools", None):
        guarded = [guard_tool(tool, guard, siblings) for tool in tools]
        if all(getattr(type(middleware), hook) is getattr(AgentMiddleware, hook) for hook in _WRAPS):
            parts["tools"] = guarded
    if parts:
        middleware = copy.copy(middleware)
        vars(middleware).update(parts)
    return middleware


class SixrailOuter(AgentMiddleware[Any, Any]):
    """Runs first, to mask the system prompt for other middleware and its traces; and last, on what that returns."""

    trace_policy = _UNTRACED

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        return self._masked(handler(self._with_checked_system(request)))

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        off_loop = run_for(self._guard).session.run
        return await off_loop(self._masked, await handler(await off_loop(self._with_checked_system, request)))

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        return self._masked(handler(request))

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        return await run_for(self._guard).session.run(self._masked, await handler(request))

    def _with_checked_system(self, request: Any) -> Any:
        if request.system_message is None:
            return request
        try:
            run = run_for(self._guard)
            run.refresh()
            return request.override(system_message=check_system(run, request.system_message))
        except SixrailError:  # the model wrapper meets the same error, and answers with it
            return request.override(system_message=None)

    def _masked(self, output: Any) -> Any:
        if isinstance(output, ModelResponse):
            return replace(output, result=[self._masked(message) for message in output.result])
        if not isinstance(output, BaseMessage) or METADATA in output.response_metadata:
            return output
        return mask_message(run_for(self._guard), output)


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
