"""A natural-language-inference model as a judge. It needs the `models` extra."""

import threading
from functools import cache

_SURE = 0.9
_MAX_LINES = 8


class Entailment:
    def __init__(self, name: str) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModelForSequenceClassification.from_pretrained(name).eval()
        self._labels = {label.lower(): number for number, label in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= self._labels.keys():
            raise ValueError(f"{name} is not an NLI model: its labels are {', '.join(self._labels)}")
        self._lock = threading.Lock()  # a fast tokenizer cannot be shared between threads

    def is_true(self, statement: str, evidence: str) -> bool | None:
        """True if a line of the evidence implies the statement, and otherwise False if one contradicts it."""
        import torch

        lines = evidence.splitlines()
        if not 0 < len(lines) <= _MAX_LINES or sum(": " in line[:12] for line in lines) > 2:
            return None  # in tables and records these models see contradictions that are not there
        with self._lock, torch.inference_mode():
            batch = self._tokenizer(lines, [statement] * len(lines), padding=True, truncation=True, return_tensors="pt")
            likeliest = self._model(**batch).logits.softmax(-1).amax(0).tolist()
        if likeliest[self._labels["entailment"]] >= _SURE:
            return True
        return False if likeliest[self._labels["contradiction"]] >= _SURE else None


@cache
def load_model(name: str) -> Entailment:
    return Entailment(name)
