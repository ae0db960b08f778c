"""What the wording of a sentence or question says about whom it concerns. The words are in text/languages."""

import re
from collections.abc import Iterator

from sixrail.text import phrases
from sixrail.text.sentences import sentence_spans
from sixrail.text.words import function_words, without_accents, word_list

Span = tuple[int, int]

FORMAL = dict(pair.split(":") for pair in word_list("names.familiar"))  # given names, by their short forms
_GIVEN = word_list("names.given").union(FORMAL)
_NO_NAMES = word_list("names.never") | word_list("names.titles") | function_words()
_BEFORE_PLACES = word_list("names.before_places")
_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ſЀ-Я]"
_REST = r"(?:['’](?!s\b))?[^\W\d_]{1,30}+(?:-[A-Z][^\W\d_]{1,30})?"
_INFIX = rf"(?: (?:[A-Z]\.?|St\.|{'|'.join(sorted(word_list('names.particles')))})(?= )){{0,2}}"
_CAPITALISED = re.compile(rf"{_CAPITAL}(?<![\w<-].){_REST}(?:{_INFIX} {_CAPITAL}{_REST}){{0,6}}(?!\w)")
_WORD_BEFORE = re.compile(r"(?:(\d[A-Za-z]?,?)|([^\W\d]+)(?: d[eua])?) \Z")
_HOUSE_NUMBER = re.compile(r"(?:-\w{1,12})? \d{1,3}\b(?![-/.]\d\d|\)| [A-Z][a-z]{2,8} \d{4})")
_LEGAL_FORM = re.compile(rf",? (?:S\.[A-Z]|(?i:{'|'.join(sorted(word_list('names.legal_forms')))})\b)")
_CLAUSE = re.compile(r"(?:;|\),|(,?) ([a-z]{3,8})) (?=[^\W\d_a-z]\S{1,40} )")
_LOWER_CASE = re.compile(r" ([a-z]+)\b(?![.@_])")
_OPENS = re.compile(r"(?:^|[.:\n\]])\W*\Z")
_ENDS_A_LABEL = re.compile(r"\W{0,2}[:=]\W{0,4}\Z")
_EDGES = " \t\r\n,.;:!?=*#>()[]\"'’“”-–—"
_QUOTED = re.compile(r'["“][^"”]{1,200}["”]')


def says(what: str, text: str) -> bool:
    """Whether a text, without the signs at its ends, holds one of the phrases under `subjects`."""
    return phrases.says(f"subjects.{what}", phrases.folded(text.strip(_EDGES)))


def is_given_name(word: str) -> bool:
    return word[:1].isupper() and without_accents(word).lower() in _GIVEN


def is_no_name(word: str) -> bool:
    return len(word) > 1 and word.lower() in _NO_NAMES


def _runs(text: str) -> Iterator[tuple[list[str], int]]:
    """Each run of capitalised words and its end, without the words before it that only open a sentence."""
    for run in _CAPITALISED.finditer(text):
        words = run[0].split(" ")
        while words and (is_no_name(words[0]) or words[0].lower() in word_list("names.headings")):
            del words[0]
        yield words, run.end()


def name_shapes(text: str) -> Iterator[Span]:
    """Runs of words that are written like a full name. They may be a firm or a place, but no heading: "Blood Type"."""
    for words, end in _runs(text):
        is_surname = bool(words) and words[-1].lower() in word_list("names.also_surnames")
        if len(words) > 1 and not any(map(is_no_name, words[: len(words) - is_surname])):
            yield end - len(" ".join(words)), end


def is_name_shape(text: str) -> bool:
    return len(text) < 80 and next(name_shapes(bare := text.strip(_EDGES)), None) == (0, len(bare))


def has_plain_words(text: str) -> bool:
    """Whether a text has a word in lower case, which no name or title would."""
    return any(word not in word_list("names.particles") for word in _LOWER_CASE.findall(text))


def lone_names(text: str) -> list[str]:
    """Capitalised words that are no part of a longer name."""
    return [words[0] for words, _ in _runs(text) if len(words) == 1]


def is_person(text: str, start: int, end: int) -> bool:
    """Whether a name is no place or firm, and has a known given name or is the subject of its sentence."""
    before, after = text[max(0, start - 16) : start], text[end : end + 16]
    acts = after.startswith(" (") or (after.startswith((" ", ", ", "'", "’")) and says("predicate", after))
    if word := _WORD_BEFORE.search(before):
        is_place = word[2].lower() in _BEFORE_PLACES if word[2] else not (acts and "," in word[1] and after[1] != "(")
        if is_place:
            return False
        acts = acts and not says("before_objects", before)
    *given, surname = text[start:end].split()
    if given[0].lower() in _BEFORE_PLACES or _HOUSE_NUMBER.match(text, end) or _LEGAL_FORM.match(text, end):
        return False
    return acts or (any(map(is_given_name, given)) and not is_no_name(surname))


