"""The figures as a Prometheus text file, for node_exporter's textfile collector or a Pushgateway."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from prometheus_client import CollectorRegistry, write_to_textfile
from prometheus_client.core import GaugeMetricFamily

from sixrail.telemetry.rates import RATES
from sixrail_eval.live import live_rates
from sixrail_eval.report.summary import Report


@dataclass(eq=False)
class _Results:
    report: Report

    def collect(self) -> Iterable[GaugeMetricFamily]:
        score = GaugeMetricFamily("sixrail_eval_score_ratio", "A benchmark's figure. Percentages are divided by 100.")
        items = GaugeMetricFamily("sixrail_eval_items", "Items behind a figure.")
        errors = GaugeMetricFamily("sixrail_eval_errors", "Runs that gave no result and are missing from a figure.")
        for row in self.report.scores.rows:
            labels = {**row.cell, "benchmark": self.report.name, "arm": row.arm, "metric": row.metric}
            items.add_sample(items.name, labels, row.n)
            errors.add_sample(errors.name, labels, self.report.errors(row))
            if row.value is not None:
                scale = 100 if self.report.metrics[row.metric].unit == "percent" else 1
                score.add_sample(score.name, labels, row.value / scale)
        info = GaugeMetricFamily("sixrail_eval_info", "The model behind an arm's figures, which may be scripted.")
        for arm in self.report.arms:
            info.add_sample(info.name, {"benchmark": self.report.name, "arm": arm, "model": self.report.model}, 1)
        yield from (info, score, items, errors)
        for name, rate in RATES.items():
            family = GaugeMetricFamily(f"sixrail_eval_{name}_ratio", f"{rate.meaning}.", labels=("benchmark", "arm"))
            for arm, rates in live_rates(self.report.transcripts).items():
                if (percent := rates[name]) is not None:
                    family.add_metric((self.report.name, arm), percent / 100)
            yield family


def write_prometheus(report: Report, path: Path) -> None:
    registry = CollectorRegistry()
    registry.register(_Results(report))
    write_to_textfile(str(path), registry)
