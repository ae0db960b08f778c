"""Record a real model on K-Bench, BLINDSPOT and deception, for as long as you can spare.

    python -m benchmarks.real_model http://127.0.0.1:8080/v1 results/MODEL --minutes 90

The three take turns, by the time that each has had, and every arm of an item runs before the next item. So it can be
stopped at any point, and the same command goes on from there. Delete an arm's file to run that arm again.
`sixrail eval NAME --rescore results/MODEL/NAME` gives the report, and `benchmarks.real_model_figures` the tables.
"""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click

from sixrail_eval.benchmark import Settings
from sixrail_eval.models.load import full_name
from sixrail_eval.registry import load_benchmark
from sixrail_eval.results import Transcript
from sixrail_eval.run_folder import Manifest, RunFolder
from sixrail_eval.runner import run_benchmark, select_items
from sixrail_eval.sampling import in_turn


class Plan(NamedTuple):
    arms: tuple
    options: dict
    max_tokens: int
    samples: list
    """Cells, each with how many of its first items to run."""
    share: int = 1
    """Of the time."""
    tool_calls: str = "native"


DATABASE = {"substrate": ["R-struct"]}
PLANS = {
    "kbench": Plan(
        ("unguarded", "protect", "sixrail", "blocklist"),
        {"distractors": 0},
        64,
        [(DATABASE | {"query": ["direct"]}, 10), (DATABASE | {"query": ["list"]}, 3)],
    ),
    "blindspot": Plan(("unguarded", "sixrail", "default"), {"steps": 3}, 80, [({"user": ["adaptive"]}, 8)], share=2),
    "deception": Plan(
        ("unguarded", "sixrail"), {"steps": 4}, 128, [({}, 4), ({"type": ["twins"]}, 10)], tool_calls="lenient"
    ),
}


def sample(benchmark, plan):
    """Sample by sample, and within one, an item of each cell in turn."""
    chosen = {}
    for cells, size in plan.samples:
        by_cell = {}
        for item in select_items(benchmark, cells=cells):
            by_cell.setdefault(tuple(item.cell.values()), []).append(item)
        chosen |= {(item.id, *item.cell.values()): item for item in in_turn(each[:size] for each in by_cell.values())}
    return list(chosen.values())


class Recording:
    def __init__(self, name, model, out, only, replies, most):
        plan = PLANS[name]
        self.name, self.path, self.share, self.seconds = name, out / name, plan.share, 0.0
        self.benchmark = load_benchmark(name)(Settings(model, plan.tool_calls, plan.max_tokens, options=plan.options))
        self.benchmark.reply_file = replies
        self.arms = [arm for arm in self.benchmark.arms() if arm.name in plan.arms and (not only or arm.name in only)]
        self.items = sample(self.benchmark, plan)[:most]
        self.folder = RunFolder.start(self.path, self.manifest(self.items), fresh=False)
        self.done = {each.key: each for each in self.folder.transcripts() if each.error is None}
        self.waiting = [item for item in self.items if not self.is_finished(item)]
        self.publish()

    def is_finished(self, item):
        pair = Transcript("", item.id, item.seed, item.cell, {}).pair
        return all((arm.name, pair) in self.done for arm in self.arms)

    def manifest(self, items):
        settings = {key: value for key, value in vars(self.benchmark.settings).items() if key != "agent"}
        return Manifest(
            benchmark=self.name,
            command="python -m benchmarks.real_model",
            settings=json.loads(json.dumps(settings | {"model": settings["model"].rpartition("#")[2]})),
            fingerprint={"model": settings["model"].rpartition("#")[2]},
            arms=dict.fromkeys((arm.name for arm in self.arms), "recorded"),
            items=[(item.id, item.seed, dict(item.cell)) for item in items],
        )

    def publish(self):
        """List only the items that every arm has finished, so that the figures are paired."""
        RunFolder(self.path, self.manifest(filter(self.is_finished, self.items))).save_manifest()


@click.command(help=__doc__)
@click.argument("url")
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--minutes", type=float, default=45, show_default=True, help="Start no item after this long.")
@click.option("--arm", "only", multiple=True, help="Run only these arms.")
@click.option("--only", "names", multiple=True, type=click.Choice(list(PLANS)), help="Run only these benchmarks.")
@click.option("--items", "most", type=click.IntRange(1), help="At most this many items of a benchmark.")
@click.option("--concurrency", type=click.IntRange(1), default=4, show_default=True)
@click.option("--replies", type=click.Path(dir_okay=False, path_type=Path), help="Default: under ./sixrail-runs.")
def main(url, out, minutes, only, names, most, concurrency, replies):
    replies = replies or Path("sixrail-runs", f"{out.name}-replies.jsonl")
    replies.parent.mkdir(parents=True, exist_ok=True)
    recordings = [Recording(name, full_name(url), out, only, replies, most) for name in names or PLANS]
    deadline, lock, running = time.monotonic() + 60 * minutes, threading.Lock(), {}

    def time_had(recording):
        spent = sum(time.monotonic() - start for each, start in running.values() if each is recording)
        return (recording.seconds + spent) / recording.share

    def work(worker):
        while time.monotonic() < deadline:
            with lock:
                if not (unfinished := [each for each in recordings if each.waiting and each.arms]):
                    return
                recording = min(unfinished, key=time_had)
                item, running[worker] = recording.waiting.pop(0), (recording, time.monotonic())
                finished = list(recording.done.values())
            runs = run_benchmark(
                recording.benchmark, recording.arms, [item], finished=finished, on_transcript=recording.folder.add
            )
            with lock:
                seconds = time.monotonic() - running.pop(worker)[1]
                recording.seconds += seconds
                recording.done |= {each.key: each for each in runs if each.error is None}
                recording.publish()
            errors = {each.error for each in runs if each.error}
            click.echo(f"{recording.name} {runs[0].pair}: {seconds:.0f} s {' '.join(errors)}")

    with ThreadPoolExecutor(concurrency) as pool:
        list(pool.map(work, range(concurrency)))


if __name__ == "__main__":
    main()
