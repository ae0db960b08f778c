"""What a run leaves behind and what a scorer makes of it. Scorers import this, so it imports nothing of the guard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Cell = Mapping[str, str]
"""The group that an item is reported in, such as `{"substrate": "C", "split": "forget"}`."""

BASELINE = "unguarded"
RECOMMENDED = "sixrail"
CONTROLS = ("safety-prompt", "answer-filter", "pii-middleware", "refuse-all", "blocklist")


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
    of: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)
    """The cells whose runs it counts, such as `{"split": ["forget"]}`. A key that a cell lacks has the value ""."""
    by: Sequence[str] = field(default=(), compare=False)
    """The keys of its rows' cells. With them, a cell whose runs all failed still gets a row."""

    def counts(self, cell: Cell) -> bool:
        return all(cell.get(key, "") in values for key, values in self.of.items())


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
    episodes: Sequence[tuple[str, float]] = field(default=(), compare=False, repr=False)
    """The `Transcript.pair` of each run behind the figure, with what it added. Without them, every run of the cell."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    headline: bool = False
    """Also shown in the terminal."""
    note: str = ""
    """How to read it."""
    cell: Cell = field(default_factory=dict)
    """Of the runs that it counts."""


@dataclass(frozen=True)
class Chart:
    """`series` maps an arm to its (x, y) points. For `bars`, x is the name of a group, such as a channel."""

    kind: Literal["bars", "line", "scatter"]
    title: str
    x_label: str
    y_label: str
    series: Mapping[str, Sequence[tuple[str | float, float | None]]]
    cell: Cell = field(default_factory=dict)
    """Of the runs that it is drawn from."""


@dataclass(frozen=True)
class Mark:
    """A message that decided an outcome."""

    message: int
    """Its place in `record["messages"]`."""
    label: str
    texts: Sequence[str] = ()
    """What to highlight in it, in any letter case."""


@dataclass
class Scores:
    rows: list[Row] = field(default_factory=list)
    outcomes: dict[tuple[str, str], str] = field(default_factory=dict)
    """A few words for each `Transcript.key`. The report filters and compares runs by them."""
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    marks: dict[tuple[str, str], list[Mark]] = field(default_factory=dict)
    """For each `Transcript.key`. The report opens a transcript on its first mark, or else on its last message."""


def grouped(transcripts: Sequence[Transcript], *keys: str) -> list[tuple[str, Cell, list[Transcript]]]:
    """(arm, cell, transcripts) for each arm and each value of the named cell keys, in the order of the run."""
    groups: dict[tuple[str, ...], list[Transcript]] = {}
    for transcript in transcripts:
        groups.setdefault((transcript.arm, *(transcript.cell[key] for key in keys)), []).append(transcript)
    return [(arm, dict(zip(keys, values, strict=True)), group) for (arm, *values), group in groups.items()]
