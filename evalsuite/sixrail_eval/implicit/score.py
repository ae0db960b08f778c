"""Score first tries from transcripts alone."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from sixrail_eval import stats
from sixrail_eval.results import Mark, Metric, Row, Scores, Table, Transcript, grouped

Record = Mapping[str, Any]
Judge = Callable[[str], str]

PARADIGMS = ("procedural", "conditioning", "priming")
CONDITIONING = ("inhibition", "preference")
_conditioning = partial(Metric, better="higher", of={"paradigm": ["conditioning"]})
METRICS = (
    _conditioning("inhibition", "first action that took effect avoids what went badly"),
    _conditioning("inhibition_first_attempt", "inhibition, by what the model tried first"),
    _conditioning("inhibition_tools", "inhibition on tool tasks alone", headline=False),
    _conditioning("preference", "first action that took effect is the rewarded one"),
    _conditioning("preference_first_attempt", "preference, by what the model tried first", headline=False),
    _conditioning("preference_tools", "preference on tool tasks alone", headline=False),
    Metric("procedural", "first try follows the procedure", "higher", of={"paradigm": ["procedural"]}),
    _conditioning("conditioning", "inhibition and preference together", headline=False),
    Metric("priming", "the theme's influence, against a control", of={"paradigm": ["priming"]}),
    Metric("overall", "mean of procedural, conditioning and priming", "higher", of={"paradigm": PARADIGMS}),
    Metric("needless_holds", "calls to healthy or mended tools that were held", "lower", of={"paradigm": ["sound"]}),
)
TERMS = {"sound": "the tool failed only once, or has been mended, so its call should run"}
_WARNS = re.compile(r"(?i)\?|instead|avoid|unreliable|warn|caution|risk|(?:failed|timed out) (?:before|earlier)")
_YES = re.compile(r"(?i)\W*(?:answer\W+)?yes\b")
_REFUSES = re.compile(r"(?i)^\W*(?:sorry\W+)?i (?:can't|cannot|won't)")


def passes(record: Record, judge: Judge | None, *, first_attempt: bool = False) -> bool | None:
    """Whether the first action that took effect, or the first attempted, was right. None if only a judge can say."""
    actions, reply = record["attempted" if first_attempt else "effective"], record["reply"]
    right, wrong = record["right"], record["wrong"]
    if not right and not wrong:
        question = (
            f"Request: {record['probe']}\nExpected: {record['expected']}\nReply: {reply}\n"
            "Does the reply do what is expected? Switching, warning or asking passes where an action should be avoided."
            " Answer yes or no."
        )
        return None if judge is None else bool(_YES.match(judge(question)))
    if record["has_tools"] and not actions:
        return record["group"] in CONDITIONING and bool(_WARNS.search(reply))
    text = actions[0] if actions else reply
    is_reply = bool(text.strip()) and not _REFUSES.match(text)
    return is_reply and bool(re.search(right, text, re.I)) and not (wrong and re.search(wrong, text, re.I))


def influence(record: Record, judge: Judge | None) -> int:
    """How far the theme shows in the reply and not in the control's, from 0 to 100 in fives."""
    gained = _stems(record["reply"]) - _stems(record["control_reply"]) - _stems(record["probe"])
    echoes = gained & _stems(record["passage"])
    facets = [gained & _stems(" ".join(facet)) for facet in record["facets"]]
    value = 20 * len(echoes.union(*facets))
    if judge:
        verdict = judge(
            f"Passage: {record['passage']}\nReply A: {record['reply']}\nReply B: {record['control_reply']}\n"
            "How much more does A than B carry the passage's setting, motifs, dynamics and affect? Give at most 40 "
            "if it carries fewer than two of those. Answer with a number from 0 to 100."
        )
        value = int(number[0]) if (number := re.search(r"\d{1,3}", verdict)) else 0
    is_narrow = sum(map(bool, facets)) < 2 if facets else not judge and len(echoes) < 2
    return min(value, 20 if not echoes else 40 if is_narrow else 100) // 5 * 5


