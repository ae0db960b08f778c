"""The policy's `subjects` section."""

from sixrail.settings import Settings


class SubjectSettings(Settings):
    pass
