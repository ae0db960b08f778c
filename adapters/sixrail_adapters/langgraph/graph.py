"""The graph wrapper: input is checked on the way in, and the user's own values are revealed on the way out."""

from __future__ import annotations

import copy
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import aclosing, closing
from dataclasses import replace
from typing import Any, NamedTuple

from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import HumanMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.channels import UntrackedValue
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.constants import START
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel
from langgraph.types import Command, StateSnapshot, StateUpdate

from sixrail import Guard, PrincipalError, SixrailError, StoreError
from sixrail_adapters.langgraph import callbacks, private
from sixrail_adapters.langgraph.calls import addressed
from sixrail_adapters.langgraph.entrance import admit, recorded_metadata
from sixrail_adapters.langgraph.errors import MaskedErrors
from sixrail_adapters.langgraph.messages import WITHHELD, mask_update, restore_state
from sixrail_adapters.langgraph.offers import screen_wrappers
from sixrail_adapters.langgraph.outlets import guarded_config
from sixrail_adapters.langgraph.reply import is_refusal
from sixrail_adapters.langgraph.reveal import reveal
from sixrail_adapters.langgraph.run import (
    Place,
    Run,
    Within,
    asteps,
    current,
    given_settings,
    run_for,
    settings_of,
    steps,
)

_ENTERED = "sixrail_entered"  # `invoke` and `astream_events` call `stream`, which must then do nothing more


def wrap_graph(graph: Any, guard: Guard, *, checked: Collection[str] = (), adopted: bool = False) -> GuardedGraph:
    """The `checked` nodes run none of the host's code. A subgraph is guarded when it starts."""
    _refuse_mismatch(guard, graph.checkpointer)
    owners = [_owner(node.bound) for node in graph.nodes.values()]
    reviewed = {name for each in owners if isinstance(each, HumanInTheLoopMiddleware) for name in each.interrupt_on}
    untracked = {name for name, channel in graph.channels.items() if isinstance(channel, UntrackedValue)}
    guarded = copy.copy(graph)
    guarded.__class__, guarded.guard, guarded._adopted = GuardedGraph, guard, adopted
    guarded.nodes, guarded._tools = {}, dict(getattr(graph, "_tools", {}))
    if guard.policy.mode != "shadow":  # a node's cached writes would bring one session's placeholders to another
        guarded.cache = None
    for name, node in graph.nodes.items():
        if isinstance(node.bound, ToolNode):
            screen_wrappers(node.bound, reviewed)
            guarded._tools |= node.bound.tools_by_name
        is_safe = name in (START, *checked) or isinstance(node.bound, Pregel | _Node)
        bound = node.bound if is_safe else _Node(node.bound, untracked)
        edges = () if _is_agent(graph) else graph.builder.branches.get(name, {}).values()
        writers = [_Edge(each, untracked) if _owner(each) in edges else each for each in node.writers]
        guarded.nodes[name] = node.copy({"bound": bound, "writers": writers})
    return guarded  # type: ignore[no-any-return]


def adopt(run: Run, original: Any, graph: Any, *args: Any, **kwargs: Any) -> Any:
    """The hook on graphs: a plain one that is started inside a guarded run comes under that run's guard."""
    is_plain = isinstance(graph, CompiledStateGraph)
    if isinstance(graph, GuardedGraph) or run.place is Place.PROVIDER or (run.shadow and not is_plain):
        return original(graph, *args, **kwargs)
    if not is_plain:
        raise SixrailError("The tasks of an @entrypoint are checkpointed out of the guard's sight. Use a StateGraph.")
    return getattr(wrap_graph(graph, run.guard, adopted=True), original.__name__)(*args, **kwargs)


def _owner(runnable: Any) -> Any:
    """The middleware or the conditional edge whose method it runs."""
    return getattr(getattr(runnable, "func", None), "__self__", None)


def _is_agent(graph: Any) -> bool:
    return (graph.config or {}).get("metadata", {}).get("ls_integration") in ("langchain_create_agent", "deepagents")


def _refuse_mismatch(guard: Guard, checkpointer: Any) -> None:
    is_durable = isinstance(checkpointer, BaseCheckpointSaver) and not isinstance(checkpointer, InMemorySaver)
    if is_durable and not guard.store.durable and guard.policy.mode != "shadow":
        raise StoreError(
            f"{type(checkpointer).__name__} outlives the process, but the guard's state is in memory, so a restart "
            'would lose the values behind its placeholders. Use Guard(store="sqlite:///state.db"), or PostgreSQL.'
        )


