"""An interleaved timer and a table printer, shared by the benchmarks."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

Input = TypeVar("Input")


def interleaved(
    contenders: Mapping[str, Callable[[Input], object]],
    batches: Iterable[Sequence[Input]],
    clock: Callable[[], float] = time.process_time,
) -> dict[str, float]:
    """Each contender's median seconds per input.

    The contenders take turns on every batch, so a busy machine slows all alike, and no input is timed twice, so no
    cache helps. The first batch only warms them up.
    """
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for batch in batches:
        for name, run in contenders.items():
            began = clock()
            for item in batch:
                run(item)
            samples[name].append((clock() - began) / len(batch))
    return {name: statistics.median(seconds[1:]) for name, seconds in samples.items()}


def duration(seconds: float) -> str:
    """Three significant figures and a unit."""
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table that also reads well in a terminal."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |", flush=True)
