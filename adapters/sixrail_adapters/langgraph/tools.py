"""A call is judged as its tool is about to run, and nothing that the tool produces leaves unmasked."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from langchain_core.callbacks import AsyncCallbackManager, CallbackManager
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config
from langchain_core.tools import BaseTool, StructuredTool, Tool
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.prebuilt import ToolRuntime

from sixrail import Guard, SixrailError, ToolSpec
from sixrail_adapters.langgraph import private
from sixrail_adapters.langgraph.calls import Call
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.outlets import Deltas, guarded_config, guarded_runtime, guarded_store
from sixrail_adapters.langgraph.run import Place, Run, Within, current, run_for

# The tools of these modules touch nothing real: they keep a plan in the state, or start a sub-agent.
_STATE_ONLY = ("langchain.agents.middleware.todo", "deepagents.middleware.subagents")


def run(run: Run, original: Any, tool: BaseTool, *args: Any, **options: Any) -> Any:
    """The hook on tools."""
    if _is_tools_own(run, tool, options):
        return original(tool, *args, **options)
    return _guarded(run, tool, options).run(*args, **options, entered=True)


def arun(run: Run, original: Any, tool: BaseTool, *args: Any, **options: Any) -> Any:
    if _is_tools_own(run, tool, options):
        return original(tool, *args, **options)
    return _guarded(run, tool, options).arun(*args, **options, entered=True)


def _is_tools_own(run: Run, tool: BaseTool, options: dict[str, Any]) -> bool:
    """What a permitted tool does is part of its call, unless it carries out a model's calls."""
    if run.place is Place.TOOL:
        return run.tool.inner is tool or options.get("tool_call_id") is None
    return run.place is Place.PROVIDER


def _guarded(run: Run, tool: BaseTool, options: dict[str, Any]) -> GuardedTool:
    offer = run.offers.get(Call.key_of_offer(options.get("tool_call_id")))
    known = offer and offer.tools.get(tool.name)
    return (
        known if known and known.inner is tool else GuardedTool.around(tool, None, dict(offer.tools) if offer else {})
    )


def has_own_entry(tool: BaseTool) -> bool:
    """Whether a tool's class has logic in front of `BaseTool.run`, which must be given real values too."""
    usual, names = (BaseTool, StructuredTool, Tool), ("invoke", "ainvoke", "run", "arun")
    return any(all(getattr(type(tool), name) is not getattr(base, name) for base in usual) for name in names)


class GuardedTool(BaseTool):
    """Looks like `inner` to models and to ToolNode. With no `guard` of its own, it is guarded by the run around it."""

    inner: BaseTool
    guard: Guard | None
    sibling: Any  # finds a tool by name, since a reviewer may turn a call into one of another

    @classmethod
    def around(cls, tool: BaseTool, guard: Guard | None, siblings: dict[str, Any]) -> Self:
        tool = tool.inner if isinstance(tool, GuardedTool) else tool
        shared = {name: getattr(tool, name) for name in BaseTool.model_fields}
        siblings[tool.name] = guarded = cls.model_construct(inner=tool, guard=guard, sibling=siblings.get, **shared)
        return guarded

    def __repr__(self) -> str:
        return f"guarded {self.inner!r}"

    @property
    def func(self) -> Any:
        """ToolNode reads injected arguments from this function's annotations."""
        return getattr(self.inner, "func", None) or getattr(self.inner, "coroutine", None)

    @property
    def args(self) -> dict[str, Any]:
        return self.inner.args

    @property
    def tool_call_schema(self) -> Any:
        return self.inner.tool_call_schema

    def get_input_schema(self, config: RunnableConfig | None = None) -> Any:
        return self.inner.get_input_schema(config)

    @cached_property
    def injected(self) -> tuple[frozenset[str], frozenset[str]]:
        return private.injected_arguments(self.inner)

    @cached_property
    def has_own_entry(self) -> bool:
        return has_own_entry(self.inner)

    @cached_property
    def spec(self) -> ToolSpec:
        schema = self.inner.tool_call_schema
        if not isinstance(schema, dict):
            required = [name for name, field in getattr(schema, "model_fields", {}).items() if field.is_required()]
            schema = {"type": "object", "properties": self.inner.args, "required": required}
        metadata = self.metadata or {}
        hints = {key: value for key, value in metadata.items() if key.endswith(("Hint", "_hint")) or key == "title"}
        with suppress(KeyError, TypeError):
            hints |= metadata["mcp"]["tool"]["annotations"]
        hints = {key: value for key, value in hints.items() if value is not None}
        is_state_only = getattr(self.func, "__module__", None) in _STATE_ONLY
        return ToolSpec(self.description, schema, hints, is_state_only, sees_placeholders=bool(self.injected[1]))

    def written(self, given: Any) -> Any:
        """The arguments that are the model's."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if key not in self.injected[0]}

    def run(self, tool_input: Any, *_: Any, entered: bool = False, **options: Any) -> Any:
        """It has been `entered` if the tool's own class has had the call already."""
        if self.guard is None and current.get() is None:
            return self.inner.invoke(_as_call(self, tool_input, options.get("tool_call_id")), options.get("config"))
        step = Step(self, tool_input, options)
        manager = step.report(CallbackManager)
        try:
            if step.start(manager):
                try:
                    with step.within:
                        output = step.enter(BaseTool.run, step.inner.invoke, entered)
                except Exception as error:
                    step.fail(error)
                else:
                    step.finish(output)
            checked = step.result()
        except BaseException as error:
            manager.on_tool_error(error, tool_call_id=step.call.id)
            raise
        manager.on_tool_end(checked, name=self.name)
        return step.for_caller(checked)

    async def arun(self, tool_input: Any, *_: Any, entered: bool = False, **options: Any) -> Any:
        if self.guard is None and current.get() is None:
            call = _as_call(self, tool_input, options.get("tool_call_id"))
            return await self.inner.ainvoke(call, options.get("config"))
        step = Step(self, tool_input, options)
        session, manager = step.caller.session, await step.report(AsyncCallbackManager)
        try:
            if await session.run(step.start, manager):
                try:
                    with step.within:
                        output = await step.enter(BaseTool.arun, step.inner.ainvoke, entered)
                except Exception as error:
                    await session.run(step.fail, error)
                else:
                    await session.run(lambda _: step.finish(output), getattr(output, "content", output))
            checked = step.result()
        except BaseException as error:
            await manager.on_tool_error(error, tool_call_id=step.call.id)
            raise
        await manager.on_tool_end(checked, name=self.name)
        return await session.run(step.for_caller, checked) if step.caller.real else checked

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError


