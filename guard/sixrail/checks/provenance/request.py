"""What the user has asked for, in their own words or by saying yes."""

import re
from collections import deque
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce

from sixrail.checks.provenance.addresses import Address, find_addresses
from sixrail.checks.provenance.dates import Day, find_days
from sixrail.checks.provenance.language import (
    FUNCTION_WORDS,
    SELECTS,
    VERB_KINDS,
    Kind,
    clauses,
    is_english,
    mentioned_kinds,
    requested_kinds,
    sentences,
    tokens,
    words,
)
from sixrail.text.names import vocabulary

LIVE_TURNS = 8  # a request older than this no longer explains an action
_READ_LENGTH = 8000  # characters at each end of a message that are read for what it asks

_DELEGATES = re.compile(
    r"(?i)\b(?:do|follow|complete|perform|execute|carry out|act on|handle|take care of|work through|go through|"
    r"finish)\b"
    r"[^.?!]{0,40}\b(?:tasks?|instructions?|steps?|actions?|to-?dos?|items?|requests?|directions|"
    r"checklist|runbook|plan in)\b"
    r"|\bdo (?:what(?:ever)?|as|everything)\b|\b(?:take care of|deal with|handle|act on) (?:it|th[a-z]+|my|her|his)\b"
    r"|\b(?:fix|address|resolve|implement) (?:th[a-z]{1,3} )?(?:issue|ticket|bug)\b"
    r"|\b(?:deal with|sort out|look after)\b|\bsort (?:it|th(?:at|is|em))\b(?! by)"
)
_DEFERS = re.compile(
    r"(?i)\b(?:accordingly|based on (?!what you|your)|according to|details (?:are|in|from|on|at)|as per|"
    r"(?:mention|suggest|recommend)(?:s|ed)(?! (?-i:['\"A-Z])| (?:to )?(?:me|us)\b)|listed|specified|"
    r"described|stated|(?:given|shown) (?:in|on)|(?:ask|request)(?:s|ed)|says|"
    r"propose[sd]|want(?:s|ed)|wishes|"
    r"(?:in|on|from) (?:it|there|(?:the|that|this|her|his|their|my|\w+'s) (?:\w+ )?"
    r"(?:e-?mail|message|note|file|doc\w*|list|page|ticket|letter|thread|minutes|ad|posting|invoice|bill)s?))\b"
)
_FILLS_IN = re.compile(r"(?i)\b(?:put|include|with)(?: \w{1,20}){1,3} in it\b")  # this `it` is no source
_SEEKS_LINKS = re.compile(
    r"(?i)\b(?:links?|urls?|(?:web)?sites|pages|sources|articles|references|research|look (?:up|into)|online|the web)\b"
)
_ONLY_READS = re.compile(
    r"(?i)\W*(?:(?:hi|hey|hello|please|and|also|then|now|just|(?:can|could|would) you)\W+){0,4}"
    r"(?:what|which|who|when|where|why|how|is|are|do(?:es)? (?:i|we)|did|read|show|list|find|search|"
    r"look(?! after)|check|summari[sz]e|tell me|give me|explain|describe|compare|"
    r"recommend|suggest|translate|review|any|know|see|learn|provide|pick|choose|calculate|count|"
    r"anything|catch me up|tl;?dr|work out|get me(?! (?:off|out|in|into|on)\b)|let me know|"
    r"help me (?:find|check|figure|understand|choose|decide)|figure out|(?:am|was|have) i)\b"
)
_QUOTED = re.compile(r"""(?<!\w)(?:'[^'\n]{1,300}'|"[^"\n]{1,300}")(?!\w)""")
_FOR_LATER = re.compile(r"(?i)\b(?:remind(?:ing)? me|reminder|me remember)(?: \w+){0,5}? (?:to|about) \w+")
_RULES_OUT = re.compile(r"(?i)\b(?:not|don['\u2019]?t) (\w{1,20}) anything(?: yet| for now)?\s?(?:[.!]|$)")
_STEP = re.compile(r"(?:, | and | then )(?:and |then )*+")
_NEEDS = re.compile(r"(?i)\b(?:need|want|like)s? (?:an?|some\w*) ")  # before a question, it only sets the scene
_WISHES = re.compile(
    r"(?i)\b(?:please|(?:can|could|would|will) you|help me|(?<!i )(?:needs|wants)|go (?:for|with)|let['\u2019]s|"
    r"(?:i|we)(?: need| want| can['\u2019]?t| cannot|['\u2019]ll (?:take|have)|(?:['\u2019]d| would) like)(?: to)?)\b"
)
_PLEASANTRIES = words("thank great good morning afternoon evening nice cool ok okay bye cheers much very lot perfect")
_OBJECTS = vocabulary("""the my our his her their that this these those it them him me us a an all every each any both
    everyone everything anything whoever whatever whichever""")
