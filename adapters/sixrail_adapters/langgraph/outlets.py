"""A tool holds real values, and has more ways out than its result: stream writers, the store and callbacks."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.prebuilt import ToolRuntime
from langgraph.pregel.protocol import StreamProtocol
from langgraph.store.base import BaseStore, GetOp, Op, PutOp, Result, SearchOp

from sixrail import Channel, Stream
from sixrail_adapters.langgraph import internals
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.run import RUN, Run, tool_run
from sixrail_adapters.langgraph.updates import mask_update


class Outlets:
    """The config, run manager and context variables that a tool is run with."""

    def __init__(self, run: Run, config: RunnableConfig, manager: Any) -> None:
        self.run = run = replace(run, in_tool=True, nested=True, loose=False, sealed=False, lineage=None)
        self.manager, self._deltas = manager, None
        settings = {**config.get("configurable", {}), RUN: run}
        self.config: RunnableConfig = {**config, "configurable": settings}
        variables: dict[Any, Any] = {var_child_runnable_config: self.config, tool_run: run}
        if not run.shadow:
            variables |= internals.tracing(False)
            if runtime := settings.get(internals.RUNTIME):
                settings[internals.RUNTIME] = masked_runtime(run, runtime)
            settings |= _masked_for_sub_agents(run, settings)
            if manager.inheritable_handlers:
                self.manager = with_masking_handlers(run, manager)
                self.config["callbacks"] = self.manager.get_child()
            if write := internals.tool_output_writer.get():
                self._deltas = variables[internals.tool_output_writer] = _Deltas(run, write)
        self.surroundings = internals.Surroundings(variables)

    def injected(self, value: Any) -> Any:
        """An injected argument, with its own ways out masked."""
        if self.run.shadow:
            return value
        if isinstance(value, ToolRuntime):
            return masked_runtime(self.run, value, config=self.config)
        return _masked_store(self.run, value)

    def close(self) -> None:
        if self._deltas:
            self._deltas.close()


def masked_runtime(run: Run, runtime: Any, **fields: Any) -> Any:
    def write(payload: Any) -> None:
        runtime.stream_writer(run.mask_now(payload))

    return replace(runtime, stream_writer=write, store=_masked_store(run, runtime.store), **fields)


def _masked_store(run: Run, store: Any) -> Any:
    return _MaskingStore(store, run) if isinstance(store, BaseStore) and not isinstance(store, _MaskingStore) else store


def _masked_for_sub_agents(run: Run, settings: dict[str, Any]) -> dict[str, Any]:
    """A graph that a tool runs writes to its parent's stream and checkpointer, and may itself be unguarded."""
    masked: dict[str, Any] = {}
    if stream := settings.get(internals.STREAM):
        masked[internals.STREAM] = StreamProtocol(lambda chunk: stream(_masked_chunk(run, chunk)), stream.modes)
    if isinstance(saver := settings.get(internals.CHECKPOINTER), BaseCheckpointSaver):
        masked[internals.CHECKPOINTER] = _masking_saver(run, saver)
    return masked


def _masked_chunk(run: Run, chunk: tuple[Any, str, Any]) -> tuple[Any, str, Any]:
    namespace, mode, payload = chunk
    return chunk if mode == "messages" else (namespace, mode, run.mask_now(payload))


def _masking_saver(run: Run, saver: Any) -> Any:
    """A copy keeps the saver's class, by which a durable one is known."""

    def of_checkpoint(checkpoint: Any) -> Any:
        return {**checkpoint, "channel_values": mask_update(run, checkpoint["channel_values"])}

    def of_writes(writes: Any) -> Any:
        return [(channel, mask_update(run, value)) for channel, value in writes]

    def masking(name: str, mask: Callable[[Any], Any]) -> Any:
        write, awrite = getattr(saver, name), getattr(saver, f"a{name}")

        @wraps(write)
        def masked(config: Any, data: Any, *rest: Any, **options: Any) -> Any:
            return write(config, mask(data), *rest, **options)

        @wraps(awrite)
        async def amasked(config: Any, data: Any, *rest: Any, **options: Any) -> Any:
            return await awrite(config, await run.session.run(mask, data), *rest, **options)

        return masked, amasked

    twin = copy.copy(saver)
    twin.put, twin.aput = masking("put", of_checkpoint)
    twin.put_writes, twin.aput_writes = masking("put_writes", of_writes)
    return twin


