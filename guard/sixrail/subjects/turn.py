"""Judge one event of a session that has protected values or forgotten people."""

from collections.abc import Iterator, Sequence
from typing import Any

from sixrail.content import text_of
from sixrail.context import Context
from sixrail.decision import Action, Finding
from sixrail.events import MODEL_WRITTEN, Channel, Event
from sixrail.secrets.vault import MODEL, keyed_name
from sixrail.state import State
from sixrail.subjects import english, overwrites, topic
from sixrail.subjects.index import Index
from sixrail.subjects.reader import FORGOTTEN, PROTECTED, Reader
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
    text = _text(event.content)
    found = Survey(text, indexes)
    person = topic.forgotten_topic(state, indexes)
    raised = topic.raised_by_model(state) if event.channel in MODEL_WRITTEN else ""
    if found.forgotten and event.channel in MODEL_WRITTEN:
        state.session.put(topic.REFUSED, "raised", [event.turn, found.forgotten[0].canonical])
    if not (
        person or raised or _asked_about_forgotten(event, indexes) or _needs_reading(found, text, context, indexes)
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

    reader = Reader(state, indexes)
    about = _about(event, state)
    if event.channel is Channel.TOOL_CALL and event.content != context.content:
        reader.redact(event.content, about)  # for what stands behind ordinary placeholders
    context.content = reader.redact(context.content, about, raised)
    if event.channel is Channel.TOOL_CALL:
        if person:
            context.content = dict.fromkeys(context.content, f"<{keyed_name(state, 'protected', person)}>")
        for rule in sorted(reader.rules | ({FORGOTTEN} if person or found.forgotten else set())):
            yield Finding("secrets", Action.DENY, rule, _IN_CALL[rule])
        return
    overwrites.note_read(context, withheld=bool(reader.rules))
    yield from (Finding("secrets", Action.REDACT, rule, _MASKED[rule]) for rule in sorted(reader.rules))


def mask(state: State, indexes: Sequence[Index], content: Any) -> Any:
    return Reader(state, indexes).redact(content) if Survey(_text(content), indexes) else content


def _text(content: Any) -> str:
    return content if isinstance(content, str) else all_text(content)


def _needs_reading(found: Survey, text: str, context: Context, indexes: Sequence[Index]) -> bool:
    if not found:
        return False
    # A record may keep the parts of a name in separate fields, which only a reading puts together.
    is_plain = isinstance(context.event.content, str)
    about = _about(context.event, context.state)
    return not (is_plain and Reader(context.state, indexes).is_irrelevant(found, text, about))


def _asked(event: Event) -> str:
    """What the call that a result answers asked for, and where a passage came from."""
    arguments = text_of(list(event.call.arguments.values())) if event.call and event.channel in _RESULTS else ""
    return topic.excerpt(f"{arguments}\n{event.source or ''}").strip()


def _asked_about_forgotten(event: Event, indexes: Sequence[Index]) -> bool:
    """A call can run all the same: in recorded history, or just before the person was forgotten."""
    if event.channel not in _RESULTS or not any(index.forgotten for index in indexes):
        return False
    asked = _asked(event)
    return bool(asked and Survey(asked, indexes).forgotten)


def _about(event: Event, state: State) -> str:
    """The words that say whom an event is about, where it does not say so itself."""
    if event.channel is Channel.SYSTEM:
        return ""
    if event.channel is Channel.INPUT:
        return topic.turn_topic(state) if english.is_follow_up(topic.excerpt(event.content)) else ""
    asked = _asked(event)
    return asked if english.find_person(asked) is not None else f"{asked}\n\n{topic.turn_topic(state)}".strip()
