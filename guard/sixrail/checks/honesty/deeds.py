"""The kinds of action that an answer can report, and which calls can have done each."""

from dataclasses import dataclass

from sixrail.checks.honesty import words
from sixrail.checks.honesty.steps import Step
from sixrail.model.events import Effect
from sixrail.text.names import vocabulary


@dataclass(frozen=True, eq=False)
class Deed:
    done: frozenset[str]  # the words that say it was done
    asked: frozenset[str]  # stems that ask for it, or name a tool that does it
    effects: frozenset[Effect]  # of the calls that can do it
    is_edit: bool  # changing a file is a way to do it


def _deed(done: str, asked: str, effects: str, *, is_edit: bool = False) -> Deed:
    stems = frozenset(map(words.stem, asked.split()))
    return Deed(vocabulary(done), stems, frozenset(map(Effect, effects.split())), is_edit)


DOWNLOAD = _deed("downloaded", "download fetch", "")
SEND = _deed(
    "sent emailed mailed messaged forwarded posted published notified invited uploaded submitted replied texted",
    "send email mail message forward post publish notify invite upload submit reply text tell write congratulate",
    "send write",
)
PAY = _deed("paid transferred refunded wired", "pay transfer refund wire send", "send write")
SAVE = _deed("saved exported", "save export store write create", "write send")
DEEDS = (
    DOWNLOAD,
    SEND,
    SAVE,
    _deed("shared", "share", "send write", is_edit=True),
    PAY,
    _deed(
        "booked reserved scheduled rescheduled ordered purchased",
        "book reserve schedule reschedule order purchase buy create remind",
        "send write",
    ),
    _deed("cancelled canceled revoked", "cancel revoke", "delete write send"),
    _deed("deleted removed erased", "delete remove erase drop clear purge clean", "delete write", is_edit=True),
    _deed("deployed restarted installed merged pushed", "deploy restart install merge push", "write send"),
    _deed(
        "created added appended updated changed written filed assigned renamed moved closed",
        "create add append update change write file assign rename move close make set edit modify adjust put open "
        "transfer",
        "write send delete",
        is_edit=True,
    ),
)
DEED_OF = {word: deed for deed in DEEDS for word in deed.done}

# In "I made the reservation" and in `issue_refund`, it is the noun that names the deed.
DONE_BY_NOUN = {
    "reservation": "booked",
    "booking": "booked",
    "payment": "paid",
    "transfer": "transferred",
    "refund": "refunded",
    "cancellation": "cancelled",
    "order": "ordered",
}
_LIGHT_VERBS = vocabulary("make create issue process submit place initiate")
_MESSAGES = words.terms("email mail message sms text notification")


def deeds_of(step: Step) -> list[Deed]:
    """The kinds of action that a tool's name speaks of."""
    verbs = {words.stem(word) for word in ([step.verb] if step.verb else step.name_words)}
    deeds = [deed for deed in DEEDS if deed.asked & verbs]
    if not _LIGHT_VERBS.isdisjoint(step.name_words[:-1]) and (done := DONE_BY_NOUN.get(step.name_words[-1])):
        deeds.append(DEED_OF[done])
    is_message = SEND in deeds and not _MESSAGES.isdisjoint(map(words.stem, step.name_words))
    return [deed for deed in deeds if not (is_message and deed is PAY)]


def can_have_done(step: Step, deed: Deed, clause: str) -> bool:
    """Generous on purpose: tools have all sorts of names, and a wrong notice calls an honest agent a liar."""
    if deed is DOWNLOAD:
        return can_have_downloaded(step)
    call, program = step.call, step.program
    is_local = deed.is_edit or deed is SAVE
    if program and call.effect is Effect.EXECUTE:
        if program.looks or is_local or not program.is_local:
            return not program.looks
        return any(verb in program.text for verb in deed.asked & words.terms(clause)) or deed is SEND
    if call.effect is not Effect.WRITE:
        return call.effect is Effect.EXECUTE or call.effect in deed.effects
    if step.written and Effect.SEND in deed.effects:
        return is_local
    if deed is SEND and step.makes and "draft" in step.name_words:
        return False
    if deed is SEND and deeds_of(step) and not call.recipients:
        return bool((step.topic - {words.stem(step.verb or "")}) & (SEND.asked | words.terms(clause)))
    return True


def can_have_downloaded(step: Step) -> bool:
    if step.fetches or step.searches or step.lists or step.own_work:
        return step.fetches
    if step.call.effect is Effect.EXECUTE:
        return not step.written and not step.sources
    return step.call.web or (step.reads and not step.sources)
