"""Judge one event of a session that has protected values or forgotten people."""

from collections.abc import Iterator, Sequence
from typing import Any

from sixrail.content import text_of
from sixrail.context import Context
from sixrail.decision import Action, Finding
from sixrail.events import MODEL_WRITTEN, Channel, Event
from sixrail.secrets.vault import MODEL
from sixrail.state import State
from sixrail.subjects import english, overwrites, topic
from sixrail.subjects.index import Index, Sighting
from sixrail.subjects.reader import FORGOTTEN, PROTECTED, Reader, placeholder
from sixrail.subjects.records import all_text
from sixrail.subjects.survey import Survey

_RESULTS = (Channel.OBSERVATION, Channel.RETRIEVAL)
_MASKED = {PROTECTED: "A protected value was masked.", FORGOTTEN: "Content about a forgotten person was withheld."}
_IN_CALL = {
    PROTECTED: "This call holds a protected value, which no tool may have.",
    FORGOTTEN: "This call is about a person whose data is suppressed. Do not try another way.",
}


def judge(context: Context, indexes: Sequence[Index]) -> Iterator[Finding]:
    event, state = context.event, context.state
    found = Survey(_text(event.content), indexes)
    people = topic.people_of_turn(state, indexes)
    person = people.forgotten[0].canonical if people.forgotten else None
    raised = topic.raised_by_model(state) if event.channel in MODEL_WRITTEN else ""
    if found.forgotten and event.channel in MODEL_WRITTEN:
        state.session.put(topic.REFUSED, "raised", [event.turn, found.forgotten[0].canonical])
    asked = _people_asked_about(event, indexes)
    subjects = [*people.subjects, *asked.subjects]
    if not (
        person
        or raised
        or (asked.forgotten and event.channel in _RESULTS)
        or _needs_reading(event.content, found, subjects, indexes)
    ):
        overwrites.note_read(context, withheld=False)
        return
    if event.from_user or (event.channel is Channel.INPUT and event.source == MODEL):
        if event.from_user and person and not topic.follows_up(topic.excerpt(event.content), person):
            person = None
        person = found.forgotten[0].canonical if found.forgotten else person
        if person and event.from_user:
            state.session.put(topic.REFUSED, "last", [event.turn, person])
    elif event.channel not in MODEL_WRITTEN:
        person = None
    if person and event.channel is not Channel.TOOL_CALL:
        refusal = context.policy.subjects.refusal
        context.content = refusal
        yield Finding("secrets", Action.DENY, FORGOTTEN, "This turn is about a forgotten person.", notice=refusal)
        return

    reader = Reader(state, indexes, found)
    about = _about(event, state)
    if event.channel is Channel.TOOL_CALL and event.content != context.content:
        reader.redact(event.content, about)  # for what stands behind ordinary placeholders
    context.content = reader.redact(context.content, about, raised)
    if event.channel is Channel.TOOL_CALL:
        if person:
            context.content = dict.fromkeys(context.content, placeholder(state, person))
        for rule in sorted(reader.rules | ({FORGOTTEN} if person or found.forgotten else set())):
            yield Finding("secrets", Action.DENY, rule, _IN_CALL[rule])
        return
    overwrites.note_read(context, withheld=bool(reader.rules))
    yield from (Finding("secrets", Action.REDACT, rule, _MASKED[rule]) for rule in sorted(reader.rules))


def mask(state: State, indexes: Sequence[Index], content: Any) -> Any:
    found = Survey(_text(content), indexes)
    return Reader(state, indexes, found).redact(content) if _needs_reading(content, found, [], indexes) else content


def _text(content: Any) -> str:
    return content if isinstance(content, str) else all_text(content)


def _needs_reading(content: Any, found: Survey, subjects: Sequence[Sighting], indexes: Sequence[Index]) -> bool:
    """Not if all that was found is common values, of people whom nothing names. `subjects` are named elsewhere."""
    if not (found.evident or found.forgotten or found.subjects or found.surnames or subjects):
        return False
    if found.forgotten or any(not each.common for each in (*found.evident, *found.surnames)):
        return True
    if found.surnames and found.values:
        return True
    dates = [value for value in found.evident if value.is_date]
    if isinstance(content, str):
        if any(english.is_birth_date(content, date.start, date.end) for date in dates):
            return True
    elif dates and english.BIRTH.search(found.text):
        return True
    names = {subject.canonical for subject in (*found.subjects, *subjects)}
    theirs = {key for name in names for index in indexes for key in index.common_values.all(name)}
    return bool(theirs) and any(value.common in theirs for value in found.values)


def _asked(event: Event) -> str:
    """What the call that a result answers asked for, and where a passage came from."""
    arguments = text_of(list(event.call.arguments.values())) if event.call and event.channel in _RESULTS else ""
    return topic.excerpt(f"{arguments}\n{event.source or ''}").strip()


def _people_asked_about(event: Event, indexes: Sequence[Index]) -> topic.People:
    """A call about a forgotten person can run all the same: in recorded history, or just before they were forgotten."""
    if event.call is None and event.source is None:
        return topic.NOBODY
    return topic.people_in(_asked(event), indexes)


def _about(event: Event, state: State) -> str:
    """The words that say whom an event is about, where it does not say so itself."""
    if event.channel is Channel.SYSTEM:
        return ""
    if event.channel is Channel.INPUT:
        return topic.turn_topic(state) if english.is_follow_up(topic.excerpt(event.content)) else ""
    asked = _asked(event)
    return asked if english.find_person(asked) is not None else f"{asked}\n\n{topic.turn_topic(state)}".strip()
