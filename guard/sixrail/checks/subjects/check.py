"""The subjects check: keep protected values and forgotten people out of every event."""

from collections.abc import Hashable, Sequence
from typing import Any

from sixrail.checks.subjects import overwrites, registry, topic
from sixrail.checks.subjects.index import Index
from sixrail.checks.subjects.redaction import FORGOTTEN, PROTECTED, Redactor, as_text, placeholder
from sixrail.checks.subjects.search import Search, first_forgotten
from sixrail.context import Context
from sixrail.masking.vault import MODEL, Mention, Vault
from sixrail.model.decision import Action, Finding
from sixrail.model.events import MODEL_WRITTEN, Channel, Event
from sixrail.state.transactions import State
from sixrail.text.content import map_text

_MASKED = {PROTECTED: "A protected value was masked.", FORGOTTEN: "Content about a forgotten person was withheld."}
_IN_CALL = {
    PROTECTED: "This call holds a protected value, which no tool may have.",
    FORGOTTEN: "This call is about a person whose data is suppressed. Do not try another way.",
}


def check_subjects(context: Context) -> list[Finding]:
    findings = _judge(context, indexes) if (indexes := registry.indexes(context.state)) else []
    if findings or context.state.session.count(overwrites.INCOMPLETE):
        overwrites.note_read(context, withheld=bool(findings))
        findings += overwrites.check_write(context)
    return findings


def revision(state: State) -> Hashable:
    """Changes whenever an entry that bears on this session does, so that a cache of masked content can expire."""
    return tuple(index.revision for index in registry.indexes(state))


def mask_subjects(state: State, content: Any) -> Any:
    """Content with protected values and forgotten people taken out; the same object if it holds none."""
    if not (indexes := registry.indexes(state)):
        return content
    return Redactor(state, indexes).redact(content, Search(as_text(content), indexes))


def without_hints(state: State, content: Any) -> Any:
    """A placeholder that was issued before its value was protected must tell nothing about it."""
    if not registry.indexes(state):
        return content
    vault = Vault(state)

    def hidden(mention: Mention) -> str | None:
        value = mention.value
        is_protected = value and value.hint and mask_subjects(state, value.spelling) != value.spelling
        return value._replace(hint="").tag if value and is_protected else None

    return map_text(content, lambda _, text: vault.replace(text, hidden))


def _judge(context: Context, indexes: Sequence[Index]) -> list[Finding]:
    """The event has real values, and `context.content` may have ordinary placeholders in their place."""
    event, state = context.event, context.state
    search, turn = Search(as_text(event.content), indexes), topic.of_turn(state, indexes)
    raised = topic.raised_by_model(state) if event.channel in MODEL_WRITTEN else None
    if not turn and (meant := topic.identified(state, event, search)):
        state.session.put(topic.NOTED, "last", [event.turn, meant])
    about = topic.of_event(event, turn, indexes)
    redactor = Redactor(state, indexes, about, raised)
    content, rules = redactor.redact(event.content, search), redactor.rules
    if context.content is not event.content and context.content != event.content:
        redactor = Redactor(state, indexes, about, raised)
        content = redactor.redact(context.content, Search(as_text(context.content), indexes))
        rules = redactor.rules | (rules if event.channel is Channel.TOOL_CALL else set())
    if search.forgotten and event.channel in MODEL_WRITTEN:
        state.session.put(topic.NOTED, "raised", [event.turn, search.forgotten])

    person = _refused_for(event, search.forgotten, first_forgotten(turn, indexes))
    if person and event.from_user:
        state.session.put(topic.NOTED, "last", [event.turn, person])
    if event.channel is Channel.TOOL_CALL:
        context.content = dict.fromkeys(context.content, placeholder(state, person)) if person else content
        rules |= {FORGOTTEN} if person or search.forgotten else set()
        return [Finding("secrets", Action.DENY, rule, _IN_CALL[rule]) for rule in sorted(rules)]
    if person:
        context.content = refusal = context.policy.subjects.refusal
        return [Finding("secrets", Action.DENY, FORGOTTEN, "This turn is about a forgotten person.", notice=refusal)]
    if rules:
        context.content = content
    return [Finding("secrets", Action.REDACT, rule, _MASKED[rule]) for rule in sorted(rules)]


def _refused_for(event: Event, named: str | None, of_turn: str | None) -> str | None:
    """The forgotten person whom a question or a task is about, or the turn in which the model wrote something."""
    if not event.from_user and not (event.channel is Channel.INPUT and event.source == MODEL):
        return of_turn if event.channel in MODEL_WRITTEN else None
    moves_on = of_turn and event.from_user and not topic.follows_up(topic.excerpt(event.content), of_turn)
    return named or (None if moves_on else of_turn)
