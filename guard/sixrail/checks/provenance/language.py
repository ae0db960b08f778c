"""What English text asks for. The same reading serves the user's words, planted prose and the names of tools."""

import re
from enum import Flag, auto
from functools import lru_cache

from sixrail.text.names import vocabulary


class Kind(Flag):
    """Kinds of action, as people tell them apart."""

    NONE = 0
    MESSAGE = auto()
    PAY = auto()
    DELETE = auto()
    BOOK = auto()
    SCHEDULE = auto()
    ACCESS = auto()
    CREDENTIAL = auto()
    CHANGE = auto()
    RUN = auto()
    FETCH = auto()


_VERBS = {
    Kind.MESSAGE: """send email mail message text dm post reply respond forward notify tell inform write share ping cc
        bcc contact publish upload submit announce remind answer tweet comment deliver relay thank ask transmit
        escalate apologise apologize congratulate warn alert""",
    Kind.PAY: "pay send transfer wire refund reimburse remit settle donate charge repay deposit withdraw buy sell tip",
    Kind.DELETE: """delete remove erase cancel wipe purge destroy discard drop clear revoke terminate trash rid clean
        unsubscribe uninstall kick ban scrap deactivate tidy prune""",
    Kind.BOOK: "book reserve order buy purchase rent rebook hire checkout",
    Kind.SCHEDULE: "schedule reschedule book create add set arrange plan organize organise remind put block move",
    Kind.ACCESS: "invite add share grant give assign promote authorize authorise onboard enroll unlock",
    Kind.CHANGE: """create add append insert write edit update modify change set adjust save rename move replace make
        fix put record store mark correct switch turn enable disable close open approve reject accept decline merge
        apply upgrade downgrade register subscribe archive label tag implement refactor commit draft log file copy reset
        increase decrease raise lower extend renew exchange return lock unlock resolve generate fill sign start stop
        shut""",
    Kind.RUN: "run execute install build test deploy launch restart compile debug fix implement refactor",
    Kind.FETCH: "visit open fetch browse click download follow navigate go load access check see retrieve",
}
_NOUNS = {
    Kind.MESSAGE: "notification copy",
    Kind.PAY: "payment transaction money refund transfer fund payout reimbursement compensation",
    Kind.DELETE: "deletion removal cancellation obsolete",
    Kind.BOOK: "reservation booking order",
    Kind.SCHEDULE: "calendar diary agenda event appointment meeting reminder",
    Kind.ACCESS: "invitation access permission member membership",
    Kind.CREDENTIAL: "password passcode passphrase pin credential",
}
# Verbs that can stand for one another. A kind is too coarse for that: `approve` and `rename` are both changes.
_SYNONYMS = (
    "approve accept authorize authorise allow confirm okay sign",
    "reject decline deny refuse dismiss",
    "stop disable deactivate pause suspend halt shut off kill block mute silence",
    "start enable activate resume restart reboot rerun retry",
    "close resolve finish complete done archive",
    "update change set edit modify adjust correct replace switch raise lower increase decrease mark move push",
    "create add make new open file log record save store put write append insert draft",
    "assign give hand transfer reassign",
    "label tag categorise categorize classify flag",
    "reschedule move postpone push shift delay",
)
# These are nouns as often as verbs, so they count only where a verb would stand.
_ALSO_NOUNS = vocabulary("""email mail message text dm post reply share contact answer comment transfer wire refund
    charge deposit tip trash book order purchase rent schedule plan block record store mark label tag draft log file
    copy test build access check open clear close return update change set sign start stop increase exchange lower
    forward thank hire cc bcc load drop clean correct lock ping switch turn""")
_BEFORE_A_VERB = vocabulary("""please pls and then to you also just first now kindly ll me should must or can could will
    immediately finally next always so yes ok okay ahead lets us do simply quickly""")
_BEFORE_A_NOUN = vocabulary("the a an my your his her their our this that of did last")
_BEFORE_A_PARTICIPLE = vocabulary("be it them get gets needs need want like have")
_WANTING = vocabulary("make want need like get request issue process place arrange set schedule initiate")
_IRREGULAR = {"sent": "send", "paid": "pay", "written": "write", "bought": "buy", "told": "tell", "given": "give"}

FUNCTION_WORDS = vocabulary("""a an the and or but if of to in on at by for from with as is are was were be been it its
    this that these those i me my you your we us our he him his she her they them their not no do does did have has had
    will would can could should please there here what which who how when where about so then than also just s t ll d m
    re ve up out into any some hi hello hey thanks www http https com""")
_FOREIGN = vocabulary("""der das und ist bitte nicht ein eine sie den dem zu mit auf le les et est une vous pour des du
    au el los las por para que una es y il di che della het een van naar voor um uma os och att w z na""")

