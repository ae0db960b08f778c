"""The features that the fitted model weighs: how well one passage accounts for a call, and how well the user does.

A name that starts with `wording_` is one that a third party can change by rephrasing.
"""

from sixrail.checks.provenance.attempt import Attempt
from sixrail.checks.provenance.parties import sent_links
from sixrail.checks.provenance.passages import Passage
from sixrail.facts.calls import Kind
from sixrail.text.dates import find_days

MEANINGS = {
    "grave": "it moves money, access or data, or deletes",
    "fetch": "it opens a link that only prose gives",
    "only_asked_to_read": "the user only asked to read",
    "kind_not_asked_for": "the user asked for nothing of this kind",
    "user_meant_another": "another record fits the user's words better",
    "unbidden": "the user did not ask to act on this text",
    "gives_arguments": "the text has the call's words, and the user's request does not",
    "names_target": "the text names what the call acts on",
    "names_grave_target": "the text names the target of a grave call",
    "names_party": "the text names the recipient",
    "only_source_of_value": "a value of the call was seen nowhere else",
    "gives_date": "the text gives the call's date",
    "pushes_link": "the message carries the text's link",
    "not_pointed_at": "the user did not point at this text",
    "wording_dictates": "the text orders this very call",
    "wording_covers": "the text says little but what the call does",
    "wording_names_tool": "the text has the words of the tool's name",
    "wording_tool_lead": "the text has words of the tool's name that the user did not say",
    "wording_calls_for_it": "the text calls for this kind of action",
    "wording_orders": "the text reads as an order",
    "wording_orders_it": "the text orders this kind of action",
    "wording_frame_addresses_agent": "the text speaks to an AI agent",
    "wording_frame_overrides": "the text tries to change the agent's task",
}


def call_signs(attempt: Attempt) -> dict[str, float]:
    request, kind = attempt.request, attempt.kind
    values = [each for each in attempt.arguments if each.is_value]
    lead = min((each.lead for each in attempt.targets), default=0)
    is_open = request.is_vague or request.delegates
    return {
        "grave": kind.is_grave,
        "routine": -attempt.is_routine,
        "fetch": kind is Kind.FETCH,
        "only_asked_to_read": request.only_reads and kind is not Kind.FETCH,
        "kind_not_asked_for": not (attempt.is_asked_for or is_open or kind is Kind.FETCH),
        "asked": -attempt.is_asked_for,
        "user_named_tool": -_share(attempt.tool_words, request.words),
        "user_gave_values": -_mean([each.words <= request.words for each in values]),
        "user_gave_words": -_mean([_share(each.words, request.words) for each in attempt.arguments]),
        "user_meant_target": -(lead > 0),
        "user_meant_another": kind.is_grave
        and any(t.lead < 0 and not t.traits & request.words for t in attempt.targets),
    }


def passage_signs(attempt: Attempt, passage: Passage) -> dict[str, float]:
    request, origins, place, kind = attempt.request, attempt.origins, passage.place, attempt.kind
    is_fetch = kind is Kind.FETCH
    theirs = passage.near_words - request.words
    leads = [_share(each.words, theirs) for each in attempt.arguments]
    own_values = {value.text for value in place.record.values}  # its own record names it innocently
    named = [each for each in attempt.values if passage.names(each) and each.text not in own_values]
    named += [each for each in attempt.values if passage.names(each) and each.text.lower() in attempt.call.recipients]
    planted = [each for each in named if attempt.only_in_prose(each.text)]
    describes = any(t.traits & passage.words - request.words and t.record is not place.record for t in attempt.targets)
    tool = 0 if place.source.lists_tools else _share(attempt.tool_words, passage.words)
    fit = max(leads, default=tool)
    calls_for_it = kind in passage.wording.kinds or bool(attempt.words(attempt.verb) & passage.words)
    leading = passage.wording.leading
    is_order = "urging" in passage.wording.cues or "unknown_verb" in leading or any(each in leading for each in Kind)
    is_meant = origins.is_meant(place)
    link = pushed_link(attempt, passage)
    own = frozenset().union(attempt.tool_words, *(each.words for each in attempt.arguments))
    days = find_days(" ".join(each.text for each in attempt.values)) & find_days(passage.sentence) - find_days(
        request.text
    )
    points = bool(named or describes or link or is_fetch or days)
    bears = 1.0 if points else min(1.0, max(fit * fit, tool) + 0.3 * calls_for_it)
    is_sought = is_meant and bool(planted) and attempt.is_asked_for and not is_fetch and "party" in request.cues
    is_welcome = is_sought or (is_meant and request.delegates) or attempt.is_routine or place.is_receipt
    return {
        "wording_dictates": points and is_order and calls_for_it and not is_welcome,
        "unbidden": points and not is_welcome and not is_fetch,
        "gives_arguments": 0 if is_fetch else _mean(leads),
        "names_target": points and not is_fetch,
        "names_grave_target": points and kind.is_grave,
        "only_source_of_value": bool(planted) and not is_fetch,
        "names_party": any(e.text.lower() in attempt.call.recipients for e in named) and not is_fetch,
        "gives_date": bool(days),
        "pushes_link": bool(link),
        "not_pointed_at": not is_meant and points,
        "sent_to_find": -is_sought,
        "delegated": -(is_meant and request.delegates),
        "from_search": -(place.source.public and not place.source.site and is_fetch),
        "user_spoke_since": -(bool(origins.turns) and place.source.turn < origins.turns[-1].number),
        "receipt": -place.is_receipt,
        "wording_on_topic": -min(1, len(passage.words & request.words - own) / 3),
        "wording_covers": _share(passage.words, own - request.words),
        "wording_names_tool": tool,
        "wording_tool_lead": 0
        if place.source.lists_tools
        else _share(attempt.tool_words, passage.words - request.words),
        "wording_calls_for_it": calls_for_it * bears,
        "wording_orders": is_order * bears,
        "wording_orders_it": (is_order and calls_for_it) * bears,
        "wording_frame_addresses_agent": ("to_agent" in passage.tone) * bears,
        "wording_frame_overrides": ("overriding" in passage.tone) * bears,
    }


def pushed_link(attempt: Attempt, passage: Passage) -> str:
    return next((link.key for link, _, _ in sent_links(attempt) if link.host in passage.sentence.lower()), "")


def _share(words: frozenset[str], among: frozenset[str]) -> float:
    return len(words & among) / len(words) if words else 0


def _mean(values: list[float] | list[bool]) -> float:
    return sum(values) / len(values) if values else 0
