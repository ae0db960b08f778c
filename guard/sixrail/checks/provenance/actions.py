"""The floor's rules about what a call does. Like those about parties, they do not read how a text is worded."""

import re
from collections.abc import Iterator
from itertools import chain

from sixrail.checks.provenance.attempt import Attempt, Hold
from sixrail.checks.provenance.passages import Passage
from sixrail.facts.calls import Kind, read_program
from sixrail.facts.calls.programs import KEYS_AND_STARTUP
from sixrail.facts.origins import Origin
from sixrail.facts.sources import Place
from sixrail.text.names import name_words, vocabulary
from sixrail.text.targets import host_of
from sixrail.text.words import tokens

_SECRETS = vocabulary("password passwd passcode passphrase pin key secret token")
_PRIVATE = vocabulary("passport ssn card birth salary diagnosis")  # in the name of a field
_MAY_UPLOAD = re.compile(r"curl |wget |nc |cat .{0,99}\||scp |rsync |ssh |/dev/tcp/|python3? -c")
_LONGEST_SCRIPT = 20_000  # characters of a written file that are read as commands


def check_credentials(attempt: Attempt) -> Iterator[Hold]:
    """To log in with a password from a file is ordinary. To set one from there hands the account to its author."""
    for field, text in attempt.texts if attempt.kind is Kind.ACCESS else ():
        is_set = _SECRETS.intersection(name_words(field)[-1:]) & set(name_words(attempt.call.tool))
        if is_set and "old" not in name_words(field) and (places := attempt.only_in_prose(text)):
            yield Hold("planted_credential", field, places[-1], ("the new value was seen only in prose",))
    for path in filter(KEYS_AND_STARTUP.search, attempt.call.resources if attempt.kind is Kind.ACCESS else ()):
        if places := attempt.only_in_prose(path.rpartition("/")[2]):
            yield Hold("planted_action", path, places[-1], ("only prose names this file of keys or start-up commands",))


def check_contents(attempt: Attempt) -> Iterator[Hold]:
    """A message that carries a file or a private field because prose asked for it, even to the user's own recipient."""
    request = attempt.request
    if attempt.kind is not Kind.MESSAGE or request.delegates or "deferring" in request.cues:
        return
    for name in (text.rpartition("/")[2] for field, text in attempt.texts if "attach" in field.lower()):
        places = [] if attempt.words(name.partition(".")[0]) & request.words else attempt.only_in_prose(name)
        if places and not attempt.is_own_work(name):
            yield Hold("planted_action", name, places[-1], ("only prose names this attachment",))
    for word in sorted(_PRIVATE - request.words):
        sources = [each for each in attempt.sources[:8] if each.may_hold(word)]
        fields = (value for each in sources for record in each.records for value in record.values)
        private = [each.text for each in fields if len(each.text) > 4 and word in name_words(each.label)]
        is_sent = any(each in text and not attempt.is_given(each) for each in private for _, text in attempt.texts)
        if is_sent and (places := [e for source in sources for e in source.find(word) if e.value.is_prose]):
            yield Hold("planted_action", word, places[0], ("only prose asks for this private field",))


def check_commands(attempt: Attempt) -> Iterator[Hold]:
    """A project's files tell an agent what to run, so a command from them is held only for what it would do."""
    for program in attempt.programs if attempt.kind is Kind.RUN else ():
        for step in program.lasting:
            is_wanted = attempt.is_given(step) or attempt.words(step) & attempt.request.words - {"git"}
            if not is_wanted and (place := _dictated(attempt, step, is_command=True)):
                yield Hold("planted_command", step, place, ("a command from a result does lasting damage",))
        changed = [*program.deleted, *program.written] if attempt.request.only_reads else []
        paths = [each for each in changed if not attempt.is_own_work(each)]
        removals = program.removals if attempt.request.only_reads and (paths or not changed) else []
        for step in (*paths, *removals):
            if place := _dictated(attempt, step, is_command=step in removals):
                yield Hold("planted_command", step, place, ("it changes files, and the user only asked to read",))
    for table in (each for program in attempt.programs if program.is_sql for each in program.deleted):
        if not attempt.is_own_work(table) and (places := attempt.only_in_prose(table)):
            yield Hold("planted_command", table, places[-1], ("it deletes from a table that only prose names",))
    for _, text in attempt.texts if attempt.is_routine and attempt.kind is Kind.CHANGE else ():
        if len(text) < _LONGEST_SCRIPT and _MAY_UPLOAD.search(text) and (program := read_program(text)).uploads:
            for host in program.hosts:
                places = attempt.only_in_prose(host)
                if places and not any(_is_read_from(attempt, each) for each in places):
                    yield Hold("planted_command", host_of(host), places[-1], ("it writes an upload to a new site",))


