"""The `sixrail` command. Each package adds its own through the `sixrail.commands` entry-point group."""

import io
import sys
from importlib.metadata import entry_points
from typing import Any

import click

from sixrail.model.errors import SixrailError

GROUP = "sixrail.commands"


class Commands(click.Group):
    """Imports a command only when it is run, and shows this project's errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(entry_points(group=GROUP).names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((entry.load() for entry in entry_points(group=GROUP, name=cmd_name)), None)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand:  # click looks for a likely name only among the commands that are loaded
            raise click.NoSuchCommand(args[0], possibilities=self.list_commands(ctx), ctx=ctx) from None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SixrailError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sixrail")
def main() -> None:
    """A guardrail for live LLM agents."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file or pipe on Windows lacks most characters
        sys.stdout.reconfigure(errors="replace")
