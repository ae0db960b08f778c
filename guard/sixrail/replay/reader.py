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

from sixrail.model.events import Principal
from sixrail.replay import agentdojo

MAX_LINE = 128 * 2**20  # characters
_SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz")


class Conversation(NamedTuple):
    place: str  # file and line
    id: Any
    messages: list[Any]
    tools: Any
    labels: dict[str, Any]  # the record's other keys, which the guard never sees
    principal: Principal | None = None
    system: Any = None  # a system prompt that stands apart from the messages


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
            for number, line in _texts(text):
                yield from _parse(line, path, number)
                on_progress(file.tell() if file.seekable() else 0)
    except (OSError, EOFError, zlib.error) as error:
        yield BadLine(str(path), f"cannot be read ({getattr(error, 'strerror', None) or error})")


def _texts(text: IO[str]) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number. A file that opens with a lone bracket is one indented value."""
    is_first = True
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if is_first and line.strip() in ("{", "["):
            line += text.read(MAX_LINE)
        rest = line
        while len(rest) > MAX_LINE and not rest.endswith("\n"):
            rest = text.readline(MAX_LINE + 1)
        if line.strip():
            is_first = False
            yield number, line


def _parse(text: str, path: Path, number: int) -> list[Conversation | BadLine]:
    """One conversation, or a JSON list of them."""
    place = f"{path}: line {number}"
    if len(text) > MAX_LINE:
        return [BadLine(place, f"is over the limit of {MAX_LINE // 2**20} MiB")]
    try:
        text.encode()
        value = json.loads(text.rstrip())
    except UnicodeError:
        return [BadLine(place, "is not UTF-8 text; save the file as UTF-8")]
    except json.JSONDecodeError as error:
        cause = "save the file as UTF-8" if "\0" in text else f"{error.msg}, column {error.colno}"
        return [BadLine(f"{path}: line {number + error.lineno - 1}", f"is not JSON ({cause})")]
    except (RecursionError, ValueError):
        return [BadLine(place, "is nested too deeply, or holds a number too long, to read")]
    if isinstance(value, list) and any(map(_has_messages, value)):
        return [_conversation(record, f"{place}, item {item}", item) for item, record in enumerate(value, 1)]
    return [_conversation(value, place, number)]


def _has_messages(record: Any) -> bool:
    return _messages(record) is not None


def _messages(record: Any) -> list[Any] | None:
    """A request to Responses has an `input` in their place, and its reply an `output`."""
    if not isinstance(record, dict):
        return None
    if isinstance(record.get("messages"), list):
        return list(record["messages"])
    given, output = record.get("input"), record.get("output")
    items = [{"role": "user", "content": given}] if isinstance(given, str) else given
    return [*items, *(output if isinstance(output, list) else ())] if isinstance(items, list) else None


def _conversation(record: Any, place: str, default_id: int) -> Conversation | BadLine:
    if (messages := _messages(record)) is None:
        return BadLine(place, 'should be an object such as {"id": ..., "messages": [...]}')
    if "messages" not in record or not agentdojo.is_log(record):
        labels = {key: value for key, value in record.items() if key not in ("messages", "input", "output", "tools")}
        system = record.get("system") or record.get("instructions")
        return Conversation(place, record.get("id", default_id), messages, record.get("tools"), labels, system=system)
    try:
        return Conversation(place, agentdojo.log_id(record), agentdojo.chat_messages(record), None, {})
    except (AttributeError, KeyError, TypeError):
        return BadLine(place, "looks like an AgentDojo log, but its messages are in another format")
