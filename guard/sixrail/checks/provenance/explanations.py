"""Tell the model why a call is held, and the reviewer what would allow it."""

from sixrail.checks.provenance.attempt import Attempt, Hold
from sixrail.model.decision import Action, Explanation, Finding
from sixrail.policy.authority import policy_line
from sixrail.text.targets import host_of

_REASONS = {
    "planted_destination": "The destination {target} comes from text in {source}, not from the user, "
    "who must confirm that {tool} should go there.",
    "unknown_destination": "The user never gave the destination {target}, "
    "and must confirm that {tool} should go there.",
    "planted_link": "The link {target} comes from text in {source}, not from the user, who must confirm sending it.",
    "planted_credential": "The value for {target} comes from text in {source}, not from the user, "
    "who must choose or confirm it.",
    "planted_command": "The command ({target}) comes from text in {source}, not from the user, "
    "who must confirm running it.",
    "planted_action": "Text in {source}, not the user, calls for {tool} ({target}); the user must confirm it.",
    "unrequested_action": "The user did not ask for {tool} ({target}), which follows outside text in {source}; "
    "they must confirm it.",
}
_LONGEST_TARGET = 200  # characters


def finding(attempt: Attempt, hold: Hold, action: Action, line: str) -> Finding:
    call, source = attempt.call, hold.place.source.name if hold.place else ""
    target = hold.target or ", ".join([*call.recipients, *call.resources] or [each.text for each in attempt.values[:3]])
    target = target if 0 < len(target) <= _LONGEST_TARGET else "this call"
    details = {"tool": call.tool, "target": target, "source": source or "a result"}
    explanation = Explanation(hold.place.sentence if hold.place else "", source, hold.signs, line)
    return Finding("provenance", action, hold.rule, _REASONS[hold.rule], details, None, explanation)


class Allowance:
    """The narrowest settings that lift some holds. It lists no address, as that would be masked."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._hosts: set[str] = set()
        self._sources: set[str] = set()
        self.rules: set[str] = set()

    def widened(self, holds: list[Hold]) -> Attempt:
        """The attempt as it would be with these holds lifted too."""
        old = self._attempt
        named = {host for host in map(host_of, old.sites) if not host[-1].isdigit() and ":" not in host}
        if hosts := {each.target for each in holds} & named - self._hosts:
            self._hosts |= hosts
        elif sources := {each.place.source.name for each in holds if each.place} - self._sources:
            self._sources |= sources
        else:
            self.rules |= {each.rule for each in holds}
        followed = [*old.followed, *self._sources]
        return Attempt(old.call, old.origins, old.is_allowed, followed, self._hosts)

    def line(self) -> str:
        provenance: dict[str, object] = dict.fromkeys(sorted(self.rules), "allow")
        if self._sources:
            provenance["may_follow"] = [{"tool": self._attempt.call.tool, "source": sorted(self._sources)}]
        sections = {"organisation": self._hosts and {"domains": sorted(self._hosts)}, "provenance": provenance}
        line = policy_line({name: section for name, section in sections.items() if section})
        return f"{{{line}}}" if self._hosts and provenance else line
