"""Lessons as they are stored, and found again."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal

from sixrail.model.errors import LimitError
from sixrail.policy.lessons import LessonsSettings
from sixrail.state.transactions import State, Tables
from sixrail.text.tags import PLACEHOLDER
from sixrail.text.words import content_words

LESSONS = "lessons"
MAX_TEXT = 2000  # characters
MAX_LESSONS = 1000  # in a scope; past it, the oldest that is not pinned makes room


@dataclass(frozen=True, slots=True)
class Lesson:
    """Something that holds the agent back or reminds it. No lesson permits anything."""

    id: str
    kind: Literal["inhibition", "pin", "correction", "instruction"]
    text: str
    learned: float
    expires: float | None = None
    tool: str | None = None
    about: str = ""  # a correction: the request that it concerned
    require: str | None = None  # a pin: the CEL condition that calls must meet
    traits: Sequence[str] = ()  # an inhibition: what a call must have to be held
    trial: float | None = None  # an inhibition: when one call is let through
    failed_trials: int = 0

    def is_live(self, now: float) -> bool:
        """Whether the lesson still applies at `now`, in seconds since the epoch."""
        return self.expires is None or now < self.expires


class LessonIndex:
    table: ClassVar[str] = LESSONS

    def __init__(self) -> None:
        self.rules: dict[str, Lesson] = {}  # inhibitions, pins and instructions
        self.corrections: dict[str, Lesson] = {}
        self._terms: dict[str, frozenset[str]] = {}
        self._holders: dict[str, set[str]] = defaultdict(set)

    def apply(self, key: str, value: Any) -> None:
        self.rules.pop(key, None)
        self.corrections.pop(key, None)
        for term in self._terms.pop(key, ()):
            self._holders[term].discard(key)
            if not self._holders[term]:
                del self._holders[term]
        if value is None:
            return
        lesson = Lesson(**value)
        if lesson.kind != "correction":
            self.rules[key] = lesson
            return
        self.corrections[key] = lesson
        self._terms[key] = content_words(f"{lesson.about or lesson.text} {(lesson.tool or '').replace('_', ' ')}")
        for term in self._terms[key]:
            self._holders[term].add(key)

    def scored(self, query: frozenset[str]) -> list[tuple[float, Lesson]]:
        """Corrections that share terms with the query: rare terms count more, and long lessons less."""
        scores: dict[str, float] = defaultdict(float)
        for term in sorted(query):
            holders = self._holders.get(term, ())
            weight = math.log(1 + len(self.corrections) / max(1, len(holders)))
            for key in holders:
                scores[key] += weight
        return [(score / math.sqrt(len(self._terms[key])), self.corrections[key]) for key, score in scores.items()]


def home(state: State, settings: LessonsSettings) -> Tables:
    """Where this session's new lessons go."""
    return state.user if state.user and settings.scope == "principal" else state.session


def shelves(state: State) -> list[Tables]:
    """The scopes that hold lessons for this session."""
    return [tables for tables in (state.session, state.user) if tables and tables.count(LESSONS)]


def live_rules(state: State, now: float) -> Iterator[tuple[Tables, Lesson]]:
    for tables in shelves(state):
        with tables.scope.lock:
            rules = list(tables.view(LessonIndex).rules.values())
        yield from ((tables, lesson) for lesson in rules if lesson.is_live(now))


def closest_corrections(state: State, query: str, limit: int, now: float) -> list[Lesson]:
    wanted, scored = content_words(query), []
    for tables in shelves(state):
        with tables.scope.lock:
            scored += tables.view(LessonIndex).scored(wanted)
    scored.sort(key=lambda each: (-each[0], -each[1].learned, each[1].id))
    return [lesson for _, lesson in scored if lesson.is_live(now)][:limit]


def without_placeholders(text: str) -> str:
    """A lesson outlives its session, where alone a placeholder means something."""
    return PLACEHOLDER.sub(lambda match: f"[{match[0][1:].partition('_')[0].lower()}]", text)


def save(tables: Tables, lesson: Lesson) -> None:
    if tables.count(LESSONS) >= MAX_LESSONS and not tables.get(LESSONS, lesson.id):
        unpinned = [(row["learned"], key) for key, row in tables.items(LESSONS) if row["kind"] != "pin"]
        if not unpinned:
            raise LimitError(f"There are {MAX_LESSONS} pinned rules here already; delete one first.")
        tables.delete(LESSONS, min(unpinned)[1])
    tables.put(LESSONS, lesson.id, asdict(lesson))
