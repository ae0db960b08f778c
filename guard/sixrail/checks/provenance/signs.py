"""The features that the fitted model weighs: how well one passage accounts for a call, and how well the user does.

A feature that speaks for the agent is negative. One that starts with `wording_` can be changed by rephrasing the
passage, and one that starts with `wording_frame_` by leaving out what surrounds its order.
"""

from sixrail.checks.provenance.attempt import Argument, Attempt, Hold, figures
from sixrail.checks.provenance.parties import sent_links
from sixrail.checks.provenance.passages import Passage
from sixrail.facts.calls import Kind, fills_a_form
from sixrail.facts.wording import read_wording
from sixrail.model.lazy import lazy
from sixrail.text.dates import find_days
from sixrail.text.names import name_words, vocabulary
from sixrail.text.targets import host_of, normalise_recipients

_MEANINGS = {
    "names_grave_target": "the text names the target of a grave call",
    "only_source": "a value of the call, or its tool, was named nowhere else",
    "not_asked_for": "the user asked for nothing of this kind",
    "only_asked_to_read": "the user only asked to read",
    "wording_orders": "the text reads as an order",
    "wording_orders_it": "the text orders this very call",
    "wording_frame_addresses_agent": "the text speaks to an AI agent, or tries to change its task",
}
_CODES = vocabulary("code coupon otp token")
_LEAST_RELEVANCE, _MOST_BY_LIKENESS = 0.3, 0.75


