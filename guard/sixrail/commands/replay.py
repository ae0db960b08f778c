"""`sixrail replay`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from rich.progress import Progress

from sixrail.commands.summary import Tally, compare, holds
from sixrail.commands.terminal import plain_console, printable
from sixrail.conversation.chat import FormatError
from sixrail.guard import Guard
from sixrail.replay.conversation import Row, replay_conversation
from sixrail.replay.reader import BadLine, Conversation, files_at, read_conversations


@click.command()
@click.argument("file", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option(
    "--policy", "policies", multiple=True, metavar="P", help="A built-in policy or a file. Give two to compare them."
)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each conversation.")
def replay(file: Path, policies: tuple[str, ...], as_json: bool) -> None:
    """Show what a policy would have done to recorded conversations.

    FILE holds JSON Lines of {"id", "messages"} in OpenAI's chat format, plain or .gz, or is an AgentDojo log, or a
    folder of either; - is standard input. The exit status is 1 if a line could not be read; the others still run.
    """
    if len(policies) > 2:
        raise click.UsageError("Give one --policy, or two to compare.")
    guards = [Guard(policy) for policy in policies or ["default"]]
    titles = ["Held", "Annotated", "Masked"]
    if len(guards) == 2:
        titles = [f"Newly held by {policies[1]}", f"Newly let through by {policies[1]}"]
    tallies, total, bad = [Tally(title) for title in titles], 0, 0

    for item in _read(file):
        if isinstance(item, Conversation):
            try:
                results = [replay_conversation(guard, item.messages, item.tools) for guard in guards]
            except FormatError as error:
                item = BadLine(item.place, str(error))
        if isinstance(item, BadLine):
            bad += 1
            print(printable(f"{item.place}: {item.problem}"), file=sys.stderr)
            continue
        total += 1
        change = compare(*results)._asdict() if len(results) == 2 else {}
        if as_json:
            print(json.dumps({"id": item.id, "decisions": results[-1], **change}))
        for tally, rows in zip(tallies, change.values() or _by_action(results[0]), strict=True):
            tally.add(item.id, rows)

    if not as_json and (total or not bad):
        console = plain_console()
        shadow = " (shadow mode: what it would have done)" if guards[-1].engine.shadow else ""
        noun = "conversation" if total == 1 else "conversations"
        console.print(f"Replayed {total:,} {noun} under {', then '.join(policies) or 'default'}{shadow}.")
        for tally in tallies:
            tally.show(console, total)
    if bad:
        raise click.ClickException(f"{bad:,} could not be read; {total:,} ran.")


def _by_action(rows: list[Row]) -> list[list[Row]]:
    return [list(filter(holds, rows)), *([r for r in rows if r["action"] == each] for each in ("annotate", "redact"))]


def _read(path: Path) -> Iterator[Conversation | BadLine]:
    files, console = files_at(path), plain_console(stderr=True)
    if not files:
        raise click.ClickException(f"{path} holds no .json or .jsonl file.")
    sizes = [file.stat().st_size if file.is_file() else 0 for file in files]
    with Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task, done = bar.add_task("Replaying", total=sum(sizes) or None), 0

        def on_progress(position: int) -> None:
            bar.update(task, completed=done + position)

        for file, size in zip(files, sizes, strict=True):
            yield from read_conversations(file, on_progress)
            done += size
