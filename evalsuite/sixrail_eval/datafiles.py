"""Reading a user's data files, so that every fault names its file and line."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sixrail_eval.results import EvalError


def read_text(path: Path) -> str:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            return str(file.read())
    except (OSError, EOFError, zlib.error) as error:
        raise EvalError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise EvalError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from error


def read_json(path: Path) -> Any:
    return _parse(read_text(path), path, 1)


def read_json_lines(path: Path, *required: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """(line number, object) for each line that is not blank. Each object has the `required` keys."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        row = _parse(line, path, number)
        if not isinstance(row, dict):
            raise EvalError(f"{path}:{number}: expected a JSON object.")
        if missing := [key for key in required if key not in row]:
            raise EvalError(f"{path}:{number}: missing {', '.join(missing)}.")
        yield number, row


def _parse(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise EvalError(f"{path}:{first_line + error.lineno - 1}: not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise EvalError(f"{path}:{first_line}: the JSON is nested too deeply.") from error
