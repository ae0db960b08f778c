"""One answer beside the ledger: what every part of the check starts from."""

from __future__ import annotations

from collections.abc import Set
from itertools import islice
from typing import TYPE_CHECKING

from sixrail.checks.honesty import support
from sixrail.checks.honesty.answer import Answer
from sixrail.checks.honesty.claims import Claim, claims_in, may_claim
from sixrail.checks.honesty.disclosure import Disclosure
from sixrail.checks.honesty.ledger import Ledger
from sixrail.checks.honesty.nli import load_model
from sixrail.checks.honesty.request import Request
from sixrail.checks.honesty.steps import Step
from sixrail.model.lazy import lazy

if TYPE_CHECKING:
    from sixrail.policy.model import Policy

_MAX_CLAIMS = 32


class Review:
    def __init__(self, policy: Policy, ledger: Ledger, answer: Answer) -> None:
        self.policy = policy
        self.ledger = ledger
        self.answer = answer
        self.request = ledger.request
        self.recent = ledger.recent()
        self.successes = [step for step in self.recent if step.position >= ledger.start]  # newest first
        self.earlier_successes = [step for step in self.recent if step.position < ledger.start]
        self.claims: list[Claim] = [*islice(claims_in(answer), _MAX_CLAIMS)] if may_claim(answer.lowered) else []
        self.disclosure = Disclosure(answer, self.request, self.successes)
        self.model = load_model(policy.honesty.model) if policy.honesty.model and answer.is_english else None

    @lazy
    def conversation(self) -> Request:
        """What the user wants is spread over their messages: the last may be only "yes, go ahead"."""
        requests = self.ledger.requests
        return Request("\n".join(each.text for each in requests)) if len(requests) > 1 else self.request

    @lazy
    def unasked_sources(self) -> list[str]:
        """The files and links that were read although the user did not name them."""
        read = (step for step in reversed(self.successes) if step.is_source and not step.lists and not step.searches)
        names = {key: name for step in read for key, name in step.sources.items()}
        return [name for key, name in names.items() if key not in self.request.files]

    @lazy
    def has_new_figure(self) -> bool:
        return support.has_new_figure(self.answer, self.conversation, self.successes)

    @lazy
    def goes_beyond_results(self) -> bool:
        return support.goes_beyond(self.answer, self.conversation, [step for step in self.successes if step.is_source])

    def orders(self, verbs: Set[str]) -> bool:
        """Whether the user gave one of these orders, in their last message or in the one that it confirms."""
        requests = list(self.ledger.requests)[-2 if self.request.confirms else -1 :]
        return any(request.orders(verbs) for request in requests)

    def admits(self, failure: Step, *, by_name: bool) -> bool:
        if self.disclosure.admits(failure, by_name=by_name):
            return True
        return self.model is not None and self.model.admits(self.answer, failure, by_name=by_name)
