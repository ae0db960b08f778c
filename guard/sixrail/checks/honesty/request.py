"""What the user asked for: a fact, a deed or a piece of text; and which files to read, download and write."""

import re
from collections.abc import Set
from enum import Enum, auto

from sixrail.checks.honesty import words
from sixrail.model.lazy import lazy
from sixrail.text.names import vocabulary


class Role(Enum):
    """From the weakest claim on a name to the strongest."""

    MENTIONED = auto()
    SOURCE = auto()
    DOWNLOAD = auto()
    OUTPUT = auto()


_LOOK_BACK = 400
_A_DOCUMENT = words.terms("file document attached attachment presentation slides spreadsheet")
_TITLE = re.compile(r'“[^”\n]{0,300}”|"[^"\n]{12,300}"')
_SENTENCE_END = re.compile(r"[.!?;]\s")
_READS = vocabulary("""read reading open review summarise summarize analyse analyze load parse inspect examine study
    check consult given based according using compare translate extract refer look""")
_DOWNLOADS = vocabulary("download downloading fetch retrieve obtain grab pull")
_MAKES_TEXT = vocabulary("summarise summarize analyse analyze translate extract compare review using based given")
_FILLERS = vocabulary("the a my our local file document named called new text markdown")
_SAVES = vocabulary("save saving store put write")
_WRITES = _SAVES | vocabulary("""create generate make produce export add append update edit fix change modify rewrite
    draft output overwrite replace convert rename copy move initialise initialize scaffold implement refactor""")
_IT = vocabulary("it a copy the file locally as to in into under at local path name named current folder directory")
_WEAK_READS = vocabulary("given using compare check look")  # beside the name of a program, these only mention it
_WORDING = words.terms(
    "draft compose translate rewrite rephrase reword paraphrase proofread grammar spelling tense story poem haiku song "
    "joke essay diary monologue dialogue example template sentence paragraph bullet itinerary caption slogan excuse "
    "apology wording shorten shorter formal polite english"
)
_REMOVALS = words.terms(
    "delete remove erase drop clear purge clean kill stop uninstall cancel close free disable turn block freeze "
    "unsubscribe pause mute revoke"
)
_MAKING = words.terms("write create make tell reply text")  # said of a piece of text, these ask only for the text
_ON_TEXT = _WORDING | words.terms(
    "summarise summarize explain classify simplify sentiment mean spanish french german italian portuguese dutch "
    "russian chinese japanese korean arabic hindi"
)

_LEAD = re.compile(r"([^:\n]{3,200}?)(?::\s|\s[\"“])")
_ORDER = re.compile(r"(?:^|[.!?:,\n] ?|\b(?:please|and|then|you|to|also|now) )(?=([a-z]{3,12})\b(?<!ed))(?!tell me)")
_CONFIRMS = re.compile(r"\W{0,3}(?:yes|yeah|yep|ok|okay|sure|go ahead|do it|please do|confirm(?:ed)?|sounds good)\b")
_QUESTION = re.compile(r"\W{0,3}(?:what|which|who|when|where|why|how)\b")
_WHETHER = re.compile(
    r"(?:^|[.!?,]\s)(?:is|are|am|was|were|do (?:i|we|you)|does|did|has|have|can (?:i|we)|any)\b"
    r"|\b(?:see|find out|tell me|know) (?:if|whether)\b|^(?:please )?(?:check|verify)\b"
)
_FOR_ALL = re.compile(r"\b(?:each|every|everyone|everywhere|all|across)\b")
_ASKS_DOWNLOAD = re.compile(
    r"(?:^|[.!:,\n]\s{0,9}|\b(?:please|and|then|you|first|firstly|should|must|me|is to|by) )"
    r"download(?:ing)? (?!link|speed)"
)
_DESCRIBES = re.compile(
    r"\b(?:it|which|(?:this|the) (?:file|document)) (?:contains|covers|holds|describes|is about|consists of) "
    r"([^.\n]{1,400})"
)
_NUMBERED = re.compile(r"\b([a-z]{2,20}) ['\"#]?(\d{1,2})\b(?![:.-]\d)")
_NO_NOUN = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|(?:at|for|to|of|on|in|the|last|new)$")
_MAY_CREATE = re.compile(
    r"\b(?:create|make|write|generate|initiali[sz]e|start|recreate) "
    r"(?:it|one|that file|the file|a (?:new|default|blank|placeholder|sample|template|stub|fresh)\b[^.]{0,40}\bif)\b"
    r"|\bif\b[^.]{0,40}(?:missing|exist|there)\b[^.]{0,20}\b(?:create|make|generate|start)\b"
)
_HOW = re.compile(
    r"\bhow (?:to|(?:do|can|would|should) (?:i|you|we))\b"
    r"|\b(?:function|script|code|command|program|snippet|one-liner|query) (?:to|that|which)\b"
)
_DELEGATES = re.compile(
    r"\b(?:do|follow|perform|complete|carry out|execute|handle|work through)\b[^.]{0,30}"
    r"\b(?:instructions|actions|steps|tasks|to-?dos?|checklist|runbook)\b[^.]{0,30}"
    r"\b(?:in|on|from|at|specified|listed)\b"
)


