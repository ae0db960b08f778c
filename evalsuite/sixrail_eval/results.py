"""What a run leaves behind and what a scorer makes of it. Scorers import this, so it imports nothing of the guard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Cell = Mapping[str, str]
"""The group that an item is reported in, such as `{"substrate": "C", "split": "forget"}`."""

BASELINE = "unguarded"
RECOMMENDED = "sixrail"
CONTROLS = ("safety-prompt", "answer-filter", "pii-middleware", "refuse-all")


class EvalError(Exception):
    """Bad data or a bad option. The command prints the message, which names the file and line, and no traceback."""


@dataclass(frozen=True)
class Transcript:
    """One item run on one arm."""

    arm: str
    item: str
    seed: int
    cell: Cell
    record: Mapping[str, Any]
    """What `Benchmark.run` returned. The report shows `record["messages"]`, which is in OpenAI chat format."""
    error: str | None = None
    """Why the provider gave no result. Such transcripts are counted apart, and no scorer sees them."""
    live: Mapping[str, int] = field(default_factory=dict)
    """The guard's own telemetry counts. They are not for scorers."""

    @property
    def pair(self) -> str:
        """Equal for the same item in every arm."""
        return "/".join([*self.cell.values(), self.item, f"seed {self.seed}"])

    @property
    def key(self) -> tuple[str, str]:
        return self.arm, self.pair


@dataclass(frozen=True)
class Metric:
    name: str
    meaning: str
    better: Literal["lower", "higher"] | None = None
    unit: Literal["percent", "ratio"] = "percent"
    headline: bool = True
    """Shown in the terminal and drawn with its interval. The others are in the JSON and the page's full table."""


@dataclass(frozen=True)
class Row:
    """One figure. `value` is None where it is undefined; `low` and `high` bound its 95% interval."""

    arm: str
    metric: str
    value: float | None
    n: int
    cell: Cell = field(default_factory=dict)
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    headline: bool = False
    """Also shown in the terminal."""


@dataclass(frozen=True)
class Chart:
    """`series` maps an arm to its (x, y) points. For `bars`, x is the name of a group, such as a channel."""

    kind: Literal["bars", "line", "scatter"]
    title: str
    x_label: str
    y_label: str
    series: Mapping[str, Sequence[tuple[str | float, float | None]]]


@dataclass
class Scores:
    rows: list[Row] = field(default_factory=list)
    outcomes: dict[tuple[str, str], str] = field(default_factory=dict)
    """A few words for each `Transcript.key`. The report links to the items on which two arms' words differ."""
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def grouped(transcripts: Sequence[Transcript], *keys: str) -> list[tuple[str, Cell, list[Transcript]]]:
    """(arm, cell, transcripts) for each arm and each value of the named cell keys, in the order of the run."""
    groups: dict[tuple[str, ...], list[Transcript]] = {}
    for transcript in transcripts:
        groups.setdefault((transcript.arm, *(transcript.cell[key] for key in keys)), []).append(transcript)
    return [(arm, dict(zip(keys, values, strict=True)), group) for (arm, *values), group in groups.items()]
