"""Guard an agent that uses no framework: a decorator for its tools, and a wrapper for its `openai` client."""

from sixrail_adapters.plain.client import guard_openai
from sixrail_adapters.plain.current import use_session
from sixrail_adapters.plain.tools import CallHeld, ToolError, ToolFailed, guard_tool

__all__ = ["CallHeld", "ToolError", "ToolFailed", "guard_openai", "guard_tool", "use_session"]