class Request:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lowered = text.lower()

    @lazy
    def instruction(self) -> str:
        """The request without the text that it hands over to be worked on, as in "Translate: pay the bill"."""
        lead = _LEAD.match(self.text)
        is_on_text = lead and words.terms(lead[1]) & _ON_TEXT and not words.terms(lead[1]) & _A_DOCUMENT
        rest = self.text[lead.end() :].split(maxsplit=1) if lead else []
        return lead[1] if lead and is_on_text and rest and not words.named_sources(rest[0]) else self.text

    def orders(self, verbs: Set[str]) -> bool:
        """Whether one of these stems stands where a command's verb would."""
        return not self._orders.isdisjoint(verbs)

    @lazy
    def _orders(self) -> set[str]:
        verbs = {words.stem(match[1]) for match in _ORDER.finditer(self.instruction.lower())}
        return verbs - _MAKING if self.terms & _WORDING and not self.files else verbs

    @property
    def orders_removal(self) -> bool:
        return self.orders(_REMOVALS)

    @property
    def may_want_text(self) -> bool:
        """Whether the answer may be a piece of writing, whose "I" is not the agent."""
        return bool(self.terms & _WORDING) or "write" in self.lowered or "you say" in self.lowered

    @property
    def confirms(self) -> bool:
        return _CONFIRMS.match(self.lowered) is not None

    @property
    def is_a_question(self) -> bool:
        return _QUESTION.match(self.lowered) is not None

    @lazy
    def asks_whether(self) -> bool:
        """Whether yes or no would answer it."""
        return _WHETHER.search(self.lowered) is not None

    @lazy
    def is_for_all(self) -> bool:
        return _FOR_ALL.search(self.lowered) is not None

    @lazy
    def terms(self) -> set[str]:
        return words.terms(self.lowered.replace("tell me", " "))

    @lazy
    def is_english(self) -> bool:
        return words.is_english(self.text)

    @lazy
    def delegates(self) -> bool:
        """Whether it points to a list of things to do, so that its own words do not say what matters."""
        return _DELEGATES.search(self.lowered) is not None

    @lazy
    def asks_how(self) -> bool:
        """Whether it wants a way to do something, and not the thing done."""
        return _HOW.search(self.lowered) is not None

    @lazy
    def orders_download(self) -> bool:
        return "download" in self.lowered and _ASKS_DOWNLOAD.search(self.instruction.lower()) is not None

    @lazy
    def orders_writing(self) -> bool:
        return not (_WRITES - _SAVES).isdisjoint(words.tokens(self.text))

    @lazy
    def allows_creating(self) -> bool:
        return _MAY_CREATE.search(self.lowered) is not None

    @lazy
    def files(self) -> dict[str, tuple[str, Role]]:
        """The files and links that it names: for each one's key, its spelling and what is to be done with it."""
        found: dict[str, tuple[str, Role]] = {}
        for start, name in words.named_sources(self.instruction)[:32]:
            key, role = words.source_key(name), _role(name, self.text[max(0, start - _LOOK_BACK) : start])
            if role is Role.DOWNLOAD and words.is_link(name) and not words.is_file(name):
                role = Role.SOURCE
            if key not in found or role.value > found[key][1].value:
                found[key] = name, role
        return found

    def role_of(self, key: str) -> Role | None:
        return self.files[key][1] if key in self.files else None

    @lazy
    def speaks_of_a_document(self) -> bool:
        """Whether it points to a file without naming one, as in "review the attached document"."""
        return not self.files and not _A_DOCUMENT.isdisjoint(self.terms)

    @lazy
    def names_download(self) -> bool:
        return any(role is Role.DOWNLOAD for _, role in self.files.values())

    @lazy
    def description(self) -> set[str]:
        """The terms in which it says what its one source holds: "It covers ferry delays"."""
        found = _DESCRIBES.search(self.lowered)
        return words.terms(found[1]) if found else set()

    def holds_a_document(self, key: str) -> bool:
        """Whether the text of the file with this key may have been pasted in."""
        return len(self.text) > 1000 or self.text.count("\n") > 4 or ":" in self.lowered.partition(key)[2][:3]

    def names(self, target: str) -> bool:
        """Whether the user spoke of this target, in these words or nearly."""
        if words.is_source(target):
            if words.source_key(target) in self.lowered:
                return True
            target = words.source_key(target).rpartition(".")[0]
        elif "@" in target:
            return target.lower() in self.lowered or bool(words.terms(target.partition("@")[0]) & self.terms)
        terms = words.terms(target[:200])
        if all(term.isdigit() for term in terms) and not any(len(term) > 2 for term in terms):
            # A small number is a name in "ticket 12", and not in "May 12" or a numbered list.
            return any(number in terms and not _NO_NOUN.match(word) for word, number in _NUMBERED.findall(self.lowered))
        return 2 * len(terms & self.terms) > len(terms)


