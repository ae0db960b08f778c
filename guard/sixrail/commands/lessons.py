"""`sixrail lessons`."""

import json
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime
from functools import wraps
from typing import Any

import click
from rich import box
from rich.table import Table

from sixrail.commands.terminal import plain_console, printable
from sixrail.guard import Guard
from sixrail.lessons import LessonBook
from sixrail.model.events import Principal


@click.group()
def lessons() -> None:
    """List and delete what the guard has learned. SIXRAIL_KEY opens the store."""


def _with_book(command: Callable[..., None]) -> Callable[..., None]:
    @click.option("--store", required=True, envvar="SIXRAIL_STORE", help="sqlite:///FILE or postgresql://...")
    @click.option("--session", help="A session's id.")
    @click.option("--user", help="A principal's user.")
    @click.option("--tenant", default="", help="That principal's tenant.")
    @wraps(command)
    def run(store: str, session: str | None, user: str | None, tenant: str, **options: Any) -> None:
        if (session is None) == (user is None):
            raise click.UsageError("Give --session or --user.")
        with Guard(store=store) as guard:
            command(
                guard.lessons(Principal(user, tenant=tenant)) if user else guard.session(session).lessons, **options
            )

    return run


@lessons.command(name="list")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each lesson.")
@_with_book
def list_lessons(book: LessonBook, as_json: bool) -> None:
    """List the live lessons of a session or a principal."""
    found = book.list()
    if as_json:
        for lesson in found:
            click.echo(json.dumps(asdict(lesson)))
        return
    table = Table("id", "kind", "expires (UTC)", "lesson", box=box.SIMPLE_HEAD, show_edge=False)
    for lesson in found:
        expires = f"{datetime.fromtimestamp(lesson.expires, UTC):%Y-%m-%d %H:%M}" if lesson.expires else "never"
        table.add_row(lesson.id, lesson.kind, expires, printable(lesson.text))
    plain_console().print(table if found else "No lessons.")


@lessons.command()
@click.argument("lesson_id")
@_with_book
def delete(book: LessonBook, lesson_id: str) -> None:
    """Delete one lesson."""
    if not book.delete(lesson_id):
        raise click.ClickException("There is no lesson with that id here.")
    click.echo("Deleted.")
