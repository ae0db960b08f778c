"""Hooks on LangChain's base classes, so that whatever runs inside a guarded run is guarded, however it was reached.

Outside a guarded run a hook only calls the original. None is installed until something is first guarded.
"""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import partial, wraps
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain.agents.structured_output import OutputToolBinding, ProviderStrategyBinding
from langchain_core.callbacks import AsyncCallbackManager, CallbackManager
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolRuntime
from langgraph.pregel import Pregel

from sixrail_adapters.langgraph import callbacks, graph, model, outlets, prompt, retriever, structured, tools
from sixrail_adapters.langgraph.run import Run, Within, current

Handler = Callable[..., Any]  # is given the run, the original method, and all of that method's arguments


def _submit(run: Run, submit: Any, pool: Any, work: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Work that is handed to a thread pool stays part of the run."""

    def within() -> Any:
        with Within(run):
            return work(*args, **kwargs)

    return submit(pool, within)


HOOKS: list[tuple[type, str, Handler]] = [
    (BaseChatModel, "generate", model.generate),
    (BaseChatModel, "agenerate", model.agenerate),
    (BaseChatModel, "stream", model.stream),
    (BaseChatModel, "astream", model.astream),
    (BaseChatModel, "stream_events", model.stream_events),
    (BaseChatModel, "astream_events", model.stream_events),
    (BaseTool, "run", tools.run),
    (BaseTool, "arun", tools.arun),
    (BaseRetriever, "invoke", retriever.invoke),
    (BaseRetriever, "ainvoke", retriever.invoke),
    *((Pregel, name, graph.adopt) for name in ("invoke", "ainvoke", "stream", "astream")),
    (CallbackManager, "configure", callbacks.configure),
    (AsyncCallbackManager, "configure", callbacks.configure),
    (ToolRuntime, "emit_output_delta", outlets.emit_delta),
    (ModelRequest, "__init__", prompt.new_request),
    (OutputToolBinding, "parse", structured.parse),
    (ProviderStrategyBinding, "parse", structured.parse),
    (ThreadPoolExecutor, "submit", _submit),
]
_EMBEDDER_HOOKS = {
    "embed_documents": outlets.embed,
    "embed_query": outlets.embed,
    "aembed_documents": outlets.aembed,
    "aembed_query": outlets.aembed,
}


def install() -> None:
    for owner, name, handler in HOOKS:
        _hook(owner, name, handler)
    _hook_embedder(Embeddings)
    Embeddings.__init_subclass__ = classmethod(_hook_new_embedder)  # type: ignore[assignment]


def _hook_new_embedder(kind: Any, **options: Any) -> None:
    super(Embeddings, kind).__init_subclass__(**options)
    _hook_embedder(kind)


def _hook_embedder(kind: type) -> None:
    """Embedders share no code, so each class needs hooks of its own."""
    for name, handler in _EMBEDDER_HOOKS.items():
        if inspect.isfunction(vars(kind).get(name)):
            _hook(kind, name, handler)
    for subclass in kind.__subclasses__():
        _hook_embedder(subclass)


def _hook(owner: type, name: str, handler: Handler) -> None:
    found = inspect.getattr_static(owner, name)
    original = found.__func__ if isinstance(found, classmethod) else found
    if getattr(original, "sixrail_handler", None) is not handler:
        hooked = wraps(original)(_like(original, handler))
        hooked.sixrail_handler = handler  # type: ignore[attr-defined]
        setattr(owner, name, classmethod(hooked) if isinstance(found, classmethod) else hooked)


def _like(original: Any, handler: Handler) -> Callable[..., Any]:
    """A function of the original's kind, since LangChain tells coroutines and generators by inspection."""

    def call(*args: Any, **kwargs: Any) -> Any:
        run = current.get()
        return (original if run is None else partial(handler, run, original))(*args, **kwargs)

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    def generator(*args: Any, **kwargs: Any) -> Iterator[Any]:
        yield from call(*args, **kwargs)

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        async with aclosing(call(*args, **kwargs)) as items:
            async for item in items:
                yield item

    if inspect.iscoroutinefunction(original):
        return coroutine
    if inspect.isasyncgenfunction(original):
        return async_generator
    return generator if inspect.isgeneratorfunction(original) else call
