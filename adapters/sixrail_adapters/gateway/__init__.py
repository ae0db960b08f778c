"""An HTTP service that guards any OpenAI-compatible agent by a change of base URL."""
