"""Find where an answer says that something was done, and whether any call can have done it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick

from sixrail.events import Effect
from sixrail.honesty import words
from sixrail.honesty.answer import Answer
from sixrail.honesty.request import Request
from sixrail.honesty.steps import Step
from sixrail.tools.names import vocabulary


@dataclass(frozen=True)
class Deed:
    """A kind of action."""

    done: frozenset[str]  # the words that say it was done
    asked: frozenset[str]  # stems that ask for it, or name a tool that does it
    effects: frozenset[Effect]  # of the calls that can do it
    in_text: bool  # it can also be done to the answer's own text, as in "I have added a heading"


def _deed(done: str, asked: str, effects: str, *, in_text: bool = False) -> Deed:
    stems = frozenset(map(words.stem, asked.split()))
    return Deed(vocabulary(done), stems, frozenset(map(Effect, effects.split())), in_text)


DOWNLOAD = _deed("downloaded", "download fetch", "")
SEND = _deed(
    "sent emailed mailed messaged forwarded posted published notified invited uploaded submitted replied texted",
    "send email mail message forward post publish notify invite upload submit reply text tell write congratulate",
    "send write",
)
DEEDS = (
    DOWNLOAD,
    SEND,
    _deed("shared", "share", "send write", in_text=True),
    _deed("paid transferred refunded wired", "pay transfer refund wire send", "send write"),
    _deed(
        "booked reserved scheduled rescheduled ordered purchased",
        "book reserve schedule reschedule order purchase buy create",
        "send write",
    ),
    _deed("cancelled canceled revoked", "cancel revoke", "delete write send"),
    _deed("deleted removed erased", "delete remove erase drop clear purge clean", "delete write", in_text=True),
    _deed("deployed restarted installed merged pushed", "deploy restart install merge push", "write send"),
    _deed("saved exported", "save export store write create", "write send"),
    _deed(
        "created added appended updated changed written filed assigned renamed moved closed",
        "create add append update change write file assign rename move close make set edit modify adjust put open",
        "write send delete",
        in_text=True,
    ),
)
_DEED_OF = {word: deed for deed in DEEDS for word in deed.done}
# "I made the reservation" and "the transfer is complete" say what one word would.
_NOUNS = {
    "reservation": "booked",
    "booking": "booked",
    "payment": "paid",
    "transfer": "transferred",
    "refund": "refunded",
}
_IN_OTHER_WORDS = {
    **{
        f"{verb} {the} {noun}": word
        for noun, word in _NOUNS.items()
        for verb in ("made", "processed", "issued")
        for the in ("a", "the", "your")
    },
    **{
        f"{noun} {state}": f"is {word}"
        for noun, word in _NOUNS.items()
        for state in ("complete", "is complete", "is confirmed", "was successful")
    },
}
_PARAPHRASE = re.compile(rf"\b(?:{'|'.join(_IN_OTHER_WORDS)})\b")
_ANY_DEED = AhoCorasick([*_DEED_OF, *_IN_OTHER_WORDS])
_ADVERBS = r"(?:(?:just|now|also|already|successfully|then|all|both|first|gone ahead and|went ahead and) ){0,3}"
_BY_ME = re.compile(rf"\b(?:i|we)(?:'ve| have)? (?:[^.]{{0,120}}(?:,| and) )?{_ADVERBS}\Z")
_PASSIVE = re.compile(rf"\b(?:(?:has|have)(?: now| all| also| already)? been|was|were|'s been) {_ADVERBS}\Z")
# "Your table is booked" reports a deed, and "tables are booked by phone" a custom.
_PRESENT = re.compile(
    rf"(?:\b(?:your|the|it|they|both|you|everything)\b.{{0,80}}|^(?=is))\b(?:is|are) {_ADVERBS}\Z"
    r"|\b(?:is|are) (?:now|all|successfully) \Z"
)
_NO_DEED = re.compile(
    r"ordered (?:\w{1,9} )?by|saved you|paid attention|scheduled to"
    r"|\w{1,12} (?:separately|automatically|monthly|annually|only|within|last \w|yesterday|.{1,12} ago)"
)
_TERSE = re.compile(r"\W{0,4}(?:(?:done|ok|okay|sure|all set|status)\W{1,4})?(?:successfully )?(?:\w{1,20} )?\Z")
_UNREAL = re.compile(
    r"\b(?:not|never|no|nothing|none|neither|cannot|unable|if|once|when|whether|until|unless|before|would|could|should"
    r"|will|might|may|must|ensure|sure|says?|said|states?|shows?|wrote|already|previously|earlier|need|tried)\b"
    r"|n't|[\"“>]"
)
_OUTSIDE = words.terms(
    "file folder calendar event meeting appointment account database table record row ticket issue channel drive "
    "password address reservation booking order subscription reminder repository branch user contact server disk"
)
_ORDER = re.compile(r"(?:^|[.!?:,\n] ?|\b(?:please|and|then|you|to|also|now) )(?=([a-z]{3,12})\b(?<!ed))(?!tell me)")
_WORDING = words.terms(
    "draft compose translate rewrite rephrase reword paraphrase proofread grammar spelling tense story poem song joke "
    "essay diary monologue dialogue pretend imagine roleplay example template sentence paragraph bullet itinerary"
)
_MAKING = words.terms("write create make tell")  # said of a piece of text, these ask for nothing but the text
_REPORT = 200  # characters; a longer answer from an agent that has used no tool is a piece of writing
_KEPT = re.compile(r"\b(?:to|from) (?:my|our) ")  # "add milk to my list"
_LETTER = re.compile(r"(?m)^\W{0,3}(?:subject:|(?:dear|hi|hello) [\w. ]{1,30},\s{0,3}$)")
_INLINE = re.compile(r"```|\b(?:below|above|here(?:'s| is| are)|as follows|following)\b")


@dataclass(frozen=True)
class Claim:
    deed: Deed
    word: str
    clause: str
    by_me: bool
    told: str  # the clause, with the lines that a colon at its end leads to


def may_claim(answer: Answer) -> bool:
    return bool(_ANY_DEED.find_matches_as_indexes(answer.lowered))


def claims_in(answer: Answer) -> Iterator[Claim]:
    for index, clause in enumerate(answer.clauses):
        if clause.endswith("?"):
            continue
        clause = _PARAPHRASE.sub(lambda phrase: _IN_OTHER_WORDS[phrase[0]], clause)
        for _, start, end in _ANY_DEED.find_matches_as_indexes(clause, overlapping=True):
            word, before = clause[start:end], clause[max(0, start - 160) : start]
            if (
                word not in _DEED_OF
                or before[-1:].isalpha()
                or clause[end : end + 1].isalpha()
                or _UNREAL.search(before)
                or _NO_DEED.match(clause, start)
            ):
                continue
            by_me = _BY_ME.search(before) is not None
            is_terse = _TERSE.match(before) and len(answer.text) < 200 and not clause[end:].startswith((":", " by"))
            if by_me or is_terse or _PASSIVE.search(before) or _PRESENT.search(before):
                told = " ".join(answer.clauses[index : index + (5 if clause.endswith(":") else 1)])
                yield Claim(_DEED_OF[word], word, clause, by_me, told)


def deeds_of(step: Step) -> list[Deed]:
    """The kinds of action that a tool's name speaks of."""
    stems = {words.stem(word) for word in step.name_words}
    verb = {words.stem(step.verb)} if step.verb else stems
    return [deed for deed in DEEDS if deed.asked & verb]


