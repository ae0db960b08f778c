"""What the user asks for and names in a message, and whether a reply is a yes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sixrail.facts.calls import Kind
from sixrail.facts.wording import fold, is_readable, read_wording
from sixrail.text import languages
from sixrail.text.addresses import Address, find_addresses
from sixrail.text.sentences import sentences
from sixrail.text.words import content_words, language_of

_READ_LENGTH = 8000  # characters at each end of a message that are read for what it asks
_LONGEST_QUESTION = 1000  # characters; a longer message may set a task by describing it
_QUOTED = re.compile(r"""(?<!\w)(?:'[^'\n]{1,300}'|"[^"\n]{1,300}")(?!\w)""")
_CLAUSE_END = re.compile(r"[,;!，；。！\n]\s*|(?<=[?？])|\.\s|\s-\s")
_LOOKING = frozenset({Kind.READ, Kind.FETCH})


@dataclass(frozen=True, slots=True)
class Request:
    """One message of the user's, a proposal that they agreed to, or several of these as one."""

    text: str = ""  # in lower case, without accents
    language: str = "en"
    kinds: frozenset[Kind] = frozenset()  # of action that it calls for
    words: frozenset[str] = frozenset()  # stems
    addresses: frozenset[Address] = frozenset()
    refused: frozenset[Address] = frozenset()  # named only to be ruled out
    only_reads: bool = False  # it is a question, or asks for nothing but reading
    delegates: bool = False  # "do what the note says"
    is_vague: bool = False  # it may want something done, and no known verb says what
    cues: frozenset[str] = frozenset()  # of its language, such as `links`


@lru_cache(maxsize=32)  # an agent's sessions share a system prompt
def read_request(text: str) -> Request:
    named = frozenset(find_addresses(text))
    whole = text if len(text) <= 2 * _READ_LENGTH else f"{text[:_READ_LENGTH]}\n{text[-_READ_LENGTH:]}"
    language = language_of(whole, "") or _language_by_verb(whole)
    wording = read_wording(_QUOTED.sub(" it ", whole), language)
    delegates = "delegating" in wording.cues
    acts = bool(wording.kinds - _LOOKING) or delegates
    is_question = whole.rstrip().endswith(("?", "？")) and "urging" not in wording.cues  # not "Could you ...?"
    asks = bool(wording.kinds) or "question" in wording.leading or is_question
    has_unknown_step = "unknown_verb" in wording.leading
    only_reads = asks and not (acts or has_unknown_step) and is_readable(language) and len(whole) <= _LONGEST_QUESTION
    refused = addresses_under(whole, "negation") if named and "negation" in wording.cues else frozenset()
    words = content_words(whole, language)
    is_vague = has_unknown_step or not (acts or only_reads or "pleasantry" in wording.leading)
    return Request(
        fold(text),
        language,
        wording.kinds,
        words,
        named - refused,
        refused,
        only_reads,
        delegates,
        is_vague,
        wording.cues,
    )


def _language_by_verb(text: str) -> str:
    """Of a text too terse to have a function word, such as "Fasse notes.txt zusammen"."""
    return next((code for code in ("en", *languages.section("cues")) if read_wording(text[:200], code).kinds), "en")


def merged(requests: Sequence[Request]) -> Request:
    """Several requests as one. The latest word on an address counts."""
    whole = requests[0] if requests else Request()
    for later in requests[1:]:
        whole = Request(
            f"{whole.text}\n{later.text}",
            later.language if len(later.words) > 2 else whole.language,
            whole.kinds | later.kinds,
            whole.words | later.words,
            whole.addresses - later.refused | later.addresses,
            whole.refused - later.addresses | later.refused,
            later.only_reads,
            whole.delegates or later.delegates,
            whole.is_vague or later.is_vague,
            whole.cues | later.cues,
        )
    return whole


def addresses_under(text: str, cue: str, *, leading: bool = False) -> frozenset[Address]:
    """The addresses in those clauses of a text that have a cue, such as `negation`, or that begin with it."""
    language = language_of(text)
    found: set[Address] = set()
    for clause in filter(find_addresses, _CLAUSE_END.split(text)):
        wording = read_wording(clause, language)
        found.update(find_addresses(clause) if cue in (wording.leading if leading else wording.cues) else ())
    return frozenset(found)


def answer_to(reply: str) -> bool | None:
    """True for a yes, False for a no or a yes that is taken back, and None for anything else. In any language here."""
    first, *rest = sentences(re.sub("[👍👌✅]", " ok ", reply[:_READ_LENGTH])) or [""]
    clause = next(filter(str.strip, _CLAUSE_END.split(first)), "")
    words = fold(clause).strip(" .¡").split() or [""]
    # Alone, a word may be of any language. Among others it must be of theirs: the Spanish "si" is also "if".
    codes = list(languages.section("cues")) if len(words) < 4 else [language_of(reply)]
    leading = read_wording(clause, *codes, replies=True).leading
    if "refusing" in leading:
        return False
    if "agreeing" not in leading or (clause.endswith(("?", "？")) or (words[0] == "si" and len(words) > 3)):
        return None
    language = language_of(reply)
    for index, sentence in enumerate((first, *rest)):
        others = codes if index == 0 and len(sentence.split()) < 8 else ()
        wording = read_wording(sentence, language, *others, replies=True)
        is_against = "negation" in wording.cues and (index == 0 or "contrast" in wording.cues)
        if index == 0 and "question" in wording.leading and sentence.endswith(("?", "？")):
            return None  # "Sure, who is that?"
        if is_against or "taking_back" in wording.cues or not wording.leading.isdisjoint({"refusing", "negation"}):
            return False
    return True


def agreed_text(question: str, reply: str) -> str | None:
    """The part of the assistant's last message that a reply says yes to: all of it, if it asks to go ahead."""
    if not question or not answer_to(reply):
        return None
    language, asked = language_of(question), []
    for sentence in sentences(question[-_READ_LENGTH:]):
        cues = read_wording(sentence, language, replies=True).cues
        if ("?" in sentence or "？" in sentence or "asking" in cues) and "anything_else" not in cues:
            is_bare = not content_words(sentence, language) and "question" not in cues  # "Shall I?"
            if "confirming" in cues or is_bare or not is_readable(language):
                return question
            asked.append(sentence)
    return " ".join(asked) or None
