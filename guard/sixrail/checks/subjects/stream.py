"""Withhold subjects from text as it streams.

While anyone is forgotten the current paragraph is held back, since a value can come before the name. With protected
values alone it is only the words that could still become one, and the rest of a paragraph in which one has turned up.
"""

import re

from sixrail.checks.subjects import registry, topic
from sixrail.checks.subjects.blocks import OPENER, block_end
from sixrail.checks.subjects.redaction import Redactor
from sixrail.checks.subjects.search import Search, first_forgotten
from sixrail.model.events import Channel
from sixrail.policy.model import Policy
from sixrail.state.transactions import State
from sixrail.text.dates import months, ordinals
from sixrail.text.words import squeeze, word_list

_CHUNK = re.compile(r"\S+")
_BLANK_LINE = re.compile(r"\n\s*\n")  # in an unfinished block, it follows a quote that may yet close a cell
_PLAIN_WORD = re.compile(r"(?:[A-Za-z][a-z]+(?:['’][a-z]+)?)[,.;:!?]?")
_FIELDS = re.compile(r"(?im)[|\t]|\S[,;]\S|name\W{0,2}[:=>]|^\W{0,4}(?:first|last)\W{0,2}[:=>]")
_LEAD_INS = frozenset(word[:3] for word in (*months(), *ordinals(), *word_list("address_words.units")))
_SLACK = 32  # letters that a rewriting may add: a middle name, a month in full
_CONTEXT, _LONG = 160, 1024


class SubjectStream:
    """For what the model writes. With no entries, text passes straight through."""

    def __init__(self, policy: Policy, state: State, channel: Channel) -> None:
        self._indexes = indexes = registry.indexes(state)
        if not indexes:
            return
        turn = topic.of_turn(state, indexes)
        self._refusal = policy.subjects.refusal if first_forgotten(turn, indexes) else None
        self._redactor = Redactor(state, indexes, turn, topic.raised_by_model(state))
        self._by_paragraph = any(index.forgotten for index in indexes)
        self._has_names = any(index.protects_names for index in indexes)
        self._reach = max(index.longest for index in indexes) + _SLACK
        self._released: list[str] = []  # of the current block
        self._ahead = ""  # released, of blocks that the redactor still holds
        self._pending, self._waits, self._next_look = "", self._by_paragraph, 0

    def feed(self, piece: str, *, last: bool = False) -> str:
        """The text that may now go on; with `last`, all that is left."""
        if not self._indexes:
            return piece
        if self._refusal is not None:
            return self._refusal if last else ""
        self._pending += piece
        if len(self._pending) < self._next_look and not last:
            return ""
        text, start, out = self._pending, 0, []
        while start < len(text) and (end := block_end(text, start, is_whole=last) or (len(text) if last else 0)):
            out.append(self._finish(text[start:end]))
            start = end
        if last:
            out.append(self._finish(""))
            out.append(self._unreleased(self._redactor.rest()))
        text = text[start:]
        if cut := 0 if self._waits else self._settled(text):
            self._released.append(text[:cut])
        self._pending = text[cut:]
        # Looking at a long held run again only when it has grown by an eighth keeps the cost linear.
        self._next_look = len(self._pending) * 9 // 8 if len(self._pending) > _LONG else 0
        return "".join(out) + text[:cut]

    def _finish(self, rest: str) -> str:
        released, self._released = "".join(self._released), []
        self._ahead += released
        block = released + rest
        settled = self._redactor.block(Search(block, self._indexes), 0, len(block)) if block else ""
        self._waits = self._by_paragraph or not settled
        return self._unreleased(settled)

    def _unreleased(self, settled: str) -> str:
        ahead, self._ahead = self._ahead[: len(settled)], self._ahead[len(settled) :]
        if not settled.startswith(ahead):
            raise ValueError("text was released too early")
        return settled[len(ahead) :]

    def _settled(self, text: str) -> int:
        """How much of an unfinished block no later text can change."""
        chunks = list(_CHUNK.finditer(text))
        cut, letters, following = chunks[-1].start() if len(chunks) > 1 else 0, 0, ""
        for chunk in reversed(chunks):
            if letters > self._reach or not cut:
                break
            word = squeeze(chunk[0])
            following = (word + following)[:3]
            if not self._is_inert(chunk[0], following):
                cut = chunk.start()
            letters += len(word) if chunk[0].isalnum() or _PLAIN_WORD.fullmatch(chunk[0]) else min(len(word), 1)
        if not cut:
            return 0
        before = "".join(self._released[-8:])[-_CONTEXT:]
        starts = [max(0, each.start - len(before)) for each in Search(before + text, self._indexes).values]
        starts += [mark.start() for mark in (OPENER.search(text), _BLANK_LINE.search(text)) if mark]
        starts += [0] if self._has_names and _FIELDS.search(text) else []  # two fields may make a name
        self._waits = bool(starts) and min(starts) < cut
        return min([cut, *starts])

    def _is_inert(self, chunk: str, opening: str) -> bool:
        """Whether no value can start in this word."""
        opens = any(opening[:size] in index.openings for index in self._indexes for size in (2, 3))
        if opens or len(opening) < 3 or (self._has_names and chunk[0].isupper()):
            return False
        return chunk == "a" or (opening not in _LEAD_INS and _PLAIN_WORD.fullmatch(chunk) is not None)
