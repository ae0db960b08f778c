"""LangChain's `create_agent`, guarded."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from langchain import agents
from langchain.chat_models import init_chat_model
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode

from sixrail import Channel, Guard
from sixrail_adapters.langgraph.graph import GuardedGraph, wrap_graph
from sixrail_adapters.langgraph.internals import run_lone_calls_in_place
from sixrail_adapters.langgraph.middleware import arrange, has_wraps
from sixrail_adapters.langgraph.model import wrap_models
from sixrail_adapters.langgraph.provider_tools import refuse_provider_tools
from sixrail_adapters.langgraph.run import DefaultGuard
from sixrail_adapters.langgraph.structured import Formats
from sixrail_adapters.langgraph.tools import GuardedTool, guard_tool


def create_agent(
    model: Any,
    tools: Sequence[BaseTool | Callable[..., Any] | dict[str, Any]] | None = None,
    *,
    guard: Guard | None = None,
    middleware: Sequence[Any] = (),
    response_format: Any = None,
    **options: Any,
) -> GuardedGraph:
    """Takes the arguments of `langchain.agents.create_agent`, and a guard: by default, one with the default policy.

    The session of a run is `guard.session(thread_id)`. A run without a thread has a fresh one.
    """
    guard = guard or DefaultGuard()
    if not isinstance(guard, Guard):
        raise TypeError('`guard` must be a sixrail.Guard, such as Guard("policy.yaml").')
    refuse_provider_tools(guard, tools or (), {})
    siblings: dict[str, GuardedTool] = {}
    guarded_tools = [tool if isinstance(tool, dict) else guard_tool(tool, guard, siblings) for tool in tools or ()]
    for entry, name in guard.policy.likely_misspellings(siblings):
        warnings.warn(f"The policy limits `{entry}`, which is not a tool here. Is `{name}` meant?", stacklevel=2)
    formats = None if response_format is None else Formats(response_format, guard)
    model = init_chat_model(model) if isinstance(model, str) else model
    graph = agents.create_agent(
        wrap_models(model, guard, Channel.ANSWER, formats.answer_tools if formats else frozenset()),
        guarded_tools,
        middleware=arrange(middleware, guard, formats, siblings),
        response_format=formats.declared if formats else None,
        **options,
    )
    if "tools" in graph.nodes and isinstance(node := graph.nodes["tools"].bound, ToolNode):
        run_lone_calls_in_place(node)
    sealed = not (middleware or options.get("state_schema") or any(tool.injected for tool in siblings.values()))
    return wrap_graph(graph, guard, *(() if has_wraps(middleware) else ("model", "tools")), sealed=sealed)
