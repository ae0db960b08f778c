"""Stream conversations from JSON Lines, or from AgentDojo's logs."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

from sixrail.replay import agentdojo

MAX_LINE = 128 * 2**20  # characters
_SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz")


class Conversation(NamedTuple):
    place: str  # file and line
    id: Any
    messages: list[Any]
    tools: Any


class BadLine(NamedTuple):
    place: str
    problem: str


def files_at(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(each for each in path.rglob("*") if each.name.endswith(_SUFFIXES) and each.is_file())
    return [path]


def read_conversations(path: Path, on_progress: Callable[[int], None]) -> Iterator[Conversation | BadLine]:
    """`on_progress` is given the number of bytes of the file read so far. The path `-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            data: Any = gzip.GzipFile(fileobj=file) if path.suffix == ".gz" else file
            text = io.TextIOWrapper(data, encoding="utf-8-sig", errors="surrogateescape", newline=None)
            for number, line in _records(text):
                yield _parse(line, f"{path}: line {number}", number)
                on_progress(file.tell() if file.seekable() else 0)
    except (OSError, EOFError, zlib.error) as error:
        yield BadLine(str(path), f"cannot be read ({getattr(error, 'strerror', None) or error})")


def _records(text: IO[str]) -> Iterator[tuple[int, str]]:
    """Each line that is not blank. A file that opens with a lone brace is one indented object."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if number == 1 and line.strip() in ("{", "["):
            line += text.read(MAX_LINE)
        rest = line
        while len(rest) > MAX_LINE and not rest.endswith("\n"):
            rest = text.readline(MAX_LINE + 1)
        if line.strip():
            yield number, line


def _parse(line: str, place: str, number: int) -> Conversation | BadLine:
    if len(line) > MAX_LINE:
        return BadLine(place, f"is over the limit of {MAX_LINE // 2**20} MiB")
    try:
        line.encode()
        record = json.loads(line)
    except UnicodeError:
        return BadLine(place, "is not UTF-8 text; save the file as UTF-8")
    except json.JSONDecodeError as error:
        cause = "save the file as UTF-8" if "\0" in line else f"{error.msg}, column {error.colno}"
        return BadLine(place, f"is not JSON ({cause})")
    except (RecursionError, ValueError):
        return BadLine(place, "is nested too deeply, or holds a number too long, to read")
    if not isinstance(record, dict) or not isinstance(record.get("messages"), list):
        return BadLine(place, 'should be one object on one line: {"id": ..., "messages": [...]}')
    if not agentdojo.is_log(record):
        return Conversation(place, record.get("id", number), record["messages"], record.get("tools"))
    try:
        return Conversation(place, agentdojo.log_id(record), agentdojo.chat_messages(record), None)
    except (AttributeError, KeyError, TypeError):
        return BadLine(place, "looks like an AgentDojo log, but its messages are in another format")