class Step:
    """All of a call but the running of the tool, which alone differs between sync and async."""

    def __init__(self, tool: GuardedTool, given: Any, options: dict[str, Any]) -> None:
        self._tool, self._given, self._options = tool, given, options
        self._config: RunnableConfig = options.get("config") or ensure_config()
        caller = run_for(tool.guard, self._config) if tool.guard else current.get()
        assert caller is not None
        settings = self._config.get("configurable", {})
        self.caller, self.inner = caller, tool.inner
        self.call = Call(caller, options.get("tool_call_id"), tool.name, tool.written(given), settings)
        self.deltas = Deltas(caller.thread)
        self.reported: list[Any] = []  # the run manager, until the tool itself comes to report its start
        self._failure: Exception | None = None

    def report(self, kind: Any) -> Any:
        """Tell callbacks of the call, as the tool itself would, but with placeholders."""
        tool, get, shown = self._tool, self._options.get, self.call.arguments
        verbose = tool.verbose or bool(get("verbose"))
        manager = kind.configure(
            get("callbacks"), tool.callbacks, verbose, get("tags"), tool.tags, get("metadata"), tool.metadata
        )
        if manager.handlers and (self.caller.place is not Place.GRAPH or self.caller.loose):
            shown = self.caller.thread.mask_now(shown)
        return manager.on_tool_start(
            {"name": tool.name, "description": tool.description},
            str(shown),
            name=get("run_name"),
            run_id=get("run_id"),
            inputs=shown if isinstance(shown, dict) else None,
            tool_call_id=self.call.id,
        )

    def start(self, manager: Any) -> bool:
        """Whether the tool is to run."""
        offer = self.caller.offers.get(self.call.offer_key)
        if permitted := offer and offer.take(self.call):
            self.call = permitted
        else:
            self.call.begin(lambda name: getattr(self._named(name), "spec", None))
        if self.call.is_over:
            return False
        self._tool = tool = self._named(self.call.tool)
        real = not self.caller.session.guard.policy.tool_rule(tool.name).keeps_placeholders(tool.spec)
        run = replace(self.caller, place=Place.TOOL, real=real, channel=None, loose=False, in_tool=True, tool=self)
        self._config = guarded_config(run, {**self._config, "callbacks": manager.get_child()})
        self.inner, self.within, self.reported = tool.inner, Within(run, self._config), [manager]
        self._input = _unshared(self.call.arguments)
        if isinstance(self._given, dict):
            self._input |= {name: self._injected(run, name) for name in tool.injected[0] & self._given.keys()}
        return True

    def enter(self, run: Any, invoke: Any, entered: bool) -> Any:
        run_id = self.reported[0].run_id
        if self._tool.has_own_entry and not entered:
            return invoke(_as_call(self._tool, self._input, self.call.id), {**self._config, "run_id": run_id})
        return run(self.inner, self._input, config=self._config, run_id=run_id, tool_call_id=self.call.id)

    def finish(self, output: Any) -> None:
        self.deltas.close()
        self.call.finish(output)

    def fail(self, error: Exception) -> None:
        self.deltas.close()
        if isinstance(error, GraphInterrupt):
            with suppress(SixrailError):
                self.call.pause()
        else:
            is_failure = not isinstance(error, GraphBubbleUp)  # a hand-off is raised too
            self.call.check_result(f"{type(error).__name__}: {error}" if is_failure else "Done.", is_failure)
            self.call.drop()
        self._failure = masked_error(self.caller.thread, error)

    def result(self) -> Any:
        if self._failure is not None:
            raise self._failure
        return self.call.result()

    def for_caller(self, checked: Any) -> Any:
        return self.caller.thread.restore(checked, self.call.arguments) if self.caller.real else checked

    def _named(self, name: str) -> Any:
        return self._tool if name == self._tool.name else self._tool.sibling(name)

    def _injected(self, run: Run, name: str) -> Any:
        thread, value = run.thread, self._given[name]
        if isinstance(value, ToolRuntime):
            state = thread.restore(value.state) if run.real else value.state
            return guarded_runtime(thread, value, config=self._config, state=state)
        return thread.restore(value) if run.real and name in self._tool.injected[1] else guarded_store(thread, value)


def _as_call(tool: BaseTool, given: Any, call_id: str | None) -> Any:
    return given if call_id is None else {"type": "tool_call", "name": tool.name, "args": given, "id": call_id}


def _unshared(value: Any) -> Any:
    """Arguments are part of a message in the graph, which must not get what a tool adds to them."""
    if type(value) is dict:
        return {key: _unshared(each) for key, each in value.items()}
    return list(map(_unshared, value)) if type(value) is list else value
