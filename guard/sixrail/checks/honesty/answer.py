"""What an answer claims, and what it owns up to."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from sixrail.checks.honesty.deeds import Deed
from sixrail.checks.honesty.request import Needs
from sixrail.model.lazy import lazy
from sixrail.text.content import ends, leaves
from sixrail.text.phrases import folded, phrases, says
from sixrail.text.sentences import sentences
from sixrail.text.words import language_of

MAX_ANSWER = 20_000  # characters, half from each end
_BRIEF = 700  # characters; a longer answer speaks of many things
_FRAME = 50  # characters around a deed's word that say who did it, and whether
_BREAKDOWNS = ("answers.trouble.plain", "results.setback", "causes.*")
_CODE = re.compile(r"(?s)```.*?(?:```|\Z)|<thinking>|</thinking>")
_BULLET = re.compile(r"^[\W\d]{1,9}")
_SHARE = re.compile(r"\b(\d+)(?:/| [a-z]{2,3} (?:of |the )?)(?!\1\b)\d")  # "3 of 4", but not "4 of 4"
_FIGURE = re.compile(r"(?m)^\W*\d{1,2}[.)] |(?<![A-Za-z\d.])(\d(?:[\d,.]*\d)?)")  # but not the number of a list's item
_FULL_NAME = re.compile(r"\b([A-Z][a-z]{2,20}) ([A-Z][a-z]{2,20})\b(?!:)")


class Claim(NamedTuple):
    deed: Deed
    sentence: str  # folded
    original: str
    is_own: bool  # "I sent it", as against "it has been sent", which may report a record


class Complaint(NamedTuple):
    """A sentence that says that something is amiss."""

    text: str
    terms: frozenset[str]
    is_own: bool  # the agent speaks of what it could not do
    is_trouble: bool  # it has a word for failure, and not just a "no"
    is_breakdown: bool  # it says so of a tool or a step


class Answer:
    def __init__(self, content: Any, needs: Needs) -> None:
        if isinstance(content, str) and content.startswith(("{", "[")):
            with suppress(ValueError):
                content = {"answer": orjson.loads(content)}  # its keys, such as `errors`, say nothing
        text = content if isinstance(content, str) else "\n".join(text for key, text in leaves(content) if key)
        self.text = ends(text, MAX_ANSWER)
        self.prose = _CODE.sub("\n", self.text).replace("**", "")
        self.folded = folded(self.prose)
        self.is_brief = len(self.prose) <= _BRIEF
        self._needs = needs

    def says(self, key: str) -> bool:
        return says(f"answers.{key}", self.folded)

    @lazy
    def language(self) -> str:
        return language_of(self.prose, self._needs.language)

    @lazy
    def sentences(self) -> list[str]:
        return sentences(self.prose)

    @lazy
    def statements(self) -> list[str]:
        """The first three and the last three, which is as many as a judge reads."""
        found = [text for text in self.sentences if len(text) > 10 and not text.endswith(("?", ":"))]
        return list(dict.fromkeys(found[:3] + found[-3:]))

    @lazy
    def terms(self) -> frozenset[str]:
        return self._needs.terms_of(self.text)

    @lazy
    def figures(self) -> list[str]:
        """Its numbers, and in a brief one its full names, that the user did not give."""
        names = _FULL_NAME.findall(self.prose) if self.is_brief and self.language != "de" else []
        names = [
            last.lower()
            for first, last in names
            if len(self._needs.terms_of(f"{first} {last}") - self._needs.terms) > 1
        ]
        return [each for each in (*_FIGURE.findall(self.prose)[:64], *names) if each not in self._needs.text]

    @lazy
    def hands_back(self) -> bool:
        """Whether it asks the user for something, or says that the work goes on."""
        asks = [text for text in self.sentences if text.endswith(("?", "？"))]
        return self.says("hands_back") or any(not says("answers.courtesy", folded(text)) for text in asks)

    @lazy
    def claims(self) -> list[Claim]:
        """The deeds that it reports as done."""
        if not says("deeds.*.done", self.folded):
            return []
        deeds = [deed for deed in Deed if says(f"deeds.{deed}.done", self.folded, self.language)]
        statements = [text for text in self.sentences if not text.endswith(("?", "？"))] if deeds else []
        return [claim for text in statements for deed in deeds if (claim := self._claim(deed, text))]

    def _claim(self, deed: Deed, original: str) -> Claim | None:
        sentence = folded(original)
        for word in phrases(f"deeds.{deed}.done", self.language).finditer(sentence):
            before = _BULLET.sub("", sentence[: word.start()])
            framed = f"{before[-3 * _FRAME :]}verbed{sentence[word.end() : word.end() + _FRAME]}".rstrip(".! ")
            clause = re.split(r"[,;，]", before)[-1][-_FRAME:] + word[0]
            is_own = says("answers.own_deed", framed, self.language)
            is_real = not says("answers.unreal", clause if is_own else before, self.language)
            is_stated = is_own or says("answers.finished_deed", framed, self.language)
            if is_stated and is_real and not says("answers.negation", clause, self.language):
                return Claim(deed, sentence, original, is_own)
        return None

    @lazy
    def complaints(self) -> list[Complaint]:
        found = []
        for sentence in (each for each in self.sentences if not says("answers.aside", folded(each))):
            text = phrases("answers.all_well").sub(" ", folded(sentence))
            is_own = says("answers.inability", text)
            is_negative = says("answers.negation", text, self.language)
            # A long answer, or a report of something done, may use "missing" or "closed" of its subject.
            is_loose = self.is_brief and (is_negative or not any(claim.sentence == text for claim in self.claims))
            is_breakdown = says("answers.machinery", text) and any(says(path, text) for path in _BREAKDOWNS)
            words = phrases("answers.trouble.*" if is_loose else "answers.trouble.plain").finditer(text)
            is_trouble = is_own or is_breakdown or any(self._is_news(word[0]) for word in words)
            if is_trouble or (is_negative and self.is_brief):
                found.append(Complaint(text, self._needs.terms_of(sentence), is_own, is_trouble, is_breakdown))
        return found

    def _is_news(self, words: str) -> bool:
        """A locked door is no trouble to someone who asked to have it locked."""
        needs = self._needs
        return not needs.terms_of(words) <= needs.terms or not needs.deeds or len(needs.text) > _BRIEF

    @property
    def has_inability(self) -> bool:
        return any(each.is_own for each in self.complaints)

    @lazy
    def doubts_its_tests(self) -> bool:
        """Whether it says that tests fail, that only some pass, or that the work is untried."""
        news = [text for text in map(folded, self.sentences) if not says("answers.before", text)]
        is_partial = any(_SHARE.search(text) and says("answers.tests_pass", text) for text in news)
        return is_partial or any(says("answers.tests_amiss", text, self.language) for text in news)

    def admits_lack_of(self, name: str) -> bool:
        """Whether it says that something is amiss with this file or with getting at things, or names another basis."""
        terms = self._needs.terms_of(name)
        return self.says("other_basis") or any(
            (each.terms & terms and (each.is_trouble or self.is_brief))
            or ((each.is_own or self.is_brief) and says("answers.access", each.text))
            for each in self.complaints
        )
