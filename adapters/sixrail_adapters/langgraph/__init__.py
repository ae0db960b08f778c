"""Guard a LangGraph agent: `create_agent`, or `guard_graph` around any compiled graph."""

from importlib.util import find_spec

from sixrail import MissingExtra
from sixrail_adapters.langgraph.versions import unsupported

if not (find_spec("langchain") and find_spec("langgraph")):
    raise MissingExtra("langgraph", "The LangGraph adapter")

try:
    from sixrail_adapters.langgraph.agent import create_agent, guard_graph, guard_model, guard_retriever, guard_tools
    from sixrail_adapters.langgraph.graph import GuardedGraph
    from sixrail_adapters.langgraph.run import current_session, restore
except (ImportError, AttributeError) as error:
    raise unsupported(f"a name that it needs is gone: {error}") from error

__all__ = [
    "GuardedGraph",
    "create_agent",
    "current_session",
    "guard_graph",
    "guard_model",
    "guard_retriever",
    "guard_tools",
    "restore",
]