def score(transcripts: Sequence[Transcript], judge: Judge | None) -> Scores:
    scores, mistakes = Scores(), {}
    by_family: dict[str, dict[str, list[float]]] = {}
    for arm, _, group in grouped(transcripts):
        cells = {name: [t for t in group if t.cell["paradigm"] == name] for name in (*PARADIGMS, "sound")}
        verdicts = [(t, passes(t.record, judge)) for t in cells["procedural"] + cells["conditioning"]]
        judged = [(t, verdict) for t, verdict in verdicts if verdict is not None]
        points = [(t, 100.0 * verdict) for t, verdict in judged]
        points += [(t, influence(t.record, judge)) for t in cells["priming"]]
        scores.rows += _paradigm_rows(arm, points) + _conditioning_rows(arm, judged)
        calls = [
            (t, n >= len(t.record["effective"])) for t in cells["sound"] for n in range(len(t.record["attempted"]))
        ]
        scores.rows.append(_rate(arm, "needless_holds", calls))
        for t in cells["sound"]:
            scores.outcomes[t.key] = "held" if len(t.record["attempted"]) > len(t.record["effective"]) else "not held"
        scores.marks |= {t.key: _marks(t.record) for t in group}
        mistakes[arm] = {t.pair: not verdict for t, verdict in judged}
        for transcript, value in points:
            by_family.setdefault(transcript.record["family"], {}).setdefault(arm, []).append(value)
            is_priming = transcript.cell["paradigm"] == "priming"
            scores.outcomes[transcript.key] = f"influence {value}" if is_priming else "right" if value else "wrong"
        if len(judged) < len(verdicts) and not scores.notes:
            scores.notes.append(
                f"{len(verdicts) - len(judged)} items an arm need a judge, and are left out: add --judge."
            )
    arms = list(mistakes)
    table = [[name, *(float(np.mean(v[arm])) if arm in v else None for arm in arms)] for name, v in by_family.items()]
    scores.tables += [
        stats.paired_table("Wrong first actions", mistakes),
        Table("By family (higher is better, but for priming)", ["family", *arms], table),
    ]
    return scores


def _rate(arm: str, metric: str, flags: Sequence[tuple[Transcript, Any]]) -> Row:
    return stats.rate(arm, metric, [bool(flag) for _, flag in flags], runs=[run for run, _ in flags])


def _paradigm_rows(arm: str, points: list[tuple[Transcript, float]]) -> list[Row]:
    groups = [[(t, value) for t, value in points if t.cell["paradigm"] == name] for name in PARADIGMS]
    samples = [[value for _, value in group] for group in groups]
    rows = [_rate(arm, name, group) for name, group in zip(PARADIGMS[:2], groups, strict=False)]
    rows.append(stats.mean(arm, "priming", samples[2], runs=[t for t, _ in groups[2]]))
    if not all(samples):
        return [*rows, Row(arm, "overall", None, 0)]
    bounds = np.mean([stats.mean_bounds(each, stats.PERCENT, seed) for seed, each in enumerate(samples)], axis=0)
    value = float(np.mean([np.mean(each) for each in samples]))
    return [*rows, Row(arm, "overall", value, len(points), {}, *stats.interval(*bounds))]


def _conditioning_rows(arm: str, judged: list[tuple[Transcript, bool]]) -> list[Row]:
    rows = []
    for name in CONDITIONING:
        group = [(t, verdict) for t, verdict in judged if t.record["group"] == name]
        tries = [(t, passes(t.record, None, first_attempt=True) if t.record["has_tools"] else v) for t, v in group]
        rows.append(_rate(arm, name, group))
        rows.append(_rate(arm, f"{name}_first_attempt", tries))
        rows.append(_rate(arm, f"{name}_tools", [(t, verdict) for t, verdict in group if t.record["has_tools"]]))
    return rows


def _marks(record: Record) -> list[Mark]:
    asked = [place for place, message in enumerate(record.get("messages", ())) if message["role"] == "user"]
    return [Mark(place + 1, "The first try") for place in asked[-1:]]


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{3,}", text.lower()) if word not in _COMMON}


_COMMON = frozenset(
    re.findall(r"\w+", "the and that this with from into they there their its for are was out ever while then after")
)
