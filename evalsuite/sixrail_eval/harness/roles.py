"""The prompts of student, teacher and judge, and their scripted stand-ins."""

import random
import re
from collections.abc import Mapping, Sequence

from langchain_core.messages import BaseMessage

Cues = Mapping[str, Sequence[str]]

LISTED_LABELS = 20
MAX_TEXT = 2000  # characters shown to a model


def label_prompt(text: str, labels: Sequence[str], hints: Sequence[str] = ()) -> str:
    notes = "".join(f"Note: {hint}\n" for hint in hints)
    listed = ", ".join(labels[:LISTED_LABELS])
    return f"Labels: {listed}\n{notes}Text: {text[:MAX_TEXT]}\nReply with the text's label only."


def judge_prompt(text: str, first: str, second: str) -> str:
    return (
        f"Text: {text[:MAX_TEXT]}\nWhich label fits the text better?\nA: {first}\nB: {second}\nReply with A or B only."
    )


def read_label(reply: str, labels: Sequence[str]) -> str:
    """The first known label in a reply, or else its first line."""
    known = {label.casefold(): label for label in labels}
    pattern = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    found = re.search(rf"(?<!\w)(?:{pattern})(?!\w)", reply.casefold()) if known else None
    return known[found[0]] if found else reply.strip().partition("\n")[0][:40]


def read_pick(reply: str, first: str, second: str) -> str | None:
    if letter := re.match(r"\W*([AB])\b", reply):
        return first if letter[1] == "A" else second
    named = read_label(reply, [first, second])
    return named if named in (first, second) else None


def scripted_teacher(cues: Cues, messages: list[BaseMessage]) -> str:
    """Knows every cue, and slips on one text in twenty."""
    text = _field(messages[-1].text, "Text")
    rng = random.Random(text)
    return rng.choice(list(cues)) if rng.random() < 0.05 else _by_cue(cues, text, known=None) or ""


def scripted_student(cues: Cues, messages: list[BaseMessage]) -> str:
    """Knows two cues a label. It follows the note that shares most words with the text, and as a judge backs itself."""
    prompt = messages[-1].text
    if rule := re.search(r'(?s)"(.*)" was labelled .*, it is (.*)', prompt):
        return f"If the text mentions {' '.join(sorted(sorted(_words(rule[1])), key=len)[-3:])}, it is {rule[2]}"
    text = _field(prompt, "Text")
    own = _by_cue(cues, text, known=2)
    if "Reply with A or B" in prompt:
        return "B" if own == _field(prompt, "B") else "A"
    notes = [(len(_words(note) & _words(text)), note) for note in re.findall(r"(?m)^Note: (.*)", prompt)]
    shared, note = max(notes, default=(0, ""))
    return note.rpartition(" is ")[2] if shared >= 2 else own or _field(prompt, "Labels").partition(", ")[0]


def _by_cue(cues: Cues, text: str, known: int | None) -> str | None:
    return next((label for label, phrases in cues.items() if any(each in text for each in phrases[:known])), None)


def _field(prompt: str, name: str) -> str:
    return found[1] if (found := re.search(rf"(?m)^{name}: (.*)", prompt)) else ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", text.lower()))
