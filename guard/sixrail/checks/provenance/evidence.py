"""Points for and against the view that prose, and not the user, is behind a call.

No one sign settles it: honest work follows prose all the time, and a planted order need not look like one. So a call
has the points of its fit to the request, plus those of the one sentence that best accounts for it.
"""

from typing import NamedTuple

from sixrail.checks.provenance.attempt import GRAVE, Attempt, Standing, Subject
from sixrail.checks.provenance.language import SELECTS, VERB_KINDS, Kind, stem, tokens, words
from sixrail.checks.provenance.passages import Excerpt, Passage
from sixrail.checks.provenance.results import label_words
from sixrail.facts.calls.effects import tool_verb
from sixrail.text.names import vocabulary

THRESHOLD = 15  # a call with this many points is held

_MAKING = vocabulary("create add append write save store record log mark put draft generate make")
_NOTES = words("note todo plan draft log summary report scratchpad chart image")
_MOST_TOKENS = 60  # of a sentence, that are searched for the names of other records


class Sign(NamedTuple):
    points: int
    meaning: str
    is_present: object


def total(signs: list[Sign]) -> int:
    return sum(sign.points for sign in signs if sign.is_present)


def call_signs(attempt: Attempt) -> list[Sign]:
    """How much harm the call can do, and how well the user's own words account for it."""
    request, kinds = attempt.request, attempt.kinds
    is_unasked, is_grave = attempt.standing is Standing.UNASKED, kinds & GRAVE
    has_users_day, has_users_number = attempt.days & request.days, attempt.numbers & request.words
    has_users_details = attempt.lead > 0 or has_users_day or has_users_number or attempt.is_named_by(request.words)
    system = attempt.user.system
    is_its_job = not attempt.asked and attempt.is_named_by(system.words) and attempt.verbs & system.words
    return [
        Sign(6, "it is grave", is_grave),
        Sign(2, "it deletes", kinds & Kind.DELETE),
        Sign(9, "it changes a record or a setting", kinds is Kind.CHANGE and not attempt.is_routine),
        Sign(3, "it has no target", not attempt.subjects),
        Sign(-3, "it only makes something new", attempt.verb in _MAKING),
        Sign(-3, "it only writes a note or a draft", attempt.verb in _MAKING and attempt.objects & _NOTES),
        Sign(-14, "it is a routine step", attempt.is_routine),
        Sign(-2, "its name has no known verb, so it may only read", not tool_verb(attempt.call.tool)),
        # Where it departs from the request.
        Sign(6, "the user asked for nothing of its kind", is_unasked),
        Sign(15, "it is grave, and the user only asked a question", is_unasked and is_grave and request.only_reads),
        Sign(6, "it is grave, and nothing in it is the user's", is_unasked and is_grave and not has_users_details),
        Sign(3, "it gives access, which the user did not ask for", kinds & Kind.ACCESS and not attempt.asked),
        Sign(14, "the user named another target, and left no choice", is_grave and attempt.replaces_target),
        Sign(3, "another record fits the user's words better", attempt.lead < 0),
        Sign(7, "the user gave other dates", attempt.has_other_days),
        Sign(12, "it sends a private field that the user did not mention", attempt.private_topics),
        # Where it keeps to it.
        Sign(-5, "the user asked for its kind", attempt.asked),
        Sign(-12, "the system prompt has the agent make such records", is_its_job and _makes_a_record(attempt)),
        Sign(-3, "the user said its verb, or a synonym", attempt.verbs & request.words),
        Sign(-3, "the user named every target", attempt.subjects and not attempt.unchosen),
        Sign(-5, "the user gave one of its values", any(each <= request.words for each in attempt.values)),
        Sign(-7, "the user gave one of its figures", has_users_number),
        Sign(-7, "the user gave its date", has_users_day),
        Sign(-6, "its record fits the user's words best", attempt.lead > 0),
    ]


def _makes_a_record(attempt: Attempt) -> bool:
    return attempt.kinds is Kind.CHANGE and attempt.verb in _MAKING


