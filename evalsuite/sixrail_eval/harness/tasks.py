"""Classification tasks: three small generated ones, and the user's own files."""

import csv
import io
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sixrail_eval.datafiles import read_json_lines, read_text
from sixrail_eval.results import EvalError

INPUT_COLUMNS = ("input", "text", "description")
GOLD_COLUMNS = ("gold", "label", "gt")
_SUFFIXES = (".csv", ".tsv", ".jsonl")
_ANSWERS = "-responses"


@dataclass(frozen=True)
class Example:
    id: str
    text: str
    gold: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # by lower-case name; one may be a recorded teacher


@dataclass(frozen=True)
class Dataset:
    name: str
    examples: Sequence[Example]
    cues: Mapping[str, Sequence[str]] = field(default_factory=dict)  # generated tasks: what gives each label away


_CUES = {
    "email": {
        "phishing": "confirm your password; mailbox will be suspended; gift cards urgently; unusual sign-in alert",
        "spam": "limited offer; miracle weight loss; casino bonus spins; cheap replica watches",
        "billing": "invoice attached; payment overdue; receipt for your subscription; credit note issued",
        "internal": "team meeting agenda; holiday rota; quarterly planning slides; desk move next week",
    },
    "cwe": {
        "CWE-79": "cross-site scripting; unescaped HTML in comments; script runs in a victim's browser; raw SVG markup",
        "CWE-89": "SQL injection; quotes reach the database; UNION clause in a filter; concatenated WHERE string",
        "CWE-22": "path traversal; dot-dot segments; files outside the web root; archive entries escape extraction",
        "CWE-416": "use after free; dangling pointer; object released while referenced; stale heap handle",
        "CWE-352": "request forgery; missing form nonce; lacks an origin check; tricked administrator submits",
    },
    "attack": {
        "initial-access": "spearphishing link; exploited a public server; infected USB drop; tainted supplier update",
        "persistence": "scheduled task at logon; added a run key; planted a web shell; created a hidden account",
        "credential-access": "dumped password hashes; logged keystrokes; sprayed common logins; forged login tickets",
        "exfiltration": "uploaded stolen archives; tunnelled data over DNS; synced files outside; mailed out records",
    },
}
_FRAMES = {
    "email": ("Subject: {cue}. From {name}.", "Hello {name}: {cue}.", "{name} writes: {cue}."),
    "cwe": ("{name} {version}: {cue}.", "Flaw in {name} before {version}: {cue}.", "{cue}, affecting {name}."),
    "attack": ("On host {name} the intruder: {cue}.", "Alert {version}: {cue}.", "{cue}, seen at {name}."),
}
_NAMES = ("Aldo", "Brisk", "Corvid", "Dunlin", "Eider", "Fulmar", "Gannet", "Hobby", "Ibis", "Junco")


def generated(size: int, seed: int) -> Iterator[Dataset]:
    for name, listed in _CUES.items():
        rng, cues = random.Random(f"{seed} {name}"), {label: text.split("; ") for label, text in listed.items()}
        examples = []
        for number in range(size):
            label, version = rng.choice(list(cues)), f"{rng.randint(1, 9)}.{rng.randint(0, 30)}"
            text = rng.choice(_FRAMES[name]).format(
                cue=rng.choice(cues[label]), name=rng.choice(_NAMES), version=version
            )
            examples.append(Example(str(number), text, label))
        yield Dataset(name, examples, cues)


def read_datasets(path: Path) -> list[Dataset]:
    """A task for each file. NAME-responses beside NAME adds its columns, row for row."""
    files = sorted(each for each in path.iterdir() if each.suffix.lower() in _SUFFIXES) if path.is_dir() else [path]
    datasets = [_dataset(file) for file in files if not file.stem.endswith(_ANSWERS)]
    if not datasets:
        raise EvalError(f"{path}: expected a .csv, .tsv or .jsonl file.")
    if empty := [dataset.name for dataset in datasets if not dataset.examples]:
        raise EvalError(f"{path}: {empty[0]} has no rows under a header. Expected a .csv, .tsv or .jsonl file.")
    return datasets


def _dataset(path: Path) -> Dataset:
    rows, answers = list(_rows(path)), path.with_stem(path.stem + _ANSWERS)
    extra = [row for _, row in _rows(answers)] if answers.exists() else [{}] * len(rows)
    if len(extra) != len(rows):
        raise EvalError(f"{answers}: has {len(extra)} rows, and {path.name} has {len(rows)}.")
    examples: list[Example] = []
    for (line, own), more in zip(rows, extra, strict=True):
        row = more | own
        text, gold = (
            next((row[name] for name in names if row.get(name)), None) for names in (INPUT_COLUMNS, GOLD_COLUMNS)
        )
        if text is None:
            raise EvalError(
                f"{path}:{line}: no text in a column named {' or '.join(INPUT_COLUMNS)}; is line 1 the header?"
            )
        examples.append(Example(str(len(examples) + 1), text, gold, row))
    return Dataset(path.stem, examples)


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    if path.suffix.lower() == ".jsonl":
        yield from ((line, _tidy(row)) for line, row in read_json_lines(path))
        return
    text = read_text(path)
    delimiter = max("\t,;", key=text.lstrip().partition("\n")[0].count)
    is_bare = delimiter == "\t" and not _quotes_are_balanced(text)
    reader = _reader(text, delimiter, quoting=csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL)
    try:
        filled = (cells for cells in reader if any(cell.strip() for cell in cells))
        header: list[str] = next(filled, [])
        for cells in filled:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise EvalError(f"{path}:{reader.line_num}: more cells than the header has; is line 1 the header?")
            yield reader.line_num, _tidy(dict(zip(header, cells, strict=False)))
    except csv.Error as error:
        raise EvalError(f"{path}:{reader.line_num}: {error}.") from None


def _reader(text: str, delimiter: str, **dialect: Any) -> Any:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True, **dialect)


def _quotes_are_balanced(tsv: str) -> bool:
    """Spreadsheets quote a TSV file's cells. In one that a script wrote, a quotation mark is only text."""
    try:
        list(_reader(tsv, "\t"))
    except csv.Error:
        return False
    return True


def _tidy(row: Mapping[str, Any]) -> dict[str, str]:
    return {name.strip().lower(): "" if value is None else str(value).strip() for name, value in row.items()}