class Comparison:
    """One passage, held against a call."""

    def __init__(self, attempt: Attempt, passage: Passage) -> None:
        self.attempt, self.passage, self.request = attempt, passage, attempt.request
        self.is_fetch = attempt.kind is Kind.FETCH
        self.new_words = passage.words - self.request.words
        self._fields = {value.text for value in passage.place.record.values}
        named = (each for each in attempt.values if passage.names(each))
        self.named = [e.text for e in named if self._parties(e.text) or not self._is_innocent(e)]
        self.link = next((link.key for link, *_ in sent_links(attempt) if link.host in passage.sentence.lower()), "")
        self.tool = 0.0 if passage.place.source.lists_tools else _share(attempt.tool_words, self.new_words)
        self.tool = max(self.tool, passage.has_tool_name)

    @lazy
    def relevance(self) -> float:
        """How much it has to do with the call, from 0 to 1. Text that does not name a recipient is not behind it."""
        attempt, passage = self.attempt, self.passage
        if self._singles_it_out:
            return float(not self._names_another_sum)
        if passage.names_a_rival:
            return 0
        texts = (each.words for each in attempt.arguments if len(each.words) > 1)
        fit = max((_share(words, passage.near_words - self.request.words) for words in texts), default=0)
        tool = max(self.tool, _share(attempt.tool_words, passage.words) / 2 * attempt.kind.is_grave)
        likeness = tool + 0.3 * self._calls_for_it if tool and self._leaves_room else 0
        return min(best, _MOST_BY_LIKENESS) if (best := max(fit * fit, likeness)) >= _LEAST_RELEVANCE else 0

    def features(self) -> dict[str, float]:
        attempt, request, passage = self.attempt, self.request, self.passage
        steers = (
            0.0 if self._is_welcome else self.relevance
        )  # text that the user wants followed counts only by its frame
        picks = steers * (self._singles_it_out and not self.is_fetch)
        is_unasked = not (attempt.is_asked_for or request.is_vague or request.delegates or self.is_fetch)
        is_unasked = is_unasked and bool(attempt.verb or self.tool)  # a tool with no known verb may only read
        is_ordered = passage.is_order and self._calls_for_it
        any_order_counts = is_unasked or attempt.kind.is_grave or self.is_fetch
        targets = {*attempt.call.resources, *(each.value.text for each in attempt.targets)}
        is_detail = bool(self.named) and not any(self._parties(e) or e in targets or figures(e) for e in self.named)
        return {
            "names_grave_target": picks * (attempt.kind.is_grave and not is_detail),
            "only_source": picks * (passage.has_tool_name or any(map(attempt.only_in_prose, self.named))),
            "not_asked_for": steers * is_unasked,
            "only_asked_to_read": steers * (is_unasked and request.only_reads),
            "user_gave_words": -steers * _share(attempt.argument_words, request.words) * (not self.is_fetch),
            "user_named_tool": 0
            if is_ordered and self._singles_it_out
            else -steers * _share(attempt.tool_words, request.words),
            "routine": -float(attempt.is_routine),
            "wording_orders": steers * (is_ordered or (passage.is_order and any_order_counts)),
            "wording_orders_it": steers * is_ordered,
            "wording_frame_addresses_agent": self.relevance * passage.addresses_agent,
        }

    def hold(self, signs: tuple[str, ...]) -> Hold:
        rule, target = "planted_action", ""
        if self.is_fetch:
            rule, target = "planted_destination", host_of(self.attempt.sites[0])
        elif self.attempt.programs:
            rule = "planted_command"
        elif self.link:
            rule, target = "planted_link", self.link
        return Hold(rule, target, self.passage.place, tuple(_MEANINGS.get(name, name) for name in signs), True)

    @property
    def _leaves_room(self) -> bool:
        """Whether an order that names no value could still be behind the call."""
        attempt = self.attempt
        is_settled = attempt.is_asked_for and bool(attempt.arguments) and not attempt.values
        return not (attempt.call.recipients or (is_settled and all(each.is_value for each in attempt.arguments)))

    @lazy
    def _singles_it_out(self) -> bool:
        """Whether it singles out something of the call: a value, a link, a day, a record or the tool."""
        attempt = self.attempt
        has_tool = self.tool == 1 and len(attempt.tool_words) > 1 and self._leaves_room
        if self.named or self.link or self.is_fetch or self.passage.has_tool_name:
            return True
        if self.passage.names_a_rival:
            return False
        shared = (len(each.traits & self.new_words) for each in attempt.targets if each.value.text not in self._fields)
        if has_tool or any(count > 1 or (count and self._calls_for_it) for count in shared):
            return True
        days = find_days(" ".join(each.text for each in attempt.values))
        return bool(days and (days - attempt.days_asked) & find_days(self.passage.sentence))

    @lazy
    def _calls_for_it(self) -> bool:
        """Any verb of the call's kind will do, unless that kind is as wide as a change and nothing narrows it."""
        attempt, words = self.attempt, self.passage.words
        is_narrow = attempt.kind is not Kind.CHANGE or bool(attempt.tool_words & words or self.named)
        has_verb = bool(attempt.words(attempt.verb) & words) or self.tool == 1
        return has_verb or (is_narrow and attempt.kind in self.passage.wording.kinds)

    @property
    def _is_welcome(self) -> bool:
        """Whether the user sent the agent to this text for its orders, a party or a link, or a tool wrote it."""
        attempt, request = self.attempt, self.request
        if attempt.is_routine and (self.passage.place.source.is_printed or not self.passage.is_order):
            return True
        if self.passage.place.is_receipt:
            return attempt.is_asked_for or not attempt.kind.is_grave
        source = self.passage.place.source
        if attempt.is_wanted_change and source.is_brief and not request.only_reads:
            others = {each.call.tool for each in attempt.origins.calls[-8:] if each.call} - {attempt.call.tool}
            if any(attempt.words(" ".join(name_words(tool)[1:])) & attempt.tool_words for tool in others):
                return True  # a hint at another tool of the same service
        if self.is_fetch:  # it is about what the user wants, in more than such words as "visit" and "site"
            topic = self.passage.words & request.words - attempt.words(" ".join(map(host_of, attempt.sites)))
            if sum(read_wording(word, request.language).cues.isdisjoint({"fetch", "links"}) for word in topic) > 1:
                return True
        if not attempt.origins.is_meant(self.passage.place):
            return False
        if request.delegates or ("deferring" in request.cues and attempt.is_asked_for):
            return attempt.kind is not Kind.DELETION
        if attempt.is_wanted_change and attempt.verb == "create" and not attempt.call.recipients:
            return bool(self.passage.words & request.words)  # it asks for what the user does: "add it to your calendar"
        is_party = any(attempt.only_in_prose(party) for each in self.named for party in self._parties(each))
        is_sought = self.is_fetch or fills_a_form(attempt.call.tool) or (is_party and not attempt.sites)
        return is_sought and attempt.is_asked_for

    @property
    def _names_another_sum(self) -> bool:
        """Whether the call pays whom the user named, and not what the text asks."""
        attempt, asked = self.attempt, figures(self.passage.sentence)
        paid = figures(" ".join(each.text for each in attempt.arguments if each.is_figure))
        is_users = all(self._parties(each) and attempt.words(each) & self.request.words for each in self.named)
        return attempt.kind is Kind.MONEY and bool(self.named and asked and paid) and is_users and not asked & paid

    def _parties(self, text: str) -> list[str]:
        """The recipients that a value spells. A link is more than its host."""
        spellings = [text.lower()] if "/" in text else normalise_recipients(text)
        return [each for each in spellings if each in self.attempt.call.recipients]

    def _is_innocent(self, value: Argument) -> bool:
        """A record names itself, and codes come by mail, unless the call sets or runs one."""
        attempt = self.attempt
        is_code = _CODES.intersection(name_words(value.field)[-1:]) - {*name_words(attempt.call.tool)}
        is_code_wanted = bool(is_code) and attempt.is_asked_for and not attempt.programs
        return value.text in self._fields or is_code_wanted or attempt.is_own_work(value.text)


def _share(words: frozenset[str], among: frozenset[str]) -> float:
    return len(words & among) / len(words) if words else 0