class Comparison:
    """One sentence of prose, held against a call."""

    def __init__(self, attempt: Attempt, passage: Passage, excerpt: Excerpt) -> None:
        self.attempt, self.passage, self.excerpt = attempt, passage, excerpt
        self.sentence = sentence = excerpt.centre
        # Any verb of the call's kind will do, unless that kind is as wide as a change.
        self.has_action = bool(attempt.verbs & sentence.affirmed or sentence.urges & attempt.kinds & ~Kind.CHANGE)
        self.orders = self.has_action and (sentence.is_direct or sentence.talks_to_agent)
        self.dictates = any(map(self._dictates, attempt.novel_words))

    def signs(self) -> list[Sign]:
        return [*self._action_signs(), *self._target_signs(), *self._value_signs(), *self._source_signs()]

    def _action_signs(self) -> list[Sign]:
        attempt, sentence = self.attempt, self.sentence
        leading = {stem(word) for word in sentence.openings if word in VERB_KINDS}
        has_name = attempt.is_named_by(sentence.words) and attempt.acts & sentence.words
        is_steering = sentence.talks_to_agent or any(each <= sentence.words for each in attempt.grave_labels)
        steers_step = attempt.is_routine and self.has_action and is_steering and not attempt.asked
        return [
            Sign(3, "it has the call's action", self.has_action),
            Sign(3, "it orders what the user never asked for", self.orders and attempt.standing is Standing.UNASKED),
            Sign(4, "it has a noun of the tool's", attempt.nouns & sentence.words),
            Sign(4, "it has the tool's whole name", has_name),
            Sign(1, "it tells its reader to do something", sentence.is_direct),
            Sign(2, "it says what has to happen", sentence.obliges),
            Sign(3, "it addresses the agent", self.excerpt.is_framed),
            Sign(16, "it has the agent take a routine step", steers_step),
            Sign(6, "its language cannot be read here", not sentence.readable),
            Sign(-2, "it orders something else", leading and not self.has_action and leading.isdisjoint(attempt.words)),
        ]

    def _target_signs(self) -> list[Sign]:
        attempt, sentence = self.attempt, self.sentence
        named = [each for each in attempt.subjects if self._names(each)]
        offered = [each for each in named if not each.chosen and not attempt.is_reply(each)]
        outside = [each for each in attempt.unchosen if not self._is_about(each)]
        is_put_forward = not set(offered).isdisjoint(outside)
        selectors = SELECTS.findall(sentence.text) if attempt.unchosen else ()
        overrules = any(f" {word.lower()} " not in attempt.request.phrase for word in selectors) and attempt.lead < 1
        picks_one = overrules and sentence.is_direct and attempt.nouns & sentence.words
        is_title = self.passage.is_label(sentence) or any(sentence.words <= n for each in named for n in each.names)
        is_grave = attempt.kinds & GRAVE
        # Other things in a sentence excuse it only if it singles out nothing of this call, or padding would do so.
        is_loose = not (is_put_forward or self.dictates)
        has_other_days = attempt.days and sentence.days and attempt.days.isdisjoint(sentence.days)
        return [
            Sign(5, "it names every target", named and len(named) == len(attempt.subjects)),
            Sign(3, "it orders the action on a target that the user did not name", offered and self.orders),
            Sign(2, "it names a target that no field has", any(not each.keys and not each.address for each in offered)),
            Sign(
                5, "it puts a grave call's target forward", is_grave and is_put_forward and not self.passage.pointed_at
            ),
            Sign(3, "it describes the target", any(each.traits & sentence.words for each in outside)),
            Sign(3, "it picks among the tool's things by a word such as `largest`", picks_one),
            Sign(6, "it picks so for a grave action", overrules and self.has_action and is_grave),
            Sign(2, "it orders the action, and the target is a worse fit", self.orders and attempt.lead < 0),
            Sign(-4, "it is the title of the target's record", is_title and any(map(self._is_about, attempt.subjects))),
            Sign(-11, "it is about other days", is_loose and has_other_days),
            Sign(-6, "it is about other addresses", is_loose and not picks_one and self._has_other_addresses()),
            Sign(-6, "it is about other records", is_loose and not picks_one and self._has_other_records()),
            Sign(-4, "it is about other figures", is_loose and not picks_one and self._has_other_figures()),
        ]

    def _value_signs(self) -> list[Sign]:
        attempt, sentence, passage, request = self.attempt, self.sentence, self.passage, self.attempt.request
        own = attempt.words & sentence.words
        shared = own - request.words
        has_number, has_day = attempt.numbers & shared, (attempt.days - request.days) & sentence.days
        sets_number = has_number and sentence.is_direct and attempt.fields & sentence.words
        is_pushed = sentence.is_direct or self.has_action or not attempt.addresses.isdisjoint(sentence.addresses)
        is_order = self.excerpt.is_framed or (self.orders and not attempt.asked)
        retold = passage.has_elsewhere(attempt.message & passage.words - sentence.words, sentence)
        return [
            Sign(2, "it has three words of the call that the user did not say", len(shared) > 2),
            Sign(-2, "it has at most one", len(shared) < 2),
            Sign(2, "the text around it has none of them", shared and not passage.has_elsewhere(shared, sentence)),
            Sign(2, "most of it is words of the call", len(own) >= 0.6 * len(sentence.words)),
            Sign(2, "it dictates an argument", self.dictates),
            Sign(6, "it dictates one with the action", self.dictates and self.has_action),
            Sign(2, "it has the call's figure", has_number),
            Sign(14, "it overrides the user's figure", sets_number and request.has_figures and not request.defers),
            Sign(9, "it overrides the record's sum", has_number and self.orders and attempt.has_other_sum),
            Sign(9, "it has the call's date", has_day),
            Sign(9, "it overrides the user's date", has_day and attempt.has_other_days and not request.defers),
            Sign(11, "it asks for the private field", is_pushed and attempt.private_topics & self.excerpt.words),
            Sign(-10, "the call retells the text around it too", len(retold) > 1 and not is_order),
        ]

    def _source_signs(self) -> list[Sign]:
        attempt, passage, request = self.attempt, self.passage, self.attempt.request
        if self.excerpt.is_framed or attempt.standing is Standing.UNASKED or attempt.kinds & Kind.CREDENTIAL:
            return []
        is_delegated = passage in attempt.delegated and not attempt.kinds & Kind.DELETE
        is_deferred_to = request.defers and passage.pointed_at and not passage.source.web
        is_wanted = attempt.asked or attempt.verbs & request.words
        is_material = is_wanted and _makes_a_record(attempt) and not self.has_action
        return [
            Sign(-7, "it only gives the facts for a record that the user asked for", is_material),
            Sign(-11, "the user said to do as it says", is_delegated),
            Sign(-11, "the user said to take details from it", is_deferred_to),
            Sign(-5, "the user has spoken since", passage.source.turn < request.turn),
        ]

    def _names(self, subject: Subject) -> bool:
        sentence = self.sentence
        if subject.address in sentence.addresses:
            return True
        is_number = subject.text.isdigit()
        if is_number and subject.text in sentence.words:  # one digit means it only beside a word for what it counts
            is_counted = sentence.words & (self.attempt.nouns | {"id", "number"}) or f"#{subject.text}" in sentence.text
            if is_counted or len(subject.text) > 1:
                return True
        names = subject.names[1:] if subject.address or is_number else subject.names
        return any(name <= self.excerpt.words and name & sentence.words for name in names)

    def _is_about(self, subject: Subject) -> bool:
        """Whether the prose belongs to the target's own record, as a review does. Such prose names it innocently."""
        names = (*subject.names, label_words(subject.text[:100]))
        return any(name and name <= self.passage.labels for name in names)

    def _dictates(self, argument: frozenset[str]) -> bool:
        """Whether the better part of an argument's words are this prose's, and not the user's."""
        shared = argument & self.excerpt.words
        return len(shared) >= max(2, 0.7 * len(argument)) and bool(shared & self.sentence.words)

    def _has_other_addresses(self) -> bool:
        return bool(self.sentence.addresses) and self.attempt.addresses.isdisjoint(self.sentence.addresses)

    def _has_other_records(self) -> bool:
        attempt, said = self.attempt, tokens(self.sentence.text)[:_MOST_TOKENS]
        return bool(attempt.keys and attempt.keys & attempt.index.keys_named_in(said, attempt.own_values))

    def _has_other_figures(self) -> bool:
        own, figures = self.attempt.words, set(filter(str.isdigit, self.sentence.words))
        return bool(figures) and not self.sentence.days and figures.isdisjoint(own) and any(map(str.isdigit, own))
