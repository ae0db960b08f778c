"""OpenAI Chat Completions through a guard, with no I/O. The gateway and the `openai` wrapper both drive it."""