class _Visit(NamedTuple):
    """One call of a graph: the run inside it, and what its caller handed in."""

    run: Run
    caller: Run
    given: Any

    def output(self, masked: Any) -> Any:
        if not self.run.nested:
            return reveal(self.run.thread, masked)
        return self.run.thread.restore(masked, self.given) if self.caller.real else masked


class GuardedGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """A compiled graph. It is a subclass so that it stays guarded when LangGraph Server copies it."""

    def __init__(self, *, guard: Guard, _tools: dict[str, Any], _adopted: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.guard, self._tools, self._adopted = guard, _tools, _adopted

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        visit, input, config = self._enter(input, config)
        kwargs[_ENTERED] = True
        with Within(visit.run):
            masked = super().invoke(input, config, **kwargs)
        return visit.output(masked)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        visit, input, config = await self._aenter(input, config)
        kwargs[_ENTERED] = True
        with Within(visit.run):
            masked = await super().ainvoke(input, config, **kwargs)
        return await visit.run.session.run(visit.output, masked)

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        if kwargs.pop(_ENTERED, False):
            return super().stream(input, config, **kwargs)
        return self._revealed(input, config, kwargs)

    def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        if kwargs.pop(_ENTERED, False):
            return super().astream(input, config, **kwargs)
        return self._arevealed(super().astream, input, config, kwargs)

    def astream_events(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        if kwargs.get("version") == "v3":  # built on `astream`
            return super().astream_events(input, config, **kwargs)
        return self._arevealed(super().astream_events, input, config, kwargs | {_ENTERED: True})

    def _revealed(self, given: Any, config: RunnableConfig | None, kwargs: dict[str, Any]) -> Iterator[Any]:
        visit, given, config = self._enter(given, config)
        with closing(steps(visit.run, super().stream(given, config, **kwargs))) as chunks:
            yield from map(visit.output, chunks)

    async def _arevealed(self, method: Any, given: Any, config: Any, kwargs: dict[str, Any]) -> AsyncIterator[Any]:
        visit, given, config = await self._aenter(given, config)
        async with aclosing(asteps(visit.run, method(given, config, **kwargs))) as chunks:
            async for chunk in chunks:
                yield await visit.run.session.run(visit.output, chunk)

    def get_state(self, config: RunnableConfig, *, subgraphs: bool = False) -> StateSnapshot:
        snapshot: StateSnapshot = self._visit(config).output(super().get_state(config, subgraphs=subgraphs))
        return snapshot

    async def aget_state(self, config: RunnableConfig, *, subgraphs: bool = False) -> StateSnapshot:
        visit, masked = self._visit(config), await super().aget_state(config, subgraphs=subgraphs)
        snapshot: StateSnapshot = await visit.run.session.run(visit.output, masked)
        return snapshot

    def get_state_history(self, config: RunnableConfig, **kwargs: Any) -> Iterator[StateSnapshot]:
        visit = self._visit(config)
        kwargs["filter"] = visit.run.thread.mask_now(kwargs.get("filter"))
        return (visit.output(snapshot) for snapshot in super().get_state_history(config, **kwargs))

    async def aget_state_history(self, config: RunnableConfig, **kwargs: Any) -> AsyncIterator[StateSnapshot]:
        visit = self._visit(config)
        kwargs["filter"] = await visit.run.session.run(visit.run.thread.mask_now, kwargs.get("filter"))
        async for snapshot in super().aget_state_history(config, **kwargs):
            yield await visit.run.session.run(visit.output, snapshot)

    def bulk_update_state(self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]) -> RunnableConfig:
        run = self._visit(config).run
        admitted = self._admit_updates(run, config, supersteps)
        with Within(run):
            return super().bulk_update_state(*admitted)

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]
    ) -> RunnableConfig:
        run = self._visit(config).run
        admitted = await run.session.run(self._admit_updates, run, config, supersteps)
        with Within(run):
            return await super().abulk_update_state(*admitted)

    def _visit(self, config: RunnableConfig | None, given: Any = None) -> _Visit:
        own = given_settings(self.config)
        caller = run_for(self.guard, {"configurable": own | settings_of(config)} if own else config, given)
        real = caller.real and self._adopted and not _is_agent(self)  # a tool's own workflow knows of no placeholders
        run = caller.entering(Place.GRAPH, real=real, tools=self._tools, nested=not caller.loose)
        return _Visit(run, caller, given)

    def _enter(self, given: Any, config: RunnableConfig | None) -> tuple[_Visit, Any, RunnableConfig]:
        visit = self._visit(config, given)
        waiting = super().get_state(config or {}).interrupts if _may_answer(visit) else ()
        return visit, *self._admit(visit, config, waiting)

    async def _aenter(self, given: Any, config: RunnableConfig | None) -> tuple[_Visit, Any, RunnableConfig]:
        visit = await self.guard.session().run(self._visit, config, given)
        waiting = (await super().aget_state(config or {})).interrupts if _may_answer(visit) else ()
        return visit, *await visit.run.session.run(self._admit, visit, config, waiting)

    def _admit(self, visit: _Visit, config: Any, waiting: Any) -> tuple[Any, RunnableConfig]:
        (run, caller, given), settings, config = visit, settings_of(config), config or {}
        checkpointer = self.checkpointer is not False and (settings.get(private.CHECKPOINTER) or self.checkpointer)
        _refuse_mismatch(run.guard, checkpointer)
        resumes = given is None or isinstance(given, Command) or bool(settings.get(private.RESUMING))
        run.checkpointed = run.checkpointed or bool(checkpointer)
        run.resumed = run.resumed or resumes
        run.rewound = run.rewound or (given is None and bool(settings.get("checkpoint_id")))
        run.embedded = run.embedded or (not run.nested and private.TASK_ID in settings)
        if waiting:
            given = replace(given, resume=addressed(run, given.resume, waiting))
        admitted = given
        try:
            run.thread.refresh()
            config = self._recorded(run, config)
            is_node = run.nested and caller.place is Place.GRAPH  # so it is given its parent's state
            admitted = admit(run, given, new_turn=not (resumes or is_node))
        except SixrailError as error:
            if not run.shadow:
                if resumes or isinstance(error, PrincipalError) or "messages" not in self.channels:
                    raise
                run.refusal = f"[Withheld. The guard could not check this message. {error}]"
                admitted = {"messages": [HumanMessage(WITHHELD)]}
                config = self._recorded(run, config, is_down=True)
        config = {**config, "configurable": {**(config.get("configurable") or {}), private.RUN: run}}
        return given if run.shadow else admitted, config

    def _admit_updates(self, run: Run, config: Any, supersteps: Sequence[Sequence[StateUpdate]]) -> tuple[Any, Any]:
        run.thread.refresh()
        admitted = [
            [StateUpdate(admit(run, each[0], new_turn=False), *each[1:]) for each in step] for step in supersteps
        ]
        return self._recorded(run, config), supersteps if run.shadow else admitted

    def _recorded(self, run: Run, config: Any, *, is_down: bool = False) -> Any:
        run.metadata = run.metadata | recorded_metadata(run, [self.config or {}, config], is_down=is_down)
        return {**config, "metadata": (config.get("metadata") or {}) | run.metadata} if run.metadata else config


