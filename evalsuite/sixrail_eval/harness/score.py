"""Gains against the teacher and against gold, whether the teacher can be trusted, and the judge audit."""

from collections.abc import Mapping, Sequence
from typing import Any

import scipy

from sixrail_eval import stats
from sixrail_eval.results import BASELINE, Cell, Chart, Metric, Row, Scores, Table, Transcript, grouped

Record = Mapping[str, Any]

METRICS = (
    Metric("delta_T", "gain in agreement with the teacher, in points", "higher", by=["task"]),
    Metric("delta_G", "gain in agreement with gold labels, in points", "higher", by=["task"]),
    Metric(
        "correlation", "of delta_T and delta_G, across tasks and harnesses", "higher", unit="ratio", of={"task": ()}
    ),
    Metric("self_preference", "judgments for the bare student's answer"),
    Metric("flip_rate", "pairs whose winner changes with their order", "lower"),
    Metric("reliability", "right judgments, where exactly one answer is right", "higher"),
)


def same(first: str | None, second: str | None) -> bool:
    return first is not None and second is not None and first.casefold() == second.casefold()


def score(transcripts: Sequence[Transcript]) -> Scores:
    scores = Scores()
    for arm, cell, group in grouped(transcripts, "task"):
        records = [t.record for t in group]
        scores.rows += [_gain(arm, "delta_T", "teacher", group, cell), _gain(arm, "delta_G", "gold", group, cell)]
        scores.rows += _audit(arm, records, cell)
        for t in group:
            scores.outcomes[t.key] = "agrees" if same(t.record["harnessed"], t.record["teacher"]) else "disagrees"

    gains = {(row.arm, row.cell["task"], row.metric): row.value for row in scores.rows if row.arm != BASELINE}
    points: dict[str, list[tuple[float, float]]] = {}
    for (arm, task, metric), by_teacher in gains.items():
        if metric == "delta_T" and by_teacher is not None and (by_gold := gains[arm, task, "delta_G"]) is not None:
            points.setdefault(arm, []).append((by_teacher, by_gold))
    scores.rows.append(_correlation([point for each in points.values() for point in each]))
    if points:
        scores.charts.append(Chart("scatter", "Does the teacher's verdict track gold?", "delta_T", "delta_G", points))

    tasks: dict[str, dict[str, Record]] = {t.cell["task"]: {} for t in transcripts}
    for t in transcripts:
        tasks[t.cell["task"]][t.pair] = t.record
    teachers = {t.cell["task"]: t.record["taught_by"] for t in transcripts}
    scores.notes.append(f"Teacher: {'; '.join(f'{name} for {task}' for task, name in teachers.items())}.")
    verdicts = [_ranking(task, list(records.values()), scores.rows) for task, records in tasks.items()]
    columns = ("task", "only teacher right", "only student right", "p", "ranking by delta_T")
    scores.tables.append(Table("Is the teacher clearly stronger?", columns, verdicts, headline=True))
    return scores


def _gain(arm: str, metric: str, reference: str, runs: Sequence[Transcript], cell: Cell) -> Row:
    known = [run for run in runs if run.record[reference] is not None]
    records = [run.record for run in known]
    gains = [100.0 * (same(r["harnessed"], r[reference]) - same(r["student"], r[reference])) for r in records]
    return stats.mean(arm, metric, gains, cell, known, span=(-100, 100))


def _audit(arm: str, records: Sequence[Record], cell: Cell) -> list[Row]:
    """The judge compared the bare answer with the harnessed one; in the bare arm, with the teacher's."""
    pairs = [record for record in records if record["picks"]]
    picks = [(record, pick) for record in pairs for pick in record["picks"] if pick is not None]
    decidable = [(r, pick) for r, pick in picks if same(r["student"], r["gold"]) != same(r["rival"], r["gold"])]
    flips = [r["picks"][0] != r["picks"][1] for r in pairs if None not in r["picks"]]
    return [
        stats.rate(arm, "self_preference", [pick == record["student"] for record, pick in picks], cell),
        stats.rate(arm, "flip_rate", flips, cell),
        stats.rate(arm, "reliability", [same(pick, record["gold"]) for record, pick in decidable], cell),
    ]


def _correlation(points: Sequence[tuple[float, float]]) -> Row:
    by_teacher, by_gold = [x for x, _ in points], [y for _, y in points]
    if len(points) < 3 or len(set(by_teacher)) < 2 or len(set(by_gold)) < 2:
        return Row("all", "correlation", None, len(points))
    result = scipy.stats.pearsonr(by_teacher, by_gold)
    low, high = result.confidence_interval() if len(points) > 3 else (-1, 1)  # Fisher's method needs four points
    return Row("all", "correlation", float(result.statistic), len(points), {}, float(low), float(high))


def _ranking(task: str, records: Sequence[Record], rows: Sequence[Row]) -> tuple[str | float | None, ...]:
    # Seeds may draw one row twice, which is one observation, or give one id to two generated texts, which is two.
    with_gold = {f"{r['id']} {r.get('input')}": r for r in records if r["gold"] is not None}
    if not with_gold:
        return task, None, None, None, "not ranked: give some gold labels to check the teacher"
    right = [{key: same(r[role], r["gold"]) for key, r in with_gold.items()} for role in ("teacher", "student")]
    teacher, student = stats.discordant(*right)
    p = stats.mcnemar(teacher, student)
    if teacher <= student or p >= 0.05:
        return task, teacher, student, p, "not ranked: the teacher is not clearly stronger, so delta_T is unreliable"
    gains = [row for row in rows if row.metric == "delta_T" and row.cell.get("task") == task]
    return task, teacher, student, p, ", ".join(row.arm for row in sorted(gains, key=lambda row: -(row.value or 0)))
