"""What a host calls to guard an agent, or the parts of one."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from langchain import agents
from langchain.agents.middleware import AgentMiddleware
from langchain.chat_models import init_chat_model
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as as_tool
from langgraph.graph.state import CompiledStateGraph

from sixrail import Channel, Guard
from sixrail_adapters.langgraph import outlets, selftest
from sixrail_adapters.langgraph.graph import GuardedGraph, wrap_graph
from sixrail_adapters.langgraph.model import GuardedModel
from sixrail_adapters.langgraph.request import refuse_provider_tools
from sixrail_adapters.langgraph.run import DefaultGuard, Within, run_for_part

R = TypeVar("R", BaseTool, BaseRetriever)
Tool = BaseTool | Callable[..., Any] | dict[str, Any]


def create_agent(
    model: Any,
    tools: Sequence[Tool] | None = None,
    *,
    guard: Guard | None = None,
    middleware: Sequence[Any] = (),
    **options: Any,
) -> GuardedGraph:
    """Takes the arguments of `langchain.agents.create_agent`, and a guard: by default, one with the default policy.

    The session of a run is `guard.session(thread_id)`. A run without a thread has a throwaway one.
    """
    guard, model = _ready(guard or DefaultGuard()), _chat_model(model)
    refuse_provider_tools(guard, tools or (), {}, model)
    graph = agents.create_agent(model, tools, middleware=middleware, **options)
    has_host_code = {
        "model": _overrides(middleware, "wrap_model_call") or options.get("response_format") is not None,
        "tools": _overrides(middleware, "wrap_tool_call"),
    }
    return _warned(wrap_graph(graph, guard, checked=[node for node, has in has_host_code.items() if not has]))


def guard_graph(graph: CompiledStateGraph[Any, Any, Any, Any], guard: Guard) -> GuardedGraph:
    """Guard a compiled graph, with every model, tool, retriever and sub-agent that it runs."""
    if not isinstance(graph, CompiledStateGraph):
        raise TypeError(f"guard_graph takes what StateGraph.compile() returns, not a {type(graph).__name__}.")
    return _warned(wrap_graph(graph, _ready(guard)))


def guard_model(model: Any, guard: Guard, *, channel: Channel | str = Channel.ANSWER) -> Any:
    """Guard a chat model: by name, as an object, or inside `bind_tools`, `with_fallbacks` or a chain.

    `channel` says what its replies are: `answer`, `summary`, or `reasoning` for a router or a grader.
    """
    model = _chat_model(model)
    refuse_provider_tools(_ready(guard), (), {}, model)
    return GuardedModel(model, guard, Channel(channel))


def guard_tools(tools: Sequence[Tool], guard: Guard) -> list[Any]:
    """Guard tools, or plain functions, so that they are checked outside a guarded graph too."""
    refuse_provider_tools(_ready(guard), tools, {})

    def call(method: Any, given: Any, *args: Any, **options: Any) -> Any:
        with Within(run_for_part(guard, args[0] if args else options.get("config"))):
            return method(given, *args, **options)

    async def acall(method: Any, given: Any, *args: Any, **options: Any) -> Any:
        with Within(run_for_part(guard, args[0] if args else options.get("config"))):
            return await method(given, *args, **options)

    def guarded(tool: BaseTool) -> BaseTool:
        sync = {name: partial(call, getattr(tool, name)) for name in ("invoke", "run")}
        return _copy_with(tool, sync | {name: partial(acall, getattr(tool, name)) for name in ("ainvoke", "arun")})

    return [t if isinstance(t, dict) else guarded(t if isinstance(t, BaseTool) else as_tool(t)) for t in tools]


def guard_retriever(retriever: BaseRetriever, guard: Guard, *, source: str | None = None) -> BaseRetriever:
    """Guard a retriever. `source` is its name in the policy's `tools` and `flows`; by default, the retriever's own."""
    if not isinstance(retriever, BaseRetriever):
        raise TypeError(
            f"guard_retriever takes a retriever, such as store.as_retriever(), not a {type(retriever).__name__}."
        )
    guard, name = _ready(guard), source or retriever.get_name()

    def entry(search: Any, method: Any, input: str, config: Any = None, **options: Any) -> Any:
        return search(run_for_part(guard, config), name, method, input, config, **options)

    invoke = partial(entry, outlets.search, retriever.invoke)
    ainvoke = partial(entry, outlets.asearch, retriever.ainvoke)
    return _copy_with(retriever, {"invoke": invoke, "ainvoke": ainvoke})


def _copy_with(given: R, methods: dict[str, Any]) -> R:
    """A copy of the same class, so that it looks the same to models, to `ToolNode` and to `isinstance`."""
    guarded = given.model_copy()
    vars(guarded).update(methods)
    return guarded


def _ready(guard: Guard) -> Guard:
    if not isinstance(guard, Guard):
        raise TypeError('`guard` must be a sixrail.Guard, such as Guard("policy.yaml").')
    selftest.prepare()
    return guard


def _chat_model(given: Any) -> Any:
    model = init_chat_model(given) if isinstance(given, str) else given.inner if type(given) is GuardedModel else given
    if not hasattr(model, "bind_tools"):
        parts = model.get_graph().nodes.values() if isinstance(model, Runnable) else ()
        if not any(hasattr(part.data, "bind_tools") for part in parts):
            raise TypeError(f"No chat model to guard was found in this {type(model).__name__}. Pass the model itself.")
    return model


def _overrides(middleware: Sequence[Any], hook: str) -> bool:
    names = hook, f"a{hook}"
    return any(getattr(type(each), name) is not getattr(AgentMiddleware, name) for each in middleware for name in names)


def _warned(graph: GuardedGraph) -> GuardedGraph:
    for entry, name in graph.guard.policy.likely_misspellings(list(graph._tools)):
        warnings.warn(f"The policy limits `{entry}`, which is not a tool here. Is `{name}` meant?", stacklevel=3)
    return graph
