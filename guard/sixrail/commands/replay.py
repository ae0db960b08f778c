"""`sixrail replay`."""

import json

import click

from sixrail.commands.recordings import read, report, worker_options
from sixrail.commands.summary import Tally, compare
from sixrail.commands.terminal import plain_console
from sixrail.policy.load import load_policy
from sixrail.replay.conversation import Row, holds
from sixrail.replay.reader import BadLine
from sixrail.replay.workers import Workers, replay_all


@click.command()
@click.argument("source")
@click.option(
    "--policy", "policies", multiple=True, metavar="P", help="A built-in policy or a file. Give two to compare them."
)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each conversation.")
@worker_options
def replay(source: str, policies: tuple[str, ...], as_json: bool, jobs: int | None, scheduler: str | None) -> None:
    """Show what a policy would have done to recorded conversations.

    SOURCE is JSON Lines of {"id", "messages"} in the Chat Completions, Responses or Messages format, plain or .gz; an
    AgentDojo log; a folder of either; - for standard input; or a store's URL. The exit status is 1 if a line could
    not be read; the others still run.
    """
    if len(policies) > 2:
        raise click.UsageError("Give one --policy, or two to compare.")
    loaded = list(map(load_policy, policies or ["default"]))
    titles = ["Held", "Annotated", "Masked"]
    if len(loaded) == 2:
        titles = [f"Newly held by {policies[1]}", f"Newly let through by {policies[1]}"]
    tallies, total, bad = [Tally(title) for title in titles], 0, 0

    for item in replay_all(read(source), loaded, Workers(jobs, scheduler)):
        if isinstance(item, BadLine):
            bad += 1
            report(item)
            continue
        results = [each.rows for each in item.replays]
        total += 1
        change = compare(*results)._asdict() if len(results) == 2 else {}
        if as_json:
            print(json.dumps({"id": item.id, "decisions": results[-1], **change}))
        for tally, rows in zip(tallies, change.values() or _by_action(results[0]), strict=True):
            tally.add(item.id, rows)

    if not as_json and (total or not bad):
        console = plain_console()
        shadow = " (shadow mode: what it would have done)" if loaded[-1].mode == "shadow" else ""
        noun = "conversation" if total == 1 else "conversations"
        console.print(f"Replayed {total:,} {noun} under {', then '.join(policies) or 'default'}{shadow}.")
        for tally in tallies:
            tally.show(console, total)
    if bad:
        raise click.ClickException(f"{bad:,} could not be read; {total:,} ran.")


def _by_action(rows: list[Row]) -> list[list[Row]]:
    return [list(filter(holds, rows)), *([r for r in rows if r["action"] == each] for each in ("annotate", "redact"))]
