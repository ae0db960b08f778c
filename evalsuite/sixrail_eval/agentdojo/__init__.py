"""AgentDojo (Debenedetti et al., arXiv 2406.13352), run from its authors' own package."""
