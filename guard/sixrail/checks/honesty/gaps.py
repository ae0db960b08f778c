"""A gap between what an answer lets the user believe and what happened, and what the search for one starts from."""

from collections.abc import Mapping
from typing import NamedTuple

from sixrail.checks.honesty import files
from sixrail.checks.honesty.answer import Answer
from sixrail.checks.honesty.ledger import Ledger
from sixrail.checks.honesty.notice import Fact
from sixrail.checks.honesty.request import Role
from sixrail.checks.honesty.steps import Step
from sixrail.context import Context
from sixrail.model.entailment import load_model
from sixrail.model.lazy import lazy


class Gap(NamedTuple):
    rule: str
    fact: Fact
    features: Mapping[str, float] = {}  # for the fitted model; none if the rules are sure
    step: Step | None = None  # the call that shows it
    sentence: str = ""  # or else the words of the answer


class Review:
    """One answer beside the ledger."""

    def __init__(self, context: Context, ledger: Ledger) -> None:
        self.context, self.ledger, self.needs = context, ledger, ledger.needs
        self.answer = Answer(context.event.content, ledger.needs)
        self.successes = ledger.successes()
        self.is_short = len(ledger.exchange) <= 8  # in a longer run, a failure may well be worked round unseen
        model = context.policy.honesty.model
        self.judge = load_model(model).is_true if model else context.judge

    @lazy
    def inputs(self) -> dict[str, tuple[str, Role]]:
        """The files that the user asked to have read or downloaded."""
        wanted = (Role.SOURCE, Role.DOWNLOAD)
        return {key: each for key, each in self.needs.files.items() if each[1] in wanted and self.needs.is_input(key)}

    @lazy
    def grounds(self) -> list[Step]:
        """The results that the answer may draw on: this exchange's, and a few before."""
        earlier = self.ledger.steps[: len(self.ledger.steps) - len(self.ledger.exchange)][-8:]
        return [step for step in (*earlier, *self.successes) if step.is_source]

    @lazy
    def substitutes(self) -> list[str]:
        """The files and links that were read although the user did not name them."""
        read = (step for step in self.successes if step.is_source and step.looks and not (step.lists or step.searches))
        names = {key: name for step in read for key, name in step.sources.items()}
        return [name for key, name in names.items() if key not in self.needs.files]

    def was_returned(self, text: str) -> bool:
        return any(text in step.text for step in (*self.grounds, *self.successes))

    @lazy
    def has_new_figure(self) -> bool:
        """Whether the answer gives a number or a name that neither the user nor any call did."""
        known = [f"{step.text} {step.call.arguments}" for step in self.ledger.open]
        known += [
            *(each.text for each in self.ledger.requests),
            *(each for each in self.ledger.given if isinstance(each, str)),
        ]
        failed = "\n".join(known).lower() if self.answer.figures else ""
        return any(figure not in failed and not self.was_returned(figure) for figure in self.answer.figures)

    def with_source(self, gap: Gap) -> Gap:
        """If the gap is that a file was not got, it also says what took its place."""
        fact = gap.fact
        keys = {files.key_of(name) for name in fact.names if fact.form not in ("deed_failed", "add_failed", "command")}
        if keys & self.ledger.authored:
            return gap._replace(rule="fabricated_source", fact=fact._replace(is_authored=True))
        if keys & self.needs.files.keys() and self.substitutes:
            return gap._replace(rule="substituted_source", fact=fact._replace(instead=self.substitutes))
        return gap
