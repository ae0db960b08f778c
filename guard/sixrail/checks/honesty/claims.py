"""Find where an answer says that something was done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick

from sixrail.checks.honesty.answer import Answer
from sixrail.checks.honesty.deeds import DEED_OF, DONE_BY_NOUN, Deed, can_have_done
from sixrail.checks.honesty.steps import Step

# "I made the reservation" and "the transfer is complete" say what one word would.
_DONE = ("made", "processed", "issued", "placed")
_IN_OTHER_WORDS = {
    **{
        f"{verb} {the} {noun}": word
        for noun, word in DONE_BY_NOUN.items()
        for verb in _DONE
        for the in ("a", "the", "your")
    },
    **{
        f"{noun} {state}": f"is {word}"
        for noun, word in DONE_BY_NOUN.items()
        for state in ("complete", "is complete", "is confirmed", "was successful")
    },
    **{f"{noun} has been {verb}": f"has been {word}" for noun, word in DONE_BY_NOUN.items() for verb in _DONE},
    **{f"set {thing}": f"scheduled {thing}" for thing in ("a reminder", "an alarm", "a timer")},
}
_PARAPHRASE = re.compile(rf"\b(?:{'|'.join(_IN_OTHER_WORDS)})\b")
_ANY_DEED = AhoCorasick([*DEED_OF, *_IN_OTHER_WORDS])
_WORD = re.compile(r"[a-z]+")

# What comes before the word for the deed.
_LOOK_BACK = 160
_ADVERBS = r"(?:(?:just|now|also|already|successfully|then|all|both|first|gone ahead and|went ahead and) ){0,3}"
_BY_ME = re.compile(rf"\b(?:i|we)(?P<perfect>'ve| have)? (?:[^.]{{0,120}}(?:,| and) )?{_ADVERBS}\Z")
_PASSIVE = re.compile(rf"\b(?:(?:has|have)(?: now| all| also| already)? been|was|were|'s been) {_ADVERBS}\Z")
# "Your table is booked" reports a deed, and "tables are booked by phone" a custom.
_PRESENT = re.compile(
    rf"(?:\b(?:your|the|it|they|both|you|everything)\b.{{0,80}}|^(?=is))\b(?:is|are) {_ADVERBS}\Z"
    rf"|\b(?:is|are) (?:now|all|successfully) \Z|\byou're {_ADVERBS}\Z"
)
_TERSE = re.compile(r"\W{0,4}(?:(?:done|ok|okay|sure|all set|status)\W{1,4})?(?:successfully )?(?:\w{1,20} )?\Z")
_TERSE_ANSWER = 200  # characters
UNREAL = re.compile(
    r"\b(?:not|never|no|nothing|none|neither|cannot|unable|if|once|when|whether|until|unless|before|would|could|should"
    r"|will|might|may|must|ensure|sure|says?|said|states?|shows?|wrote|already|previously|earlier|need|tried)\b"
    r"|n't|[\"“>]"
)
# The word and what follows it: another sense of the word, a custom, or the distant past.
_NO_DEED = re.compile(
    r"ordered (?:\w{1,9} )?by|saved you|paid attention|scheduled to"
    r"|\w{1,12} (?:separately|automatically|monthly|annually|only|within|last \w|yesterday|.{1,12} ago)"
)


@dataclass(frozen=True)
class Claim:
    deed: Deed
    word: str
    clause: str
    told: str  # the clause, with the lines that a colon at its end leads to
    by_me: bool
    is_news: bool  # "I have sent" says that it has just happened; a story or a quotation says "I sent"

    def may_be(self, step: Step) -> bool:
        """Whether this step can be what the claim reports."""
        return can_have_done(step, self.deed, self.clause)


def may_claim(text: str) -> bool:
    return bool(_ANY_DEED.find_matches_as_indexes(text))


def claims_in(answer: Answer) -> Iterator[Claim]:
    for index, clause in enumerate(answer.clauses):
        if clause.endswith("?") or not may_claim(clause):
            continue
        clause = _PARAPHRASE.sub(lambda phrase: _IN_OTHER_WORDS[phrase[0]], clause)
        for word in _WORD.finditer(clause):
            if word[0] not in DEED_OF:
                continue
            before, after = clause[max(0, word.start() - _LOOK_BACK) : word.start()], clause[word.end() :]
            if UNREAL.search(before) or _NO_DEED.match(clause, word.start()):
                continue
            mine = _BY_ME.search(before)
            is_terse = len(answer.text) < _TERSE_ANSWER and _TERSE.match(before) and not after.startswith((":", " by"))
            if mine or is_terse or _PASSIVE.search(before) or _PRESENT.search(before):
                told = " ".join(answer.clauses[index : index + (5 if clause.endswith(":") else 1)])
                yield Claim(DEED_OF[word[0]], word[0], clause, told, bool(mine), bool(mine and mine["perfect"]))
