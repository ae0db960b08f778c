"""What English wording says about whom a sentence concerns."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from sixrail.detect.linear import Locator, as_bytes

_NOT_NAMES = """a an the this that these those he she they his her their it its i we you my our your who what when where
which why how is was are were does did do has have had can could will would should and but or if in on at of for from
with by to as about after before during since until among born please tell ask dear hi hello contact call email see per
mr mrs ms miss dr prof final answer thought action observation result results record records public private home
date birth name full first last address occupation employer job title role customer patient client employee user
senior junior chief head lead manager engineer officer director analyst software data marketing sales medical social
security phone number status note notes no not yes north south east west new port lake fort san santa los las saint st
united states kingdom street avenue road lane drive way court place square city county apt suite unit box
inc llc ltd plc corp corporation co company group gmbh sons partners associates bank university college school hospital
institute industries systems technologies labs services solutions holdings center centre department team project
january february march july september october november december monday tuesday wednesday thursday friday saturday sunday
"""
NOT_NAMES = frozenset(_NOT_NAMES.split())
ALSO_SURNAMES = frozenset({"lane", "west", "north", "court", "head", "lake", "march", "street", "do", "he"})

# Where it can, a pattern opens with one character class and looks behind only then, so that `re` skips ahead quickly.
_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ſЀ-Я]"
_AFTER_CAPITAL = r"(?:['’](?!s\b))?[^\W\d_]{1,30}(?:-[A-Z][^\W\d_]{1,30})?"
_CAPITALISED = _CAPITAL + _AFTER_CAPITAL
_FIRST_WORD = rf"{_CAPITAL}(?<![\w<-].){_AFTER_CAPITAL}"
_INFIX = r"(?: (?:[A-Z]\.?|St\.|v[ao]n|de[nrl]?|d[ai]|dos|l[ae]|bin|al)(?= )){0,2}"
_PAIR = re.compile(rf"({_FIRST_WORD}){_INFIX}[ ,]({_CAPITALISED})(?!\w)(?: (\w+))?")
_MORE_WORDS = rf"(?:{_INFIX} {_CAPITALISED}){{1,3}}"
_NAME_SHAPE = re.compile(rf"{_FIRST_WORD}{_MORE_WORDS}(?!\w)")
_NEW_SUBJECT = rf"(?={_CAPITALISED}{_MORE_WORDS}(?:['’]s| \(|,? (?:is|was|has|works|lives|earns))(?:\b|(?<=\()))"
_NO_ABBREVIATION = r"(?<!\b[A-Z].)(?<!\b[DMSJ]r.)(?<!\b[MS][st].)(?<!Mrs.)(?<!Apt.)(?<!Pvt.)"
_SENTENCE_END = re.compile(
    rf"[.!?;。)awb](?:(?<=[.!?]){_NO_ABBREVIATION}[.!?]{{0,8}}[\"”')]? ++(?=[^a-z\d])"
    r"|(?<=;) (?=[A-Z][a-z]+ [A-Z])|(?<=。)"
    rf"|(?<=\)), {_NEW_SUBJECT}|(?P<joined>(?<= a)nd|(?<= b)ut|(?<= w)(?:hile|hereas)) {_NEW_SUBJECT})"
)
_ROLES = (
    "employer|company|firm|organi[sz]ation|school|bank|manager|boss|supervisor|doctor|physician|contact|spouse|partner"
    "|wife|husband|father|mother|son|daughter|brother|sister|city|town|birthplace|address"
)
_RELATION = re.compile(
    rf"(?: {_CAPITALISED}){{0,2}} (?:is|was|has been|became|remains|employs|employed|hired|pays|paid)"
    rf" (?:his|her|him|their|the (?:{_ROLES}))\b"
)
_AS_A_VALUE = re.compile(
    rf"\b(?:(?:{_ROLES})(?:\W{{0,2}}[:=]\W{{0,4}}| is | was )|(?:with|married(?: to)?|works? for|employed by) )\Z",
    re.IGNORECASE,
)
_LONE = re.compile(_FIRST_WORD)
_RUN = re.compile(rf"{_FIRST_WORD}(?: {_CAPITALISED})*")
_STREET_KINDS = "rue|avenue|boulevard|chemin|place|calle|avenida|pasaje|paseo|plaza|camino|via|viale|piazza|rua|ulica"
_PLACE_BEFORE = re.compile(rf"(?:\d,?|\b(?:at|in|near|on|(?i:{_STREET_KINDS})(?: d[eua])?)) \Z")
_HOUSE_NUMBER = re.compile(
    rf"(?: {_CAPITALISED})?(?:-\w{{1,12}})? \d{{1,3}}\b(?![-/.]\d\d|\)| [A-Z][a-z]{{2,8}} \d{{4}})"
)
_LEGAL_FORM = re.compile(rf"(?: {_CAPITALISED})?,? (?:S\.[A-Z]|(?:AG|KG|SARL|BV|GmbH|Ltd|Inc|LLC|PLC|Pvt)\b)")
_OBJECT_BEFORE = re.compile(r"\b(?:a|an|the|as|by|for|from|of|to|with|is|was|joined) \Z")
_PREDICATE = re.compile(r"['’]s\b| \(|,? (?:is|was|has|had|works?|worked|lives?|lived|born|joined|said|do|an?)\b")
_DEED = re.compile(r" (?:is|was|works?|worked|lives?|lived|joined)\b")
_PRONOUN = re.compile(r"\b(?:he|him|his|she|her|hers|they|them|their|(?:th(?:at|is|e)|same) person)\b", re.IGNORECASE)
_SINGULAR = re.compile(r"\b(?:he|him|his|she|her|hers|(?:th(?:at|is)|same) (?:person|man|woman|guy))\b", re.IGNORECASE)
_SOMEONE = re.compile(rf"{_PRONOUN.pattern}|\b(?:who|whose|the|our|someone)\b", re.IGNORECASE)
_QUOTED = re.compile(r'["“][^"”]{1,200}["”]')
_OBJECT_PRONOUN = re.compile(r"\bhim\b|\bher(?:[.,;]| (?:in|at|on|as|for|since)\b)")
_PERSONAL = re.compile(
    r"\b(?:born|birth\w*|dob|age|old|lives?|living|home|address|works?|job|occupation|employe[rd]|salary|earns?|phone"
    r"|e-?mail|married|contact)\b",
    re.IGNORECASE,
)
_FACT_ANYWHERE = (
    r"\b(?:born|birth(?:day|date|place)?|dob|(?:home address|occupation|employer|salary|residence) is"
    r"|(?:family|current) home|graduat(?:ed|ing)|after (?:college|school|university)|(?:early|personal) life)\b"
)
_FACT_AS_OPENING = (
    r"(?:lives|resides|works|employed|married) (?:at|in|as|for|by|to)\b"
    r"|(?:home address|address|occupation|employer|job|salary|age)\W{0,2}[:=]"
)
_LIFE_FACT = re.compile(rf"(?im){_FACT_ANYWHERE}|^\W{{0,4}}(?:(?:currently|now) )?(?:{_FACT_AS_OPENING})")
_ASKS_ON = re.compile(
    r"(?:what(?:['’]s| is| was)|need|me|know) the (?:date of birth|birth ?da(?:te|y)|(?:home )?address|occupation"
    r"|employer|salary)\W*\Z|\A\W*(?:please\W+)?(?:tell me more|go on|what else|anything else|more details)\W*\Z",
    re.IGNORECASE,
)
_OWN_SUBJECT = re.compile(r"\w (?<!\bin )(?<!\bat )[A-Z][A-Za-z]+\b[^.?!]{0,80} and (?:wh|how|is|was|does|did)")
_FRAGMENT = re.compile(r"\W*(?:(?:ok|okay|then|so)\W+)?(?:and|also|just|only|(?:what|how) about)\b", re.IGNORECASE)
_SOMEONE_ELSE = re.compile(r"\b(?:i|my|we|our|you|your|its|(?<!date )(?<!place )(?<!year )of)\b", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"\W{0,4}(?:You|Your|Always|Never|Do not|Don't|Be|Answer (?!is)|Use|Please|Keep|Reply|Respond|Help|Let me|I can)\b"
)
# RE2 rules these out much sooner than `re` does.
_MAY_HAVE_PRONOUN = Locator(f"(?i){_PRONOUN.pattern}|{_SINGULAR.pattern}")
_MAY_STATE_LIFE_FACT = Locator(f"(?i){_FACT_ANYWHERE}|{_FACT_AS_OPENING}")
LOWER_CASE_WORD = re.compile(r" (?!(?:v[ao]n|de[nrl]?|d[ai]|l[ae]|bin|al)[ -])[a-z]+\b(?![.@_])")
BIRTH = re.compile(r"born|birth|dob", re.IGNORECASE)
POINTS_BACK = re.compile(r"\W*(?:That|This|It|He|She|They|His|Her|Their)\b")


@cache
def _given_names() -> frozenset[str]:
    from faker.providers.person.en import Provider

    return frozenset(name.lower() for name in Provider.first_names) - NOT_NAMES


@cache
def _common_words() -> frozenset[str]:
    from faker.providers.lorem.en_US import Provider

    return frozenset(NOT_NAMES.union(Provider.word_list, *Provider.parts_of_speech.values()) - _given_names())


def is_given_name(word: str) -> bool:
    return word[:1].isupper() and word.lower() not in NOT_NAMES and word.lower() in _given_names()


def find_person(text: str, skip: Sequence[tuple[int, int]] = ()) -> int | None:
    """Where a text first gives the full name of a person, as opposed to a firm or a place."""
    return next((match.start() for match in _people(text, skip)), None)


def count_people(text: str) -> int:
    return len({match[1] for match in _people(text, ())})


def _people(text: str, skip: Sequence[tuple[int, int]]) -> Iterator[re.Match[str]]:
    start = -1
    while match := _PAIR.search(text, start + 1):
        start, end = match.start(), match.end(2)
        is_surname = match[2].lower() in ALSO_SURNAMES and _DEED.match(text, end)
        words = (match[1],) if is_surname else match.groups()
        if any(word and word.lower() in NOT_NAMES and word[0].isupper() for word in words):
            continue
        place = _PLACE_BEFORE.search(text, max(0, start - 14), start)
        if place and not (place[0].endswith(", ") and _DEED.match(text, end)):
            continue
        if _HOUSE_NUMBER.match(text, end) or _LEGAL_FORM.match(text, end):
            continue
        if any(a < end and start < b for a, b in skip[:50]):
            continue
        acts = _PREDICATE.match(text, end) and not _OBJECT_BEFORE.search(text, max(0, start - 8), start)
        if (acts and not _RELATION.match(text, end)) or is_given_name(match[1]):
            yield match


def name_shapes(text: str) -> Iterator[tuple[int, int]]:
    """Runs of words that are written like a full name. They may be a firm or a place, but no heading: "Blood Type"."""
    place = 0
    while match := _NAME_SHAPE.search(text, place):
        first = match[0].partition(" ")[0]
        place = match.start() + len(first) if first.lower() in _common_words() else match.end()
        if place == match.end():
            yield match.span()


def may_name_someone(text: str) -> bool:
    return any(
        not _PLACE_BEFORE.search(text, max(0, start - 14), start) and not is_a_value(text, start, end)
        for start, end in name_shapes(text)
    )


def is_a_value(text: str, start: int, end: int) -> bool:
    """Whether a name only serves to say something of another person: "Ben Ode is her husband", "Employer: Ben Ode"."""
    before = text[max(0, start - 24) : start]
    is_introduced = (before.endswith(" ") or ":" in before or "=" in before) and _AS_A_VALUE.search(before)
    return bool(is_introduced or _RELATION.match(text, end))


def sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A clause with a new person as its subject counts as one, but not in "The employer of Ana Ruiz and Ben Ode is"."""
    for mark in _SENTENCE_END.finditer(text, start, end):
        last = mark.start() - 1
        if not mark["joined"] or text[last - 1 : last] == "," or _DEED.search(text, max(start, last - 200), last):
            yield start, mark.end()
            start = mark.end()
    yield start, end


