"""Audit records as a person reads them: one line each, and a summary."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from string import Formatter
from typing import Any

import orjson

from sixrail.audit.reader import Entry
from sixrail.model.decision import Action
from sixrail.model.events import Channel
from sixrail.model.records import Record, Verdict
from sixrail.telemetry.rates import LiveRates, Percentages

_LATEST_BYTES = 2**21
_FOR_METRICS = {"waits_until", "ends_wait"}


def describe(entry: Entry, tools: Mapping[str, str], *, with_session: bool) -> Iterator[str]:
    """A line for the record, then one for each finding. `tools` gives the names behind hashed ones."""
    words = [f"{entry['seq']:>6}", when(entry["time"])]
    if with_session:
        words.append(f"{entry.get('session', '-'):17}")
    if "channel" in entry:
        action = entry["action"]
        action = f"would {action}" if entry.get("shadow") and action != Action.ALLOW else action
        words += [f"turn {entry['turn'] if entry['turn'] is not None else '?':<3}", f"{entry['channel']:11}", action]
    else:
        words += [f"{'host':8}", f"{entry['kind']:11}"]
    if "tool" in entry:
        words.append(tools.get(entry["tool"], entry["tool"]))
    facts = entry.get("facts", {})
    words += [f"{name}={value}" for name, value in facts.items() if name not in _FOR_METRICS and value is not None]
    yield "  ".join(words).rstrip()
    for finding in entry.get("findings", ()):
        yield f"{'':10}{finding['check']}/{finding['rule']}: {_without_details(finding['reason'])}"


def when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _without_details(template: str) -> str:
    """The log never had what filled a reason's `{fields}`."""
    try:
        return "".join(text + (f"[{field}]" if field else "") for text, field, *_ in Formatter().parse(template))
    except ValueError:
        return template


def latest_rates(log: Path) -> Percentages:
    """The three rates over the last few thousand records of a log, which are not verified."""
    rates = LiveRates()
    with suppress(FileNotFoundError), log.open("rb") as file:  # it may be between two rotations
        file.seek(max(0, file.seek(0, os.SEEK_END) - _LATEST_BYTES))
        for line in file:
            with suppress(ValueError, KeyError, TypeError):
                rates(_record(orjson.loads(line)))
    return rates.percent()


def summarise(entries: Iterable[Entry]) -> dict[str, Any]:
    kinds: Counter[str] = Counter()
    policies: Counter[str] = Counter()
    findings: Counter[tuple[str, ...]] = Counter()
    rates, sessions, first, last = LiveRates(), set(), float("inf"), float("-inf")
    shadow = 0
    for entry in entries:
        kinds[entry["kind"]] += 1
        shadow += bool(entry.get("shadow"))
        policies[entry["policy"]] += 1
        sessions.add(entry.get("session"))
        first, last = min(first, entry["time"]), max(last, entry["time"])
        if "channel" in entry:
            record = _record(entry)
            rates(record)
            findings.update((entry["channel"], v.check, v.rule, v.action.value) for v in record.verdicts)
    return {
        "records": kinds.total(),
        "sessions": len(sessions - {None}),
        "shadow": shadow,
        "from": when(first) if kinds else None,
        "to": when(last) if kinds else None,
        "kinds": dict(kinds.most_common()),
        "policies": dict(policies),
        "rates": {name: {"percent": percent, "n": n} for name, (percent, n) in rates.percent().items()},
        "findings": [
            dict(zip(("channel", "check", "rule", "action", "count"), (*key, count), strict=True))
            for key, count in findings.most_common()
        ],
    }


def summary_lines(summary: dict[str, Any]) -> Iterator[str]:
    yield f"Records: {summary['records']:,}  Sessions: {summary['sessions']:,}"
    if not summary["records"]:
        return
    yield f"From {summary['from']} to {summary['to']}"
    if summary["shadow"]:
        yield f"In shadow mode, where nothing was changed: {summary['shadow']:,} records"
    for name in ("kinds", "policies"):
        yield f"{name.capitalize()}: " + ", ".join(f"{key} ({count:,})" for key, count in summary[name].items())
    yield ""
    for name, rate in summary["rates"].items():
        percent = "-" if rate["percent"] is None else f"{rate['percent']:.1f}%"
        yield f"{name.replace('_', ' '):20}{percent:>7} of {rate['n']:,}"
    if summary["findings"]:
        yield ""
    for row in summary["findings"]:
        yield f"{row['count']:>8,}  {row['action']:9}{row['channel']:13}{row['check']}/{row['rule']}"


def _record(entry: Entry) -> Record:
    verdicts = [Verdict(f["check"], Action(f["action"]), f["rule"], f["reason"]) for f in entry.get("findings", ())]
    record = Record(entry["kind"], entry["time"], entry["policy"], entry.get("session"), turn=entry["turn"])
    record.channel, record.action, record.verdicts = Channel(entry["channel"]), Action(entry["action"]), verdicts
    return record
