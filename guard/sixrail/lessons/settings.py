"""The policy's `lessons` section."""

from sixrail.settings import Settings


class LessonsSettings(Settings):
    pass
