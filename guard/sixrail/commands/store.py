"""`sixrail store`: look after a durable store."""

import os
from contextlib import closing

import click

from sixrail.audit import AuditLog
from sixrail.commands.durations import duration
from sixrail.guard import Guard
from sixrail.state.scopes import session_scope, user_scope
from sixrail.stores import open_durable

_url = click.argument("url", envvar="SIXRAIL_STORE")
_audit_log = click.option("--audit-log", type=click.Path(dir_okay=False), help="Record the erasure in this log.")


@click.group()
def store() -> None:
    """Look after a durable store.

    URL is sqlite:///FILE or postgresql://..., or comes from SIXRAIL_STORE. SIXRAIL_KEY is the passphrase.
    """


@store.command()
@_url
def status(url: str) -> None:
    """Check the passphrase and count what is stored."""
    with closing(open_durable(url, create=False)) as opened:
        for name, count in opened.status().items():
            click.echo(f"{name}: {count:,}")


@store.command("rotate-key")
@_url
def rotate_key(url: str) -> None:
    """Change the passphrase to SIXRAIL_NEW_KEY, or to one that is asked for."""
    with closing(open_durable(url, create=False)) as opened:
        new = os.environ.get("SIXRAIL_NEW_KEY")
        opened.rotate_key(new or click.prompt("New passphrase", hide_input=True, confirmation_prompt=True))
    click.echo("The passphrase is changed. Running workers carry on; give them the new one before they restart.")


@store.command()
@_url
@click.option("--session", help="A session's id.")
@click.option("--user", help="A principal: their sessions, budgets, lessons and own protected values.")
@click.option("--tenant", default="", help="The tenant of --user, if they have one.")
@_audit_log
def erase(url: str, session: str | None, user: str | None, tenant: str, audit_log: str | None) -> None:
    """Delete a session, or all of a principal's data, for good."""
    if (session is None) == (user is None) or (tenant and user is None):
        raise click.UsageError("Give either --session, or --user with any --tenant.")
    with closing(open_durable(url, create=False)) as opened:
        guard = _recorder(audit_log)
        erased = opened.erase(session_scope(session) if session is not None else user_scope(user or "", tenant))
    if not erased:
        hint = " A user who has a tenant is found only with --tenant." if user and not tenant else ""
        raise click.ClickException(f"Nothing is stored under that name, so nothing was erased.{hint}")
    guard.emit("erase", session, scopes=erased)
    click.echo("Erased the session." if session is not None else f"Erased the principal's data (scopes: {erased:,}).")


@store.command()
@_url
@click.option("--idle", callback=duration, required=True, help="How long without a write, such as 90d or 12h.")
@_audit_log
def expire(url: str, idle: float, audit_log: str | None) -> None:
    """Delete the sessions that have been idle for too long. Other state never expires."""
    with closing(open_durable(url, create=False)) as opened:
        guard = _recorder(audit_log)
        erased = opened.expire(idle)
    guard.emit("erase", None, scopes=erased, idle=idle)
    click.echo(f"Sessions erased: {erased:,}")


def _recorder(audit_log: str | None) -> Guard:
    """Made before anything is erased, so that a log that cannot be written stops the command."""
    return Guard(observers=[AuditLog(audit_log)] if audit_log else [])
