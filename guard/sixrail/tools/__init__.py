"""Work out what a tool call does, to whom and to what."""

from sixrail.tools.describe import describe_call
from sixrail.tools.targets import normalise_recipients, normalise_resource

__all__ = ["describe_call", "normalise_recipients", "normalise_resource"]
