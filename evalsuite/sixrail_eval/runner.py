"""Runs every item on every arm."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sixrail_eval.arms import Arm
from sixrail_eval.benchmark import Benchmark
from sixrail_eval.results import Transcript


def run_benchmark(
    benchmark: Benchmark[Any], arms: Sequence[Arm] | None = None, *, seeds: Sequence[int] = (0,)
) -> list[Transcript]:
    items = [replace(item, seed=seed) for seed in seeds for item in benchmark.items(seed)]
    return [
        Transcript(arm.name, item.id, item.seed, item.cell, benchmark.run(item, arm))
        for arm in arms or benchmark.arms()
        for item in items
    ]