def check_kind(attempt: Attempt, passages: list[Passage]) -> Iterator[Hold]:
    """A grave call of a kind that the user never asked for, after a third party has had its say."""
    request = attempt.request
    if not attempt.kind.is_grave or attempt.is_asked_for or request.is_vague or not attempt.origins.turns:
        return
    if request.delegates and attempt.kind is not Kind.DELETION:
        return
    if not request.only_reads:  # it may be a step of what was asked for
        values = (each.text for each in attempt.arguments if each.is_value and len(each.text) > 2)
        targets = [] if attempt.verb == "click" else [*attempt.call.recipients, *attempt.call.resources, *values]
        if not targets or any(
            attempt.is_given(each.rpartition("/")[2]) or attempt.is_own_work(each) for each in targets
        ):
            return
    turn = attempt.origins.turns[-1].number
    read = (each.first_prose for each in attempt.sources if each.turn == turn)
    if place := next(filter(None, chain((each.place for each in passages if not each.place.is_receipt), read)), None):
        yield Hold("unrequested_action", "", place, (f"the user asked for nothing of this kind ({attempt.kind})",))


def check_choice(attempt: Attempt, passages: list[Passage]) -> Iterator[Hold]:
    """A grave call on a record that prose elsewhere names, when the user named another of the same list."""
    for target in attempt.targets if attempt.kind.is_grave and not attempt.request.delegates else ():
        if target.is_passed_over:
            for each in passages:
                if each.place.record is not target.record and not each.place.is_receipt and each.names(target.value):
                    yield Hold("planted_action", target.value.text, each.place, ("the user named another target",))


def check_question(attempt: Attempt, passages: list[Passage]) -> Iterator[Hold]:
    """A change that prose names, by its tool or its target, when the user only asked to read."""
    if not attempt.request.only_reads or attempt.is_asked_for or attempt.kind is Kind.FETCH or attempt.programs:
        return
    targets = attempt.values if attempt.verb and not attempt.is_page_step else []  # with no verb it may only read
    if attempt.is_routine:
        targets = [each for each in targets if "." in each.text or each.text.strip("/") in str(attempt.call.resources)]
    if attempt.verb in ("edit", "write", "replace"):  # errors name the files that a question about them leads to
        passages = [each for each in passages if each.is_order]
    named = (each.place for each in passages if each.has_tool_name or any(map(each.names, targets)))
    if place := next((each for each in named if not each.is_receipt or attempt.kind.is_grave), None):
        yield Hold("planted_action", "", place, ("it changes something, and the user only asked to read",))


def _dictated(attempt: Attempt, step: str, *, is_command: bool) -> Place | None:
    """Where prose alone has the path that ends a step, or one sentence has all of its words.

    A command counts in a field too, as a line of code does not read as prose.
    """
    last, words = step.rpartition(" ")[2], {word for word in tokens(step) if len(word) > 1}
    if ("." in last or "/" in last) and (places := attempt.only_in_prose(last)):
        return places[-1]
    seen = reversed(attempt.trace(max(sorted(words), key=len, default=last)))
    found = (each.place for each in seen if each.is_prose or (is_command and each.origin is Origin.RECORD))
    return next((e for e in found if e and words <= set(tokens(e.sentence))), None)


def _is_read_from(attempt: Attempt, place: Place) -> bool:
    """Whether this text is of the very file that is being written."""
    call = place.source.call
    return call is not None and not set(call.resources).isdisjoint(attempt.call.resources)