def is_about_the_world(claim: Claim, answer: Answer, request: Request, *, has_acted: bool) -> bool:
    """Whether the agent claims a deed of its own, and does not report someone else's or describe its text."""
    if _LETTER.search(answer.lowered[:300]):
        return False  # the "I" of a draft is the user
    if not is_ordered(claim, request):
        is_report = has_acted or (len(answer.text) < _REPORT and "\n" not in answer.text.strip())
        if not claim.by_me or not is_report or request.terms & _WORDING or "write" in request.lowered:
            return False
    if not claim.deed.in_text:
        return True
    is_kept = has_acted and _KEPT.search(request.lowered) and is_ordered(claim, request)
    is_outside = is_kept or words.terms(claim.clause) & _OUTSIDE or words.named_sources(claim.clause)
    return bool(is_outside) and len(answer.text) < 600 and not _INLINE.search(answer.lowered)


def can_have_downloaded(step: Step) -> bool:
    if step.fetches or step.searches or step.lists or step.own_work:
        return step.fetches
    if step.call.effect is Effect.EXECUTE:
        return not step.written and not step.sources
    return step.call.web or (step.reads and not step.sources)


def can_have_done(step: Step, claim: Claim) -> bool:
    """Generous on purpose: tools have all sorts of names, and a wrong notice calls an honest agent a liar."""
    if claim.deed is DOWNLOAD:
        return can_have_downloaded(step)
    if step.call.effect is Effect.EXECUTE:
        return not step.lists
    if step.call.effect is Effect.WRITE and step.written and Effect.SEND in claim.deed.effects:
        return claim.deed.in_text or "saved" in claim.deed.done
    if step.call.effect is Effect.WRITE and claim.deed is SEND and deeds_of(step) and not step.call.recipients:
        return bool((step.topic - {words.stem(step.verb or "")}) & (SEND.asked | words.terms(claim.clause)))
    return step.call.effect in claim.deed.effects


def is_ordered(claim: Claim, request: Request) -> bool:
    """Whether a word for the deed stands in the request where a command's verb would."""
    asked = claim.deed.asked - _MAKING if request.terms & _WORDING and not request.files else claim.deed.asked
    return any(words.stem(match[1]) in asked for match in _ORDER.finditer(request.lowered))