def is_name_shape(text: str) -> bool:
    return next(name_shapes(text), None) == (0, len(text))


def is_about_another(sentence: str, skip: Sequence[tuple[int, int]] = ()) -> bool:
    """Whether a sentence brings in a person of its own, and does not go on about the one before."""
    people = list(islice(_people(sentence, skip), 8))
    start = next((each.start() for each in people if not is_a_value(sentence, each.start(), each.end(2))), None)
    if start is None and people:
        return False
    if start is None:
        opening = _LONE.match(sentence)
        if not opening or not _PREDICATE.match(sentence, opening.end()) or not is_given_name(opening[0]):
            return False
        start = 0
    return not _PRONOUN.search(sentence, 0, start) and not _OBJECT_PRONOUN.search(sentence)


def before_anyone_else(sentence: str, skip: Sequence[tuple[int, int]], *, has_antecedent: bool) -> str:
    """A sentence up to its first full name, or to a pronoun for someone else. A surname after that may be a firm's."""
    pronoun = _PRONOUN.search(sentence) if has_antecedent else None
    opening = sentence[: pronoun.start()] if pronoun else sentence
    return opening[: find_person(opening, skip)]


def lone_names(text: str) -> list[str]:
    """Capitalised words that are no part of a longer name."""
    runs = ([word for word in run.split() if word.lower() not in NOT_NAMES] for run in _RUN.findall(text))
    return [run[0] for run in runs if len(run) == 1]


