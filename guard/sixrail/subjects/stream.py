"""Withhold subjects from text as it streams."""

from sixrail.events import Channel
from sixrail.policy.model import Policy
from sixrail.state import State


class SubjectStream:
    def __init__(self, policy: Policy, state: State, channel: Channel) -> None:
        pass

    def feed(self, text: str, *, last: bool = False) -> str:
        """The text that may now go on; with `last`, all that is left."""
        return text
