"""The chat models that agents under test run on: scripted, from the model hub, or behind a URL."""

from sixrail_eval.models.scripted import Script, ScriptedModel, call, in_order, say

__all__ = ["Script", "ScriptedModel", "call", "in_order", "say"]
