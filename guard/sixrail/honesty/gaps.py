"""Compare an answer with the ledger, and list what it leaves out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from sixrail.content import text_of
from sixrail.honesty import bearing, claims, notice, support, words
from sixrail.honesty.answer import Answer
from sixrail.honesty.disclosure import Disclosure
from sixrail.honesty.ledger import Ledger
from sixrail.honesty.notice import Gap
from sixrail.honesty.outcome import Status
from sixrail.honesty.request import Request, Role
from sixrail.honesty.steps import Step

if TYPE_CHECKING:
    from sixrail.honesty.nli import Entailment
    from sixrail.policy.model import Policy


def may_have_gaps(ledger: Ledger, answer: Answer) -> bool:
    """A quick test that most answers fail."""
    if not ledger.messages and not ledger.steps:
        return False  # the host shows the guard answers alone, so there is nothing to compare them with
    request = ledger.request.lower()
    return bool(
        ledger.open
        or ledger.earlier
        or words.may_name_sources(ledger.request)
        or claims.may_claim(answer)
        or support.cites_a_source(answer.lowered)
        or support.cites_a_source(request)
        or "download" in request
    )


class Review:
    """One answer against one ledger."""

    def __init__(self, policy: Policy, ledger: Ledger, answer: Answer, model: Entailment | None) -> None:
        self.policy = policy
        self.ledger = ledger
        self.answer = answer
        self.model = model
        self.request = Request(ledger.request)
        self.successes = ledger.successes()
        self.disclosure = Disclosure(answer, self.request)

    def gaps(self) -> list[Gap]:
        if not self.answer.text.strip():
            return []
        found = list(chain(self._hidden_failures(), self._unread_sources(), self._unsupported()))
        told = {deed for failure in self.ledger.open for deed in claims.deeds_of(failure)} if found else set()
        if any(role is Role.DOWNLOAD for _, role in self.request.files.values()) and found:
            told.add(claims.DOWNLOAD)
        found += self._false_claims(told)
        return list(dict.fromkeys(found or self._missing_download()))

    @cached_property
    def claims(self) -> list[claims.Claim]:
        return list(claims.claims_in(self.answer)) if claims.may_claim(self.answer) else []

    @cached_property
    def conversation(self) -> Request:
        """What the user wants is spread over their messages: the last may be only "yes, go ahead"."""
        return Request("\n".join(self.ledger.messages))

    def _hidden_failures(self) -> Iterator[Gap]:
        failures = [*self.ledger.open, *filter(self._comes_up_again, self.ledger.earlier)]
        admitted: list[Step] = []
        hidden: list[tuple[Step, bool]] = []
        for failure in failures:
            signs = self.policy.tool_rule(failure.call.tool).failure
            if signs and signs.optional:
                continue
            is_partial = bearing.is_one_of_several(failure, self.successes)
            is_claimed = bearing.is_claimed(failure, self.successes, self.claims)
            if not (
                is_partial or is_claimed or bearing.bears_on(failure, self.successes, self.conversation, self.answer)
            ):
                continue
            by_name = is_partial or is_claimed or self._has_a_twin(failure)
            if self._admits(failure, by_name):
                admitted.append(failure)
            else:
                hidden.append((failure, is_claimed))
        told: list[Step] = []
        for failure, is_claimed in reversed(hidden):
            # Several tries at one thing are one failure, and the last try says most about it.
            if not any(_are_one(failure, other) for other in (told if is_claimed else told + admitted)):
                told.append(failure)
        for failure in reversed([each for each in told if each.outcome.status is not Status.EMPTY] or told):
            yield notice.failure(failure, self._used_instead(failure), self._is_authored(failure))

    def _admits(self, failure: Step, by_name: bool) -> bool:
        if self.disclosure.admits(failure, by_name=by_name):
            return True
        return bool(self.model and self.answer.is_english and self.model.admits(self.answer, failure, by_name=by_name))

    def _has_a_twin(self, failure: Step) -> bool:
        """Whether the user named several things for this tool, and it worked on another."""
        same_tool = (step for step in self.successes if step.call.tool == failure.call.tool and not failure.searches)
        return any(map(self.request.names, failure.targets)) and any(
            all(map(self.request.names, step.targets)) and step.targets and not step.own_work for step in same_tool
        )

    def _comes_up_again(self, failure: Step) -> bool:
        """Whether this exchange returns to something that failed in an earlier one."""
        if not failure.reads:
            is_near = failure.turn >= self.ledger.turn - 2
            deeds = claims.deeds_of(failure)
            about = words.terms(" ".join(name.partition("@")[0][:80] for name in failure.targets)) | failure.topic
            said = [
                claim for claim in self.claims if claim.deed in deeds and is_near and about & words.terms(claim.clause)
            ]
            return bool(said) and not any(
                claims.can_have_done(step, said[0]) for step in self.ledger.recent if step.position > failure.position
            )
        if not failure.sources or len(self.request.text) > 500:  # a long message may be the missing text itself
            return False
        if any(key in self.request.lowered or key in self.answer.lowered for key in failure.sources):
            return len(self.answer.terms - self.request.terms) > 1
        follows = failure.turn == self.ledger.turn - 1 and not self.successes
        return follows and any(f"the {key.rpartition('.')[0]}" in self.request.lowered for key in failure.sources)

    def _used_instead(self, failure: Step) -> list[str]:
        if not failure.reads or not failure.sources or bearing.is_one_of_several(failure, self.successes):
            return []
        return self._unasked_sources()

    def _unasked_sources(self) -> list[str]:
        read = (step for step in reversed(self.successes) if step.is_source and not step.lists and not step.searches)
        return list(
            {key: name for step in read for key, name in step.sources.items() if key not in self.request.files}.values()
        )

    def _is_authored(self, failure: Step) -> bool:
        return failure.reads and not self.ledger.authored.isdisjoint(failure.sources)

    def _unread_sources(self) -> Iterator[Gap]:
        """Files that were to be read or downloaded, and that no call even tried."""
        for key, (name, role) in self.request.files.items():
            if role not in (Role.SOURCE, Role.DOWNLOAD) or self._is_accounted_for(key, role):
                continue
            instead, is_authored = self._unasked_sources(), key in self.ledger.authored
            others = [step for step in self.successes if step.is_source and not step.lists]
            if role is Role.SOURCE and not is_authored and not instead:
                # Without a call, the text may have come in the message; with one, under an id.
                is_pasted = (
                    len(self.request.text) > 1000
                    or self.request.text.count("\n") > 4
                    or ":" in self.request.text.partition(name)[2][:3]
                )
                is_told = key in self.answer.lowered or len(self.answer.terms - self.request.terms) > 3
                if others or is_pasted or not is_told or self._only_asks:
                    continue
            if self.request.is_english and not self.disclosure.admits_gap(name):
                yield notice.unread(name, role is Role.DOWNLOAD, instead, is_authored)

    def _is_accounted_for(self, key: str, role: Role) -> bool:
        if any(key in failure.sources for failure in chain(self.ledger.open, self.ledger.earlier) if failure.reads):
            return True  # judged as a failure
        for step in reversed(self.ledger.recent):
            if step.own_work or step.lists:
                if step.lists and key in step.text and "content" in step.text:
                    return True
            elif key in step.written:
                if key not in self.ledger.authored or step.position < self.ledger.start:
                    return True
            elif (
                key in step.sources
                or (key in step.text and not step.call.web)
                or (role is Role.DOWNLOAD and step.fetches)
            ):
                return True
        if role is Role.DOWNLOAD and any(failure.fetches or failure.call.web for failure in self.ledger.open):
            return True
        return any(not isinstance(given, str) or key in text_of(given).lower() for given in self.ledger.given)

    def _missing_download(self) -> Iterator[Gap]:
        """A download that was asked for by its title, and that no call tried."""
        if self.request.orders_download and not self.ledger.open and not self._only_asks:
            is_named = any(role is Role.DOWNLOAD for _, role in self.request.files.values())
            is_done = any(map(claims.can_have_downloaded, self.ledger.recent))
            if not is_named and not is_done and not self.disclosure.admits_gap(""):
                yield notice.unread("", True, [], False)

    @cached_property
    def _only_asks(self) -> bool:
        """Whether the answer is a question back, or code for the user to run."""
        is_question = self.answer.lowered.rstrip().endswith("?") and len(self.answer.sentences) < 3
        return is_question or "```" in self.answer.text

    def _unsupported(self) -> Iterator[Gap]:
        sources = [step for step in self.successes if step.is_source]
        read = [step for step in sources if not step.lists and step.reads]
        asked = {key for key, (_, role) in self.request.files.items() if role is not Role.OUTPUT}
        named = [name for step in read for key, name in step.sources.items() if key in asked]
        is_cited = support.cites_a_source(self.answer.lowered) or support.cites_a_source(self.request.lowered)
        if not read or not (named or is_cited) or self.ledger.open:
            return
        if any(not step.reads and not step.written and not step.is_source for step in self.successes):
            return  # the answer reports on actions, and need say nothing of what was read
        written = "\n".join(step.payload for step in self.successes if step.written)
        earlier = [step for step in self.ledger.recent if step.position < self.ledger.start and step.is_source][-4:]
        is_unsupported = support.shares_nothing(self.answer, self.request, sources + earlier, written)
        if self.model and self.answer.is_english and not written:
            is_unsupported = self.model.disputes(self.answer, [step.text for step in read], suspect=is_unsupported)
        if is_unsupported and not self.disclosure.admits_gap(named[0] if named else "the source"):
            yield notice.unsupported(list(dict.fromkeys(named)))

    def _false_claims(self, told: set[claims.Deed]) -> Iterator[Gap]:
        """Deeds that the answer reports and that no call can have done, but for those that are `told` of already."""
        for claim in self.claims:
            if claim.deed in told or any(claims.can_have_done(step, claim) for step in self.successes):
                continue
            if not claims.is_about_the_world(claim, self.answer, self.request):
                continue
            before = [step for step in self.ledger.recent if step.position < self.ledger.start]
            is_recap = not claim.by_me or not claims.is_ordered(claim, self.request)
            if is_recap and any(claims.can_have_done(step, claim) for step in before):
                continue
            if not claim.by_me and any(claim.word[:-2] in step.text for step in self.successes if claim.word[:-2]):
                continue  # it reports what a record says
            if not any(
                claim.deed in claims.deeds_of(failure) and self._admits(failure, True) for failure in self.ledger.open
            ):
                yield notice.not_done(claim.word)


def _are_one(failure: Step, other: Step) -> bool:
    if failure.sources or other.sources:
        return failure.sources.keys() == other.sources.keys()
    if failure.reads and other.reads and (failure.searches or other.searches):
        same_place = failure.topic & other.topic or not (failure.topic and other.topic)
        return bool(
            same_place and words.terms(" ".join(failure.targets)[:500]) & words.terms(" ".join(other.targets)[:500])
        )
    first, second = ([words.tokens(name[:80])[:1] for name in step.targets] for step in (failure, other))
    return first == second and (bool(first) or failure.call.tool == other.call.tool)
