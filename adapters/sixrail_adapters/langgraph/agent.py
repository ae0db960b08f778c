"""What a host calls to guard an agent, or the parts of one."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from langchain import agents
from langchain.agents.middleware import AgentMiddleware, TracePolicy, omit_payload
from langchain.chat_models import init_chat_model
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as as_tool
from langgraph.graph.state import CompiledStateGraph

from sixrail import Channel, Guard
from sixrail_adapters.langgraph import selftest, structured
from sixrail_adapters.langgraph.graph import GuardedGraph, wrap_graph
from sixrail_adapters.langgraph.model import GuardedModel
from sixrail_adapters.langgraph.nodes import tool_nodes
from sixrail_adapters.langgraph.provider_tools import refuse_provider_tools
from sixrail_adapters.langgraph.retriever import GuardedRetriever
from sixrail_adapters.langgraph.run import DefaultGuard, Place, Within, current
from sixrail_adapters.langgraph.tools import GuardedTool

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
    guard = _ready(guard or DefaultGuard())
    model = _chat_model(model.inner if isinstance(model, GuardedModel) else model)
    refuse_provider_tools(guard, tools or (), {}, model)
    tools = [tool.inner if isinstance(tool, GuardedTool) else tool for tool in tools or ()]
    around_model = _overrides(middleware, "wrap_model_call")
    answer_tools = structured.answer_tools(options.get("response_format"))
    own = [Sixrail()] if around_model or answer_tools else []  # a plain agent pays for none
    graph = agents.create_agent(model, tools, middleware=[*middleware, *own], **options)
    checked = ["model"] * (not around_model) + ["tools"] * (not _overrides(middleware, "wrap_tool_call"))
    _warn_of_misspellings(guard, graph)
    return wrap_graph(graph, guard, *checked, answer_tools=answer_tools)


def guard_graph(graph: CompiledStateGraph[Any, Any, Any, Any], guard: Guard) -> GuardedGraph:
    """Guard a compiled graph, with every model, tool, retriever and sub-agent that it runs."""
    if not isinstance(graph, CompiledStateGraph):
        raise TypeError(f"guard_graph takes what StateGraph.compile() returns, not a {type(graph).__name__}.")
    _warn_of_misspellings(_ready(guard), graph)
    return wrap_graph(graph, guard)


def guard_model(model: Any, guard: Guard, *, channel: Channel | str = Channel.ANSWER) -> Any:
    """Guard a chat model: by name, as an object, or inside `bind_tools`, `with_fallbacks` or a chain.

    `channel` says what its replies are: `answer`, `summary`, or `reasoning` for a router or a grader.
    """
    model = _chat_model(model.inner if isinstance(model, GuardedModel) else model)
    refuse_provider_tools(_ready(guard), (), {}, model)
    return GuardedModel(model, guard, Channel(channel))


def guard_tools(tools: Sequence[Tool], guard: Guard) -> list[Any]:
    """Guard tools, or plain functions, for a `ToolNode` and for `bind_tools`."""
    refuse_provider_tools(_ready(guard), tools, {})
    siblings: dict[str, BaseTool] = {}
    return [
        tool
        if isinstance(tool, dict)
        else GuardedTool.around(tool if isinstance(tool, BaseTool) else as_tool(tool), guard, siblings)
        for tool in tools
    ]


def guard_retriever(retriever: BaseRetriever, guard: Guard, *, source: str | None = None) -> BaseRetriever:
    """Guard a retriever. `source` is its name in the policy's `tools` and `flows`; by default, the retriever's own."""
    if not isinstance(retriever, BaseRetriever):
        raise TypeError(
            f"guard_retriever takes a retriever, such as store.as_retriever(), not a {type(retriever).__name__}."
        )
    return GuardedRetriever.around(retriever, _ready(guard), source)


class Sixrail(AgentMiddleware[Any, Any]):
    """Comes last, to tell the agent's own model, whichever was chosen, from those that other middleware asks."""

    trace_policy = TracePolicy(process_inputs=omit_payload, process_outputs=omit_payload)

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        with self._answering():
            return structured.ending(handler(request))

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        with self._answering():
            return structured.ending(await handler(request))

    def _answering(self) -> Within:
        run = current.get()
        assert run is not None
        return Within(replace(run, place=Place.GRAPH, channel=Channel.ANSWER))


def _ready(guard: Guard) -> Guard:
    if not isinstance(guard, Guard):
        raise TypeError('`guard` must be a sixrail.Guard, such as Guard("policy.yaml").')
    selftest.prepare()
    return guard


def _chat_model(given: Any) -> Any:
    model = init_chat_model(given) if isinstance(given, str) else given
    if not hasattr(model, "bind_tools"):
        parts = model.get_graph().nodes.values() if isinstance(model, Runnable) else ()
        if not any(hasattr(part.data, "bind_tools") for part in parts):
            raise TypeError(f"No chat model to guard was found in this {type(model).__name__}. Pass the model itself.")
    return model


def _overrides(middleware: Sequence[Any], hook: str) -> bool:
    names = hook, f"a{hook}"
    return any(getattr(type(each), name) is not getattr(AgentMiddleware, name) for each in middleware for name in names)


def _warn_of_misspellings(guard: Guard, graph: Any) -> None:
    for entry, name in guard.policy.likely_misspellings(
        [name for node in tool_nodes(graph) for name in node.tools_by_name]
    ):
        warnings.warn(f"The policy limits `{entry}`, which is not a tool here. Is `{name}` meant?", stacklevel=3)
