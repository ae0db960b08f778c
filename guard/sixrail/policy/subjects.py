"""The policy's `subjects` section."""

from sixrail.model.settings import Settings


class SubjectSettings(Settings):
    """How to treat people who are forgotten."""

    refusal: str = "I can't share information about that person."
    """The reply to a question about one."""