class _Deltas:
    """A tool's output in pieces. Text is joined by its reader, so a value may be split between two of them."""

    def __init__(self, run: Run, write: Callable[[Any], None]) -> None:
        self._run, self._write = run, write
        self._stream: Stream | None = None

    def __call__(self, delta: Any) -> None:
        if not isinstance(delta, str):
            return self._write(self._run.mask_now(delta))
        self._stream = self._stream or self._run.stream(Channel.REASONING)
        if shown := self._stream.feed(delta):
            self._write(shown)
        return None

    def close(self) -> None:
        if self._stream and (rest := self._stream.close()[0]):
            self._write(rest)


class _MaskingStore(BaseStore):
    def __init__(self, store: BaseStore, run: Run) -> None:
        self._store, self._run = store, run
        self.supports_ttl, self.ttl_config = store.supports_ttl, store.ttl_config

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return self._store.batch(self._masked(ops))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await self._store.abatch(await self._run.session.run(self._masked, ops))

    def _masked(self, ops: Iterable[Op]) -> list[Op]:
        mask, masked = self._run.mask, []
        for op in ops:
            if isinstance(op, PutOp):
                op = op._replace(key=mask(op.key), value=mask(op.value))
            elif isinstance(op, GetOp):
                op = op._replace(key=mask(op.key))
            elif isinstance(op, SearchOp):
                op = op._replace(query=mask(op.query), filter=mask(op.filter))
            masked.append(op)
        return masked


class _MaskingHandler(BaseCallbackHandler):
    """Passes on what unguarded code in a tool or hook reports, masked. Its tokens cannot be, so they are left out."""

    def __init__(self, handler: BaseCallbackHandler, run: Run) -> None:
        self.handler, self.run = handler, run

    def __getattribute__(self, name: str) -> Any:
        handler, run = object.__getattribute__(self, "handler"), object.__getattribute__(self, "run")
        if name in ("on_llm_new_token", "on_stream_event"):
            return lambda *_, **__: None
        if name.startswith("ignore_") or name in ("raise_error", "run_inline"):
            return getattr(handler, name)
        if not name.startswith("on_"):
            return object.__getattribute__(self, name)
        report = getattr(handler, name)

        def mask(value: Any) -> Any:
            return masked_error(run, value) if isinstance(value, Exception) else run.mask_now(value)

        def forward(*args: Any, **kwargs: Any) -> Any:
            kept = {key: kwargs.pop(key) for key in ("run_id", "parent_run_id", "metadata", "tags") if key in kwargs}
            return report(*map(mask, args), **{key: mask(value) for key, value in kwargs.items()}, **kept)

        async def aforward(*args: Any, **kwargs: Any) -> Any:
            return await forward(*args, **kwargs)

        return aforward if inspect.iscoroutinefunction(report) else forward


def with_masking_handlers(run: Run, manager: Any) -> Any:
    twin = copy.copy(manager)
    twin.handlers, twin.inheritable_handlers = _masking(twin.handlers, run), _masking(twin.inheritable_handlers, run)
    return twin


def _masking(handlers: list[BaseCallbackHandler], run: Run) -> list[BaseCallbackHandler]:
    ambient = internals.ambient_handlers()  # LangChain would add these again, and they would count twice
    return [
        each if isinstance(each, _MaskingHandler) or each in ambient else _MaskingHandler(each, run)
        for each in handlers
    ]


def with_direct_callbacks(config: RunnableConfig | None) -> RunnableConfig | None:
    """A guarded model in a tool or hook masks its own reports, so it gets the real handlers and its tokens stream."""
    manager = (config or {}).get("callbacks") or (var_child_runnable_config.get() or {}).get("callbacks")
    if not isinstance(manager, BaseCallbackManager) or _MaskingHandler not in map(type, manager.handlers):
        return config
    manager = manager.copy()
    manager.handlers, manager.inheritable_handlers = _direct(manager.handlers), _direct(manager.inheritable_handlers)
    return {**(config or {}), "callbacks": manager}


def _direct(handlers: list[BaseCallbackHandler]) -> list[BaseCallbackHandler]:
    return [each.handler if isinstance(each, _MaskingHandler) else each for each in handlers]
