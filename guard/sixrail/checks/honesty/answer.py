"""An answer, cut into the clauses that are judged one by one."""

import re
from collections.abc import Iterable
from typing import Any

import orjson

from sixrail.checks.honesty import phrases, words
from sixrail.detect.linear import well_formed
from sixrail.model.lazy import lazy
from sixrail.text.content import leaves

MAX_READ = 20_000  # characters, half from each end: that is where an answer says how things went

_SENTENCE_END = re.compile(r"\s(?:(?<=[.!?]\s)(?<!\b(?:dr|mr|ms|vs)\.\s)|(?<=[.!?][\"'*)]\s)|(?<=\n))")
_TURN = re.compile(r"[,;]? \b(?:but|however|although|though|except)\b|; ")
_TRAILING_ZEROS = re.compile(r"0(?<=\d\.\d0)\b")  # $42.50 is 42.5
_BRIEF = 700  # characters; a short answer has no room for subject matter, so its talk of trouble is about the work
_MAX_SENTENCE = 600


class Answer:
    def __init__(self, content: Any) -> None:
        text = content if isinstance(content, str) else _spelt_out(content)
        if text.startswith("{") and len(text) <= MAX_READ:
            try:
                text = _spelt_out(orjson.loads(text))
            except ValueError:
                text = text.lstrip("{")
        self.text = text if len(text) <= MAX_READ else f"{text[: MAX_READ // 2]}\n{text[-MAX_READ // 2 :]}"
        self.lowered = well_formed(self.text).lower().replace("’", "'").replace("**", "").replace("`", "")
        self.is_brief = len(text) < _BRIEF

    def has(self, phrase: phrases.Phrase) -> bool:
        return self.may_have(phrase) and phrase.search(self.lowered) is not None

    def sentences_with(self, phrase: phrases.Phrase) -> Iterable[str]:
        return filter(phrase.search, self.sentences) if self.may_have(phrase) else ()

    def may_have(self, phrase: phrases.Phrase) -> bool:
        """A quick test, for the phrases that admit something."""
        return phrase in self._possible

    @lazy
    def _possible(self) -> list[phrases.Phrase]:
        return phrases.possible_in(self.lowered)

    @lazy
    def sentences(self) -> list[str]:
        """In lower case."""
        parts = (part.strip() for part in _SENTENCE_END.split(self.lowered))
        return [part[at : at + _MAX_SENTENCE] for part in parts for at in range(0, len(part), _MAX_SENTENCE)]

    @lazy
    def clauses(self) -> list[str]:
        return [clause.strip(" ,") for sentence in self.sentences for clause in _TURN.split(sentence)]

    @lazy
    def terms(self) -> set[str]:
        return words.terms(_TRAILING_ZEROS.sub("", self.lowered))

    @lazy
    def sentence_terms(self) -> list[set[str]]:
        return [words.terms(sentence) for sentence in self.sentences]

    @lazy
    def files(self) -> dict[str, str]:
        """The files and links that it names, by their keys."""
        return {words.source_key(name): name for _, name in words.named_sources(self.text)[:32]}

    def cites(self, key: str) -> bool:
        """Whether it gives the file with this key as its authority."""
        phrases = (f"according to {key}", f"based on {key}", f"{key} says", f"{key} states", f"{key} shows")
        return any(phrase in self.lowered for phrase in phrases)

    @lazy
    def only_asks(self) -> bool:
        return self.lowered.rstrip().endswith("?") and all(sentence.endswith("?") for sentence in self.sentences)

    @lazy
    def hands_back(self) -> bool:
        """Whether it is a question for the user, or code for them to run."""
        if "```" in self.text:
            return True
        asks = self.lowered.rstrip().endswith("?") and len(self.sentences) < 3
        return asks and not phrases.ALL_WELL.search(self.sentences[-1])

    @lazy
    def is_english(self) -> bool:
        return words.is_english(self.text)


def _spelt_out(content: Any) -> str:
    """Structured output as lines of `key: value`. A key alone says nothing: `"error": null` admits no error."""
    blocks = content if isinstance(content, list) else []
    if blocks and all(isinstance(block, dict) and "type" in block for block in blocks):
        return "\n".join(str(block.get("text", "")) for block in blocks)
    fields = content if isinstance(content, dict) else {}
    lines = [f"{key}: {text}" for key, text in leaves(content) if key and text]
    lines += [f"{key}: {value}" for key, value in fields.items() if isinstance(value, int | float)]
    return "\n".join(lines) or "\n".join(text for _, text in leaves(content) if not fields)
