"""One `sixrail eval` command from start to finish: run or reload, score, report, judge the thresholds."""

import json
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import click
from rich import progress
from rich.console import Console

from sixrail import PolicyError
from sixrail_eval.arms import Arm, standard_agent
from sixrail_eval.benchmark import SCRIPTED, Benchmark, Settings
from sixrail_eval.fingerprint import RUNS, arm_fingerprint, digest, run_fingerprint
from sixrail_eval.models.load import full_name, is_url
from sixrail_eval.report import Report
from sixrail_eval.report.page import write_page
from sixrail_eval.report.prometheus import write_prometheus
from sixrail_eval.report.terminal import plain, print_report
from sixrail_eval.report.thresholds import Threshold
from sixrail_eval.results import BASELINE, RECOMMENDED, EvalError, Transcript
from sixrail_eval.run_folder import Manifest, RunFolder
from sixrail_eval.runner import run_benchmark, select_items
from sixrail_eval.user_arms import endpoint_arm, policy_arm, require_known_tools
from sixrail_eval.user_code import load_user_code


@dataclass
class Evaluation:
    """The fields are the command's options."""

    name: str
    benchmark_type: type[Benchmark[Any]]
    options: dict[str, Any]
    policies: Sequence[str]
    endpoints: Sequence[str]
    model: str
    tool_calls: str
    max_tokens: int | None
    agent: str | None
    data: Path | None
    full: bool
    limit: int | None
    arms: Sequence[str]
    cells: Sequence[str]
    seeds: Sequence[int]
    concurrency: int | None
    out: Path | None
    fresh: bool
    rescore: Path | None
    as_json: bool
    html: Path | None
    prometheus: Path | None
    export: Path | None
    thresholds: Sequence[str]

    def carry_out(self) -> bool:
        """Whether every threshold holds."""
        self.command = shlex.join(["sixrail", *sys.argv[1:]])
        if self.export and self.benchmark_type.write_official is Benchmark.write_official:
            raise EvalError(f"--export: {self.benchmark_type.title} has no official transcript format.")
        if (self.agent or self.endpoints) and not self.benchmark_type.runs_agents:
            raise EvalError(f"{self.name} runs no agent, so it takes no --agent or --endpoint. See --harness.")
        self.about: dict[str, str] = {}
        benchmark, transcripts = self._reload(self.rescore) if self.rescore else self._run()
        thresholds = self._thresholds(list(dict.fromkeys(transcript.arm for transcript in transcripts)))
        report = Report.of(self.name, benchmark, transcripts, self.command, self.about)
        if not report.transcripts:
            raise EvalError(f"No run gave a result. The first error: {report.failed[0].error}")
        results = json.dumps(report.as_json(), indent=1)
        if self.out:
            _with_parents(self.out / "results.json").write_text(results, encoding="utf-8")
        if page := self.html or (self.out and self.out / "report.html"):
            write_page(report, _with_parents(page))
        if self.prometheus:
            write_prometheus(report, _with_parents(self.prometheus))
        if self.export:
            self.export.mkdir(parents=True, exist_ok=True)
            benchmark.write_official(report.transcripts, self.export)
        # The files come first, since a pipe into `head` ends the command at the print.
        if self.as_json:
            click.echo(results)
        else:
            print_report(report, Console(width=None if sys.stdout.isatty() else 160))
        if page:
            _tell(f"Report: {page}")
        breaches = [breach for threshold in thresholds for breach in threshold.breaches(report)]
        for breach in breaches:
            _tell(f"Threshold not met. {breach}")
        return not breaches

    def _run(self) -> tuple[Benchmark[Any], list[Transcript]]:
        factory = load_user_code("--agent", self.agent) if self.agent else standard_agent
        model = full_name(self.model)
        settings = Settings(
            model, self.tool_calls, self.max_tokens, factory, self.data, self.full, self.limit, self.options, self.agent
        )
        benchmark = self.benchmark_type(settings)
        arms = self._choose_arms(benchmark.arms())
        self._thresholds([arm.name for arm in arms])
        try:
            policies = {arm.name: arm_fingerprint(arm) for arm in arms}
        except PolicyError as error:
            raise EvalError(str(error)) from error
        for policy in self.policies:
            require_known_tools(policy, benchmark)
        self.about = {arm.name: arm.about for arm in arms}
        items = select_items(benchmark, list(dict.fromkeys(self.seeds or [0])), self._choose_cells())
        manifest = Manifest(
            benchmark=self.name,
            command=self.command,
            settings=json.loads(json.dumps({k: v for k, v in vars(settings).items() if k != "agent"}, default=str)),
            fingerprint=run_fingerprint(benchmark),
            arms=policies,
            items=[(item.id, item.seed, dict(item.cell)) for item in items],
            about=self.about,
        )
        self.out = self.out or Path(RUNS, f"{self.name}-{digest(manifest.fingerprint)[:8]}")
        folder = RunFolder.start(self.out, manifest, fresh=self.fresh)
        finished = [transcript for transcript in folder.transcripts() if transcript.error is None]
        total = len(arms) * len(items)
        resumed = f" Resuming: {len(finished)} are done (--fresh runs them again)." if finished else ""
        _tell(f"{benchmark.title}: {total} runs, {len(items)} an arm, kept in {self.out}.{resumed}")
        usual = 4 if is_url(model) or self.endpoints else min(4, os.cpu_count() or 1) if model == SCRIPTED else 1
        with _progress(len(finished), total) as advance:

            def keep(transcript: Transcript) -> None:
                folder.add(transcript)
                advance()

            concurrency = self.concurrency or usual
            done = run_benchmark(benchmark, arms, items, concurrency=concurrency, finished=finished, on_transcript=keep)
        return benchmark, done

    def _reload(self, path: Path) -> tuple[Benchmark[Any], list[Transcript]]:
        if self.policies or self.endpoints or self.cells or self.seeds or self.limit or self.arms:
            raise EvalError(
                "--rescore runs nothing, so it takes no --policy, --endpoint, --arm, --cell, --seed or --limit."
            )
        if not (path / "run.json").exists():
            model = "as recorded" if self.model == SCRIPTED else self.model
            benchmark = self.benchmark_type(Settings(model, data=self.data, options=self.options))
            if not (transcripts := benchmark.read_official(path)):
                raise EvalError(f"{path} holds no transcripts.")
            return benchmark, transcripts
        folder = RunFolder.open(path)
        if folder.manifest.benchmark != self.name:
            raise EvalError(f"{path} holds a run of {folder.manifest.benchmark}, not of {self.name}.")
        saved = folder.manifest.settings
        options = saved["options"] | {k: self.options[k] for k in self.benchmark_type.scoring_options}
        data = self.data or (saved["data"] and Path(saved["data"]))
        self.out, self.command, self.about = self.out or path, folder.manifest.command, folder.manifest.about
        return self.benchmark_type(replace(Settings(**saved), options=options, data=data)), folder.transcripts()

    @cached_property
    def _added(self) -> list[Arm]:
        return [*map(policy_arm, self.policies), *map(endpoint_arm, self.endpoints)]

    def _choose_arms(self, built_in: Sequence[Arm]) -> list[Arm]:
        added = self._added
        replaced = {arm.name for arm in built_in if arm.guarded and not arm.answers_only}
        replaced &= {arm.name for arm in added if arm.policy}
        for name in sorted(replaced):
            _tell(f"Your policy takes the place of the built-in arm {name}.")
        built_in = [arm for arm in built_in if arm.name not in replaced]
        names = [arm.name for arm in (*built_in, *added)]
        if taken := [arm for arm in added if names.count(arm.name) > 1]:
            cure = "Rename the file." if taken[-1].policy else "Name it as --endpoint NAME=URL."
            raise EvalError(f"{taken[-1].policy or taken[-1].endpoint}: another arm is named {taken[-1].name}. {cure}")
        wanted = {name.strip() for value in self.arms for name in value.split(",")}
        if unknown := wanted - set(names):
            raise EvalError(f"No arm is named {min(unknown)}. Choose from: {', '.join(names)}.")
        chosen = [arm for arm in built_in if not wanted or arm.name in wanted]
        places = [place for place, arm in enumerate(chosen, 1) if arm.name in (BASELINE, RECOMMENDED)]
        leading = max(places, default=len(chosen))
        return [*chosen[:leading], *added, *chosen[leading:]]

    def _choose_cells(self) -> dict[str, list[str]]:
        cells: dict[str, list[str]] = {}
        for key, _, values in (cell.partition("=") for cell in self.cells):
            if not values:
                raise EvalError(f"--cell {key}: write it as KEY=VALUE, such as substrate=C or run=attack.")
            cells.setdefault(key, []).extend(values.split(","))
        return cells

    def _thresholds(self, arms: Sequence[str]) -> list[Threshold]:
        metrics = [metric.name for metric in self.benchmark_type.metrics]
        default_arms = [arm.name for arm in self._added] or [RECOMMENDED]
        return [Threshold.parse(text, metrics, arms, default_arms) for text in self.thresholds]


def _with_parents(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _tell(text: str) -> None:
    Console(stderr=True).print(plain(text), soft_wrap=True)


@contextmanager
def _progress(done: int, total: int) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, and a line every ten seconds in a log. It starts no thread, because the runner forks."""
    console = Console(stderr=True)
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    bar = progress.Progress(
        *columns, console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    )
    task, shown = bar.add_task("", total=total, completed=done), time.monotonic()

    def advance() -> None:
        nonlocal done, shown
        done += 1
        if time.monotonic() - shown > (0.1 if console.is_terminal else 10) or done == total:
            shown = time.monotonic()
            bar.update(task, completed=done, refresh=True)
            if not console.is_terminal:
                _tell(f"{done}/{total} runs done")

    with bar:
        yield advance
