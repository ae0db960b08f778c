"""Every run of a report as data for the page's script, and the addresses that lead from figures to their runs."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from sixrail_eval.report.summary import Report, cell_name
from sixrail_eval.results import BASELINE, Chart, Row, Table, Transcript

FAILED = "no result"


class Episodes:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.runs = [*report.transcripts, *report.failed]
        self.arms = [arm for arm in dict.fromkeys([*report.arms, *(run.arm for run in self.runs)]) if self._has(arm)]
        self._key_of = {value: key for run in self.runs for key, value in run.cell.items()}
        self._texts: dict[str, int] = {}

    def data(self) -> dict[str, Any]:
        """Equal messages are stored once, in `texts`. A figure lists the places of its items, with what each added."""
        by_pair: dict[str, dict[str, Transcript]] = {}
        for run in self.runs:
            by_pair.setdefault(run.pair, {})[run.arm] = run
        items = [
            {
                "name": pair,
                "cell": dict(next(iter(runs.values())).cell),
                "runs": {arm: self._entry(run) for arm, run in runs.items()},
            }
            for pair, runs in by_pair.items()
        ]
        places = {pair: place for place, pair in enumerate(by_pair)}
        figures: dict[str, dict[str, Any]] = {}
        for row in self.report.scores.rows:
            others = self.report.behind(row, self.report.failed if row.episodes else self.runs)
            added = [(places[pair], value) for pair, value in (*row.episodes, *((run.pair, None) for run in others))]
            figures.setdefault(_figure_name(row), {})[row.arm] = added
        about = {arm: self.report.about.get(arm, "") for arm in self.arms}
        return {"arms": self.arms, "about": about, "items": items, "figures": figures, "texts": list(self._texts)}

    def of_row(self, row: Row) -> str:
        return self.address([row.arm], figure=_figure_name(row))

    def of_point(self, chart: Chart, arm: str, group: str = "") -> str:
        """A bar's group is a cell, or a word of an outcome such as a channel."""
        cells = {**chart.cell, **({self._key_of[group]: group} if group in self._key_of else {})}
        return self.address([arm], cells, outcome="" if group in self._key_of else group)

    def of_entry(self, table: Table, row: Sequence[Any], column: int) -> str:
        """A number leads to the runs of the arms and cells that its row and column name; "" if they name no arm."""
        heading, value = table.columns[column], row[column]
        arms = [heading] if heading in self.arms else [each for each in row if each in self.arms]
        if not arms or value is None or (isinstance(value, str) and not value[:1].isdigit()):
            return ""
        cells = {self._key_of[each]: each for each in row if isinstance(each, str) and each in self._key_of}
        outcome = heading if heading in self._outcomes else ""
        words = str(row[0]) if heading in self.arms and not cells else ""
        return self.address(
            arms, {**table.cell, **cells}, outcome=outcome, search=words, show="differ" if len(arms) > 1 else ""
        )

    def address(self, arms: Sequence[str], cells: Mapping[str, str] | None = None, **filters: str) -> str:
        """With one arm, the other side shows the baseline, or for the baseline the next arm."""
        others = sorted((arm for arm in self.arms if arm != arms[0]), key=lambda arm: arm != BASELINE)
        first, second = [*arms, *others, ""][:2] if arms[0] in self.arms else [*self.arms, ""][:2]
        known = {f"cell.{key}": value for key, value in (cells or {}).items() if key in self._key_of.values()}
        state = {"a": first, "b": second, **filters, **known}
        state["show"] = state.get("show") or "all"
        return "#" + urlencode({key: value for key, value in state.items() if value})

    @cached_property
    def _outcomes(self) -> set[str]:
        return set(self.report.scores.outcomes.values())

    def _has(self, arm: str) -> bool:
        return any(run.arm == arm for run in self.runs)

    def _entry(self, run: Transcript) -> dict[str, Any]:
        scores = self.report.scores
        rest = {key: value for key, value in run.record.items() if key != "messages"}
        return {
            "outcome": FAILED if run.error else scores.outcomes.get(run.key, "not scored"),
            "error": run.error,
            "messages": [self._stored(_as_shown(message)) for message in run.record.get("messages", ())],
            "marks": [(mark.message, mark.label, list(mark.texts)) for mark in scores.marks.get(run.key, ())],
            "rest": self._stored(rest),
        }

    def _stored(self, value: Any) -> int:
        return self._texts.setdefault(json.dumps(value, ensure_ascii=False), len(self._texts))


def _figure_name(row: Row) -> str:
    return ", ".join(filter(None, [row.metric, cell_name(row.cell)]))


def _as_shown(message: Mapping[str, Any]) -> dict[str, Any]:
    """Without the ids of calls, which would make two arms' equal messages look different."""
    calls = [call.get("function") or {} for call in message.get("tool_calls") or ()]
    content = message.get("content") or ""
    return {
        "role": message.get("role"),
        "thought": message.get("reasoning_content") or "",
        "text": content if isinstance(content, str) else json.dumps(content, ensure_ascii=False),
        "calls": [f"{call.get('name')}({call.get('arguments')})" for call in calls],
    }