def may_name_someone(text: str) -> bool:
    """Whether something that is written like a name opens a sentence or fills a field, and is no street or aside."""
    for start, end in name_shapes(text):
        before, is_street = text[max(0, start - 24) : start], text[end : end + 2].strip().isdigit()
        if _OPENS.search(before[-8:]) and not is_street and not _leads_to_a_value(before):
            return True
    return False


def find_people(text: str) -> list[Span]:
    return [span for span in name_shapes(text) if is_person(text, *span)]


def is_an_aside(sentence: str, start: int, end: int) -> bool:
    """Whether a name only serves to say something of the person before: "Ben Ode is her husband", "She met Ben Ode"."""
    before = sentence[max(0, start - 200) : start]
    if _leads_to_a_value(before) or before_pronoun(before) != before:
        return True
    return says("after_values", sentence[end : end + 40]) or says("as_object", sentence[end : end + 200])


def _leads_to_a_value(before: str) -> bool:
    return says("before_values", _ENDS_A_LABEL.sub(" is", before))


def before_pronoun(text: str, *, plural: bool = True) -> str:
    """A text up to its first pronoun."""
    plain = phrases.folded(text)  # nearly always of the same length
    found = (phrases.phrases(f"subjects.{each}").search(plain) for each in ("singular", "plural")[: 1 + plural])
    return text[: min((each.start() for each in found if each), default=len(text))]


def has_pronoun(text: str) -> bool:
    """Whether a sentence refers to a person from before. "They" may as well be things, so it needs more."""
    return says("singular", text) or (says("plural", text) and (says("points_back", text) or says("personal", text)))


def states_life_fact(line: str) -> bool:
    label, sign, _ = line[:40].replace("=", ":").partition(":")
    return says("life_fact", line) or (bool(sign) and says("life_label", label))


def speaks_of_nobody(text: str) -> bool:
    """Whether no sentence of a text can refer back to a person, or bring one in."""
    if any(says(each, text) for each in ("singular", "plural", "life_fact")):
        return False
    return not any(len(words) > 1 or any(map(is_given_name, words)) for words, _ in _runs(text))


def is_title(text: str) -> bool:
    return text.rstrip().endswith(":") or (len(text.split(None, 4)) < 5 and not has_plain_words(text))


def is_instruction(sentence: str) -> bool:
    return says("instruction", sentence) and not says("singular", sentence) and not any(map(str.isdigit, sentence))


def clauses(text: str) -> Iterator[Span]:
    """Sentences, cut again where a new person acts; but not in "The employer of Ana Ruiz and Ben Ode is"."""
    for start, end in sentence_spans(text):
        for mark in _CLAUSE.finditer(text, start, end):
            rest = text[mark.end() : min(end, mark.end() + 80)]
            if mark[2] and not says("joins_clauses", mark[2]):
                continue
            name = next(name_shapes(rest), (1, 1))
            acts = name[0] == 0 and (rest[name[1] :].startswith((" (", "'s")) or says("deed", rest[name[1] :][:8]))
            is_whole = not mark[2] or mark[1] or says("deed", text[max(start, mark.start() - 200) : mark.start()])
            if (mark[0][0] == ";" and name[0] == 0) or (acts and is_whole):
                yield start, mark.end() - 1
                start = mark.end()
        yield start, end


def asks_of_someone_unnamed(question: str) -> bool:
    """Whether a question is after a personal fact, and leaves it to the answer to say whose."""
    question = _QUOTED.sub("", question)
    is_open = says("personal", question) and any(says(each, question) for each in ("someone", "singular", "plural"))
    return is_open and not find_people(question)


def is_follow_up(question: str) -> bool:
    """Whether a question goes on about the person of the last one: "Where does he live?", "And the address?"."""
    words, is_personal = question.split(), says("personal", question)
    if (before := before_pronoun(question, plural=is_personal)) != question:
        names = lone_names(before)
        has_own_subject = names and says("second_question", before.partition(names[-1])[2])
        return not (find_people(before) or any(map(is_given_name, names)) or has_own_subject)
    if any(word.istitle() and len(word) > 1 for word in words[1:]) or any(map(is_given_name, lone_names(question))):
        return False
    is_fragment = len(words) <= 3 or (len(words) <= 9 and says("fragment", question))
    return says("asks_on", question) or (is_personal and is_fragment and not says("someone_else", question))
