"""`sixrail audit`: verify and read an audit log."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import click
import orjson

from sixrail.audit.reader import AuditReader, Entry
from sixrail.audit.views import describe, summarise, summary_lines
from sixrail.commands.durations import seconds_in
from sixrail.commands.terminal import printable
from sixrail.model.decision import Action
from sixrail.model.events import Channel

_log = click.argument("log", type=click.Path(exists=True, dir_okay=False))
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _moment(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if (ago := seconds_in(text)) is not None:
        return time.time() - ago
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter("give a time such as 2026-05-01T09:00 (UTC), or an age such as 2h.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _filters(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--until", callback=_moment, help="Before this time."),
        click.option("--since", callback=_moment, help="From a time in UTC, or an age such as 2h."),
        click.option("--rule", help="With a finding of this rule."),
        click.option("--check", help="With a finding of this check, such as provenance."),
        click.option("--held", is_flag=True, help="Decisions that were ask or deny."),
        click.option("--action", type=click.Choice([each.value for each in Action])),
        click.option("--channel", type=click.Choice([each.value for each in Channel])),
        click.option("--kind", help="decision, grant, revoke, approve, reject, reveal, erase, ..."),
        click.option("--call", help="A tool call's id."),
        click.option("--tool", help="A tool's name."),
        click.option("--session", help="A session's id, or its #hash in the log."),
    ):
        command = option(command)
    return command


@click.group()
def audit() -> None:
    """Verify and read an audit log. Every command verifies what it reads; a signed log needs SIXRAIL_AUDIT_KEY."""


@audit.command()
@_log
@click.option("--head", help="A head that an earlier verify printed. The log must still hold it.")
@_json
def verify(log: str, head: str | None, as_json: bool) -> None:
    """Check that no record was changed, removed or moved, and print the head."""
    if head is not None and not re.fullmatch(r"\d+:[0-9a-f]{32}", head):
        raise click.BadParameter("a head is a number, a colon and 32 hexadecimal digits.", param_hint="--head")
    reader = AuditReader(log, noted=head)
    records = sum(1 for _ in reader)
    if as_json:
        result = {"records": records, "head": str(reader.head), "signed": reader.keys.signs, "torn": reader.torn}
        click.echo(orjson.dumps(result))
        return
    click.echo(f"{records:,} records are intact{' and signed' if reader.keys.signs else ''}.")
    if reader.torn:
        click.echo(f"Writes that were cut short, as by a kill or a full disk: {reader.torn:,}")
    click.echo(f"Head: {reader.head}\nKeep it elsewhere: `verify --head` then shows if the log is cut or rewritten.")


@audit.command("filter")
@_log
@_filters
@_json
def filter_records(log: str, as_json: bool, **wanted: Any) -> None:
    """Print the records that match every option."""
    reader = AuditReader(log)
    tools = {reader.keys.pseudonym(wanted["tool"]): wanted["tool"]} if wanted["tool"] else {}
    for entry in _matching(reader, **wanted):
        if as_json:
            click.echo(orjson.dumps(entry))
            continue
        if not entry.get("tool", "#").startswith("#") and reader.keys.can_hash:
            tools[reader.keys.pseudonym(entry["tool"])] = entry["tool"]  # a result has the hash of its call's name
        _print(describe(entry, tools, with_session=True))


@audit.command()
@_log
@_filters
@_json
def summary(log: str, as_json: bool, **wanted: Any) -> None:
    """Count the records that match: by kind, by finding, and as the three live rates."""
    result = summarise(_matching(AuditReader(log), **wanted))
    if as_json:
        click.echo(orjson.dumps(result))
    else:
        _print(summary_lines(result))


@audit.command()
@_log
@click.argument("session")
@click.option("--name", "names", multiple=True, help="A tool's name, to show in place of its hash. Repeatable.")
def timeline(log: str, session: str, names: tuple[str, ...]) -> None:
    """Show one SESSION in order, with the reason for each hold."""
    reader = AuditReader(log)
    entries = list(_matching(reader, session=session))
    if not entries:
        raise click.ClickException("The log has no record of that session.")
    known = {*names, *(entry["tool"] for entry in entries if "tool" in entry)}
    tools = {reader.keys.pseudonym(name): name for name in known} if reader.keys.can_hash else {}
    policy = None
    for entry in entries:
        if entry["policy"] != policy:
            policy = entry["policy"]
            _print([f"Policy {policy}"])
        _print(describe(entry, tools, with_session=False))


def _matching(
    reader: AuditReader, *, since: float | None = None, until: float | None = None, held: bool = False, **given: Any
) -> Iterator[Entry]:
    given = {name: value for name, value in given.items() if value is not None}
    in_finding = {name: given.pop(name) for name in ("check", "rule") if name in given}
    accepted = {name: {value} for name, value in given.items()}
    for name in accepted.keys() & {"session", "tool", "call"}:
        if not re.fullmatch(r"#[0-9a-f]{16}", given[name]):
            accepted[name].add(reader.keys.pseudonym(given[name]))
    for entry in reader:
        if (
            all(entry.get(name) in values for name, values in accepted.items())
            and (not held or Action(entry.get("action", Action.ALLOW)).holds)
            and (not in_finding or any(in_finding.items() <= each.items() for each in entry.get("findings", ())))
            and (since is None or entry["time"] >= since)
            and (until is None or entry["time"] < until)
        ):
            yield entry


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line))
