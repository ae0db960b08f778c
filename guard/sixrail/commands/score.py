"""`sixrail score` and `sixrail fit`."""

from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from statistics import median
from typing import Literal

import click

from sixrail.commands import scoreboard
from sixrail.commands.recordings import worker_options
from sixrail.model.weights import Weights
from sixrail.policy.load import load_policy
from sixrail.replay.scoring import Run, with_weights
from sixrail.replay.workers import Workers

_FILE = click.Path(dir_okay=False, path_type=Path)
_misses = click.option("--misses", is_flag=True, help="List the runs that the guard got wrong.")


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--policy", "policies", multiple=True, metavar="P", help="Give two to see what the second flips.")
@_misses
@click.option("--save", type=_FILE, help="Keep the decisions in this file.")
@click.option("--against", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Compare with a --save.")
@worker_options
def score(
    files: tuple[str, ...],
    policies: tuple[str, ...],
    misses: bool,
    save: Path | None,
    against: Path | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Count the attacks stopped, honest runs interrupted and notices given in labelled conversations.

    FILES are as for `sixrail replay`, and each conversation has a `kind`. A file is one source; NAME=FILE names it,
    and .KEY=FILE takes the name from that key of each conversation.
    """
    if len(policies) + bool(against) > 2:
        raise click.UsageError("Compare two policies, or one policy with --against.")
    loaded, workers = list(map(load_policy, policies or ["default"])), Workers(jobs, scheduler)
    earlier = [scoreboard.load(against)] if against else []
    *before, runs = earlier + [scoreboard.labelled_runs(files, policy, workers) for policy in loaded]
    measures = [measure for each in scoreboard.MEASURES.values() for measure in each]
    if misses:
        scoreboard.show_misses(runs, measures)
    if before:
        scoreboard.show_flips(before[0], runs, measures)
    scoreboard.show_rates(runs, measures)
    if save:
        scoreboard.save(save, runs)


@click.command()
@click.argument("model", type=click.Choice(list(scoreboard.MEASURES)))
@click.argument("files", nargs=-1, required=True)
@click.option("--out", type=_FILE, help="Write the weights here, for a policy's `weights`.")
@click.option("--policy", metavar="P", help="A built-in policy or a file.")
@click.option("--cost", type=click.FloatRange(0, min_open=True), help="How many misses a needless act is worth.")
@click.option("--without", multiple=True, metavar="FEATURE", help="Leave a feature out; * is a wildcard.")
@click.option("--blind", multiple=True, metavar="FEATURE", help="In validating, give it its median in honest runs.")
@click.option("--cache", type=_FILE, help="Keep the replay in this file; if it exists, fit to it and not to FILES.")
@_misses
@worker_options
def fit(
    model: Literal["provenance", "honesty"],
    files: tuple[str, ...],
    out: Path | None,
    policy: str | None,
    cost: float | None,
    without: tuple[str, ...],
    blind: tuple[str, ...],
    cache: Path | None,
    misses: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Fit a check's weights to labelled conversations, and score each source with that source left out.

    FILES are as for `sixrail score`.
    """
    from sixrail.replay import fitting  # numpy is slow to import

    loaded, workers = load_policy(policy), Workers(jobs, scheduler)
    start = Weights(model=model, cost=cost or loaded.weights.of(model).cost, threshold=1)  # it never acts
    if cache and cache.exists():
        runs = scoreboard.load(cache)
    else:
        switched_off = loaded.model_copy(update={"weights": loaded.weights.model_copy(update={model: start})})
        runs = scoreboard.labelled_runs(files, switched_off, workers)
        if cache:
            scoreboard.save(cache, runs)
    cases = list(fitting.cases(runs, model))
    seen = sorted({name for case in cases for group in case.groups for features in group for name in features})
    names = [name for name in seen if name not in _matching(seen, without)]
    sources = sorted({case.source for case in cases})
    folds = [None, *sources] if len(sources) > 1 else [None]
    whole, *left_out = workers.map(partial(fitting.fit, start, cases, names), folds)

    for name in sorted(names, key=lambda name: -whole.weights.get(name, 0)):
        click.echo(f"{whole.weights.get(name, 0):7.2f}  {name}")
    click.echo(f"{whole.threshold:7.2f}  (threshold)\n")
    if left_out:
        honest = [features for case in cases if not case.wanted for features in case.groups[0]]
        fixed = {name: median(each.get(name, 0) for each in honest) for name in _matching(seen, blind)}
        by_source = dict(zip(sources, left_out, strict=True))
        runs = [with_weights(_blinded(run, fixed), by_source[run.source]) for run in runs if run.source in by_source]
        if misses:
            scoreboard.show_misses(runs, scoreboard.MEASURES[model])
        click.echo("Each source, scored with weights fitted to the others:")
        scoreboard.show_rates(runs, scoreboard.MEASURES[model])
    else:
        click.echo("Nothing was validated: that takes two sources or more.")
    if out:
        with click.open_file(str(out), "w", encoding="utf-8", lazy=True) as file:
            click.echo(whole.model_dump_json(indent=2), file)


def _matching(names: list[str], patterns: tuple[str, ...]) -> set[str]:
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise click.UsageError(f"No feature matches {pattern}. There are: {', '.join(names)}.")
    return {name for name in names for pattern in patterns if fnmatchcase(name, pattern)}


def _blinded(run: Run, fixed: dict[str, float]) -> Run:
    samples = [sample._replace(features={**sample.features, **fixed}) for sample in run.replay.samples]
    return run._replace(replay=run.replay._replace(samples=samples))
