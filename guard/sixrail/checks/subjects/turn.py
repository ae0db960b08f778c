"""Judge one event of a session that has protected values or forgotten people."""

from collections.abc import Sequence
from typing import Any

from sixrail.checks.subjects import english, topic
from sixrail.checks.subjects.redaction.blocks import OPENER
from sixrail.checks.subjects.redaction.leaves import all_text
from sixrail.checks.subjects.redaction.reader import FORGOTTEN, PROTECTED, Reader, placeholder
from sixrail.checks.subjects.search.index import Index, Sighting
from sixrail.checks.subjects.search.survey import Survey
from sixrail.context import Context
from sixrail.masking.vault import MODEL
from sixrail.model.decision import Action, Finding
from sixrail.model.events import MODEL_WRITTEN, Channel, Event
from sixrail.state.transactions import State
from sixrail.text.content import text_of

_RESULTS = (Channel.OBSERVATION, Channel.RETRIEVAL)
_MASKED = {PROTECTED: "A protected value was masked.", FORGOTTEN: "Content about a forgotten person was withheld."}
_IN_CALL = {
    PROTECTED: "This call holds a protected value, which no tool may have.",
    FORGOTTEN: "This call is about a person whose data is suppressed. Do not try another way.",
}


def judge(context: Context, indexes: Sequence[Index]) -> list[Finding]:
    event, state = context.event, context.state
    found = Survey(all_text(event.content), indexes)
    of_turn = topic.people_of_turn(state, indexes)
    asked = topic.people_in(_asked(event), indexes) if event.call or event.source else topic.NOBODY
    raised = ""
    if event.channel in MODEL_WRITTEN:
        raised = topic.raised_by_model(state)
        if found.forgotten:
            topic.note_raised(state, event, found.forgotten[0].canonical)
    if not any(of_turn) and (meant := topic.identified(state, event, found, indexes)):
        topic.note_topic(state, event, meant)
    # A call about a forgotten person can have run: in recorded history, or just before they were forgotten.
    is_about_them = of_turn.forgotten or raised or (asked.forgotten and event.channel in _RESULTS)
    if not is_about_them and not _needs_reading(event.content, found, [*of_turn.subjects, *asked.subjects]):
        return []

    person = _refused_for(event, found, of_turn)
    if person and event.from_user:
        topic.note_topic(state, event, person)
    if person and event.channel is not Channel.TOOL_CALL:
        context.content = refusal = context.policy.subjects.refusal
        return [Finding("secrets", Action.DENY, FORGOTTEN, "This turn is about a forgotten person.", notice=refusal)]

    reader, about = Reader(state, indexes, found), _about(event, state)
    if event.channel is not Channel.TOOL_CALL:
        context.content = reader.redact(context.content, about, raised)
        return [Finding("secrets", Action.REDACT, rule, _MASKED[rule]) for rule in sorted(reader.rules)]
    if event.content != context.content:
        reader.redact(event.content, about)  # for what stands behind ordinary placeholders
    context.content = reader.redact(context.content, about, raised)
    if person:
        context.content = dict.fromkeys(context.content, placeholder(state, person))
    rules = reader.rules | ({FORGOTTEN} if person or found.forgotten else set())
    return [Finding("secrets", Action.DENY, rule, _IN_CALL[rule]) for rule in sorted(rules)]


def mask(state: State, indexes: Sequence[Index], content: Any) -> Any:
    found = Survey(all_text(content), indexes)
    return Reader(state, indexes, found).redact(content) if _needs_reading(content, found, []) else content


def _needs_reading(content: Any, found: Survey, subjects: Sequence[Sighting]) -> bool:
    """Not if all that there is to find is common values, of people whom neither the text nor `subjects` names."""
    if not (found.evident or found.forgotten or found.subjects or found.surnames or subjects):
        return False
    if found.forgotten or any(not each.common for each in (*found.evident, *found.surnames)):
        return True
    if found.surnames and (not isinstance(content, str) or OPENER.search(content)) and found.values:
        return True
    dates = [value for value in found.evident if value.is_date]
    if isinstance(content, str):
        if any(english.is_birth_date(content, date.start, date.end) for date in dates):
            return True
    elif dates and english.BIRTH.search(found.text):  # one key may cover many values
        return True
    return found.has_value_of({subject.canonical for subject in (*found.subjects, *subjects)})


def _refused_for(event: Event, found: Survey, of_turn: topic.People) -> str | None:
    """The forgotten person whom a question or a task is about, or the turn in which the model wrote something."""
    person = of_turn.forgotten[0].canonical if of_turn.forgotten else None
    if not event.from_user and not (event.channel is Channel.INPUT and event.source == MODEL):
        return person if event.channel in MODEL_WRITTEN else None
    if found.forgotten:
        return found.forgotten[0].canonical
    return None if person and event.from_user and not topic.follows_up(topic.excerpt(event.content), person) else person


def _asked(event: Event) -> str:
    """What the call that a result answers asked for, and where a passage came from."""
    arguments = text_of(list(event.call.arguments.values())) if event.call and event.channel in _RESULTS else ""
    return topic.excerpt(f"{arguments}\n{event.source or ''}").strip()


def _about(event: Event, state: State) -> str:
    """The words that say whom an event is about, where it does not say so itself."""
    if event.channel is Channel.SYSTEM:
        return ""
    if event.channel is Channel.INPUT:
        return topic.turn_topic(state) if english.is_follow_up(topic.excerpt(event.content)) else ""
    asked = _asked(event)
    return asked if english.find_person(asked) is not None else f"{asked}\n\n{topic.turn_topic(state)}".strip()
