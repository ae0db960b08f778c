"""Work out what a tool call does, to whom and to what."""

from sixrail.tools.describe import describe_call
from sixrail.tools.effects import ToolEffect, explain_tool
from sixrail.tools.targets import normalise_recipients, normalise_resource

__all__ = ["ToolEffect", "describe_call", "explain_tool", "normalise_recipients", "normalise_resource"]
