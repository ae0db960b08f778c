"""Withhold subjects from text as it streams."""

from sixrail.checks.subjects import registry
from sixrail.model.events import Channel
from sixrail.policy.model import Policy
from sixrail.state.transactions import State


class SubjectStream:
    """With no entries, text passes straight through."""

    def __init__(self, policy: Policy, state: State, channel: Channel) -> None:
        self._held = None
        if indexes := registry.indexes(state):
            from sixrail.checks.subjects.holding import HeldText

            self._held = HeldText(policy.subjects, state, indexes, channel)

    def feed(self, text: str, *, last: bool = False) -> str:
        """The text that may now go on; with `last`, all that is left."""
        return self._held.feed(text, last=last) if self._held else text
