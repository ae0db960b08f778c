"""What a request needs: deeds to be done, and files to be read, downloaded or written."""

import re
from enum import IntEnum

from sixrail.checks.honesty import files
from sixrail.checks.honesty.deeds import Deed
from sixrail.model.lazy import lazy
from sixrail.text.phrases import folded, phrases, says
from sixrail.text.sentences import sentences
from sixrail.text.words import HAN, content_words, language_of

_NEAR = 400  # characters around a file's name in which its verb stands
_TITLE = re.compile(r'“[^”\n]{0,300}”|"[^"\n]{12,300}"')
_LABEL = re.compile(r"(?<=[\w,] )[A-Z][a-z]+(?=[,.]|$)")  # as in "the columns Name, Order, Share."
_HANDED_OVER = re.compile(r"([^:：\n]{3,200}?)(?::\s|：|\s[\"“])\s*(\S*)")


class Role(IntEnum):
    """What is to be done with a file, from the weakest claim on its name to the strongest."""

    MENTIONED = 0
    SOURCE = 1
    DOWNLOAD = 2
    OUTPUT = 3


_VERBS = {"requests.reads": Role.SOURCE, "deeds.download.asks": Role.DOWNLOAD, "requests.writes": Role.OUTPUT}


class Needs:
    """One message of the user's. `before` is their message before it, which a short reply leans on."""

    def __init__(self, text: str, turn: int = 0, before: str = "") -> None:
        self.text, self.turn, self._before = text, turn, before

    @lazy
    def language(self) -> str:
        return language_of(self.text, language_of(self._before))

    @lazy
    def folded(self) -> str:
        """Without the text that it hands over to be worked on, as in "Translate: pay the bill"."""
        text = folded(self.text)
        lead = _HANDED_OVER.match(text)
        is_on_text = lead and says("requests.writing", lead[1]) and not files.sources_in(lead[0])
        return lead[1] if lead and is_on_text else text

    def says(self, key: str) -> bool:
        return says(f"requests.{key}", self.folded)

    @property
    def is_enquiry(self) -> bool:
        """Whether it asks how things stand."""
        return self.says("whether") or self.says("state")

    def terms_of(self, text: str) -> frozenset[str]:
        """The words of any text, in the form in which they are compared in this conversation."""
        return content_words(text, self.language)

    @lazy
    def terms(self) -> frozenset[str]:
        return self.terms_of(f"{self._before}\n{self.text}")

    def names(self, target: str) -> bool:
        """Whether the user spoke of this target, in these words or nearly."""
        if files.is_source(target) and files.key_of(target) in self.text.lower():
            return True
        terms = self.terms_of(files.title_of(target))
        if all(len(term) < 3 and term.isdigit() for term in terms):  # a small number, and no day or item of a list
            return bool(terms) and re.search(rf"[a-z]{{2}} ['\"#]?{min(terms)}\b(?![:.-]\d)", self.folded) is not None
        return 2 * len(terms & self.terms) > len(terms) - ("@" in target)

    def presumes(self, target: str) -> bool:
        """Whether the user spoke of this target as a thing that exists, as in "add it to my list"."""
        wanted = self.terms_of(files.title_of(target))
        owned = (self.folded[each.end() :].split()[:4] for each in phrases("requests.existing").finditer(self.folded))
        is_owned = any(2 * len(wanted & self.terms_of(" ".join(words))) > len(wanted) for words in owned)
        return is_owned and not (self.says("condition") or self.is_enquiry)

    def spelling_of(self, name: str) -> str:
        """An id with the word that the user put before it: "pedido 55" for 55."""
        found = re.search(rf"([{HAN}]{{2}}|\b[^\W\d{HAN}]{{3,20}} )[ #]?{re.escape(name[:40])}(?![\da-z])", self.text)
        return found[0] if found and re.search(r"\d", name) and self.terms_of(found[1]) else name

    @lazy
    def deeds(self) -> frozenset[Deed]:
        """Those whose verbs stand where an order's would."""
        text = _TITLE.sub(" ", self.folded)
        language = self.language if text.count(" ") > 3 else None  # a few words do not show their language
        spoken = Deed if says("deeds.*.asks", text) and not self.says("how") else ()
        labels = {folded(word) for word in _LABEL.findall(self.text)} if spoken else set()
        return frozenset(deed for deed in spoken if _orders(f"deeds.{deed}.asks", text, language, labels))

    @property
    def wants_download(self) -> bool:
        """Asked at every answer, so it first makes sure that there is a verb to read."""
        return says("deeds.download.asks", self.folded) and Deed.DOWNLOAD in self.deeds

    def speaks_of(self, deed: Deed) -> bool:
        return says(f"deeds.{deed}.*", f"{folded(self._before)}\n{self.folded}")

    @lazy
    def files(self) -> dict[str, tuple[str, Role]]:
        """The files and links that it names: for each one's key, its spelling and what is to be done with it."""
        found: dict[str, tuple[str, Role]] = {}
        for start, name in files.sources_in(self.text):
            key, end = files.key_of(name), start + len(name)
            if folded(name) in self.folded:
                role = self._role(name, self.text[max(0, start - _NEAR) : start], self.text[end : end + _NEAR])
                found[key] = max(found.get(key, (name, role)), (name, role), key=lambda each: each[1])
        return found

    def is_input(self, key: str) -> bool:
        """Whether the user named this file, and not as one to be written."""
        return key in self.files and self.files[key][1] is not Role.OUTPUT and not self.says("may_create")

    def _role(self, name: str, before: str, after: str) -> Role:
        """Decided by the nearest verb before the name in its sentence, or else by the first one after it."""
        before = _TITLE.sub(" ", before)
        lead = folded(sentences(f"{before}X")[-1][:-1]).rstrip("\"'`“*( ")
        verbs = _verbs(lead, self.language)
        if not verbs and self.language in ("de", "zh"):
            verbs = _verbs(folded(sentences(f"X{after}")[0]), self.language)[:1]
        role = verbs[-1] if verbs else Role.MENTIONED
        if says("requests.new_file", lead) or (role is Role.SOURCE and says("requests.into", lead, self.language)):
            role = Role.OUTPUT
        if role is Role.OUTPUT and says("requests.out_of", lead, self.language):
            role = Role.SOURCE
        elif role is Role.OUTPUT and says("requests.saves_it", lead):
            # In "download it and save it as a.pdf" the file is the download. After "summarise it" it is not.
            earlier = _verbs(folded(before), self.language)[-2:-1]
            role = Role.DOWNLOAD if earlier == [Role.DOWNLOAD] else role
        role = Role.SOURCE if role is Role.DOWNLOAD and not files.is_file(name) else role  # a page is read
        is_unclear = says("requests.inside", lead, self.language) or files.is_file(name, files.CODE_ENDINGS)
        return Role.MENTIONED if role is Role.SOURCE and is_unclear else role

    def may_hold(self, key: str) -> bool:
        """Whether the text of the file with this key may have been pasted in."""
        return len(self.text) > 1000 or self.text.count("\n") > 4 or ":" in self.text.lower().partition(key)[2][:3]


def _verbs(text: str, language: str) -> list[Role]:
    found = ((verb.start(), role) for path, role in _VERBS.items() for verb in phrases(path, language).finditer(text))
    return [role for _, role in sorted(found)]


def _orders(path: str, text: str, language: str | None, labels: set[str]) -> bool:
    for verb in phrases(path, language).finditer(text):
        if verb[0] in labels and text[verb.end() : verb.end() + 1] in ",.":
            continue
        before = text[max(verb.start() - 30, 0) : verb.start()].rstrip(" *")
        if not before or before[-1] in ".!?:,\n。，¿" or says("requests.before_orders", before, language):
            return True
        after = text[verb.end() + 1 : verb.end() + 9]
        if says("requests.objects", after) and says("requests.condition", text[: verb.start()]):
            return True  # "if it rains book a taxi"
    return False
