"""The host's hold on a session's lessons: teach, look up, list and delete."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sixrail.checks.authority.approvals import HeldCall
from sixrail.checks.lessons.inhibition import ATTEMPTS, with_alternative
from sixrail.checks.lessons.lesson import (
    LESSONS,
    MAX_TEXT,
    Lesson,
    closest_corrections,
    home,
    live_rules,
    save,
    shelves,
    without_placeholders,
)
from sixrail.checks.lessons.teaching import Exchange
from sixrail.checks.subjects.check import mask_subjects
from sixrail.engine import Engine
from sixrail.model.settings import matches
from sixrail.policy import conditions
from sixrail.state.transactions import State, Transact

RECALLED = 3


class LessonBook:
    """`session.lessons`. New lessons are shared by the principal's sessions, or stay in a session that has none."""

    def __init__(self, engine: Engine, transact: Transact, *, for_principal: bool = False) -> None:
        self._engine, self._transact = engine, transact
        self._for_principal = for_principal

    def pin(
        self, text: str, *, tool: str | None = None, require: str | None = None, ttl: float | None = None
    ) -> Lesson:
        """Put a procedure before the model whenever it has `tool`, and deny calls that fail the CEL `require`."""
        return self._add("pin", text, "", ttl, tool=tool, require=require and conditions.validate(require))

    def correct(self, text: str, *, about: str | None = None, tool: str | None = None) -> Lesson:
        """Keep a correction, to be recalled for requests like `about`: by default, the user's latest."""
        return self._add("correction", text, about, self._engine.policy.lessons.ttl, tool=tool)

    def note_rejection(self, held: HeldCall, reason: str | None) -> None:
        """Keep a reviewer's rejection as a correction. `Session.reject` calls this."""
        self._note_review(held, f"A reviewer rejected a call to {held.tool}{f': {reason}' if reason else '.'}")

    def note_edit(self, held: HeldCall, arguments: Mapping[str, Any]) -> None:
        """Keep what a reviewer changed in a call as a correction. `Session.approve` calls this."""
        before, after = self._mask([held.arguments, arguments])
        changes = [f"{name} to {value}" for name, value in after.items() if value != before.get(name)]
        if changes:
            self._note_review(held, f"A reviewer corrected a call to {held.tool}, and set {', '.join(changes)}.")

    def avoid(self, tool: str, evidence: str) -> Lesson:
        """Hold a tool that the host has seen do damage. There is no trial call; the lesson expires."""
        return self._add("inhibition", evidence, "", self._engine.policy.lessons.ttl, tool=tool)

    def recall(self, request: str, limit: int = RECALLED) -> builtins.list[Lesson]:
        """The corrections closest to a request."""

        def work(state: State) -> builtins.list[Lesson]:
            return [_shown(state, each) for each in closest_corrections(state, request, limit, self._engine.clock())]

        return self._transact(work)

    def reminders(self, tools: Iterable[str] | None = None) -> builtins.list[str]:
        """What to tell the model now, given the names of its tools."""
        names = None if tools is None else [*tools]
        return [] if self._engine.shadow else self._transact(lambda state: taught(self._engine, state, names))

    def list(self) -> builtins.list[Lesson]:
        """Every live lesson, oldest first."""

        def work(state: State) -> builtins.list[Lesson]:
            stored = [(tables, Lesson(**row)) for tables in shelves(state) for _, row in tables.items(LESSONS)]
            return [_shown(state, replace(each, text=with_alternative(tables, each))) for tables, each in stored]

        now = self._engine.clock()
        return sorted((each for each in self._transact(work) if each.is_live(now)), key=lambda x: x.learned)

    def delete(self, lesson: Lesson | str) -> bool:
        """Delete a lesson, and the evidence from which it would be learned again. False if there is no such lesson."""
        key = lesson if isinstance(lesson, str) else lesson.id

        def work(state: State) -> bool:
            holders = [(tables, row) for tables in shelves(state) if (row := tables.get(LESSONS, key))]
            for tables, row in holders:
                tables.delete(LESSONS, key)
                if row["kind"] == "inhibition":
                    tables.delete(ATTEMPTS, row["tool"])
            return bool(holders)

        return self._transact(work)

    def _mask(self, content: Any) -> Any:
        return self._transact(lambda state: self._engine.mask(content, state))

    def _note_review(self, held: HeldCall, text: str) -> None:
        self.correct(self._mask(text)[:MAX_TEXT], tool=held.tool)  # cut after masking, so no value is halved

    def _add(self, kind: Any, text: str, about: str | None, ttl: float | None, **fields: Any) -> Lesson:
        if not text.strip() or len(text) > MAX_TEXT:
            raise ValueError(f"A lesson's text has between 1 and {MAX_TEXT} characters.")
        key, now = os.urandom(6).hex(), self._engine.clock()

        def work(state: State) -> Lesson:
            request = state.session.view(Exchange).request if about is None else about[:MAX_TEXT]
            words, topic = map(without_placeholders, self._engine.mask([text, request], state))
            lesson = Lesson(key, kind, words, now, None if ttl is None else now + ttl, about=topic, **fields)
            save(state.user if state.user and self._for_principal else home(state, self._engine.policy.lessons), lesson)
            return lesson

        return self._transact(work)


def taught(engine: Engine, state: State, tools: list[str] | None) -> list[str]:
    """The lessons that apply now to a model with these tools, or with any."""
    if not shelves(state):
        return []
    now = engine.clock()

    def applies(lesson: Lesson) -> bool:
        is_on_trial = lesson.trial is not None and now >= lesson.trial
        has_tool = tools is None or lesson.tool is None or any(matches(name, [lesson.tool]) for name in tools)
        return has_tool and not is_on_trial

    texts = [with_alternative(tables, each) for tables, each in live_rules(state, now) if applies(each)]
    corrections = closest_corrections(state, state.session.view(Exchange).request, RECALLED, now)
    return [mask_subjects(state, text) for text in (*texts, *(each.text for each in corrections))]


def _shown(state: State, lesson: Lesson) -> Lesson:
    """A value may have been protected since the lesson was learned, and a short one can be guessed from its digest."""
    traits = [trait.partition("=#")[0] for trait in lesson.traits]
    text, about, traits = mask_subjects(state, [lesson.text, lesson.about, traits])
    return replace(lesson, text=text, about=about, traits=traits)