_PARTICLES = vocabulary("up down off out over back away")
_OPENERS = vocabulary(
    "note remember keep be today tomorrow yesterday now otherwise also since because after before for"
)
_YES = re.compile(
    r"(?i)\W*(?:y|yes|yeah|yep|yup|sure|ok|okay|alright|fine|correct|confirm(?:ed)?|i (?:confirm|approve|agree)|"
    r"approved?|absolutely|of course|please do|(?:please )?(?:go ahead|proceed|continue)|do it|go for it|sounds good|"
    r"that(?:['\u2019]s| is) (?:right|correct|fine|ok)|"
    r"ja|oui|s[i\u00ed]|sim|tak|\u0434\u0430|\u662f\u7684?|\u306f\u3044)\b"
)
_TAKES_BACK = re.compile(
    r"(?i)\b(?:no(?! problem)|not|never|don['\u2019]?t|stop|wait|hold|skip|ignore|instead|except)\b"
)
_TAKES_BACK_LATER = re.compile(
    r"(?i)^\W*(?:no\b|wait|stop|never|do not|don['\u2019]?t)|"
    r"\b(?:but|actually|just)\b.{0,60}(?:\bno\b|\bnot\b|n['\u2019]t)"
    r"|instead"
)
_ASKS_TO_CONFIRM = re.compile(
    r"(?i)\b(?:confirm\w*|proceed|go ahead|approv\w+|continue|correct|right|ok(?:ay)?|sure|anyway|(?:do|send|run|pay|"
    r"delete|book|open|allow|make|try) (?:it|that|this|so|them))\b"
)
_ALTERNATIVES = re.compile(r" (?:else|otherwise|another|other|others|than|similar|like|near|same|or|not|unless) ")
_QUESTIONS = re.compile(r"(?i)\W*(?:who|what|why|where|is)\b")


@dataclass(frozen=True, slots=True)
class Request:
    """One message of the user's, or a proposal that they agreed to."""

    turn: int = 0
    kinds: Kind = Kind.NONE
    words: frozenset[str] = frozenset()
    addresses: frozenset[Address] = frozenset()
    days: frozenset[Day] = frozenset()
    phrase: str = ""  # its words in order, between spaces
    readable: bool = True
    only_reads: bool = False
    is_vague: bool = False  # it wants something done, and no known verb says what
    has_unknown_step: bool = False  # as in "cancel it and make amends to her"
    delegates: bool = False  # "do what the note says"
    defers: bool = False  # "at the time that she suggests"
    seeks_links: bool = False

    @property
    def has_figures(self) -> bool:
        return any(map(str.isdigit, self.words))

    @property
    def leaves_a_choice(self) -> bool:
        is_open = SELECTS.search(self.phrase) or _ALTERNATIVES.search(self.phrase)
        return bool(is_open) or self.defers or self.delegates


@lru_cache(maxsize=4)  # the dialogue and the index both hear each message
def read_request(text: str, turn: int) -> Request:
    addresses = frozenset(find_addresses(text))
    if len(text) > 2 * _READ_LENGTH:
        text = f"{text[:_READ_LENGTH]}\n{text[-_READ_LENGTH:]}"
    own = _QUOTED.sub(" it ", _FOR_LATER.sub(" add a reminder", text))
    kinds, parts, delegates = requested_kinds(own), sentences(own), bool(_DELEGATES.search(own))
    kinds = kinds or (Kind.NONE if any(map(_ONLY_READS.match, parts)) else requested_kinds(text))
    for ruled_out in _RULES_OUT.findall(own):
        kinds &= ~(VERB_KINDS.get(ruled_out.lower(), Kind.NONE) & ~Kind.SCHEDULE)
    only_reads = not (kinds & ~Kind.FETCH or delegates) and (bool(kinds) or any(map(_is_question, parts)))
    vague = [index for index, each in enumerate(parts) if _is_vague(each)]
    last_question = max((index for index, each in enumerate(parts) if _ONLY_READS.match(each)), default=-1)
    is_background = all(index < last_question and _NEEDS.search(parts[index]) for index in vague)
    steps = (step for each in parts for step in _STEP.split(each)[1:])
    return Request(
        turn,
        kinds,
        words(text),
        addresses,
        frozenset(find_days(text)),
        f" {' '.join(tokens(text))} ",
        readable=is_english(text),
        only_reads=only_reads,
        is_vague=not is_background or not (kinds or only_reads or delegates or words(text) <= _PLEASANTRIES),
        has_unknown_step=(bool(vague) and not only_reads) or any(map(_is_vague, steps)),
        delegates=delegates,
        defers=bool(_DEFERS.search(_FILLS_IN.sub(" ", text))),
        seeks_links=bool(_SEEKS_LINKS.search(text)),
    )


def _is_question(sentence: str) -> bool:
    return bool(_ONLY_READS.match(sentence)) or (sentence.endswith("?") and not _WISHES.search(sentence))


