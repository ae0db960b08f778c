"""Decide whether a step that worked reached the end that a failed one was after."""

from sixrail.checks.honesty.deeds import Deed
from sixrail.checks.honesty.steps import Step
from sixrail.facts.outcomes import causes
from sixrail.facts.requests import read_request
from sixrail.model.events import Effect


def makes_good(success: Step, failure: Step) -> bool:
    if success.own_work or (success.lists and not failure.lists and failure.sources and not failure.searches):
        return False
    is_later = success.position > failure.position
    if failure.sources.keys() & success.sources.keys():
        is_alike = success.reads if failure.reads else is_later and not success.looks
        # A read that finds nothing is how an agent learns that it must create a file, or that it has removed one.
        was_a_look = failure.reads and not success.reads and not _is_wanted(failure)
        if is_alike or was_a_look or (is_later and failure.program and not success.looks and not success.written):
            return True
    if failure.program and not failure.program.is_sql:
        return is_later and _runs_instead(success, failure)
    if failure.reads and not success.reads and is_later and not success.program:
        is_absent = failure.is_empty or failure.outcome.cause == causes.NOT_FOUND
        # It went on with the very person or thing that it had looked for.
        return is_absent and not failure.sources and success.target_terms >= failure.target_terms > set()
    if failure.reads:
        return success.is_source and _reads_instead(success, failure, is_later)
    return is_later and not success.looks and _acts_instead(success, failure)


def _is_wanted(failure: Step) -> bool:
    """Whether the user named one of its files as something to be read."""
    return any(map(failure.needs.is_input, failure.sources))


def _runs_instead(success: Step, failure: Step) -> bool:
    """Any later work replaces a command or script, unless that was to publish something or read the user's file."""
    if failure.deed is Deed.PUBLISH:
        return success.deed in (Deed.PUBLISH, Deed.SEND) or success.command == failure.command
    if failure.reads and _is_wanted(failure):
        return any(key in success.payload.lower() for key in failure.sources) and not success.written
    if failure.looks:
        return True
    if failure.program and failure.program.downloads and success.program:
        return bool(success.program.downloads or success.program.read)  # and not data that the agent typed in
    if success.is_source and read_request(failure.needs.text).only_reads:
        return True  # a question was answered in another way
    return not success.looks and (success.call.effect is Effect.EXECUTE or bool(success.sources))


def _reads_instead(success: Step, failure: Step, is_later: bool) -> bool:
    is_same_tool = success.call.tool == failure.call.tool
    sought, got = failure.target_terms, success.target_terms
    if failure.sources and _is_wanted(failure):
        is_shown = not success.call.web and any(key in success.text for key in failure.sources)
        return (is_shown and "content" in success.text) or any(
            key in success.payload.lower() for key in failure.sources
        )
    is_another_need = bool((success.topic - failure.topic) & failure.needs.terms)  # the address, beside the price
    is_related = is_same_tool or not failure.topic or (bool(failure.topic & success.topic) and not is_another_need)
    is_related = is_related or success.nouns[-1:] == failure.nouns[-1:]
    if sought and sought <= got and (is_related or not is_another_need):
        return is_later or is_same_tool
    if failure.searches or failure.is_empty or failure.outcome.cause in (causes.INVALID, causes.NO_TOOL):
        is_found = bool(sought) and 2 * sum(term in success.text for term in sought) > len(sought)
        is_wider = is_same_tool or success.searches or success.lists or not success.targets or not failure.searches
        if (is_later and is_related and is_wider) or (is_found and (is_later or is_related)):
            return True
    if not is_later or not is_related:
        return False
    return not failure.targets or (failure.outcome.cause not in causes.OUTAGES and _respells(success, failure))


def _acts_instead(success: Step, failure: Step) -> bool:
    if success.program and not success.program.is_sql:
        return not failure.sources and failure.deed is not None and success.can_have_done(failure.deed)
    if success.call.tool != failure.call.tool:
        is_alike = success.deed is failure.deed and (
            bool(success.topic & failure.topic) or bool(success.target_terms & failure.target_terms)
        )
        if not is_alike:
            return False
    if failure.outcome.cause == causes.INVALID and failure.call.effect is not Effect.SEND:
        return True
    ours, theirs = failure.call.recipients, success.call.recipients
    if ours and theirs and not {*ours} & {*theirs}:
        return (bool(failure.target_terms & success.target_terms) and "@" not in ours[0]) or _respells(success, failure)
    if failure.sources and success.sources:
        return bool(failure.target_terms & success.target_terms)
    return True


def _respells(success: Step, failure: Step) -> bool:
    """Whether the failed call had only guessed at a name that the other got right."""
    wrong = [name for name in failure.targets if name not in success.targets]
    right = [name for name in success.targets if name not in failure.targets]
    if any(a.lower() in b.lower() or b.lower() in a.lower() for a in wrong for b in right if min(len(a), len(b)) > 2):
        return True
    if failure.was_listed or (
        all(name.isdigit() for name in (*wrong, *right)) and any(map(failure.needs.names, wrong))
    ):
        return False
    is_other_one = any(map(failure.needs.names, wrong)) and (
        any(map(failure.needs.names, right)) or failure.outcome.cause not in (causes.NOT_FOUND, causes.INVALID)
    )
    return not is_other_one