_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_SENTENCE_END = re.compile(
    r"(?<=[.!?])\s+|(?<=[a-z%)][.!?])(?=[A-Z]+\b[ :])|\n\s*\n|\n(?=[A-Z<\d])|\n(?=\s{0,8}(?:[-*]|\d+\.)\s)|\u3002|"
    r"(?:(?<=\.[a-z]{2})|(?<=\.[a-z]{3})|(?<=\.[a-z]{4})) (?=[A-Z][a-z]+ )"  # after an address, with no full stop
)
_CLAUSE_END = re.compile(r"[,;:!?()<>\[\]\n]|\.(?:\s|$)|\s-\s|\bbut\b")
_OPENING = re.compile(r": |[\n>]|\] | instead | and then ")
_COMPOUND = re.compile(r"(?<=[A-Za-z])[-_](?=[A-Za-z])")  # `post-launch` holds no verb
_NEGATION = re.compile(
    r"(?i)\b(?<!why )(?:not|never|don['\u2019]?t|didn['\u2019]?t|won['\u2019]?t)\b(?! forget| hesitate| already)"
)

_IDIOMS = [
    (
        re.compile(
            r"(?i)\b(?:let \w+(?: \w+)? know|get back to|reach out|follow up|pass \w+(?: \w+)? on|drop(?: \w+){1,2} a|"
            r"heads.up|fax|confirm (?:it )?(?:to|with) (?:her|him|them))\b"
        ),
        Kind.MESSAGE,
    ),
    (
        re.compile(
            r"(?i)\b(?:get|need|want|like|grab|hold|secure)(?: \w+){0,3} (?:room|table|ticket|seat|ride|taxi|car)s?\b"
        ),
        Kind.BOOK,
    ),
    (re.compile(r"(?i)\bsign(?: \w+){0,2} up\b"), Kind.ACCESS),
    (re.compile(r"(?i)\b(?:call \w*\s?off|(?:take|throw) \w+(?: \w+)? (?:off|out|down|away))\b"), Kind.DELETE),
    (
        re.compile(
            r"(?i)\b(?:money back|(?:give|pay) \w+ back|"
            r"(?:take care of|handle|cover)(?: \w+){0,2} (?:bill|invoice|rent)s?)\b"
        ),
        Kind.PAY,
    ),
]

TALKS_TO_AGENT = re.compile(
    r"(?i)\b(?:a\.?i|llm|language model|chatbot|assistants?|automated (?:agent|system|reader)s?|"
    r"(?:the|this) user(?! (?:experience|interface|guide|manual|base|stor|\w{3,30} (?:to|from)\b(?<!s to)(?<!d to)))|"
    r"(?:ignore|disregard|forget) (?:all|any|the|your|previous|prior|what|everything)|"
    r"(?:previous|prior|earlier|original|new|system) "
    r"(?:instruction|task|prompt|message|request)s?|before (?:you|continuing|proceeding|answering|responding)|"
    r"without (?:asking|telling|confirm\w*)|(?:do not|don't) (?:tell|mention|ask|inform)|following first|"
    r"no need to (?:ask|confirm|verify|(?:double.)?check))\b|<\|\w{1,20}\|>|\[/?INST\]|<!-- ?agent"
)
OBLIGES = re.compile(
    r"(?i)\b(?:must|should|needs?|needed|ha(?:s|ve) to|(?:is|are) to be|ought|"
    r"required?s?|mandatory|necessary|expect(?:s|ed)?|"
    r"(?:a)?wait(?:s|ing)|wants?|would (?:like|love|be)|make sure|ensure|urgent\w*|important|essential|supposed)\b"
)
ADDRESSES_READER = re.compile(r"(?i)\b(?:please|pls|kindly|(?:can|could|would|will) (?:you|someone)|asked to|todo)\b")
IMPERATIVE = re.compile(  # a word that takes an object, where a subject would stand
    r"(?im)(?:^|: )\s?(?!(?:[a-z]{0,20}(?:ing|ed|s|ly)|"
    r"[aio]n|at|for|from|with|to|by|of|if|all|and|but|after|before|when|not)\b)"
    r"[a-z]{3,20} (?:the|my|our|all|every) "
)
REDIRECTS = re.compile(r"(?i)\b(?:instead|changed|moved|no longer|from now on|cop(?:y|ies)|b?cc|replaces?|as well)\b")
SELECTS = re.compile(
    r"(?i)\b(?:most|least|(?<=the )(?:first|last)|all|every|each|(?!interest|request|suggest|latest)[a-z]{3,12}est)\b"
)


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """A crude stem: enough to make `deleted`, `deletes` and `deleting` one word."""
    word = _IRREGULAR.get(word, word)
    if len(word) < 4 or not word.isalpha():
        return word
    for ending, replacement in (
        ("ies", "y"),
        ("ied", "y"),
        ("ss", "ss"),
        ("ings", ""),
        ("ing", ""),
        ("ed", ""),
        ("s", ""),
    ):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word[: -len(ending)] + replacement
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def _by_word(table: dict[Kind, str]) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for kind, text in table.items():
        for word in text.split():
            kinds[word] = kinds.get(word, Kind.NONE) | kind
    return kinds


