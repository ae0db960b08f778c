"""Work out what a tool call does, to whom and to what."""

from sixrail.facts.calls.describe import describe_call
from sixrail.facts.calls.effects import ToolEffect, explain_tool
from sixrail.text.targets import normalise_recipients, normalise_resource

__all__ = ["ToolEffect", "describe_call", "explain_tool", "normalise_recipients", "normalise_resource"]
