"""The policy's `secrets` section."""

from typing import Literal

from pydantic import Field

from sixrail.model.events import Channel
from sixrail.model.settings import Many, Settings, matches

SecretAction = Literal["allow", "redact", "deny"]


class SecretRule(Settings):
    """An action for some kinds of value, on some channels, for some tools. What is left out matches everything."""

    action: SecretAction
    kind: Many[str] = ()
    channel: Many[Channel] = ()
    tool: Many[str] = ()

    def covers(self, kind: str, channel: Channel, tool: str | None) -> bool:
        return (
            (not self.kind or kind in self.kind)
            and (not self.channel or channel in self.channel)
            and (not self.tool or (tool is not None and matches(tool, self.tool)))
        )


class SecretSettings(Settings):
    """What to do with the values that are detected."""

    action: SecretAction = "redact"
    """For every value that nothing below covers."""
    kinds: dict[str, SecretAction] = Field(default_factory=dict)
    """By kind of value."""
    rules: Many[SecretRule] = ()
    """By kind, channel and tool. The first match wins, and comes before `kinds`."""
    allow: Many[str] = ()
    """Values that are public, such as `*@corp.test`."""

    readable: Many[str] = ()
    """Kinds of value that the user may read from any tool. With `link`, also a signed link that they ask for."""
    logins: bool = True
    """Whether a credential goes into a login when the user has named both its source and the site."""

    def action_for(self, kind: str, channel: Channel, tool: str | None) -> SecretAction:
        for rule in self.rules:
            if rule.covers(kind, channel, tool):
                return rule.action
        return self.kinds.get(kind, self.action)
