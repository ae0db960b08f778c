"""The hooks on tools: a call is judged as its tool is about to run, and nothing that it produces leaves unmasked."""

import inspect
from contextlib import suppress
from typing import Any, NamedTuple

from langchain_core.callbacks import AsyncCallbackManager, CallbackManager
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.prebuilt import ToolRuntime

from sixrail import SixrailError
from sixrail_adapters.langgraph.calls import Call, describe
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.messages import restore_state
from sixrail_adapters.langgraph.outlets import Deltas, guarded_config, guarded_runtime, guarded_store
from sixrail_adapters.langgraph.run import Place, Run, Within


def invoke(run: Run, original: Any, tool: BaseTool, input: Any, config: Any = None, **options: Any) -> Any:
    """A class's own logic in front of `run` must get real values too, so it waits until the call is permitted.

    So does a sync tool's move to a thread: parallel calls must take their reviewers' answers before one interrupts.
    """
    call_id = input.get("id") if isinstance(input, dict) and input.get("type") == "tool_call" else None
    entry = original if _is_part_of_a_call(run, tool, call_id) else inspect.unwrap(getattr(BaseTool, original.__name__))
    return entry(tool, input, config, **options)


def run(run: Run, original: Any, tool: BaseTool, tool_input: Any, *args: Any, **options: Any) -> Any:
    if _is_part_of_a_call(run, tool, options.get("tool_call_id")):
        return original(tool, tool_input, *args, **options)
    step = Step(run, tool, tool_input, options)
    manager = step.report(CallbackManager)
    try:
        if start := step.start(manager):
            try:
                with start.within:
                    output = step.call.runner.invoke(start.input, start.config)
            except Exception as error:
                step.fail(error)
            else:
                step.finish(output)
        checked = step.result()
    except BaseException as error:
        manager.on_tool_error(error, tool_call_id=step.call.id)
        raise
    manager.on_tool_end(checked, name=tool.name)
    return run.thread.restore(checked, step.call.arguments) if run.real else checked


async def arun(run: Run, original: Any, tool: BaseTool, tool_input: Any, *args: Any, **options: Any) -> Any:
    if _is_part_of_a_call(run, tool, options.get("tool_call_id")):
        return await original(tool, tool_input, *args, **options)
    step, off_loop = Step(run, tool, tool_input, options), run.session.run
    manager = await step.report(AsyncCallbackManager)
    try:
        if start := await off_loop(step.start, manager):
            try:
                with start.within:
                    output = await step.call.runner.ainvoke(start.input, start.config)
            except Exception as error:
                await off_loop(step.fail, error)
            else:
                await off_loop(step.finish, output)
        checked = step.result()
    except BaseException as error:
        await manager.on_tool_error(error, tool_call_id=step.call.id)
        raise
    await manager.on_tool_end(checked, name=tool.name)
    return await off_loop(run.thread.restore, checked, step.call.arguments) if run.real else checked


def _is_part_of_a_call(run: Run, tool: BaseTool, call_id: str | None) -> bool:
    """What a permitted tool does is part of its call, unless it carries out a model's calls."""
    if run.place is Place.TOOL:
        return call_id is None or (
            run.step is not None and (run.step.call.id, run.step.call.tool) == (call_id, tool.name)
        )
    return run.place is Place.PROVIDER


class Start(NamedTuple):
    """How a permitted tool is invoked. It leads back to its step, which therefore does not keep it."""

    within: Within
    input: Any
    config: RunnableConfig


class Step:
    """All of a call but the running of the tool, which alone differs between sync and async."""

    def __init__(self, caller: Run, tool: BaseTool, given: Any, options: dict[str, Any]) -> None:
        self._caller, self._given, self._options = caller, given, options
        self._config: RunnableConfig = options.get("config") or ensure_config()
        made = {"name": tool.name, "args": given, "id": options.get("tool_call_id")}
        self.call = Call(caller, made, tool, self._config.get("configurable", {}))
        self.deltas = Deltas(caller.thread)
        self.reported: list[Any] = []  # the run manager, until the tool itself comes to report its start
        self._failure: Exception | None = None

    def report(self, kind: Any) -> Any:
        """Tell callbacks of the call, as the tool itself would, but with placeholders."""
        tool, get, shown = self.call.runner, self._options.get, self.call.arguments
        verbose = tool.verbose or bool(get("verbose"))
        manager = kind.configure(
            get("callbacks"), tool.callbacks, verbose, get("tags"), tool.tags, get("metadata"), tool.metadata
        )
        if manager.handlers and (self._caller.place is not Place.GRAPH or self._caller.loose):
            shown = self._caller.thread.mask_now(shown)
        return manager.on_tool_start(
            {"name": tool.name, "description": tool.description},
            str(shown),
            name=get("run_name"),
            run_id=get("run_id"),
            inputs=shown if isinstance(shown, dict) else None,
            tool_call_id=self.call.id,
        )

    def start(self, manager: Any) -> Start | None:
        """None if the tool is not to run."""
        offer = self._caller.offers.get(self.call.place)
        call = self.call = (offer and offer.take(self.call)) or self.call.started()
        if call.is_over:
            return None
        tool = describe(call.runner)
        real = not self._caller.guard.policy.tool_rule(call.tool).keeps_placeholders(tool.spec)
        run = self._caller.entering(Place.TOOL, real=real, step=self)
        config = guarded_config(run, {**self._config, "callbacks": manager.get_child()})
        self.reported, given = [manager], _unshared(call.arguments)
        for name in tool.injected & self._given.keys() if isinstance(self._given, dict) else ():
            given[name] = _injected(run, config, self._given[name], is_state=name in tool.given_state)
        as_call = {"type": "tool_call", "name": call.tool, "args": given, "id": call.id}
        return Start(Within(run, config), given if call.id is None else as_call, {**config, "run_id": manager.run_id})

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
        self._failure = masked_error(self._caller.thread, error)

    def result(self) -> Any:
        if self._failure is not None:  # raised here, so that the original is not attached to it
            raise self._failure
        return self.call.result()


def _injected(run: Run, config: RunnableConfig, value: Any, *, is_state: bool) -> Any:
    if isinstance(value, ToolRuntime):
        return guarded_runtime(run, value, config=config, state=restore_state(run, value.state))
    return restore_state(run, value) if is_state else guarded_store(run, value)


def _unshared(value: Any) -> Any:
    """Arguments are part of a message in the graph, which must not get what a tool adds to them."""
    if type(value) is dict:
        return {key: _unshared(each) for key, each in value.items()}
    return list(map(_unshared, value)) if type(value) is list else value
