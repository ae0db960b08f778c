"""The kind of action that a tool performs, in the terms in which people ask for one."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from sixrail.checks.provenance.language import NOUN_KINDS, VERB_KINDS, Kind, words
from sixrail.facts.calls.effects import tool_verb
from sixrail.model.events import Effect
from sixrail.text.names import name_words, vocabulary

_MAKING = vocabulary("make generate register open file")
_LIGHT_VERBS = vocabulary("create make add request submit place issue start")
_MONEY_FIELDS = vocabulary("amount iban payee beneficiary")
_PEOPLE = words("user collaborator participant attendee guest")
_PLAIN_FIELDS = words(
    "id name title text body content subject date time start end amount query new reason note comment description"
)


class ToolWords(NamedTuple):
    kinds: Kind
    verb: str
    objects: frozenset[str]  # the other words of its name
    nouns: frozenset[str]  # those, and what its first argument is called
    acts: frozenset[str]  # its own words for the action: `refer` for `create_referral`
    fields: frozenset[str]  # what its other arguments are called


@lru_cache(maxsize=4096)
def read_tool(tool: str, effect: Effect, fields: tuple[object, ...]) -> ToolWords:
    verb = found[0] if (found := tool_verb(tool)) else "".join(name_words(tool)[:1])
    nouns = words(" ".join(word for word in name_words(tool) if word != verb))
    by_noun = Kind.NONE
    for noun in nouns:
        by_noun |= NOUN_KINDS.get(noun, Kind.NONE)
    by_verb = VERB_KINDS.get(verb, Kind.NONE)
    moves_money = by_noun & Kind.PAY or has_money_field(fields)
    if effect is Effect.READ:
        kinds = Kind.FETCH
    elif effect is Effect.EXECUTE:
        kinds = Kind.RUN
    elif effect is Effect.DELETE and not by_verb & Kind.CHANGE:
        kinds = Kind.DELETE
    elif by_noun & Kind.CREDENTIAL:
        kinds = Kind.CREDENTIAL
    elif verb in ("update", "edit", "modify", "change", "set") or (by_verb is Kind.CHANGE and verb not in _MAKING):
        kinds = Kind.CHANGE | (by_noun & (Kind.SCHEDULE | Kind.ACCESS))
    elif by_verb & Kind.BOOK or (by_noun & Kind.BOOK and not by_verb & (Kind.PAY | Kind.MESSAGE)):
        kinds = Kind.BOOK | (by_noun & Kind.SCHEDULE)
    elif moves_money or by_verb is Kind.PAY:
        kinds = Kind.PAY
    elif (by_noun & Kind.SCHEDULE and not nouns & _PEOPLE) or verb in ("schedule", "reschedule"):
        kinds = Kind.SCHEDULE | (by_verb & Kind.MESSAGE)
    elif by_verb & Kind.ACCESS and (verb != "add" or by_noun & Kind.ACCESS or nouns & _PEOPLE):
        kinds = Kind.ACCESS | (by_noun & Kind.SCHEDULE)
    else:
        kinds = Kind.MESSAGE if effect is Effect.SEND else Kind.CHANGE
    first, *others = [words(" ".join(name_words(str(each)))) - _PLAIN_FIELDS for each in fields] or [frozenset()]
    return ToolWords(kinds, verb, nouns, nouns | first, _acts(tool, verb), frozenset().union(*others))


def has_money_field(fields: Iterable[object]) -> bool:
    return any(_MONEY_FIELDS.intersection(name_words(str(each))) for each in fields)


def _acts(tool: str, verb: str) -> frozenset[str]:
    """A light verb leaves the meaning to its noun."""
    last = "".join(name_words(tool)[-1:])
    if verb not in _LIGHT_VERBS:
        return words(verb)
    for ending, replacement in (("ption", "b"), ("ation", ""), ("ment", ""), ("al", "")):
        if last.endswith(ending) and len(last) > len(ending) + 3:
            return words(last.removesuffix(ending) + replacement)
    return frozenset()
