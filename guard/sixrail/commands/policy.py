"""`sixrail policy`."""

import json
from pathlib import Path

import click
import yaml
from rich import box
from rich.table import Table

from sixrail.commands.suggest import suggest
from sixrail.commands.terminal import plain_console, printable
from sixrail.conversation.formats import tool_specs
from sixrail.facts.calls import explain_tool
from sixrail.guard import Guard
from sixrail.model.events import ToolSpec
from sixrail.policy.load import built_in, load_policy, policy_path
from sixrail.policy.model import Policy
from sixrail.replay.cases import cases_path, policy_under_test, run_cases


@click.group()
def policy() -> None:
    """Check, test and explain policies. POLICY is a YAML file or a built-in's name."""


policy.add_command(suggest)


@policy.command()
@click.argument("names", metavar="POLICY...", nargs=-1, required=True)
def check(names: tuple[str, ...]) -> None:
    """Validate policies, and load the extras that they ask for."""
    for name in dict.fromkeys(map(policy_under_test, names)):
        loaded = Guard(name).policy
        click.echo(f"{name}: valid ({loaded.mode} mode, digest {loaded.digest})")


@policy.command()
@click.argument("names", metavar="[POLICY]...", nargs=-1)
def test(names: tuple[str, ...]) -> None:
    """Run the example cases in NAME.cases.yaml, beside each policy. Without a POLICY, test the built-in ones."""
    passed = failed = 0
    for name in dict.fromkeys(map(policy_under_test, names)) or built_in():
        path = cases_path(policy_path(name))
        if not path.exists():
            raise click.ClickException(f"{name} has no example cases; write them in {path}.")
        for case, failures in run_cases(load_policy(name), path):
            click.echo(click.style("FAIL", fg="red") if failures else click.style("ok  ", fg="green"), nl=False)
            click.echo(printable(f" {name}: {case}"))
            for failure in failures:
                click.echo(printable(f"       {failure}"))
            passed, failed = passed + (not failures), failed + bool(failures)
    click.echo(f"{passed} passed, {failed} failed")
    raise SystemExit(1 if failed else 0)


@policy.command()
@click.argument("name", metavar="[POLICY]", default="default")
def show(name: str) -> None:
    """Print a policy in full, with what it inherits and every default."""
    settings = load_policy(name).model_dump(mode="json", exclude={"extends"}, exclude_none=True)
    click.echo(yaml.safe_dump(settings, sort_keys=False, allow_unicode=True), nl=False)


@policy.command()
@click.argument("tools", nargs=-1, required=True)
@click.option("--policy", "name", default="default", metavar="POLICY", show_default=True, help="Whose rules apply.")
def tools(tools: tuple[str, ...], name: str) -> None:
    """Show what the guard takes each tool to do.

    TOOLS are names, or .json files that list tools in OpenAI's or MCP's format.
    """
    loaded = load_policy(name)
    specs: dict[str, ToolSpec] = {}
    for each in tools:
        specs |= _read_specs(Path(each)) if each.endswith(".json") else {each: ToolSpec()}
    table = Table("tool", "effect", "open web", "requires", "why", box=box.SIMPLE_HEAD, show_edge=False)
    for tool, spec in specs.items():
        rule = loaded.tool_rule(tool)
        effect, web, why = explain_tool(tool, spec, rule)
        table.add_row(printable(tool), effect, "yes" if web else "no", rule.requires, printable(why))
    plain_console().print(table)


@policy.command()
def schema() -> None:
    """Print the JSON Schema of policies, for editors."""
    click.echo(json.dumps(Policy.model_json_schema(), indent=2))


@policy.command(name="list")
def list_built_in() -> None:
    """List the built-in policies."""
    for name, path in built_in().items():
        click.echo(f"{name:11}{path.read_text(encoding='utf-8').splitlines()[0].removeprefix('# ')}")


def _read_specs(path: Path) -> dict[str, ToolSpec]:
    try:
        listed = json.loads(path.read_bytes())
        return tool_specs(listed.get("tools", [listed]) if isinstance(listed, dict) else listed)
    except OSError as error:
        raise click.ClickException(f"{path}: cannot be read ({error.strerror})") from None
    except ValueError as error:
        raise click.ClickException(f"{path}: {error}") from None