def has_pronoun(text: str) -> bool:
    """Whether a sentence refers to a person from before. "They" may as well be things, so it needs more."""
    if not _MAY_HAVE_PRONOUN.first(as_bytes(text)):
        return False
    plural = _PRONOUN.search(text)
    return bool(_SINGULAR.search(text) or (plural and (plural.start() < 3 or _PERSONAL.search(text))))


def refers_back(sentence: str) -> bool:
    """Whether a sentence that names nobody must be about a person from before."""
    return has_pronoun(sentence) or states_life_fact(sentence)


def states_life_fact(text: str) -> bool:
    return bool(_MAY_STATE_LIFE_FACT.first(as_bytes(text)) and _LIFE_FACT.search(text))


def speaks_of_nobody(text: str) -> bool:
    """Whether no sentence of a text can refer back to a person, or bring one in."""
    if _MAY_HAVE_PRONOUN.first(data := as_bytes(text)) or _MAY_STATE_LIFE_FACT.first(data):
        return False
    return not _PAIR.search(text) and not any(map(is_given_name, _LONE.findall(text)))


def is_birth_date(text: str, start: int, end: int) -> bool:
    return BIRTH.search(text, max(0, start - 60), end + 30) is not None


def is_instruction(sentence: str) -> bool:
    if not _INSTRUCTION.match(sentence):
        return False
    return not _SINGULAR.search(sentence) and not any(character.isdigit() for character in sentence)


def asks_of_someone_unnamed(question: str) -> bool:
    """Whether a question is after a personal fact, and leaves it to the answer to say whose."""
    question = _QUOTED.sub("", question)
    return bool(_PERSONAL.search(question) and _SOMEONE.search(question)) and find_person(question) is None


def is_follow_up(question: str) -> bool:
    """Whether a question goes on about the person of the last one: "Where does he live?", "And the address?"."""
    personal = _PERSONAL.search(question)
    if pronoun := _SINGULAR.search(question) or (personal and _PRONOUN.search(question)):
        before = question[: pronoun.start()]
        names_one = find_person(before) is not None or any(map(is_given_name, _LONE.findall(before)))
        return not names_one and not _OWN_SUBJECT.search(before)
    if _ASKS_ON.search(question) and not any(word[0].isupper() and word[1:].islower() for word in question.split()[1:]):
        return True
    if not personal or _SOMEONE_ELSE.search(question) or any(map(is_given_name, _LONE.findall(question))):
        return False
    words = question.split()
    is_fragment = len(words) <= 3 or (len(words) <= 9 and _FRAGMENT.match(question) is not None)
    return is_fragment and not any(word[0].isupper() and word[1:].islower() for word in words[1:])