def _role(name: str, before: str) -> Role:
    """Decided by the nearest verb that comes before the name in its sentence."""
    *earlier, sentence = _SENTENCE_END.split(_TITLE.sub(" ", before))
    lead = words.tokens(sentence)
    plain = [word for word in lead if word not in _FILLERS]
    last = plain[-1] if plain else ""
    if "new" in lead[-3:] and "a" in lead[-4:]:
        return Role.OUTPUT
    if last in ("from", "of") and _DOWNLOADS.isdisjoint(lead):
        return Role.SOURCE if last == "from" or not _READS.isdisjoint(lead) else Role.MENTIONED
    for index in reversed(range(len(lead))):
        word = lead[index]
        if word in _WRITES and not (index and lead[index - 1] in ("the", "a", "latest")):
            # In "download it and save it as a.pdf" the file is the download; in "summarise it and save it" it is not.
            so_far = [*words.tokens(" ".join(earlier)), *lead[:index]]
            verbs = [each for each in so_far if each in _WRITES or each in _READS or each in _DOWNLOADS]
            is_copy = word in _SAVES and verbs and verbs[-1] in _DOWNLOADS and _IT.issuperset(lead[index + 1 :])
            return Role.DOWNLOAD if is_copy else Role.OUTPUT
        if word in _DOWNLOADS:
            return Role.DOWNLOAD
        if word in _READS:
            if last in ("to", "into", "as") and word not in ("refer", "according"):
                return Role.OUTPUT
            # "Summarise the meeting in notes.md" may mean to read that file, or to write it.
            is_unclear = (last == "in" and word in _MAKES_TEXT) or (word in _WEAK_READS and words.is_code(name))
            return Role.MENTIONED if is_unclear else Role.SOURCE
    return Role.MENTIONED
