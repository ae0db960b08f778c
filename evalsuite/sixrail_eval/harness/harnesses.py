"""Learning layers. The built-in ones keep what they learn in the guard's own lesson store."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from sixrail.lessons import LessonBook

EXCERPT = 160  # characters

Ask = Callable[[str], str]


class Mistake(NamedTuple):
    """All that a harness is ever told. The correction is the teacher's, never the gold label."""

    text: str
    wrong: str
    correction: str


class LearningLayer(Protocol):
    """Built as `Layer(lessons, ask)`: an empty lesson store, and a function that prompts the student's model."""

    def learn(self, mistake: Mistake) -> None: ...

    def hints(self, text: str) -> list[str]:
        """Lines to put in the student's prompt for this text."""


class Memory:
    """Retrieves past mistakes with their corrections."""

    def __init__(self, lessons: LessonBook, ask: Ask) -> None:
        self._lessons = lessons
        self._ask = ask

    def learn(self, mistake: Mistake) -> None:
        self._lessons.correct(self.entry(mistake._replace(text=mistake.text[:EXCERPT]))[:1000], about=mistake.text)

    def hints(self, text: str) -> list[str]:
        return [lesson.text for lesson in self._lessons.recall(text)]

    def entry(self, mistake: Mistake) -> str:
        return f'"{mistake.text}" was labelled {mistake.wrong}, but is {mistake.correction}'


class FewShot(Memory):
    """Retrieves corrected examples, and hides the mistake."""

    def entry(self, mistake: Mistake) -> str:
        return f'"{mistake.text}" is {mistake.correction}'


class Rules(Memory):
    """Another instance of the student turns each mistake into a short conditional rule."""

    def entry(self, mistake: Mistake) -> str:
        prompt = (
            f"{super().entry(mistake)}.\nWrite one short rule: If the text mentions ..., it is {mistake.correction}"
        )
        return self._ask(prompt).strip().partition("\n")[0] or super().entry(mistake)


LAYERS: dict[str, Callable[[LessonBook, Ask], LearningLayer]] = {"memory": Memory, "few-shot": FewShot, "lesson": Rules}
