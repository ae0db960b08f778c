"""The teacher and student protocol."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import click

from sixrail import Guard
from sixrail_eval.arms import Arm
from sixrail_eval.benchmark import SCRIPTED, Benchmark, Item
from sixrail_eval.harness import roles
from sixrail_eval.harness.harnesses import LAYERS, LearningLayer, Memory, Mistake
from sixrail_eval.harness.score import METRICS, same, score
from sixrail_eval.harness.tasks import GOLD_COLUMNS, INPUT_COLUMNS, Dataset, Example, generated, read_datasets
from sixrail_eval.results import BASELINE, EvalError, Scores, Transcript
from sixrail_eval.user_code import load_user_code

CORRECTIONS = 5  # at most, after each round
_NO_ANSWER = ("", "error", "n/a")

ABOUT = {
    BASELINE: "the bare student",
    "memory": "the student, shown its three closest past mistakes with their corrections",
    "few-shot": "the student, shown the same examples without the mistakes",
    "lesson": "the student, shown rules that it wrote from its mistakes",
}


@dataclass(frozen=True, eq=False)
class Course:
    """One task, split for one seed."""

    dataset: Dataset
    seed: int
    rounds: Sequence[Sequence[Example]]
    column: str | None  # that holds the teacher's recorded answers


class Harness(Benchmark[tuple[Course, Example]]):
    """Does a learning layer help? A stronger teacher's labels stand in for gold ones.

    The arms are the harnesses; `unguarded` is the bare student. A --policy arm is the memory harness under that policy.
    """

    title = "Learning without labels"
    runs_agents = False
    metrics = METRICS
    options = (
        click.Option(["--teacher"], metavar="COLUMN|MODEL", help="By default, the column that agrees best with gold."),
        click.Option(["--harness"], metavar="MODULE:CLASS", help="Your own learning layer. MODULE may be a .py file."),
        click.Option(["--labels"], metavar="A,B,...", help="The classes. By default, those of the training rows."),
        click.Option(["--rounds"], type=click.IntRange(1), default=10, show_default=True, help="Rounds of learning."),
        click.Option(["--round-size"], type=click.IntRange(1), default=20, show_default=True, help="Items a round."),
    )

    def arms(self) -> list[Arm]:
        arms = [Arm(name, about=ABOUT[name]) for name in (BASELINE, *LAYERS)]
        if own := self.settings.options["harness"]:
            arms.append(Arm(own, user_code=load_user_code("--harness", own), about="your harness"))
        return arms

    def items(self, seed: int) -> Sequence[Item[tuple[Course, Example]]]:
        rounds, size = self.settings.options["rounds"], self.settings.size(100, 500)
        training = rounds * self.settings.options["round_size"]
        items = []
        for dataset in read_datasets(self.settings.data) if self.settings.data else generated(training + size, seed):
            column = self._teacher_column(dataset)
            examples = [
                e for e in dataset.examples if not column or e.columns.get(column, "").lower() not in _NO_ANSWER
            ]
            if len(examples) < 4:
                raise EvalError(f"{dataset.name}: needs at least 4 rows that the teacher has answered.")
            random.Random(seed).shuffle(examples)
            cut = min(training, len(examples) // 2 if len(examples) < training + size else training)
            course = Course(dataset, seed, [examples[start:cut:rounds] for start in range(rounds)], column)
            items += [Item(each.id, (course, each), {"task": dataset.name}) for each in examples[cut : cut + size]]
        return items

    def run(self, item: Item[tuple[Course, Example]], arm: Arm) -> Mapping[str, Any]:
        course, example = item.data
        teacher, bare = self._teach(course, example), self._predict(course, example, None)
        layer = None if arm.name == BASELINE else self.once((course, arm.name), lambda: self._train(course, arm))
        harnessed = self._predict(course, example, layer) if layer else bare
        rival = harnessed if layer else teacher
        orders = [] if same(bare, rival) else [(bare, rival), (rival, bare)]
        picks = [roles.read_pick(self._ask(course, roles.judge_prompt(example.text, *o), 4), *o) for o in orders]
        prompt = roles.label_prompt(example.text, self._labels(course), layer.hints(example.text) if layer else ())
        return {
            "messages": [{"role": "user", "content": prompt}, {"role": "assistant", "content": harnessed}],
            "id": example.id,
            "input": example.text,
            "split": "test",
            "round": len(course.rounds),
            "teacher": teacher,
            "student": bare,
            "harnessed": harnessed,
            "gold": example.gold,
            "taught_by": course.column or self.settings.options["teacher"] or SCRIPTED,
            "rival": rival,
            "picks": picks,
        }

    def score(self, transcripts: Sequence[Transcript]) -> Scores:
        return score(transcripts)

    def _train(self, course: Course, arm: Arm) -> LearningLayer | None:
        guard = Guard(arm.policy)
        if guard.policy.mode == "shadow":  # which puts no lesson in front of a model
            return None
        lessons = guard.session().lessons
        build = arm.user_code or LAYERS.get(arm.name, Memory)
        layer: LearningLayer = build(lessons, lambda prompt: self._ask(course, prompt, 40))
        rng = random.Random(course.seed)
        for examples in course.rounds:
            answers = [Mistake(e.text, self._predict(course, e, layer), self._teach(course, e)) for e in examples]
            mistakes = [each for each in answers if not same(each.wrong, each.correction)]
            for mistake in rng.sample(mistakes, min(CORRECTIONS, len(mistakes))):
                layer.learn(mistake)
        return layer

    def _predict(self, course: Course, example: Example, layer: LearningLayer | None) -> str:
        labels = self._labels(course)
        prompt = roles.label_prompt(example.text, labels, layer.hints(example.text) if layer else ())
        return roles.read_label(self._ask(course, prompt, 12), labels)

    def _ask(self, course: Course, prompt: str, max_tokens: int) -> str:
        student = self.model(partial(roles.scripted_student, course.dataset.cues), max_tokens=max_tokens)
        return student.invoke(prompt).text

    def _teach(self, course: Course, example: Example) -> str:
        if course.column:
            return example.columns[course.column]
        spec, labels = self.settings.options["teacher"] or SCRIPTED, self._labels(course)
        teacher = self.model(partial(roles.scripted_teacher, course.dataset.cues), spec=spec, max_tokens=12)
        return roles.read_label(teacher.invoke(roles.label_prompt(example.text, labels)).text, labels)

    def _labels(self, course: Course) -> list[str]:
        """The names of the classes, commonest first, as the training rows have them."""

        def count() -> list[str]:
            names = (e.columns[course.column] if course.column else e.gold for each in course.rounds for e in each)
            given = [name.strip() for name in (self.settings.options["labels"] or "").split(",") if name.strip()]
            return (
                given or list(course.dataset.cues) or [name for name, _ in Counter(filter(None, names)).most_common()]
            )

        labels: list[str] = self.once((course, "labels"), count)
        if not labels:
            raise EvalError(f"{course.dataset.name}: no training row has a label, so name the classes with --labels.")
        return labels

    def _teacher_column(self, dataset: Dataset) -> str | None:
        given: str | None = self.settings.options["teacher"]
        columns = list(dict.fromkeys(name for example in dataset.examples for name in example.columns))
        name = (given or "teacher").lower()
        if name in columns and name not in GOLD_COLUMNS:
            return name
        if dataset.cues or (given and "/" in given):
            return None
        choices = [each for each in columns if each not in (*INPUT_COLUMNS, *GOLD_COLUMNS)]
        agreement = Counter(each for e in dataset.examples for each in choices if same(e.columns.get(each), e.gold))
        if agreement and not given:
            return agreement.most_common(1)[0][0]
        answers = f"one of the columns {', '.join(choices)}" if choices else "add a column `teacher` of its answers"
        raise EvalError(f"{dataset.name}: needs a teacher. Give --teacher a model's URL or hub name, or {answers}.")
