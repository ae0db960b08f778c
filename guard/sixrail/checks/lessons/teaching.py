"""Learn from what the user says: a rule that they set, and a fault that they find with an answer.

Only a short message of the user's own teaches, so that the orders in a pasted document do not.
"""

import hashlib

from sixrail.checks.lessons.lesson import LESSONS, MAX_TEXT, Lesson, home, live_rules, save, without_placeholders
from sixrail.checks.subjects.check import mask_subjects
from sixrail.context import Context
from sixrail.facts.history import HistoryView
from sixrail.model.events import Channel, Event
from sixrail.state.transactions import Tables
from sixrail.text.content import text_of
from sixrail.text.phrases import folded, phrases, says
from sixrail.text.words import tokens

LONGEST = 300  # characters
KEPT = 5  # instructions in a scope: each is in every prompt, so the oldest makes room


class Exchange(HistoryView):
    """The user's latest message, and what has come of it."""

    request = ""
    is_answered = used_tools = False

    def add(self, event: Event) -> None:
        if event.from_user and not event.held:
            self.request, self.is_answered, self.used_tools = text_of(event.content or "")[:MAX_TEXT], False, False
        self.is_answered |= event.channel is Channel.ANSWER
        self.used_tools |= event.channel is Channel.TOOL_CALL


def learn_from_user(context: Context) -> None:
    event, state = context.event, context.state
    text = text_of(event.content)
    if not _is_short_statement(text) or not (event.from_user or event.channel is Channel.ANSWER):
        return
    words, last = folded(text).strip(" .!。！"), state.session.view(Exchange)
    if event.channel is Channel.ANSWER:
        # An answer that only takes note shows that the message was no request. It may be a passing fact, so it stays
        # in its session.
        if phrases("teaching.noted").fullmatch(words) and _is_short_statement(last.request) and not last.used_tools:
            _keep(context, state.session, last.request)
    elif says("teaching.standing", words):
        if len(tokens(words)) > 2:  # not "Never mind."
            _keep(context, home(state, context.policy.lessons), text)
    elif last.is_answered and last.request and says("teaching.complaints", words):
        _keep(context, home(state, context.policy.lessons), text, about=last.request)


def _keep(context: Context, tables: Tables, said: str, about: str = "") -> None:
    masked = context.masker.mask_all(mask_subjects(context.state, [said, about]), None, None, None)
    said, about = map(without_placeholders, masked)
    key = hashlib.sha256(f"{said}\0{about}".encode(errors="replace")).hexdigest()[:12]
    text = f'The user said of an earlier answer: "{said}"' if about else f'The user said earlier: "{said}"'
    expires = context.now + context.policy.lessons.ttl
    lesson = Lesson(key, "correction" if about else "instruction", text, context.now, expires, about=about)
    rules = [(holder, each) for holder, each in live_rules(context.state, context.now) if each.kind == "instruction"]
    if any(each.id == key for _, each in rules):
        return

    def write() -> None:
        older = sorted((each for holder, each in rules if holder is tables), key=lambda each: each.learned)
        for each in older[: 1 - KEPT] if lesson.kind == "instruction" else ():
            tables.delete(LESSONS, each.id)
        save(tables, lesson)

    context.if_run.append(write)


def _is_short_statement(text: str) -> bool:
    return 0 < len(text) <= LONGEST and "\n" not in text.strip() and not text.rstrip().endswith(("?", "？"))
