"""Guard a LangGraph agent: `create_agent`, or the wrappers for a hand-built graph."""

from sixrail_adapters.langgraph.agent import create_agent
from sixrail_adapters.langgraph.graph import GuardedGraph, guard_graph
from sixrail_adapters.langgraph.model import guard_model
from sixrail_adapters.langgraph.retriever import guard_retriever
from sixrail_adapters.langgraph.run import current_session
from sixrail_adapters.langgraph.tools import guard_tools
from sixrail_adapters.langgraph.updates import restore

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
