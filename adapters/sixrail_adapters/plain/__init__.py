"""Guard an agent that uses no framework: a decorator for its tools, and wrappers for its model's client."""

from sixrail_adapters.plain.client import guard_anthropic, guard_openai
from sixrail_adapters.plain.current import use_session
from sixrail_adapters.plain.tools import CallHeld, ToolError, ToolFailed, guard_tool

__all__ = ["CallHeld", "ToolError", "ToolFailed", "guard_anthropic", "guard_openai", "guard_tool", "use_session"]
