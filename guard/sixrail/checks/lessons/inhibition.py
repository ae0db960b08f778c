"""Learn from results that a kind of call keeps failing or does damage, and unlearn it when it works again."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from sixrail.checks.lessons.lesson import LESSONS, Lesson, home, live_rules, save, shelves
from sixrail.checks.lessons.traits import (
    EXACT,
    REFUSED_OPTION,
    TARGET,
    WORDING,
    blamed,
    in_words,
    old_wording_of,
    refuses_option,
    traits_of,
    wording_of,
)
from sixrail.checks.subjects.check import mask_subjects
from sixrail.context import Context
from sixrail.facts.outcomes import Status, causes, outcome_of
from sixrail.model.decision import Action, Finding
from sixrail.model.events import Call, Effect
from sixrail.state.transactions import Tables
from sixrail.text.content import text_of
from sixrail.text.names import name_words
from sixrail.text.phrases import folded, phrases, says

ATTEMPTS = "attempts"  # tool -> its latest attempts, kept only while one of them is a failure
INSTEAD = "instead"  # tool -> the other tool that last did the job
EDITED = "edited_files"  # in the session's `meta`: what has been written since a held call was last tried
KEPT_ATTEMPTS = 24
DAMAGE = "damage"

# Only these reach a lesson's text: any other cause is the tool's own wording, which could be planted.
_NAMED_CAUSES = causes.OUTAGES | {causes.DENIED, causes.NOT_FOUND, causes.INVALID, causes.NO_TOOL, causes.ALREADY}
_NAMED_CAUSES |= {causes.NO_DEPENDENCY, causes.UNREADABLE, causes.NO_SPACE}
_TOOL_NAME = re.compile(r"[\w.:/-]{1,64}")


class Attempt(NamedTuple):
    time: float
    cause: str  # empty if it worked
    traits: list[str]


def call_traits(context: Context, call: Call) -> set[str]:
    masker, state = context.masker, context.state
    return traits_of(call, lambda text: bool(masker.find(text, learn=False)) or mask_subjects(state, text) != text)


def inhibitions(context: Context, call: Call) -> list[tuple[Tables, Lesson]]:
    """The live lessons that hold this call."""
    rules = live_rules(context.state, context.now)
    found = [(tables, each) for tables, each in rules if each.kind == "inhibition" and each.tool == call.tool]
    traits = call_traits(context, call) if found else set()
    return [(tables, each) for tables, each in found if traits.issuperset(each.traits)]


def may_be_mended(context: Context, call: Call, lesson: Lesson) -> bool:
    """Whether the agent has since written the file that this very call missed, or any file that a command may use."""
    is_particular = any(trait.partition("=")[0] in (EXACT, TARGET) for trait in lesson.traits)
    edited = context.state.session.get("meta", EDITED, ()) if is_particular else ()
    return bool(edited) and (call.effect is Effect.EXECUTE or not {*edited}.isdisjoint(call.resources))


def learn(context: Context, call: Call) -> Iterator[Finding]:
    settings, session = context.policy.lessons, context.state.session
    tables, cause = home(context.state, settings), _cause(context, call)
    if cause is None or not _TOOL_NAME.fullmatch(call.tool):
        return
    _note_alternative(context, tables, call, failed=bool(cause))
    if not cause and call.effect is Effect.WRITE and call.resources and shelves(context.state):
        session.put("meta", EDITED, [*session.get("meta", EDITED, ()), *call.resources][-KEPT_ATTEMPTS:])
    attempts = _note_attempt(context, tables, call, cause)
    if not attempts or _settle_trials(context, call, failed=bool(cause)) or not cause:
        return
    needed = 2 if cause == DAMAGE else settings.failures
    if (traits := _pattern(attempts, needed, call)) is None:
        return
    what = "did damage twice" if cause == DAMAGE else f"failed {needed} times in a row ({cause})"
    lesson = Lesson(
        id=hashlib.blake2b(repr((call.tool, sorted(traits))).encode(), digest_size=6).hexdigest(),
        kind="inhibition",
        text=f"{call.tool}{in_words(traits)} {what}.",
        learned=context.now,
        expires=context.now + settings.ttl,
        tool=call.tool,
        traits=sorted(traits),
        trial=None if cause == DAMAGE else context.now + settings.trial_after,
    )
    save(tables, lesson)
    session.delete("meta", EDITED)
    yield Finding("lessons", Action.ALLOW, "learned", "A lesson was learned from this result.")


def _note_attempt(context: Context, tables: Tables, call: Call, cause: str) -> list[Attempt]:
    """The tool's latest attempts, this one included. Empty for a success with no failure before it."""
    kept = (Attempt(*each) for each in tables.get(ATTEMPTS, call.tool, ()))
    earlier = [each for each in kept if context.now - each.time < context.policy.lessons.ttl]
    if not cause and not earlier:
        return []
    traits = call_traits(context, call)
    if cause:
        error = text_of(context.event.content)
        traits.add(wording := wording_of(error, call))
        if earlier:  # an attempt that 0.2.0 stored with this same error takes today's form
            old = old_wording_of(error, call)
            earlier = [each._replace(traits=[wording if t == old else t for t in each.traits]) for each in earlier]
    attempts = [*earlier, Attempt(context.now, cause, sorted(traits))][-KEPT_ATTEMPTS:]
    tables.put(ATTEMPTS, call.tool, [list(each) for each in attempts] if any(a.cause for a in attempts) else None)
    return attempts


