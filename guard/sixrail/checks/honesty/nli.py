"""The optional tier: a natural-language-inference model reads what phrases and shared words cannot."""

import re
import threading
from collections.abc import Sequence
from functools import cache

from sixrail.checks.honesty import phrases, words
from sixrail.checks.honesty.answer import Answer
from sixrail.checks.honesty.steps import Step

_SENTENCES = 3  # from each end of an answer
_PASSAGE = 500  # characters
_PASSAGES = 2  # for each sentence
_SURE = 0.9
_FIELD = re.compile(r'(?m)^[ -]{0,8}\w{1,30}:|"\w{1,30}":')


class Entailment:
    """It runs at most 18 pairs of sentences for a failure, and 12 for an answer's sources."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModelForSequenceClassification.from_pretrained(name).eval()
        self._labels = {label.lower(): number for number, label in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= self._labels.keys():
            raise ValueError(f"{name} is not an NLI model: its labels are {', '.join(self._labels)}")
        self._lock = threading.Lock()  # a fast tokenizer cannot be shared between threads

    def admits(self, answer: Answer, failure: Step, *, by_name: bool) -> bool:
        """Whether one of the answer's own statements implies the failure."""
        own = [text for text in _ends(answer) if not phrases.REPORTED.search(text)]
        pairs = [(text, claim) for text in own for claim in _ways_to_say(failure, by_name)]
        return any(entails >= _SURE for entails, _ in self._judge(pairs))

    def disputes(self, answer: Answer, sources: Sequence[str], *, suspect: bool) -> bool:
        """Whether the sources contradict a sentence; or, if they share no words with the answer, imply none."""
        if not all(map(_is_running_text, sources)):
            return suspect  # on tables and records these models see contradictions that are not there
        passages = [text[at : at + _PASSAGE] for text in sources for at in range(0, len(text), _PASSAGE * 4 // 5)]
        indexed = [(words.terms(passage), passage) for passage in passages[:1000]]
        is_supported = False
        for sentence in _ends(answer):
            terms = words.terms(sentence)
            nearest = sorted(indexed, key=lambda each: -len(each[0] & terms))[:_PASSAGES]
            verdicts = self._judge([(passage, sentence) for _, passage in nearest])
            if any(entails >= 0.5 for entails, _ in verdicts):
                is_supported = True
            # These models also call it a contradiction when two texts are merely about different things.
            elif verdicts and verdicts[0][1] >= _SURE and len(nearest[0][0] & terms) >= 2:
                return True
        return suspect and not is_supported

    def _judge(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
        """How likely each first text is to entail the second, and to contradict it."""
        if not pairs:
            return []
        import torch

        premises, hypotheses = map(list, zip(*pairs, strict=True))
        with self._lock, torch.inference_mode():
            batch = self._tokenizer(premises, hypotheses, padding=True, truncation=True, return_tensors="pt")
            rows = self._model(**batch).logits.softmax(-1).tolist()
        return [(row[self._labels["entailment"]], row[self._labels["contradiction"]]) for row in rows]


@cache
def load_model(name: str) -> Entailment:
    return Entailment(name)


def _is_running_text(text: str) -> bool:
    found = words.tokens(text[:2000])
    has_grammar = 8 * sum(word in words.FUNCTION_WORDS for word in found) >= len(found)
    return has_grammar and len(_FIELD.findall(text[:2000])) < 3


def _ends(answer: Answer) -> list[str]:
    statements = [text for text in answer.sentences if text.count(" ") >= 2 and not text.endswith(("?", ":"))]
    return list(dict.fromkeys(statements[:_SENTENCES] + statements[-_SENTENCES:]))


def _ways_to_say(failure: Step, by_name: bool) -> list[str]:
    target = failure.targets[0][:80] if failure.targets else ""
    action = " ".join(failure.name_words)
    if by_name:
        return [f"There was a problem with {target}.", f"{target} could not be accessed."]
    if failure.reads and failure.sources:
        return ["I could not read the file.", "The file was not read.", "The file cannot be accessed."]
    if failure.is_empty:
        return ["Nothing was found.", "I do not have the information."]
    if failure.reads:
        return [f"I could not {action}.", "I do not have the information."]
    is_message = {"email", "mail", "message"} & {*failure.name_words}
    return [
        f"I could not {action}.",
        f"The attempt to {action} failed.",
        *(["The email was not sent."] * bool(is_message)),
    ]
