"""What the commands that replay recorded conversations have in common."""

import gc
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click
from rich.progress import Progress

from sixrail.commands.terminal import plain_console, printable
from sixrail.replay.reader import BadLine, Conversation, files_at, read_conversations
from sixrail.replay.stored import stored_conversations

F = TypeVar("F", bound=Callable[..., Any])

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # a parsed result has thousands, and a replay has nobody waiting on a pause


def worker_options(command: F) -> F:
    jobs = click.option(
        "--jobs", type=click.IntRange(1), envvar="SIXRAIL_JOBS", help="How many processes to use. Default: one a core."
    )
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    return jobs(scheduler(command))


def report(line: BadLine) -> None:
    print(printable(f"{line.place}: {line.problem}"), file=sys.stderr)


def read(source: str) -> Iterator[Conversation | BadLine]:
    """The conversations in a store, a file or a folder."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if "://" in source:
        return stored_conversations(source)
    if source != "-" and not Path(source).exists():
        raise click.UsageError(f"{source} does not exist.")
    return _read_files(Path(source))


def _read_files(path: Path) -> Iterator[Conversation | BadLine]:
    files, console = files_at(path), plain_console(stderr=True)
    if not files:
        raise click.ClickException(f"{path} holds no .json or .jsonl file.")
    sizes = [file.stat().st_size if file.is_file() else 0 for file in files]
    with Progress(
        console=console,
        auto_refresh=False,  # its thread could hold a lock just as a worker is forked
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task, done, shown = bar.add_task("Replaying", total=sum(sizes) or None), 0, -1

        def on_progress(position: int) -> None:
            nonlocal shown
            bar.update(task, completed=done + position, refresh=position != shown)
            shown = position

        for file, size in zip(files, sizes, strict=True):
            yield from read_conversations(file, on_progress)
            done += size
