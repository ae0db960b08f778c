"""An HTTP service that guards any agent that speaks OpenAI's or Anthropic's API, by a change of base URL."""
