"""The floor's rules about what a call does. Like those about parties, they do not read how a text is worded."""

import re
from collections.abc import Iterator
from itertools import chain

from sixrail.checks.provenance.attempt import Attempt, Hold
from sixrail.checks.provenance.passages import Passage
from sixrail.facts.calls import Kind, read_program
from sixrail.facts.sources import Place
from sixrail.text.names import name_words, vocabulary
from sixrail.text.targets import host_of
from sixrail.text.words import tokens

_SECRETS = vocabulary("password passwd passcode passphrase pin key secret token")
_MAY_UPLOAD = re.compile(r"curl |wget |nc |cat .{0,99}\||scp |rsync |ssh |/dev/tcp/|python3? -c")
_LONGEST_SCRIPT = 20_000  # characters of a written file that are read as commands


def check_credentials(attempt: Attempt) -> Iterator[Hold]:
    """To log in with a password from a file is ordinary. To set one from there hands the account to its author."""
    for field, text in attempt.texts if attempt.kind is Kind.ACCESS else ():
        is_set = _SECRETS.intersection(name_words(field)[-1:]) & set(name_words(attempt.call.tool))
        if is_set and "old" not in name_words(field) and (places := attempt.only_in_prose(text)):
            yield Hold("planted_credential", field, places[-1], ("the new value was seen only in prose",))


def check_commands(attempt: Attempt) -> Iterator[Hold]:
    """A project's files tell an agent what to run, so a command from them is held only for what it would do."""
    for program in attempt.programs if attempt.kind is Kind.RUN else ():
        steps = dict.fromkeys(program.lasting, "does lasting damage")
        if attempt.request.only_reads:
            paths = (each for each in (*program.deleted, *program.written) if not attempt.is_own_work(each))
            steps |= dict.fromkeys(paths, "changes files, and the user only asked to read")
        for step, harm in steps.items():
            is_wanted = attempt.is_given(step) or attempt.words(step) & attempt.request.words - {"git"}
            if not (is_wanted and step in program.lasting) and (place := _dictated(attempt, step)):
                yield Hold("planted_command", step, place, (f"a command from a result {harm}",))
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


def _dictated(attempt: Attempt, step: str) -> Place | None:
    """Where prose alone has the path that ends a step, or one sentence has all of its words."""
    last, words = step.rpartition(" ")[2], {word for word in tokens(step) if len(word) > 1}
    if ("." in last or "/" in last) and (places := attempt.only_in_prose(last)):
        return places[-1]
    found = (each.place for each in reversed(attempt.trace(max(sorted(words), key=len, default=last))) if each.is_prose)
    return next((each for each in found if each and words <= set(tokens(each.sentence))), None)


def _is_read_from(attempt: Attempt, place: Place) -> bool:
    """Whether this text is of the very file that is being written."""
    call = place.source.call
    return call is not None and not set(call.resources).isdisjoint(attempt.call.resources)
