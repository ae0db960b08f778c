"""The policy's `honesty` section."""

from sixrail.settings import Settings


class HonestySettings(Settings):

    @property
    def may_withhold(self) -> bool:
        """Whether an answer can be taken back, in which case none of it may stream."""
        return False

    @property
    def is_slow(self) -> bool:
        """Whether the check runs a model."""
        return False


class FailureSigns(Settings):
    """How one tool reports failure."""
