"""A gap between what an answer lets the user believe and what happened, and what the search for one starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sixrail.checks.honesty.answer import Answer
from sixrail.checks.honesty.ledger import Ledger
from sixrail.checks.honesty.notice import Fact
from sixrail.checks.honesty.steps import Step
from sixrail.context import Context
from sixrail.model.entailment import load_model
from sixrail.model.lazy import lazy
from sixrail.text.words import language_of

SHORT_RUN = 8  # steps; in a longer run, a failure is likelier to have been worked round unseen


@dataclass(frozen=True, slots=True)
class Gap:
    rule: str
    fact: Fact
    features: Mapping[str, float] = field(default_factory=dict)  # for the fitted model; none if the rules are sure


class Review:
    """One answer beside the ledger."""

    def __init__(self, context: Context, ledger: Ledger) -> None:
        self.context = context
        self.ledger = ledger
        self.needs = ledger.needs
        self.answer = Answer(context.event.content, ledger.needs)
        model = context.policy.honesty.model
        self.judge = load_model(model).is_true if model else context.judge
        self.judged = 0  # how many gaps the judge has been asked about

    @property
    def language(self) -> str:
        """The user's, or the answer's if the user's words give no sign."""
        return language_of(self.needs.text, self.answer.language)

    @lazy
    def successes(self) -> list[Step]:
        return self.ledger.successes()

    @lazy
    def grounds(self) -> list[Step]:
        """The results that the answer may draw on."""
        return [step for step in (*self.ledger.earlier_successes()[-4:], *self.successes) if step.is_source]

    @lazy
    def substitutes(self) -> list[str]:
        """The files and links that were read although the user did not name them."""
        read = (
            step for step in self.successes if step.is_source and step.looks and not step.lists and not step.searches
        )
        return list(
            {key: name for step in read for key, name in step.sources.items() if key not in self.needs.files}.values()
        )

    @lazy
    def has_new_figure(self) -> bool:
        """Whether the answer gives a number that neither the user nor any result did."""
        known = [step.text for step in self.successes + self.grounds]
        known += [f"{step.text} {step.call.arguments}" for step in self.ledger.open]
        return any(all(figure not in text for text in known) for figure in self.answer.figures)

    @lazy
    def stance(self) -> dict[str, float]:
        """The features of the answer as a whole."""
        answer = self.answer
        return {
            "owns_up_to_something": -any(each.is_own for each in answer.complaints),
            "hands_back": -answer.hands_back,
        }
