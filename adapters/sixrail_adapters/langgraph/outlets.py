"""The ways out of a node or tool beside its result: stream writers, direct writes, the store and embedders."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result

from sixrail import Channel, Stream
from sixrail.conversation import Thread
from sixrail_adapters.langgraph import private
from sixrail_adapters.langgraph.messages import mask_update
from sixrail_adapters.langgraph.run import RUN, Run


def guarded_config(run: Run, config: RunnableConfig) -> RunnableConfig:
    """The config that the host's code runs with, through which LangGraph's own functions find these outlets."""
    thread, settings = run.thread, {**config.get("configurable", {}), RUN: run}
    if runtime := settings.get(private.RUNTIME):
        settings[private.RUNTIME] = guarded_runtime(thread, runtime)
    if (send := settings.get(private.SEND)) and not run.shadow:
        settings[private.SEND] = lambda writes: send([(name, mask_update(thread, value)) for name, value in writes])
    if run.real and (read := settings.get(private.READ)):
        settings[private.READ] = lambda *args, **kwargs: thread.restore_all(read(*args, **kwargs))
    if run.real and run.resumed and (pad := settings.get(private.SCRATCHPAD)):
        settings[private.SCRATCHPAD] = replace(
            pad,
            resume=list(thread.restore_all(pad.resume)),
            get_null_resume=lambda consume=False: thread.restore_all(pad.get_null_resume(consume)),
        )
    return {**config, "configurable": settings}


def guarded_runtime(thread: Thread, runtime: Any, **fields: Any) -> Any:
    def write(payload: Any) -> None:
        runtime.stream_writer(thread.mask_now(payload))

    return replace(runtime, stream_writer=write, store=guarded_store(thread, runtime.store), **fields)


def guarded_store(thread: Thread, store: Any) -> Any:
    return _Store(store, thread) if isinstance(store, BaseStore) and not isinstance(store, _Store) else store


class _Store(BaseStore):
    """The host's store keeps real values, but gains no credential and nothing protected."""

    def __init__(self, store: BaseStore, thread: Thread) -> None:
        self._store, self._thread = store, thread
        self._read: list[Any] = []  # what the store has been seen to hold
        self.supports_ttl, self.ttl_config = store.supports_ttl, store.ttl_config

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_store"), name)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = self._addressed(ops)
        if overwritten := _overwritten(ops):
            self._note(self._store.batch(overwritten))
        return self._note(self._store.batch(self._filled(ops)))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        ops = await self._thread.session.run(self._addressed, ops)
        if overwritten := _overwritten(ops):
            self._note(await self._store.abatch(overwritten))
        return self._note(await self._store.abatch(await self._thread.session.run(self._filled, ops)))

    def _addressed(self, ops: Iterable[Op]) -> list[Op]:
        """Namespaces, keys, filters and queries with their real values."""
        restore = self._thread.restore
        return [
            op._replace(namespace=restore(op.namespace), key=restore(op.key)) if isinstance(op, PutOp) else restore(op)
            for op in ops
        ]

    def _filled(self, ops: list[Op]) -> list[Op]:
        for_store = self._thread.session.for_store
        return [op._replace(value=for_store(op.value, self._read)) if isinstance(op, PutOp) else op for op in ops]

    def _note(self, results: list[Result]) -> list[Result]:
        items = [item for result in results for item in (result if isinstance(result, list) else [result])]
        self._read += (copy.deepcopy(item.value) for item in items if isinstance(item, Item))
        return results


def _overwritten(ops: list[Op]) -> list[Op]:
    return [GetOp(op.namespace, op.key, refresh_ttl=False) for op in ops if isinstance(op, PutOp) and op.value]


def embed(run: Run, original: Any, embedder: Any, *args: Any, **kwargs: Any) -> Any:
    """The hook on embedders: each kind of value is one fixed word, so an index stays valid across sessions."""
    args, kwargs = _for_embedder(run, args, kwargs)
    return original(embedder, *args, **kwargs)


async def aembed(run: Run, original: Any, embedder: Any, *args: Any, **kwargs: Any) -> Any:
    args, kwargs = await run.session.run(_for_embedder, run, args, kwargs)
    return await original(embedder, *args, **kwargs)


def _for_embedder(run: Run, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    texts = {name: run.session.for_embedder(kwargs[name]) for name in ("text", "texts") if name in kwargs}
    return (*map(run.session.for_embedder, args[:1]), *args[1:]), kwargs | texts


def emit_delta(run: Run, original: Any, runtime: Any, delta: Any) -> None:
    """The hook on a tool's output in pieces."""
    if run.tool and isinstance(delta, str):
        run.tool.deltas.feed(delta, lambda text: original(runtime, text))
    else:
        original(runtime, run.thread.mask_now(delta))


class Deltas:
    """Pieces of text are joined by their reader, so a value may be split between two of them."""

    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._stream: Stream | None = None

    def feed(self, text: str, write: Callable[[str], None]) -> None:
        self._stream, self._write = self._stream or self._thread.stream(Channel.REASONING), write
        if shown := self._stream.feed(text):
            write(shown)

    def close(self) -> None:
        if self._stream and (rest := self._stream.close()[0]):
            self._write(rest)