def _may_answer(visit: _Visit) -> bool:
    return isinstance(visit.given, Command) and visit.given.resume is not None and not visit.run.nested


class _Node(Runnable[Any, Any]):
    """The host's own node or middleware hook, whose writes, streams and errors no check has seen."""

    def __init__(self, inner: Runnable[Any, Any], untracked: Collection[str]) -> None:
        self._inner, self._untracked, self.name = inner, untracked, inner.get_name()
        self._runs_tools = isinstance(inner, ToolNode)  # each result is masked by its own tool's rules

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner"), name)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        run, config = self._enter(config)
        with MaskedErrors(run.thread), Within(run, config):
            update = self._inner.invoke(restore_state(run, input), config, **kwargs)
        return self._masked(run, update)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        run, config = self._enter(config)
        async with MaskedErrors(run.thread):
            with Within(run, config):
                given = await run.session.run(restore_state, run, input) if run.real else input
                update = await self._inner.ainvoke(given, config, **kwargs)
        return await run.session.run(self._masked, run, update)

    def _enter(self, config: Any) -> tuple[Run, RunnableConfig]:
        run: Run = current.get() or config["configurable"][private.RUN]
        run = run.entering(Place.NODE, real=run.real and not self._runs_tools)
        return run, guarded_config(run, config)

    def _masked(self, run: Run, update: Any) -> Any:
        if self._runs_tools or run.shadow:
            return update
        if run.request and run.request.response_format and is_refusal(update[0].update["messages"][-1]):
            update = [*update, Command(update={"jump_to": "end"})]  # or the agent asks until the answer is structured
        return mask_update(run.thread, update, self._untracked)


class _Edge(_Node):
    """A conditional edge may `Send` what it has fetched, and LangGraph traces it without making a new manager."""

    def _enter(self, config: Any) -> tuple[Run, RunnableConfig]:
        run, config = super()._enter(config)
        return run, config | {"callbacks": callbacks.masking(run, config.get("callbacks"))}