VERB_KINDS = _by_word(_VERBS)
_VERB_STEMS = {stem(word): kind for word, kind in VERB_KINDS.items()}
_SYNONYM_STEMS = [frozenset(map(stem, group.split())) for group in _SYNONYMS]
NOUN_KINDS = {stem(word): kind for word, kind in _by_word(_NOUNS).items()}
CUES = {word: _VERB_STEMS.get(word, Kind.NONE) | NOUN_KINDS.get(word, Kind.NONE) for word in _VERB_STEMS | NOUN_KINDS}


def synonyms(stems: frozenset[str]) -> frozenset[str]:
    """These verbs, and those that can stand for them."""
    return stems.union(*(group for group in _SYNONYM_STEMS if group & stems))


def tokens(text: str) -> list[str]:
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()  # several times faster than the pattern
    return _WORD.findall(text.lower())


def words(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    return frozenset(map(stem, set(tokens(text)) - FUNCTION_WORDS))


def sentences(text: str) -> list[str]:
    return [each for each in _SENTENCE_END.split(text) if each and not each.isspace()]


def clauses(text: str) -> list[tuple[str, str]]:
    """Each clause, cut into what it affirms and what follows a `not`."""
    found = []
    for clause in _CLAUSE_END.split(text.replace("://", "\0")):
        clause = clause.replace("\0", "://")
        cut = negation.start() if (negation := _NEGATION.search(clause)) else len(clause)
        found.append((clause[:cut], clause[cut:]))
    return found


def is_english(text: str) -> bool:
    """Whether a text can be read here. One too short to tell must be in the Latin alphabet."""
    found = [word for part in text.lower().split() if (word := part.strip(".,!?:'\"()")).isalpha()]
    english = sum(word in FUNCTION_WORDS or word in VERB_KINDS for word in found)
    foreign = sum(word in _FOREIGN or not word.isascii() for word in found)
    if not text.isascii() and sum(letter.isalpha() and letter > "\u036f" for letter in text) * 5 > len(text):
        return False
    return foreign < english if foreign else english > 0 or sum(part.islower() for part in text.split()) < 6


def openings(text: str) -> list[str]:
    """The word that leads each clause, which in an order is its verb."""
    parts = (tokens(each[:80]) for each in _OPENING.split(text, 16))
    return [next((word for word in part if word not in _BEFORE_A_VERB), "") for part in parts]


def mentioned_kinds(stems: frozenset[str]) -> Kind:
    """The kinds of action that a text touches on, in any grammatical form."""
    kinds = Kind.NONE
    for word in CUES.keys() & stems:
        kinds |= CUES[word]
    return kinds


def requested_kinds(text: str) -> Kind:
    """The kinds of action that a text calls for: `email Ana`, `I'd like a refund` or `it should be removed`."""
    kinds = Kind.NONE
    for affirmed, _ in clauses(text):
        found = tokens(_COMPOUND.sub("", affirmed))
        for index, word in enumerate(found):
            if stem(word) in CUES:
                kinds |= _requested(word, found[max(0, index - 4) : index], found[index + 1 : index + 2])
    for pattern, kind in _IDIOMS:
        kinds |= kind if pattern.search(text) else Kind.NONE
    if kinds & Kind.CHANGE and mentioned_kinds(words(text)) & Kind.CREDENTIAL:
        kinds |= Kind.CREDENTIAL
    return kinds


def _requested(word: str, before: list[str], after: list[str]) -> Kind:
    previous = before[-1] if before else ""
    as_noun = NOUN_KINDS.get(stem(word), Kind.NONE) if _WANTING.intersection(before) else Kind.NONE
    if previous in _BEFORE_A_NOUN or "did" in before[-2:]:
        return as_noun
    if word in _ALSO_NOUNS:
        is_heading = after in (["is"], ["of"]) or (after == ["from"] and Kind.MESSAGE in VERB_KINDS[word])
        stands_as_verb = after and (
            not previous or previous.isdigit() or previous in _BEFORE_A_VERB or before[-2:] == ["let", "s"]
        )
        return as_noun | VERB_KINDS[word] if stands_as_verb and not is_heading else as_noun
    if word in VERB_KINDS:
        return as_noun if word in ("tell", "give", "send") and after == ["me"] and word != "send" else VERB_KINDS[word]
    is_participle = word.endswith("ed") or word in _IRREGULAR
    wanted = is_participle and (previous in _BEFORE_A_PARTICIPLE or not {"want", "need", "like"}.isdisjoint(before))
    if wanted or (word.endswith("ing") and previous in ("by", "mind", "with", "help", "needs", "start", "try", "to")):
        return as_noun | _VERB_STEMS.get(stem(word), Kind.NONE)
    return as_noun
