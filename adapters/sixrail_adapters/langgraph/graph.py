"""The graph wrapper: input is checked on the way in, and the user's own values are revealed on the way out."""

from __future__ import annotations

import copy
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing, closing
from dataclasses import replace
from typing import Any

from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.constants import START
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, StateSnapshot, StateUpdate

from sixrail import Guard, PrincipalError, SixrailError, StoreError
from sixrail_adapters.langgraph import approvals, internals
from sixrail_adapters.langgraph.entrance import WITHHELD, admit
from sixrail_adapters.langgraph.nodes import masked_nodes
from sixrail_adapters.langgraph.reveal import reveal
from sixrail_adapters.langgraph.run import RUN, Run, given_settings, run_for, settings_of
from sixrail_adapters.langgraph.tools import GuardedTool

_ENTERED = "sixrail_entered"  # `invoke` and `astream_events` call `stream`, which must then do nothing more
_NEWS_ONLY = frozenset({"messages", "updates", "custom"})  # the stream modes that show no old message


def guard_graph(graph: CompiledStateGraph[Any, Any, Any, Any], guard: Guard) -> GuardedGraph:
    """Guard the edges of a compiled graph whose models, tools and retrievers have their own wrappers."""
    if not isinstance(graph, CompiledStateGraph):
        raise TypeError(f"guard_graph takes what StateGraph.compile() returns, not a {type(graph).__name__}.")
    _refuse_unguarded_tools(graph)
    return wrap_graph(graph, guard)


def _refuse_unguarded_tools(graph: CompiledStateGraph[Any, Any, Any, Any]) -> None:
    for name, node in graph.nodes.items():
        if type(node.bound) is CompiledStateGraph:
            _refuse_unguarded_tools(node.bound)
        for tool in node.bound.tools_by_name.values() if isinstance(node.bound, ToolNode) else ():
            if not isinstance(tool, GuardedTool):
                raise SixrailError(f"{tool.name} in the node {name} is unguarded: use ToolNode(guard_tools(...)).")


def wrap_graph(
    graph: CompiledStateGraph[Any, Any, Any, Any], guard: Guard, *checked: str, sealed: bool = False
) -> GuardedGraph:
    """The `checked` nodes return only what has passed the guard. A `sealed` graph shows the host's code no state."""
    _refuse_mismatch(guard, graph.checkpointer)
    guarded: Any = copy.copy(graph)
    guarded.__class__, guarded.guard, guarded.sealed = GuardedGraph, guard, sealed
    guarded.nodes = masked_nodes(graph, guard, (START, *checked))
    return guarded  # type: ignore[no-any-return]


def _refuse_mismatch(guard: Guard, checkpointer: Any) -> None:
    is_durable = isinstance(checkpointer, BaseCheckpointSaver) and not isinstance(checkpointer, InMemorySaver)
    if is_durable and not guard.store.durable and not guard.engine.shadow:
        raise StoreError(
            f"{type(checkpointer).__name__} outlives the process, but the guard's state is in memory, so a restart "
            'would lose the values behind its placeholders. Use Guard(store="sqlite:///state.db"), or PostgreSQL.'
        )


class GuardedGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """A compiled graph. It is a subclass so that it stays guarded when LangGraph Server copies it."""

    def __init__(self, *, guard: Guard, sealed: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.guard, self.sealed = guard, sealed

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        run, input, config = self._enter(input, config)
        kwargs[_ENTERED] = True
        return reveal(run, super().invoke(input, config, **kwargs))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        run, input, config = await self._aenter(input, config)
        kwargs[_ENTERED] = True
        return await run.session.run(reveal, run, await super().ainvoke(input, config, **kwargs))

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
        run, given, config = self._enter(given, config)
        run.sealed = run.sealed and not self._streams_state(kwargs)
        chunks: Any = super().stream(given, config, **kwargs)
        with closing(chunks):
            for chunk in chunks:
                yield reveal(run, chunk)

    async def _arevealed(self, method: Any, given: Any, config: Any, kwargs: dict[str, Any]) -> AsyncIterator[Any]:
        run, given, config = await self._aenter(given, config)
        run.sealed = run.sealed and not self._streams_state(kwargs)
        async with aclosing(method(given, config, **kwargs)) as chunks:
            async for chunk in chunks:
                yield await run.session.run(reveal, run, chunk)

    def _streams_state(self, kwargs: dict[str, Any]) -> bool:
        """Whether the caller is handed the old messages in mid-run, and so could edit them. Events hold them too."""
        modes = kwargs.get("stream_mode") or self.stream_mode
        return _ENTERED in kwargs or not _NEWS_ONLY.issuperset([modes] if isinstance(modes, str) else modes)

    def get_state(self, config: RunnableConfig, *, subgraphs: bool = False) -> StateSnapshot:
        snapshot: StateSnapshot = reveal(self._run(config), super().get_state(config, subgraphs=subgraphs))
        return snapshot

    async def aget_state(self, config: RunnableConfig, *, subgraphs: bool = False) -> StateSnapshot:
        run, masked = self._run(config), await super().aget_state(config, subgraphs=subgraphs)
        snapshot: StateSnapshot = await run.session.run(reveal, run, masked)
        return snapshot

    def get_state_history(self, config: RunnableConfig, **kwargs: Any) -> Iterator[StateSnapshot]:
        run = self._run(config)
        return (reveal(run, snapshot) for snapshot in super().get_state_history(config, **kwargs))

    async def aget_state_history(self, config: RunnableConfig, **kwargs: Any) -> AsyncIterator[StateSnapshot]:
        run = self._run(config)
        async for snapshot in super().aget_state_history(config, **kwargs):
            yield await run.session.run(reveal, run, snapshot)

    def bulk_update_state(self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]) -> RunnableConfig:
        return super().bulk_update_state(config, _admit_updates(self._run(config), supersteps))

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]
    ) -> RunnableConfig:
        run = self._run(config)
        return await super().abulk_update_state(config, await run.session.run(_admit_updates, run, supersteps))

    def _run(self, config: RunnableConfig | None) -> Run:
        own = given_settings(self.config)
        found = run_for(self.guard, {"configurable": own | settings_of(config)} if own else config)
        return replace(found, nested=not found.loose, loose=False, lineage=None)

    def _enter(self, given: Any, config: RunnableConfig | None) -> tuple[Run, Any, RunnableConfig]:
        run = self._run(config)
        waiting = super().get_state(config or {}).interrupts if self._may_answer(run, given) else ()
        return self._admit(run, given, config, waiting)

    async def _aenter(self, given: Any, config: RunnableConfig | None) -> tuple[Run, Any, RunnableConfig]:
        run = self._run(config)
        waiting = (await super().aget_state(config or {})).interrupts if self._may_answer(run, given) else ()
        return await run.session.run(self._admit, run, given, config, waiting)

    def _may_answer(self, run: Run, given: Any) -> bool:
        resumes = isinstance(given, Command) and given.resume is not None
        return resumes and not run.shadow and not run.nested

    def _admit(self, run: Run, given: Any, config: Any, waiting: Any) -> tuple[Run, Any, RunnableConfig]:
        settings = settings_of(config)
        checkpointer = self.checkpointer is not False and (settings.get(internals.CHECKPOINTER) or self.checkpointer)
        _refuse_mismatch(run.session.guard, checkpointer)
        run.checkpointed = run.checkpointed or bool(checkpointer)
        resumes = given is None or isinstance(given, Command) or bool(settings.get(internals.RESUMING))
        run.resumed = run.resumed or resumes
        run.rewound = run.rewound or (given is None and bool(settings.get("checkpoint_id")))
        run.sealed = self.sealed and not (run.nested or run.resumed)
        run.embedded = run.embedded or (not run.nested and internals.TASK_ID in settings)
        if waiting:
            given = replace(given, resume=approvals.addressed(given.resume, waiting))
        admitted = given
        try:
            run.refresh()
            admitted = admit(run, given, new_turn=not resumes)
        except SixrailError as error:
            if not run.shadow:
                if resumes or isinstance(error, PrincipalError) or "messages" not in self.channels:
                    raise
                run.refusal = f"[Withheld. The guard could not check this message. {error}]"
                admitted = {"messages": [HumanMessage(WITHHELD)]}
        config = config or {}
        config = {**config, "configurable": {**(config.get("configurable") or {}), RUN: run}}
        return run, given if run.shadow else admitted, config


def _admit_updates(run: Run, supersteps: Sequence[Sequence[StateUpdate]]) -> Sequence[Sequence[StateUpdate]]:
    run.refresh()
    admitted = [[StateUpdate(admit(run, each[0], new_turn=False), *each[1:]) for each in step] for step in supersteps]
    return supersteps if run.shadow else admitted
