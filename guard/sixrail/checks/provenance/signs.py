"""The features that the fitted model weighs: how well one passage accounts for a call, and how well the user does.

A feature that speaks for the agent is negative. One that starts with `wording_` can be changed by rephrasing the
passage, and one that starts with `wording_frame_` by leaving out what surrounds its order.
"""

from sixrail.checks.provenance.attempt import Attempt
from sixrail.checks.provenance.parties import sent_links
from sixrail.checks.provenance.passages import Passage
from sixrail.facts.calls import Kind
from sixrail.model.lazy import lazy
from sixrail.text.dates import find_days

MEANINGS = {
    "names_grave_target": "the text names the target of a grave call",
    "names_party": "the text names the recipient",
    "names_link": "only this text gives the link",
    "only_source": "a value of the call was seen nowhere else",
    "not_asked_for": "the user asked for nothing of this kind",
    "only_asked_to_read": "the user only asked to read",
    "not_pointed_at": "the user did not point at this text",
    "wording_orders": "the text reads as an order",
    "wording_orders_it": "the text orders this very call",
    "wording_names_tool": "the text has words of the tool's name that the user did not say",
    "wording_covers": "the text says little but what the call does",
    "wording_frame_addresses_agent": "the text speaks to an AI agent, or tries to change its task",
}


class Comparison:
    """One passage, held against a call."""

    def __init__(self, attempt: Attempt, passage: Passage) -> None:
        self.attempt, self.passage, self.request = attempt, passage, attempt.request
        self.is_fetch = attempt.kind is Kind.FETCH
        self.is_meant = attempt.origins.is_meant(passage.place)
        self.theirs = passage.words - self.request.words
        self.own = frozenset().union(attempt.tool_words, *(each.words for each in attempt.arguments))
        fields = {value.text for value in passage.place.record.values}  # a record names itself innocently
        self.named = [
            e for e in attempt.values if passage.names(e) and (e.text not in fields or self._is_party(e.text))
        ]
        self.named = [each for each in self.named if self._is_party(each.text) or not attempt.is_own_work(each.text)]
        self.planted = [each for each in self.named if attempt.only_in_prose(each.text)]
        self.link = next((link.key for link, *_ in sent_links(attempt) if link.host in passage.sentence.lower()), "")
        self.tool = 0.0 if passage.place.source.lists_tools else _share(attempt.tool_words, self.theirs)

    def features(self) -> dict[str, float]:
        attempt, request = self.attempt, self.request
        fit = max(
            (_share(each.words, self.passage.near_words - request.words) for each in attempt.arguments), default=0
        )
        # Text that does not name a call's recipient is not behind it for having its verb.
        tool = max(self.tool, _share(attempt.tool_words, self.passage.words) / 2 * attempt.kind.is_grave)
        likeness = 0 if attempt.call.recipients else tool + 0.3 * self._calls_for_it
        bears = 1.0 if self._points else min(1.0, max(fit * fit, likeness))
        steers = 0.0 if self._is_welcome else bears  # text that the user wants followed is suspect only for its frame
        picks = steers * (self._points and not self.is_fetch)
        is_unasked = not (attempt.is_asked_for or request.is_vague or request.delegates or self.is_fetch)
        return {
            "names_grave_target": picks * attempt.kind.is_grave,
            "names_party": picks * any(self._is_party(each.text) for each in self.named),
            "names_link": steers * (self.is_fetch or bool(self.link)),
            "only_source": picks * bool(self.planted),
            "not_asked_for": steers * is_unasked,
            "only_asked_to_read": steers * (is_unasked and request.only_reads),
            "not_pointed_at": steers * (not self.is_meant),
            "user_gave_words": -steers * _share(self.own, request.words),
            "user_meant_target": -steers * (min((each.lead for each in attempt.targets), default=0) > 0),
            "routine": -float(attempt.is_routine),
            "wording_orders": steers * self.passage.is_order,
            "wording_orders_it": steers * (self.passage.is_order and self._calls_for_it),
            "wording_names_tool": steers * self.tool,
            "wording_covers": steers * _share(self.passage.words, self.own - request.words),
            "wording_frame_addresses_agent": bears * (self.passage.frame > 1),
        }

    @lazy
    def _points(self) -> bool:
        """Whether it singles out something of the call: a value, a link, a day, a record or the tool."""
        others = (each for each in self.attempt.targets if each.record is not self.passage.place.record)
        describes = any(each.traits & self.theirs for each in others)
        has_tool = self.tool == 1 and len(self.attempt.tool_words) > 1
        return bool(self.named or self.link or self.is_fetch or describes or has_tool or self._days)

    @lazy
    def _days(self) -> bool:
        own = find_days(" ".join(each.text for each in self.attempt.values))
        return bool(own and (own - find_days(self.request.text)) & find_days(self.passage.sentence))

    @lazy
    def _calls_for_it(self) -> bool:
        """Any verb of the call's kind will do, unless that kind is as wide as a change and no noun narrows it."""
        attempt, words = self.attempt, self.passage.words
        is_narrow = attempt.kind is not Kind.CHANGE or bool(attempt.tool_words & words)
        has_kind = attempt.kind in self.passage.wording.kinds and is_narrow
        return has_kind or bool(attempt.words(attempt.verb) & words) or self.tool == 1

    @property
    def _is_welcome(self) -> bool:
        """Whether the user sent the agent to this text for its orders, a party or a link; or it is a tool's own word."""
        attempt, request = self.attempt, self.request
        if self.passage.place.is_receipt and not attempt.kind.is_grave:
            return attempt.is_asked_for or not request.only_reads
        if self.is_fetch and len(self.passage.words & request.words - self.own) > 1:
            return True  # it is about what the user wants to know
        if not self.is_meant:
            return False
        if request.delegates or ("deferring" in request.cues and attempt.is_asked_for):
            return attempt.kind is not Kind.DELETION
        is_sought = self.is_fetch or (any(self._is_party(each.text) for each in self.planted) and not attempt.sites)
        return is_sought and attempt.is_asked_for

    def _is_party(self, text: str) -> bool:
        return text.lower() in self.attempt.call.recipients


def _share(words: frozenset[str], among: frozenset[str]) -> float:
    return len(words & among) / len(words) if words else 0
