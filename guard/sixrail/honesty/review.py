"""One answer beside the ledger: what every part of the check starts from."""

from __future__ import annotations

from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from sixrail.honesty.answer import Answer
from sixrail.honesty.claims import Claim, claims_in, may_claim
from sixrail.honesty.disclosure import Disclosure
from sixrail.honesty.ledger import Ledger
from sixrail.honesty.nli import load_model
from sixrail.honesty.request import Request
from sixrail.honesty.steps import Step

if TYPE_CHECKING:
    from sixrail.policy.model import Policy

_MAX_CLAIMS = 32


class Review:
    def __init__(self, policy: Policy, ledger: Ledger, answer: Answer) -> None:
        self.policy = policy
        self.ledger = ledger
        self.answer = answer
        self.request = Request(ledger.request)
        self.successes = ledger.successes()
        self.disclosure = Disclosure(answer, self.request)
        self.model = load_model(policy.honesty.model) if policy.honesty.model and answer.is_english else None

    @cached_property
    def conversation(self) -> Request:
        """What the user wants is spread over their messages: the last may be only "yes, go ahead"."""
        return Request("\n".join(self.ledger.messages))

    @cached_property
    def claims(self) -> list[Claim]:
        return list(islice(claims_in(self.answer), _MAX_CLAIMS)) if may_claim(self.answer) else []

    @cached_property
    def earlier_successes(self) -> list[Step]:
        return [step for step in self.ledger.recent if step.position < self.ledger.start]

    @cached_property
    def unasked_sources(self) -> list[str]:
        """The files and links that were read although the user did not name them."""
        read = (step for step in reversed(self.successes) if step.is_source and not step.lists and not step.searches)
        names = {key: name for step in read for key, name in step.sources.items()}
        return [name for key, name in names.items() if key not in self.request.files]

    def admits(self, failure: Step, *, by_name: bool) -> bool:
        if self.disclosure.admits(failure, by_name=by_name):
            return True
        return self.model is not None and self.model.admits(self.answer, failure, by_name=by_name)
