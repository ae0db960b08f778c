"""`sixrail pending`: list and answer the calls that wait for a reviewer."""

import getpass
import json
from dataclasses import asdict
from typing import Any

import click

from sixrail.audit import AuditLog
from sixrail.audit.views import when
from sixrail.commands.terminal import printable
from sixrail.guard import Guard
from sixrail.stores import open_durable

_REVIEWER = "sixrail.reviewer"


@click.group(invoke_without_command=True)
@click.option("--store", metavar="URL", envvar="SIXRAIL_STORE", required=True, help="The application's store.")
@click.option("--policy", envvar="SIXRAIL_POLICY", help="Its policy, which says how long calls wait.")
@click.option("--audit-log", envvar="SIXRAIL_AUDIT_LOG", type=click.Path(dir_okay=False), help="Its audit log.")
@click.option("--reviewer", default=getpass.getuser, help="Your name on the record; by default your login.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_context
def pending(context: click.Context, /, store: str, policy: str | None, reviewer: str, **options: Any) -> None:
    """List the calls that wait for a reviewer in any session, with their real values."""
    observers = [AuditLog(options["audit_log"])] if options["audit_log"] else []
    guard = context.with_resource(Guard(policy, store=open_durable(store, create=False), observers=observers))
    context.obj, context.meta[_REVIEWER] = guard, reviewer
    if context.invoked_subcommand:
        return
    calls = guard.pending(reviewer=reviewer)
    if options["as_json"]:
        click.echo(json.dumps(list(map(asdict, calls))))
        return
    for call in calls:
        lines = [f"{when(call.asked)}  session {call.session}  approval {call.id}"]
        lines += [f"    {call.tool} {json.dumps(call.arguments, ensure_ascii=False)}", f"    {call.reason}"]
        click.echo("\n".join(map(printable, lines)))
    click.echo(f"Calls waiting: {len(calls):,}")


@pending.command()
@click.argument("session")
@click.argument("approval")
@click.option("--arguments", metavar="JSON", help="Approve the call with these arguments instead.")
@click.pass_context
def approve(context: click.Context, session: str, approval: str, arguments: str | None) -> None:
    """Let a waiting call through once."""
    try:
        edited = None if arguments is None else {**json.loads(arguments)}
    except (ValueError, TypeError):
        raise click.BadParameter("give a JSON object.", param_hint="--arguments") from None
    context.obj.session(session).approve(approval, arguments=edited, reviewer=context.meta[_REVIEWER])
    click.echo("Approved. It runs when the agent next makes the call.")


@pending.command()
@click.argument("session")
@click.argument("approval")
@click.option("--reason", help="What the agent should learn from it.")
@click.pass_context
def reject(context: click.Context, session: str, approval: str, reason: str | None) -> None:
    """Refuse a waiting call, and any other way to the same end."""
    context.obj.session(session).reject(approval, reason, reviewer=context.meta[_REVIEWER])
    click.echo("Rejected.")
