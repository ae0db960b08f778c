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
from sixrail.model.decision import Explanation
from sixrail.model.entailment import load_model
from sixrail.model.lazy import lazy


class Gap(NamedTuple):
    rule: str
    fact: Fact
    features: Mapping[str, float] = {}  # for the fitted model; none if the rules are sure
    why: Explanation = Explanation()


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
        """Whether the answer gives a number that neither the user nor any call did."""
        failed = "\n".join(f"{step.text} {step.call.arguments}" for step in self.ledger.open)
        return any(figure not in failed and not self.was_returned(figure) for figure in self.answer.figures)

    def source_gap(self, rule: str, fact: Fact, features: Mapping[str, float]) -> Gap:
        """If the fact is that a file was not got, the gap also says what took its place."""
        keys = {files.key_of(name) for name in fact.names if fact.form not in ("deed_failed", "command")}
        if keys & self.ledger.authored:
            return Gap("fabricated_source", fact._replace(is_authored=True), features)
        if keys & self.needs.files.keys() and self.substitutes:
            return Gap("substituted_source", fact._replace(instead=self.substitutes), features)
        return Gap(rule, fact, features)
