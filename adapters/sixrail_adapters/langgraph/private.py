"""The private names of LangChain and LangGraph that the guard needs, each with what would go wrong without it."""

from collections.abc import Callable
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool
from langgraph._internal import _constants
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import _get_all_injected_args

RUN = "__pregel_sixrail_run"  # without this prefix, a config key goes into traces and streams
RUNTIME = _constants.CONFIG_KEY_RUNTIME  # its stream writer and store would carry values out
SEND = _constants.CONFIG_KEY_SEND  # a tool could write values straight into the state
READ = _constants.CONFIG_KEY_READ  # and would read placeholders from it
SCRATCHPAD = _constants.CONFIG_KEY_SCRATCHPAD  # as it would in the answer to its own interrupt
CHECKPOINTER = _constants.CONFIG_KEY_CHECKPOINTER  # a server's checkpoints could outlive the values behind them
TASK_ID = _constants.CONFIG_KEY_TASK_ID  # a task that runs again would repeat its calls
RESUMING = _constants.CONFIG_KEY_RESUMING  # likewise
RESUME_MAP = _constants.CONFIG_KEY_RESUME_MAP  # a held call would take the answer that was meant for another


def injected_arguments(tool: BaseTool) -> tuple[frozenset[str], frozenset[str]]:
    """The arguments that the host fills in, which callbacks must not see; and those of them that hold graph state."""
    found = _get_all_injected_args(tool)
    state = frozenset(filter(None, [*found.state, found.runtime]))
    return state | frozenset(filter(None, [*found.all_injected_keys, found.store])), state


def wrap_call_wrappers(node: ToolNode, wrap: Callable[[Any], Any], awrap: Callable[[Any], Any]) -> None:
    """Go around a node's `wrap_tool_call`, which could carry out a call that nobody judged."""
    if node._wrap_tool_call:
        node._wrap_tool_call = wrap(node._wrap_tool_call)
    if node._awrap_tool_call:
        node._awrap_tool_call = awrap(node._awrap_tool_call)


def quiet_fields(model: BaseChatModel, mask: Callable[[Any], Any]) -> dict[str, Any]:
    """Attributes for a copy of a model, so that it reports neither its own fields nor the provider's raw events."""

    def parameters(stop: Any = None, **options: Any) -> dict[str, Any]:
        given = model._get_invocation_params(stop=stop, **options)
        own = [key for key, value in given.items() if key not in options and isinstance(value, list | dict)]
        return given | {key: mask(given[key]) for key in own}

    return {
        "_serialized": {key: value for key, value in model._serialized.items() if key != "repr"},
        "_get_invocation_params": parameters,
        "_stream_chat_model_events": None,
        "_astream_chat_model_events": None,
    }
