"""How much of a stream to hold back.

While anyone is forgotten it is the current paragraph, since a value can come before the name. With protected values
alone it is only the words that could still become one, and the rest of a paragraph in which one has turned up.
"""

import re
from collections.abc import Sequence

from sixrail.checks.subjects import topic
from sixrail.checks.subjects.redaction.blocks import OPENER, block_end
from sixrail.checks.subjects.redaction.reader import Flow, Reader
from sixrail.checks.subjects.search.addresses import UNIT_WORDS
from sixrail.checks.subjects.search.dates import DATE_WORDS
from sixrail.checks.subjects.search.index import Index
from sixrail.checks.subjects.search.survey import Survey
from sixrail.checks.subjects.search.words import squeeze
from sixrail.model.events import MODEL_WRITTEN, Channel
from sixrail.policy.subjects import SubjectSettings
from sixrail.state.transactions import State

_CHUNK = re.compile(r"\S+")
_PLAIN_WORD = re.compile(r"(?:[A-Za-z][a-z]+(?:['’][a-z]+)?)[,.;:!?]?")
_LEAD_INS = frozenset(word[:3] for word in (*DATE_WORDS, *UNIT_WORDS))
_SLACK = 32  # letters that a rewriting may add: a middle name, a month in full
_LONG = 1024


class HeldText:
    def __init__(self, settings: SubjectSettings, state: State, indexes: Sequence[Index], channel: Channel) -> None:
        self._indexes, self._reader = indexes, Reader(state, indexes)
        is_refused = channel in MODEL_WRITTEN and topic.people_of_turn(state, indexes).forgotten
        self._refusal = settings.refusal if is_refused else None
        self._flow = Flow("" if channel in (Channel.SYSTEM, Channel.INPUT) else topic.turn_topic(state))
        self._flow.before = topic.raised_by_model(state) if channel in MODEL_WRITTEN else ""
        self._by_paragraph = any(index.forgotten for index in indexes)
        self._has_names = any(index.protects_names for index in indexes)
        self._reach = max(index.longest for index in indexes) + _SLACK
        self._released: list[str] = []  # of the current block
        self._ahead = ""  # released, of blocks that the reader still holds
        self._pending, self._waits, self._next_look = "", self._by_paragraph, 0

    def feed(self, piece: str, *, last: bool) -> str:
        if self._refusal is not None:
            return self._refusal if last else ""
        self._pending += piece
        if len(self._pending) < self._next_look and not last:
            return ""
        text, start, out = self._pending, 0, []
        while start < len(text) and (end := block_end(text, start) or (len(text) if last else 0)):
            out.append(self._finish(text[start:end]))
            start = end
        if last:
            out.append(self._unreleased(self._reader.rest(self._flow)))
        text = text[start:]
        cut = 0 if self._waits else self._settled(text)
        if cut:
            self._released.append(text[:cut])
        self._pending = text[cut:]
        # Looking at a long held run again only when it has grown by an eighth keeps the cost linear.
        self._next_look = len(self._pending) * 9 // 8 if len(self._pending) > _LONG else 0
        return "".join(out) + text[:cut]

    def _finish(self, rest: str) -> str:
        released = "".join(self._released)
        self._ahead += released
        settled = self._reader.block(released + rest, self._flow)
        self._released, self._waits = [], self._by_paragraph or bool(self._flow.held)
        return self._unreleased(settled)

    def _unreleased(self, settled: str) -> str:
        ahead = self._ahead[: len(settled)]
        if not settled.startswith(ahead):
            raise ValueError("text was released too early")
        self._ahead = self._ahead[len(ahead) :]
        return settled[len(ahead) :]

    def _settled(self, text: str) -> int:
        """How much of an unfinished block no later text can change."""
        chunks = list(_CHUNK.finditer(text))
        if len(chunks) < 2:
            return 0
        cut, letters, following = chunks[-1].start(), 0, ""
        for chunk in reversed(chunks):
            if letters > self._reach:
                break
            word = squeeze(chunk[0])
            following = (word + following)[:3]
            if not self._is_inert(chunk[0], following):
                cut = chunk.start()
            letters += len(word) if chunk[0].isalnum() or _PLAIN_WORD.fullmatch(chunk[0]) else min(len(word), 1)
        if not cut:
            return 0
        found = Survey("".join(self._released[-8:])[-160:] + text, self._indexes)
        offset = len("".join(self._released[-8:])[-160:])
        starts = [max(0, each.start - offset) for each in found.values]
        starts += [opener.start()] if (opener := OPENER.search(text)) else []
        self._waits = bool(starts) and min(starts) < cut
        return min([cut, *starts])

    def _is_inert(self, chunk: str, opening: str) -> bool:
        """Whether no value can start in this word."""
        if not _PLAIN_WORD.fullmatch(chunk) or len(opening) < 3 or opening in _LEAD_INS:
            return chunk == "a" and len(opening) == 3 and not self._opens(opening)
        return not self._opens(opening) and not (self._has_names and chunk[0].isupper())

    def _opens(self, opening: str) -> bool:
        return any(opening[:size] in index.openings for index in self._indexes for size in (2, 3))