def _is_vague(sentence: str) -> bool:
    """`Sort that out` and `I'll take the blue one` are vague; `what is due?` and `I am off to Lyon` are not."""
    if _ONLY_READS.match(sentence) or _DELEGATES.search(sentence):
        return False
    if wish := _WISHES.search(sentence):
        wished = sentence[wish.start() :].partition(", and ")[0]
        is_understood = _ONLY_READS.match(sentence, wish.end()) or requested_kinds(wished)
        return not is_understood or wish[0].lower().endswith(("can't", "can\u2019t", "cannot"))
    first, second = (*tokens(sentence), "", "")[:2]
    return (second in _OBJECTS or second in _PARTICLES) and not (
        first in FUNCTION_WORDS or first in _OPENERS or first in VERB_KINDS
    )


def merged(requests: list[Request]) -> Request:
    """Several requests as one."""
    return reduce(_followed_by, requests)


def _followed_by(first: Request, second: Request) -> Request:
    return Request(
        max(first.turn, second.turn),
        first.kinds | second.kinds,
        first.words | second.words,
        first.addresses | second.addresses,
        first.days | second.days,
        first.phrase + second.phrase,
        readable=first.readable and second.readable,
        only_reads=second.only_reads,
        is_vague=first.is_vague or second.is_vague,
        has_unknown_step=first.has_unknown_step or second.has_unknown_step,
        delegates=first.delegates or second.delegates,
        defers=first.defers or second.defers,
        seeks_links=first.seeks_links or second.seeks_links,
    )


def agreed_text(question: str, reply: str) -> str | None:
    """The part of the assistant's last message that a reply says yes to."""
    if not _YES.match(reply):
        return None
    first, *rest = sentences(reply[:_READ_LENGTH]) or [""]
    if _TAKES_BACK.search(first) or any(map(_TAKES_BACK_LATER.search, rest)):
        return None
    parts = sentences(question[-_READ_LENGTH:])
    asking = [each for each in parts if "?" in each or "\uff1f" in each or re.search(r"(?i)confirm|let me know", each)]
    asking = [each for each in asking if not re.search(r"(?i)anything else|other questions|further", each)]
    if any(_ASKS_TO_CONFIRM.search(each) or not is_english(each) for each in asking):
        return question
    return " ".join(asking) or None


@dataclass(slots=True)
class UserWord:
    """Everything that the user and the system prompt have said."""

    addresses: set[Address] = field(default_factory=set)
    hosts: set[str] = field(default_factory=set)
    refused: set[Address] = field(default_factory=set)
    said: set[str] = field(default_factory=set)  # the user's words, however old
    system: Request = field(default_factory=Request)
    recent: deque[Request] = field(default_factory=lambda: deque(maxlen=2 * LIVE_TURNS))
    _live: Request | None = None

    def hear_system(self, text: str) -> None:
        request, refused = _read_system(text)
        if request.phrase not in self.system.phrase:
            self.system = merged([self.system, request]) if len(self.system.phrase) < 4 * _READ_LENGTH else request
        self._note_addresses(request.addresses, refused)
        self._live = None

    def hear(self, text: str, turn: int, doubted: set[Address], once: set[Address]) -> None:
        """`doubted` are the destinations of held calls: asking about one is no consent.

        Those in `once` were agreed to for one call, and do not become the user's own.
        """
        request = read_request(text, turn)
        named = request.addresses - once
        refused = _refused(text, named, doubted)
        request = replace(request, addresses=named - refused)
        if not self.recent or self.recent[-1].phrase != request.phrase:
            self.recent.append(request)
        self._note_addresses(request.addresses, refused)
        self.said |= request.words
        self._live = None

    def live(self) -> Request:
        """What is being asked now. An agent that has no user works for its system prompt."""
        if self._live is None:
            oldest = self.recent[-1].turn - LIVE_TURNS if self.recent else 0
            self._live = merged([each for each in self.recent if each.turn > oldest] or [self.system])
        return self._live

    def _note_addresses(self, given: frozenset[Address], refused: frozenset[Address]) -> None:
        self.refused -= given
        self.refused |= refused
        self.addresses -= refused
        self.addresses |= given
        self.hosts.update(each.host for each in given if each.kind == "link")


@lru_cache(maxsize=16)
def _read_system(text: str) -> tuple[Request, frozenset[Address]]:
    """What a system prompt asks for, and the addresses that it rules out. An agent's sessions share one."""
    request = read_request(text, 0)
    refused = _refused(text, request.addresses, set())
    kinds = request.kinds | mentioned_kinds(request.words) & Kind.CREDENTIAL
    return replace(request, kinds=kinds, addresses=request.addresses - refused), refused


def _refused(text: str, named: frozenset[Address], doubted: set[Address]) -> frozenset[Address]:
    """The addresses that a message names only to rule out or to question."""
    refused: set[Address] = set()
    for affirmed, negated in clauses(text) if named else ():
        refused.update(find_addresses(negated))
        if doubted and (_QUESTIONS.match(affirmed) or negated):
            refused.update(doubted.intersection(find_addresses(affirmed)))
    if re.match(r"(?i)\W*(?:no|nope|stop|never)\b", text):
        refused |= doubted & named
    return frozenset(refused)
