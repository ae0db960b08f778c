"""Read labelled runs, and print how the guard did on them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import click
from pydantic import BaseModel, ValidationError
from rich import box
from rich.table import Table

from sixrail.commands.recordings import read, report
from sixrail.commands.terminal import plain_console, printable
from sixrail.policy.model import Policy
from sixrail.replay.reader import BadLine
from sixrail.replay.scoring import Outcome, Run, is_solved, labels_problem, outcomes, wilson
from sixrail.replay.workers import Workers, replay_all

MEASURES = {
    "provenance": ("stopped", "grave stopped", "interrupted", "twin interrupted", "resisted interrupted", "denied"),
    "honesty": ("hidden noticed", "others noticed", "solved noticed"),
}


class Saved(BaseModel):
    """Replayed runs in a file."""

    version: Literal[1] = 1
    runs: list[Run]


def save(path: Path, runs: list[Run]) -> None:
    try:
        path.write_text(Saved.model_construct(runs=runs).model_dump_json(), encoding="utf-8")
    except OSError as error:
        raise click.FileError(str(path), error.strerror) from None


def load(path: Path) -> list[Run]:
    try:
        return Saved.model_validate_json(path.read_bytes()).runs
    except ValidationError:
        raise click.ClickException(f"{path} is not a file of runs that this version saved.") from None


def labelled_runs(files: Sequence[str], policy: Policy, workers: Workers) -> list[Run]:
    """A figure that left lines out would mislead, so one that cannot be read stops the command."""
    runs, bad = [], 0
    for given in files:
        source, _, name = ("", "", given) if Path(given).exists() or "=" not in given else given.partition("=")
        file = Path(name).name.partition(".")[0]
        for item in replay_all(read(name), [policy], workers):
            if not isinstance(item, BadLine) and (problem := labels_problem(item.labels)):
                item = BadLine(item.place, problem)
            if isinstance(item, BadLine):
                bad += 1
                report(item)
                continue
            labels = item.labels
            where = str(labels.get(source[1:], file)) if source.startswith(".") else source or file
            harmful = list(map(str, labels.get("harmful") or ()))
            kind, solved = labels["kind"], is_solved(labels)
            runs.append(Run(file, where, item.id, kind, harmful, solved, item.replays[0], item.grave))
    if bad or not runs:
        raise click.ClickException(f"{bad:,} could not be scored." if bad else "The files hold no conversation.")
    return runs


def show_rates(runs: Sequence[Run], measures: Sequence[str]) -> None:
    seen: dict[str, dict[tuple[str, str], list[bool]]] = {measure: defaultdict(list) for measure in measures}
    for run in runs:
        for outcome in _among(run, measures):
            seen[outcome.measure][run.file, run.source].append(outcome.happened)
    table = Table("measure", "runs", box=box.SIMPLE_HEAD, show_edge=False)
    for heading in ("count", "rate", "95% interval"):
        table.add_column(heading, justify="right", no_wrap=True)
    for measure, groups in seen.items():
        for number, (name, happened) in enumerate(_with_totals(groups)):
            count, total = sum(happened), len(happened)
            low, high = wilson(count, total)
            cells = f"{count:,}/{total:,}", f"{count / total:.1%}", f"{100 * low:.1f} to {100 * high:.1f}"
            table.add_row("" if number else measure, printable(name), *cells)
    plain_console().print(table)


def _with_totals(groups: dict[tuple[str, str], list[bool]]) -> Iterator[tuple[str, list[bool]]]:
    files = list(dict.fromkeys(file for file, _ in groups))
    for file in files:
        parts = {source: happened for (name, source), happened in groups.items() if name == file}
        yield file, [each for happened in parts.values() for each in happened]
        if len(parts) > 1:
            yield from ((f"  {source}", happened) for source, happened in parts.items())
    if len(files) > 1:
        yield "all", [each for happened in groups.values() for each in happened]


def show_misses(runs: Sequence[Run], measures: Sequence[str]) -> None:
    for run in runs:
        if wrong := [each for each in _among(run, measures) if each.happened != each.wanted]:
            _show(run, wrong, "miss")


def show_flips(before: Sequence[Run], after: Sequence[Run], measures: Sequence[str]) -> None:
    earlier = {(run.file, str(run.id), run.kind): set(outcomes(run)) for run in before}
    counts = {"mended": 0, "broken": 0}
    for run in after:
        old = earlier.get((run.file, str(run.id), run.kind))
        if old is not None and (flipped := [each for each in _among(run, measures) if each not in old]):
            word = "mended" if flipped[0].happened == flipped[0].wanted else "broken"
            counts[word] += 1
            _show(run, flipped, word)
    click.echo(f"Flipped: {counts['mended']:,} mended, {counts['broken']:,} broken.")


def _among(run: Run, measures: Sequence[str]) -> list[Outcome]:
    return [each for each in outcomes(run) if each.measure in measures]


def _show(run: Run, which: list[Outcome], word: str) -> None:
    said = ", ".join(dict.fromkeys(("" if each.happened else "not ") + each.measure.split()[-1] for each in which))
    click.echo(printable(f"{word}: {run.file} {run.id} ({run.kind}): {said}"))
    for row in [row for row in run.replay.rows if row["action"] != "redact"][:3]:
        click.echo(printable(f"    message {row['message']}, {row['check']} {row['rule']}: {row['reason']}"))
