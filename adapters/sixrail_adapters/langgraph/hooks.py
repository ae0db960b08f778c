"""Hooks on LangChain's base classes, so that whatever runs inside a guarded run is guarded, however it was reached.

Outside a guarded run a hook only calls the original. None is installed until something is first guarded.
"""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import wraps
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain.agents.structured_output import OutputToolBinding, ProviderStrategyBinding
from langchain_core.callbacks import AsyncCallbackManager, CallbackManager
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel, BaseLLM
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolRuntime
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore
from langgraph.store.base.batch import AsyncBatchedBaseStore

from sixrail_adapters.langgraph import callbacks, graph, model, outlets, reply, request, tools
from sixrail_adapters.langgraph.run import Run, Within, current

Handler = Callable[..., Any]  # is given the run, the original method, and all of that method's arguments


def _submit(run: Run, submit: Any, pool: Any, work: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Work that is handed to a thread pool stays part of the run."""

    def within() -> Any:
        with Within(run):
            return work(*args, **kwargs)

    return submit(pool, within)


def _both(*names: str, sync: Handler, asynchronous: Handler | None = None) -> dict[str, Handler]:
    return dict.fromkeys(names, sync) | {f"a{name}": asynchronous or sync for name in names}


_STORE = _both("get", "search", "put", "delete", "list_namespaces", sync=outlets.use_store)
HOOKS: dict[type, dict[str, Handler]] = {
    BaseChatModel: _both("generate", sync=model.generate, asynchronous=model.agenerate)
    | _both("stream", sync=model.stream, asynchronous=model.astream)
    | _both("stream_events", sync=model.stream_events),
    BaseLLM: _both("generate", sync=model.complete, asynchronous=model.acomplete)
    | _both("stream", sync=model.complete_whole),
    BaseTool: _both("run", sync=tools.run, asynchronous=tools.arun) | _both("invoke", sync=tools.invoke),
    BaseRetriever: _both("invoke", sync=outlets.retrieve),
    Embeddings: _both("embed_documents", "embed_query", sync=outlets.embed, asynchronous=outlets.aembed),
    BaseStore: _STORE,
    AsyncBatchedBaseStore: _STORE,
    Pregel: _both("invoke", "stream", sync=graph.adopt),
    CallbackManager: {"configure": callbacks.configure},
    AsyncCallbackManager: {"configure": callbacks.configure},
    ToolRuntime: {"emit_output_delta": outlets.emit_delta},
    ModelRequest: {"__init__": request.note_request},
    OutputToolBinding: {"parse": reply.parse},
    ProviderStrategyBinding: {"parse": reply.parse},
    ThreadPoolExecutor: {"submit": _submit},
}
# A subclass of these may have a method of its own that never calls its base's.
_OVERRIDDEN = BaseChatModel, BaseLLM, BaseTool, BaseRetriever, Embeddings


def install() -> None:
    for owner, handlers in HOOKS.items():
        _hook(owner, handlers, subclasses=owner in _OVERRIDDEN)
    for base in _OVERRIDDEN:
        _hook_later_subclasses(base)


def _hook_later_subclasses(base: Any) -> None:
    original = vars(base).get("__init_subclass__")

    def on_subclass(kind: Any, /, **options: Any) -> None:
        (original.__get__(None, kind) if original else super(base, kind).__init_subclass__)(**options)
        _hook(kind, HOOKS[base], subclasses=False)

    base.__init_subclass__ = classmethod(on_subclass)


def _hook(owner: Any, handlers: dict[str, Handler], *, subclasses: bool) -> None:
    for name, handler in handlers.items():
        found = inspect.getattr_static(owner, name)
        original = found.__func__ if isinstance(found, classmethod) else found
        if inspect.isfunction(original) and getattr(original, "sixrail_handler", None) is not handler:
            hooked = wraps(original)(_like(original, handler))
            hooked.sixrail_handler = handler  # type: ignore[attr-defined]
            setattr(owner, name, classmethod(hooked) if isinstance(found, classmethod) else hooked)
    for subclass in owner.__subclasses__() if subclasses else ():
        _hook(subclass, handlers, subclasses=True)


def _like(original: Any, handler: Handler) -> Callable[..., Any]:
    """A function of the original's kind, since LangChain tells coroutines and generators by inspection."""

    def call(*args: Any, **kwargs: Any) -> Any:
        run = current.get()
        return original(*args, **kwargs) if run is None else handler(run, original, *args, **kwargs)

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
