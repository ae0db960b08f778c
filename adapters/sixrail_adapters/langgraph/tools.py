"""The tool wrapper: a call is judged as it is about to run, and nothing that it produces leaves unmasked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as as_tool
from langgraph.errors import GraphBubbleUp, GraphInterrupt

from sixrail import Guard, SixrailError, ToolSpec
from sixrail_adapters.langgraph.calls import Call
from sixrail_adapters.langgraph.delegation import keeps_placeholders
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.internals import ToolShell
from sixrail_adapters.langgraph.outlets import Outlets
from sixrail_adapters.langgraph.provider_tools import refuse_provider_tools
from sixrail_adapters.langgraph.results import check_output
from sixrail_adapters.langgraph.run import run_for
from sixrail_adapters.langgraph.updates import restore


def guard_tools(tools: Sequence[BaseTool | Callable[..., Any] | dict[str, Any]], guard: Guard) -> list[Any]:
    """Guard tools, or plain functions, for a `ToolNode` and for `bind_tools`."""
    refuse_provider_tools(guard, tools, {})
    siblings: dict[str, GuardedTool] = {}
    return [tool if isinstance(tool, dict) else guard_tool(tool, guard, siblings) for tool in tools]


def guard_tool(tool: BaseTool | Callable[..., Any], guard: Guard, siblings: dict[str, GuardedTool]) -> GuardedTool:
    plain = tool.inner if isinstance(tool, GuardedTool) else tool if isinstance(tool, BaseTool) else as_tool(tool)
    siblings[plain.name] = guarded = GuardedTool.around(plain, guard=guard, sibling=siblings.get)
    return guarded


class GuardedTool(ToolShell):
    guard: Guard
    sibling: Callable[[str], Any]  # a reviewer may turn a call into one of another tool

    def __repr__(self) -> str:
        return f"guarded {self.inner!r}"

    @cached_property
    def spec(self) -> ToolSpec:
        schema = self.inner.tool_call_schema
        schema = (
            schema
            if isinstance(schema, dict)
            else {"type": "object", "properties": self.inner.args} | _required(schema)
        )
        metadata = self.metadata or {}  # `langchain.mcp` nests the hints, and `langchain-mcp-adapters` does not
        given = metadata | metadata.get("mcp", {}).get("tool", {}).get("annotations", {})
        hints = {key: value for key, value in given.items() if key.endswith(("Hint", "_hint")) and value is not None}
        return ToolSpec(self.description, schema, hints, keeps_placeholders(self.inner))

    def _run(self, given: Any, call_id: str | None, run_manager: Any) -> Any:
        step = _Step(self, given, call_id, run_manager)
        if step.start():
            try:
                with step.outlets.surroundings:
                    output = step.tool.run_inner(step.input, call_id, step.outlets.config, step.outlets.manager)
            except Exception as error:
                step.fail(error)
            else:
                step.finish(output)
        return step.result()

    async def _arun(self, given: Any, call_id: str | None, run_manager: Any) -> Any:
        step = _Step(self, given, call_id, run_manager)
        off_loop = step.call.run.session.run
        if await off_loop(step.start):
            try:
                with step.outlets.surroundings:
                    output = await step.tool.arun_inner(step.input, call_id, step.outlets.config, step.outlets.manager)
            except Exception as error:
                await off_loop(step.fail, error)
            else:
                text = output.text if isinstance(output, ToolMessage) else None
                await step.call.run.session.run_on(text, lambda: step.finish(output))
        return step.result()

    _run.__annotations__.clear()  # LangChain would evaluate them on every call
    _arun.__annotations__.clear()


class _Step:
    """All of a call but the running of the tool, which alone differs between sync and async."""

    def __init__(self, tool: GuardedTool, given: Any, call_id: str | None, manager: Any) -> None:
        self.tool, self.input, self._manager = tool, given, manager
        self._config: RunnableConfig = var_child_runnable_config.get() or {}
        self._failure: Exception | None = None
        settings = self._config.get("configurable", {})
        self.call = Call(run_for(tool.guard), call_id, tool.name, tool.written(given), settings)

    def start(self) -> bool:
        """Whether the tool is to run, with `input`."""
        call, given = self.call, self.input
        offer = call.run.offers.get(call.offer_key)
        if permitted := offer and offer.take(call):
            call = self.call = permitted
        else:
            call.authorise(lambda name: getattr(self._named(name), "spec", None))
        if call.output is not None:
            return False
        self.tool = self._named(call.tool)
        self.outlets = Outlets(call.run, self._config, self._manager)
        if call.run.shadow:
            return True
        self.input = call.arguments
        if isinstance(given, dict):
            injected = {name: self.outlets.injected(given[name]) for name in self.tool.injected if name in given}
            for name in self.tool.state_fields if not self.tool.spec.keeps_placeholders else ():
                if isinstance(injected.get(name), str):  # the host put it in the state, where it was masked
                    injected[name] = restore(injected[name], call.run.session)
            self.input = {**_unshared(call.arguments), **injected}
        return True

    def finish(self, output: Any) -> None:
        call = self.call
        self.outlets.close()
        try:
            call.finish(check_output(call, output))
        except SixrailError as error:
            call.output = output if call.run.shadow else call.error(f"[The tool ran; its result is withheld. {error}]")

    def fail(self, error: Exception) -> None:
        call = self.call
        self.outlets.close()
        if isinstance(error, GraphInterrupt):
            with suppress(SixrailError):
                call.pause()
        elif isinstance(error, GraphBubbleUp):
            call.run.session.check_result(call.id or "", "Done.", error=False)
            call.fail()
        else:
            call.run.session.check_result(call.id or "", f"{type(error).__name__}: {error}", error=True)
            call.fail()
        self._failure = masked_error(call.run, error)

    def result(self) -> Any:
        if self._failure is not None:
            raise self._failure
        return self.call.output

    def _named(self, name: str) -> Any:
        return self.tool if name == self.tool.name else self.tool.sibling(name)


def _unshared(value: Any) -> Any:
    """Arguments are part of a message in the graph, which must not get what a tool adds to them."""
    if type(value) is dict:
        return {key: _unshared(each) for key, each in value.items()}
    return list(map(_unshared, value)) if type(value) is list else value


def _required(schema: Any) -> dict[str, Any]:
    fields = getattr(schema, "model_fields", {})
    return {"required": [name for name, field in fields.items() if field.is_required()]}
