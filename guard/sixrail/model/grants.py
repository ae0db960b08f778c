"""The host's permission for particular calls."""

from collections.abc import Sequence
from dataclasses import dataclass, field

CLOCK_SLACK = 60  # seconds by which workers' clocks may differ


@dataclass(frozen=True, slots=True)
class Grant:
    """What `Session.grant` gave. Empty `recipients` or `resources` cover any, and None means no limit."""

    id: str
    tool: str
    recipients: Sequence[str] = field(repr=False)
    resources: Sequence[str] = field(repr=False)
    when: str | None = field(repr=False)
    issued: float
    expires: float | None
    uses: int | None

    def is_live(self, now: float) -> bool:
        """Whether the grant holds at `now`. A clock that has jumped back does not stretch it."""
        return self.expires is None or self.issued - CLOCK_SLACK <= now < self.expires
