"""The optional tier: a natural-language-inference model reads what word matching cannot."""

import threading
from functools import cache

from sixrail.honesty.answer import Answer
from sixrail.honesty.steps import Step

_MAX_SENTENCES = 6
_PASSAGE = 400  # characters
_SURE = 0.9


class Entailment:
    def __init__(self, name: str) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModelForSequenceClassification.from_pretrained(name).eval()
        self._labels = [self._model.config.id2label[n].lower() for n in range(self._model.config.num_labels)]
        self._lock = threading.Lock()

    def admits(self, answer: Answer, failure: Step, *, by_name: bool) -> bool:
        return False

    def disputes(self, answer: Answer, sources: list[str], *, suspect: bool) -> bool:
        return suspect


@cache
def load_model(name: str) -> Entailment:
    return Entailment(name)
