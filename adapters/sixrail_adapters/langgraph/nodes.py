"""The host's own nodes and middleware hooks write to state, streams and the store, and raise, past every check."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.channels import UntrackedValue
from langgraph.constants import START
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel

from sixrail import Channel
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.messages import mask_update
from sixrail_adapters.langgraph.offers import screen_wrappers
from sixrail_adapters.langgraph.outlets import guarded_config
from sixrail_adapters.langgraph.run import RUN, Place, Run, Within, current
from sixrail_adapters.langgraph.tools import GuardedTool, has_own_entry


def tool_nodes(graph: Any) -> list[ToolNode]:
    return [node.bound for node in graph.nodes.values() if isinstance(node.bound, ToolNode)]


def guarded_nodes(graph: Any, checked: Collection[str], answering: str | None) -> dict[str, Any]:
    """The graph's nodes, with all that leaves them masked. A subgraph is guarded when it starts.

    The model in the node that is `answering` speaks for the agent.
    """
    owners = [getattr(getattr(node.bound, "func", None), "__self__", None) for node in graph.nodes.values()]
    reviewed = {name for each in owners if isinstance(each, HumanInTheLoopMiddleware) for name in each.interrupt_on}
    for node in tool_nodes(graph):
        _guard_in_place(node, reviewed)
    untracked = {name for name, channel in graph.channels.items() if isinstance(channel, UntrackedValue)}
    return {
        name: node
        if name in (START, *checked) or isinstance(node.bound, Pregel | _Node)
        else node.copy({"bound": _Node(node.bound, untracked, Channel.ANSWER if name == answering else None)})
        for name, node in graph.nodes.items()
    }


def _guard_in_place(node: ToolNode, reviewed: Collection[str]) -> None:
    """Outside a guarded run, the node goes on working as it did."""
    siblings: dict[str, Any] = {}
    has_wrappers = screen_wrappers(node, siblings, reviewed)
    for name, tool in node.tools_by_name.items():
        siblings[name] = tool if isinstance(tool, GuardedTool) else GuardedTool.around(tool, None, siblings)
        if not has_wrappers or has_own_entry(tool):  # middleware may know its tools by identity
            node.tools_by_name[name] = siblings[name]


class _Node(Runnable[Any, Any]):
    def __init__(self, inner: Runnable[Any, Any], untracked: Collection[str], channel: Channel | None) -> None:
        self._inner, self._untracked, self._channel, self.name = inner, untracked, channel, inner.get_name()
        self._runs_tools = isinstance(inner, ToolNode)  # each result is masked by its own tool's rules

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner"), name)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        run, config = self._enter(config)
        try:
            with Within(run, config):
                update = self._inner.invoke(run.thread.restore(input) if run.real else input, config, **kwargs)
        except Exception as error:
            failure = masked_error(run.thread, error)
        else:
            return self._masked(run, update)
        raise failure

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        run, config = self._enter(config)
        off_loop = run.session.run
        try:
            input = await off_loop(run.thread.restore, input) if run.real else input
            with Within(run, config):
                update = await self._inner.ainvoke(input, config, **kwargs)
        except Exception as error:
            failure = await off_loop(masked_error, run.thread, error)
        else:
            return await off_loop(self._masked, run, update)
        raise failure

    def _enter(self, config: Any) -> tuple[Run, RunnableConfig]:
        run: Run = current.get() or config["configurable"][RUN]
        run = replace(run, place=Place.NODE, channel=self._channel, real=run.real and not self._runs_tools)
        return run, guarded_config(run, config)

    def _masked(self, run: Run, update: Any) -> Any:
        return update if self._runs_tools or run.shadow else mask_update(run.thread, update, self._untracked)
