"""The `sixrail` command. Each package adds its own through the `sixrail.commands` entry-point group."""

from importlib.metadata import entry_points
from typing import Any

import click

from sixrail.errors import SixrailError

GROUP = "sixrail.commands"


class Commands(click.Group):
    """Imports a command only when it is run, and shows this project's errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(entry_points(group=GROUP).names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((entry.load() for entry in entry_points(group=GROUP, name=cmd_name)), None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SixrailError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sixrail")
def main() -> None:
    """A guardrail for live LLM agents."""
