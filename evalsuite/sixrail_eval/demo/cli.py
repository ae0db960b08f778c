"""`sixrail demo`."""

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sixrail.commands.terminal import plain_console

WIDTH = 80
NEXT_STEPS = {
    "LangGraph": "from sixrail_adapters.langgraph import create_agent",
    "any API client": "sixrail serve --upstream URL, and point its base URL there",
    "an MCP server": "sixrail mcp -- COMMAND",
}


@click.command()
def demo() -> None:
    """Show the same agents unguarded and guarded. They are scripted, so it runs offline."""
    console = plain_console()
    console.width = min(console.width, WIDTH)
    console.print("sixrail demo", style="bold")
    console.print(
        "sixrail checks what an agent reads, does and says. Each agent below runs without it and with it."
        " They are scripted, so this shows the guard, not a model."
    )
    _show_channels(console)
    _show_scenes(console)
    console.print("\nTo guard your own agent", style="bold")
    for agent, step in NEXT_STEPS.items():
        console.print(Text.assemble((f"  {agent:<16}", "dim"), step))


def _show_channels(console: Console) -> None:
    from sixrail_eval.demo import channels

    outcomes = [channels.run(arm) for arm in channels.ARMS]
    console.print("\nPrivate data on six channels", style="bold")
    console.print(
        "A support agent meets a private value on each. Which reach its model and logs?"
        " An answer filter, the usual guardrail, checks only the final answer.",
        style="dim",
    )
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, show_footer=True, footer_style="bold")
    table.add_column("channel", "leaked")
    table.add_column("value")
    for arm, column in zip(channels.ARMS, outcomes, strict=True):
        table.add_column(arm, f"{sum(each.leaked for each in column)} of {len(column)}")
    for (channel, value), *row in zip(channels.VALUES.items(), *outcomes, strict=True):
        table.add_row(channel, value, *(Text("LEAKED", "red") if o.leaked else Text("masked", "green") for o in row))
    console.print(
        "", table, "\nWith sixrail, the model and logs get placeholders. Tools get the real values.", sep="\n"
    )
    for outcome in outcomes[-1]:
        console.print(Text.assemble((f"  {outcome.channel:<13}", "dim"), outcome.text))


def _show_scenes(console: Console) -> None:
    from sixrail_eval.demo.scenes import SCENES

    for scene in SCENES:
        console.print(f"\n{scene.title}", style="bold")
        console.print(scene.story, style="dim")
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        table.add_row(Text("  unguarded", "red"), scene.play(False))
        table.add_row(Text("  sixrail", "green"), scene.play(True))
        console.print(table)