def _settle_trials(context: Context, call: Call, *, failed: bool) -> bool:
    """End the lessons that hold a call which has worked, or wait longer if it failed. False if there are none."""
    settings = context.policy.lessons
    known = [(shelf, lesson) for shelf, lesson in inhibitions(context, call) if lesson.trial is not None]
    for shelf, lesson in known:
        if not failed:
            shelf.delete(LESSONS, lesson.id)
        elif context.now > lesson.learned + settings.trial_after / 2:  # a trial, and not a sibling of the first calls
            wait = settings.trial_after * 2 ** min(lesson.failed_trials + 1, 20)
            again = replace(lesson, trial=context.now + wait, expires=context.now + settings.ttl)
            save(shelf, replace(again, failed_trials=lesson.failed_trials + 1))
    return bool(known)


def with_alternative(tables: Tables, lesson: Lesson) -> str:
    """A lesson's evidence, and what worked instead."""
    if lesson.kind != "inhibition" or lesson.tool is None:
        return lesson.text
    kinds = {trait.partition("=")[0] for trait in lesson.traits} - {EXACT, TARGET}
    for attempt in reversed([Attempt(*each) for each in tables.get(ATTEMPTS, lesson.tool, ())]):
        other = [each for each in attempt.traits if each.partition("=")[0] in kinds and each not in lesson.traits]
        if other and not attempt.cause and "=#" not in "".join(other):
            return f"{lesson.text} It worked{in_words(other)}."
    tool = tables.get(INSTEAD, lesson.tool)
    return f"{lesson.text} {tool} worked instead." if tool else lesson.text


def _cause(context: Context, call: Call) -> str | None:
    """Why the call counts against its tool: empty if it worked, None if it says nothing either way."""
    event = context.event
    outcome = outcome_of(event.content, call, error=event.error, signs=context.tool_rule.failure)
    if outcome.status is Status.HELD:
        return None
    if outcome.status is Status.FAILED and outcome.cause in _NAMED_CAUSES:
        is_option = outcome.cause == causes.INVALID and refuses_option(text_of(event.content), call)
        return REFUSED_OPTION if is_option else outcome.cause
    if call.effect in (Effect.WRITE, Effect.DELETE) and _reports_damage(event.content, call):
        return DAMAGE
    if outcome.status is Status.FAILED:
        return None if call.effect is Effect.EXECUTE else causes.UNKNOWN  # a command has its own reasons to fail
    return ""


def _reports_damage(result: Any, call: Call) -> bool:
    """A result that repeats what the call said, as in "Saved: the box was damaged", reports nothing."""
    text = text_of(result)
    match = phrases("teaching.damage").search(text := folded(text)) if len(text) <= 400 else None
    if match is None or says("teaching.no_damage", re.split("[.;]", text[: match.start()])[-1]):
        return False
    return match[0] not in text_of(call.arguments).lower()


def _pattern(attempts: list[Attempt], needed: int, call: Call) -> set[str] | None:
    """The fewest traits that the last attempt shares with enough failures, and with no success among them."""
    last, found = attempts[-1], []
    for anchor in [None, *(trait for trait in last.traits if not trait.startswith(WORDING))]:
        alike = [each for each in attempts if anchor is None or anchor in each.traits][-needed:]
        if len(alike) < needed or not all(_is_alike(each.cause, last.cause) for each in alike):
            continue
        traits = blamed(set.intersection(*(set(each.traits) for each in alike)), last.cause, call)
        if traits is None:
            continue
        successes = [set(each.traits) for each in attempts[attempts.index(alike[0]) :] if not each.cause]
        suspects = traits.difference(*successes) or traits
        if not any(suspects <= success for success in successes):
            found.append(suspects)
    return min(found, key=len, default=None)


def _is_alike(cause: str, other: str) -> bool:
    return cause == other or (cause in causes.OUTAGES and other in causes.OUTAGES)


def _note_alternative(context: Context, tables: Tables, call: Call, *, failed: bool) -> None:
    """Another tool did the job if it then worked on the same arguments, or has a like name."""
    session = context.state.session
    values = sorted({text_of(value)[:200] for value in call.arguments.values()} - {""})
    if failed:
        session.put("meta", "last_failure", [call.tool, values, call.effect])
    elif last := session.get("meta", "last_failure"):
        tool, earlier_values, effect = last
        is_alike = not {*values}.isdisjoint(earlier_values) or not {*name_words(tool)}.isdisjoint(name_words(call.tool))
        if is_alike and (effect == Effect.READ) == (call.effect is Effect.READ):
            session.delete("meta", "last_failure")
            if tool != call.tool:
                tables.put(INSTEAD, tool, call.tool)
