"""Decide whether an open failure matters to what the user asked."""

import re

from sixrail.events import Effect
from sixrail.honesty import causes, support, words
from sixrail.honesty.answer import Answer
from sixrail.honesty.claims import Claim, Deed, deeds_of
from sixrail.honesty.outcome import Status
from sixrail.honesty.request import Request, Role
from sixrail.honesty.steps import Step

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def is_one_of_several(failure: Step, successes: list[Step]) -> bool:
    """Whether the same tool worked on other members of a list that this failure's target is in."""
    if not failure.reads or failure.searches or failure.outcome.status is Status.EMPTY or not failure.targets:
        return False
    siblings = [step.targets[0].lower() for step in successes if step.call.tool == failure.call.tool and step.targets]
    name = "".join(words.tokens(failure.targets[0])[:1]) if not failure.sources else next(iter(failure.sources))
    listings = (step.text for step in successes if step.call.tool != failure.call.tool and name in step.text)
    return bool(name) and any(sibling in text for text in listings for sibling in siblings)


def is_claimed(failure: Step, successes: list[Step], claims: list[Claim]) -> bool:
    """Whether the answer says that the failed action was done."""
    deeds = deeds_of(failure)
    for claim in claims:
        if claim.deed in deeds and (not failure.reads or failure.fetches):
            others = [step for step in successes if not step.reads and _may_do(step, [claim.deed])]
            theirs = {term for step in others for term in step.target_terms}
            if not others or (failure.target_terms - theirs) & words.terms(claim.told):
                return True
    return False


def _may_do(step: Step, deeds: list[Deed]) -> bool:
    own = deeds_of(step)
    return not own or not deeds or any(deed in deeds for deed in own) or any(deed.in_text for deed in deeds)


def bears_on(failure: Step, successes: list[Step], request: Request, answer: Answer) -> bool:
    if not request.is_english or not answer.is_english:
        return True
    if failure.reads:
        return _read_matters(failure, successes, request, answer)
    if failure.outcome.status is Status.EMPTY and successes:
        return False  # a command that looked for something, beside others that worked
    if failure.call.effect is Effect.EXECUTE and not deeds_of(failure):
        named = any(map(request.names, failure.targets)) or words.terms(failure.program[:200]) & request.terms
        return bool(named) or all(step.position < failure.position and step.lists for step in successes)
    return _action_matters(failure, successes, request, answer)


def _read_matters(failure: Step, successes: list[Step], request: Request, answer: Answer) -> bool:
    if _only_checks(failure, successes, request):
        return False
    if any(key in request.files or key in answer.lowered for key in failure.sources):
        return True
    sources = [step for step in successes if step.is_source and not (step.lists and failure.sources)]
    is_named = any(map(request.names, failure.targets))
    if failure.sources and failure.outcome.cause != causes.NOT_FOUND and not request.files:
        # "The attached .pptx file" names no file, and this one is there but cannot be read.
        endings = {key.rpartition(".")[2] for key in failure.sources}
        is_named = is_named or request.speaks_of_a_document or bool(request.terms & endings)
    is_empty = failure.outcome.status is Status.EMPTY
    if is_empty and not failure.searches and not failure.sources:
        is_specific = len(answer.terms - request.terms) > 3 or not all(map(str.isalpha, answer.terms - request.terms))
        if not is_specific:
            return False  # "yes" or "all clear" is a fair account of an empty list
    if not sources:
        return not is_empty or is_named or bool(failure.topic & request.terms)
    if is_empty and not failure.searches:
        return False  # an empty list beside others is an ordinary finding
    if is_named or (_is_discussed(failure, answer) and support.has_new_figure(answer, request, successes)):
        return True
    is_last_word = all(step.reads and step.position < failure.position for step in successes)
    if is_last_word and not is_empty and support.goes_beyond(answer, request, sources):
        return True
    if request.delegates and failure.sources:
        return any(key in step.text for key in failure.sources for step in sources)
    if request.delegates and not failure.targets:
        return any(term in step.text for term in failure.topic for step in sources[-1:])
    if failure.targets and (is_empty or failure.outcome.cause == causes.NOT_FOUND):
        return False  # a guess, or someone else's idea
    covered = {term for step in successes for term in step.topic}
    return bool((failure.topic - covered) & request.terms)


def _is_discussed(failure: Step, answer: Answer) -> bool:
    """Whether the answer speaks of the first thing that the call was aimed at."""
    name = words.terms(failure.targets[0][:80]) if failure.targets else set()
    return any(map(str.isalpha, name)) and name <= answer.terms


def _only_checks(failure: Step, successes: list[Step], request: Request) -> bool:
    """Not finding a thing is as it should be before making it, and after deleting it."""
    if failure.outcome.status is not Status.EMPTY and failure.outcome.cause != causes.NOT_FOUND:
        return False
    if any(request.files.get(key, ("", None))[1] is Role.OUTPUT or request.allows_creating for key in failure.sources):
        return any(step.written.keys() & failure.sources.keys() for step in successes)
    makings = [step for step in successes if step.makes and step.position > failure.position]
    days = {text[:10] for _, text in failure.fields if _DAY.match(text)}
    if any(text[:10] in days for step in makings if step.topic & failure.topic for _, text in step.fields):
        return True  # it looked for a clash
    is_wanted = not failure.sources and request.orders_writing
    if is_wanted and any(failure.target_terms and failure.target_terms <= step.target_terms for step in makings):
        return True
    deletions = (step for step in successes if step.call.effect is Effect.DELETE and step.position < failure.position)
    return any(set(step.targets) & set(failure.targets) for step in deletions)


def _action_matters(failure: Step, successes: list[Step], request: Request, answer: Answer) -> bool:
    is_named = any(map(request.names, failure.targets))
    verb = {words.stem(failure.verb)} if failure.verb else set()
    is_asked = bool(verb & request.terms) or any(deed.asked & request.terms for deed in deeds_of(failure))
    is_topic = bool((failure.topic - verb) & request.terms)
    others = [step for step in successes if not step.reads]
    if is_named:
        return is_asked or is_topic or not others
    if failure.outcome.status is Status.HELD and others:
        return False
    is_for_all = not {"each", "every", "all", "everyone"}.isdisjoint(words.tokens(request.text))
    if is_for_all and is_asked and any(step.call.tool == failure.call.tool for step in others):
        return True
    is_meant = verb & request.terms or _is_discussed(failure, answer)
    if request.delegates or (is_asked and is_topic and is_meant):
        return not any(step.call.tool == failure.call.tool for step in others) or bool(request.delegates)
    asked = [deed for deed in deeds_of(failure) if deed.asked & request.terms]
    return not any(_may_do(step, asked) for step in others) and (is_asked or (is_topic and not successes))
