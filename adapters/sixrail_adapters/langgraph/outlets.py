"""What a node or tool reaches beside models and tools: stream writers, the state, stores, retrievers and embedders."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.documents import Document
from langchain_core.runnables import RunnableConfig
from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result

from sixrail import Channel, Stream
from sixrail.conversation import Thread
from sixrail_adapters.langgraph import private
from sixrail_adapters.langgraph.errors import MaskedErrors
from sixrail_adapters.langgraph.messages import mask_update
from sixrail_adapters.langgraph.run import Place, Run, Within


def guarded_config(run: Run, config: RunnableConfig) -> RunnableConfig:
    """The config that the host's code runs with, through which LangGraph's own functions find these outlets."""
    thread, settings, metadata = (
        run.thread,
        {**config.get("configurable", {}), private.RUN: run},
        config.get("metadata", {}),
    )
    if runtime := settings.get(private.RUNTIME):
        settings[private.RUNTIME] = guarded_runtime(run, runtime)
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
    if run.real and run.metadata:
        metadata = metadata | thread.restore_all(run.metadata)
    return {**config, "configurable": settings, "metadata": metadata}


def guarded_runtime(run: Run, runtime: Any, **fields: Any) -> Any:
    def write(payload: Any) -> None:
        runtime.stream_writer(run.thread.mask_now(payload))

    return replace(runtime, stream_writer=write, store=guarded_store(run, runtime.store), **fields)


def guarded_store(run: Run, store: Any) -> Any:
    return _Store(store, run) if isinstance(store, BaseStore) and type(store) is not _Store else store


def use_store(run: Run, original: Any, store: BaseStore, *args: Any, **kwargs: Any) -> Any:
    """The hook on stores, for one that the host's code holds itself."""
    if type(store) is _Store or run.place is Place.PROVIDER:
        return original(store, *args, **kwargs)
    return getattr(_Store(store, run), original.__name__)(*args, **kwargs)


class _Store(BaseStore):
    """The host's store keeps real values, but gains no credential and nothing protected."""

    def __init__(self, store: BaseStore, run: Run) -> None:
        self._store, self._run, self._inside = store, run, run.but(place=Place.PROVIDER)
        self.supports_ttl, self.ttl_config = store.supports_ttl, store.ttl_config

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """A tool may annotate its store with that store's own class."""
        return type(self._store)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_store"), name)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = self._addressed(ops)
        with Within(self._inside):
            if overwritten := _overwritten(ops):
                self._note(self._store.batch(overwritten))
            return self._note(self._store.batch(self._filled(ops)))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        ops = await self._run.session.run(self._addressed, ops)
        with Within(self._inside):
            if overwritten := _overwritten(ops):
                self._note(await self._store.abatch(overwritten))
            return self._note(await self._store.abatch(await self._run.session.run(self._filled, ops)))

    def _addressed(self, ops: Iterable[Op]) -> list[Op]:
        """Namespaces, keys, filters and queries with their real values."""
        restore = self._run.thread.restore
        return [
            op._replace(namespace=restore(op.namespace), key=restore(op.key)) if isinstance(op, PutOp) else restore(op)
            for op in ops
        ]

    def _filled(self, ops: list[Op]) -> list[Op]:
        for_store, known = self._run.session.for_store, self._run.stored
        return [op._replace(value=for_store(op.value, known)) if isinstance(op, PutOp) else op for op in ops]

    def _note(self, results: list[Result]) -> list[Result]:
        items = [item for result in results for item in (result if isinstance(result, list) else [result])]
        self._run.stored += (copy.deepcopy(item.value) for item in items if isinstance(item, Item))
        return results


def _overwritten(ops: list[Op]) -> list[Op]:
    return [GetOp(op.namespace, op.key, refresh_ttl=False) for op in ops if isinstance(op, PutOp) and op.value]


def retrieve(run: Run, original: Any, retriever: Any, *args: Any, **options: Any) -> Any:
    """The hook on retrievers. One that a tool uses is part of that tool, whose result is checked."""
    if run.place in (Place.TOOL, Place.PROVIDER):
        return original(retriever, *args, **options)
    guarded = asearch if original.__name__ == "ainvoke" else search
    return guarded(run, retriever.get_name(), partial(original, retriever), *args, **options)


def search(run: Run, source: str, invoke: Any, input: str, config: Any = None, **options: Any) -> list[Document]:
    """A retriever holds real values, as a tool does."""
    with MaskedErrors(run.thread), Within(run.entering(Place.TOOL, real=True)):
        found = invoke(run.thread.restore(input), config, **options)
    return _checked(run, source, found)


async def asearch(run: Run, source: str, invoke: Any, input: str, config: Any = None, **options: Any) -> list[Document]:
    async with MaskedErrors(run.thread):
        with Within(run.entering(Place.TOOL, real=True)):
            found = await invoke(await run.session.run(run.thread.restore, input), config, **options)
    return await run.session.run(_checked, run, source, found)


def _checked(run: Run, source: str, found: list[Document]) -> list[Document]:
    """A document is one record with its metadata, which may be all that names a forgotten person."""
    checked = []
    for document in found:
        record = {"page_content": document.page_content, "metadata": document.metadata, "id": document.id}
        content = run.session.check(Channel.RETRIEVAL, record, source=source).content
        if isinstance(content, dict) and content.keys() == record.keys():
            metadata = content["metadata"] if isinstance(content["metadata"], dict) else {}
            checked.append(document.model_copy(update=content | {"metadata": metadata}))
        else:  # withheld whole; prompts may still expect its metadata's keys
            checked.append(Document(str(content), metadata=dict.fromkeys(document.metadata, "")))
    return run.thread.restore(checked, found) if run.real else checked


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
    if run.step and isinstance(delta, str):
        run.step.deltas.feed(delta, partial(original, runtime))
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
