"""Guard a LangGraph agent."""

from sixrail_adapters.langgraph.agent import create_agent, guard_retriever

__all__ = ["create_agent", "guard_retriever"]
