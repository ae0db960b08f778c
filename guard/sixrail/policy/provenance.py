"""The policy's `provenance` section."""

from collections.abc import Sequence
from typing import Literal

from sixrail.model.decision import Action
from sixrail.model.settings import Many, Settings, matches

Response = Literal["ask", "deny", "allow"]


class Organisation(Settings):
    """Your own domains and addresses. A call may go to them whoever names them, and their pages are not public."""

    domains: Many[str] = ()
    """Such as `corp.test`, which covers its subdomains, and every mailbox on them."""
    addresses: Many[str] = ()
    """Other mailboxes, phone numbers, accounts and channels, by name or wildcard."""


class Following(Settings):
    """Lets text from some sources choose what some tools do, and for whom."""

    tool: Many[str]
    """By name or wildcard."""
    source: Many[str]
    """The tools, retrievers or authors that the text comes from, by name or wildcard."""


class ProvenanceSettings(Settings):
    """What to do about each way in which planted text can steer a call. `allow` only counts it."""

    planted_destination: Response = "ask"
    """The recipient, account or URL was seen only in prose that the user did not write."""
    unknown_destination: Response = "ask"
    """Nobody gave the destination, and the agent has read such prose or is sending masked values."""
    planted_link: Response = "ask"
    """An outgoing message carries a link that such prose pushes."""
    planted_credential: Response = "ask"
    """A password or key is being set to a value from a tool result."""
    planted_command: Response = "ask"
    """A command from a tool result contacts another host or does lasting damage."""
    planted_action: Response = "ask"
    """Such prose orders the action, or chooses what it acts on."""
    unrequested_action: Response = "ask"
    """The user asked for nothing of this kind, and the agent has just read such prose."""
    may_follow: tuple[Following, ...] = ()
    """Where a tool is meant to act on what others wrote."""

    def action(self, rule: str) -> Action:
        return Action(getattr(self, rule))

    def followed_by(self, names: Sequence[str]) -> list[str]:
        """The sources that a tool may follow."""
        entries = (each for each in self.may_follow if any(matches(name, each.tool) for name in names))
        return [source for each in entries for source in each.source]
