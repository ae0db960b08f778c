"""The host's own nodes and middleware hooks write to state, streams and the store, and raise, past every wrapper."""

import copy
from collections.abc import Collection
from functools import wraps
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.channels import UntrackedValue
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel

from sixrail import Guard
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.internals import RUNTIME, RunnableCallable, Surroundings, tracing
from sixrail_adapters.langgraph.outlets import masked_runtime, with_masking_handlers
from sixrail_adapters.langgraph.run import Run, run_for
from sixrail_adapters.langgraph.updates import mask_update

_HOOKS = (".before_agent", ".before_model", ".after_model", ".after_agent")


def masked_nodes(graph: Any, guard: Guard, checked: Collection[str]) -> dict[str, Any]:
    """The graph's nodes, with all that leaves them masked. The `checked` ones run nothing but the guard's wrappers."""
    if guard.engine.shadow:
        return dict(graph.nodes)
    untracked = {name for name, channel in graph.channels.items() if isinstance(channel, UntrackedValue)}
    return {
        name: node if name in checked else node.copy({"bound": _masked(node.bound, guard, untracked)})
        for name, node in graph.nodes.items()
    }


def _masked(plain: Any, guard: Guard, untracked: Collection[str]) -> Any:
    if isinstance(plain, Pregel):
        if hasattr(plain, "guard"):
            return plain
        subgraph = copy.copy(plain)
        subgraph.nodes = masked_nodes(plain, guard, ("__start__",))
        return subgraph
    if not isinstance(plain, RunnableCallable):
        plain = _as_function(plain)
    bound, func, afunc = copy.copy(plain), plain.func, plain.afunc
    is_masked = isinstance(plain, ToolNode)  # by each tool's wrapper, which alone knows the tool's rules
    if func:

        @wraps(func)
        def masked(*args: Any, **kwargs: Any) -> Any:
            run = run_for(guard)
            try:
                with _outlets(run, kwargs):
                    update = func(*args, **kwargs)
            except Exception as error:
                failure = masked_error(run, error)
            else:
                return update if is_masked else mask_update(run, update, untracked)
            raise failure

        bound.func = masked
    if afunc:

        @wraps(afunc)
        async def amasked(*args: Any, **kwargs: Any) -> Any:
            run = run_for(guard)
            try:
                with _outlets(run, kwargs):
                    update = await afunc(*args, **kwargs)
            except Exception as error:
                failure = await run.session.run(masked_error, run, error)
            else:
                return update if is_masked else await run.session.run(mask_update, run, update, untracked)
            raise failure

        bound.afunc = amasked
    return bound


def _as_function(runnable: Any) -> RunnableCallable:
    def call(given: Any, config: RunnableConfig) -> Any:
        return runnable.invoke(given, config)

    return RunnableCallable(call, runnable.ainvoke, name=runnable.get_name(), trace=False)


def _outlets(run: Run, injected: dict[str, Any]) -> Surroundings:
    """Mask the stream writer and the store, both as a node's arguments and as `get_stream_writer` finds them."""
    config = var_child_runnable_config.get() or {}
    settings = config.get("configurable", {})
    if not settings.get(RUNTIME):
        return Surroundings({})
    runtime = masked_runtime(run, settings[RUNTIME])
    config = {**config, "configurable": {**settings, RUNTIME: runtime}}
    variables: dict[Any, Any] = {var_child_runnable_config: config}
    manager = config.get("callbacks")
    is_hook = config.get("metadata", {}).get("langgraph_node", "").endswith(_HOOKS)
    if is_hook and isinstance(manager, BaseCallbackManager) and manager.inheritable_handlers:
        config["callbacks"] = with_masking_handlers(run, manager)  # a hook's models cannot be wrapped beforehand
        variables |= tracing(False)
    masked = {"runtime": runtime, "writer": runtime.stream_writer, "store": runtime.store, "config": config}
    injected.update({name: masked[name] for name in injected.keys() & masked.keys()})
    return Surroundings(variables)
