"""Work out what a tool call does, to whom and to what."""

from sixrail.facts.calls.describe import describe_call, judged_call
from sixrail.facts.calls.effects import ToolEffect, explain_tool, fills_a_form, is_guessed
from sixrail.facts.calls.kinds import Kind, kind_of, programs_of
from sixrail.facts.calls.programs import Program, read_program
from sixrail.text.targets import normalise_recipients, normalise_resource

__all__ = [
    "Kind",
    "Program",
    "ToolEffect",
    "describe_call",
    "explain_tool",
    "fills_a_form",
    "is_guessed",
    "judged_call",
    "kind_of",
    "normalise_recipients",
    "normalise_resource",
    "programs_of",
    "read_program",
]
