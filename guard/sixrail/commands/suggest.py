"""`sixrail policy suggest`."""

import json
from collections.abc import Iterator

import click

from sixrail.commands.recordings import read, report, worker_options
from sixrail.policy.load import load_policy, patched
from sixrail.policy.model import Policy
from sixrail.replay import suggestions
from sixrail.replay.suggestions import Suggestion, settings
from sixrail.replay.workers import Workers

_COSTS = {"holds": "holds", "masked": "masked values", "hidden": "values hidden from the user"}
_ASKS = {
    "effect": "Does it only read?",
    "trusted": "Can nobody but you write to what it returns?",
    "audience": "May every user read the personal data that it returns to them?",
    "receives": "May it be given such values, whichever site it sends them to?",
}


@click.command()
@click.argument("source")
@click.option("--policy", "name", default="default", metavar="POLICY", show_default=True, help="The one to extend.")
@worker_options
def suggest(source: str, name: str, jobs: int | None, scheduler: str | None) -> None:
    """Print a policy that would spare the honest work in recorded traffic. Nothing is applied.

    SOURCE is a file, a folder or a store's URL, as for `sixrail replay`.
    """
    policy = patched(load_policy(name), {"mode": "enforce"})
    found, total, bad = suggestions.suggest(read(source), policy, Workers(jobs, scheduler))
    for line in bad:
        report(line)
    click.echo(f"# Suggested from {total:,} conversations. Read each line before you use it.")
    click.echo(f"extends: {json.dumps(name)}")
    click.echo("\n".join(_lines(found, policy)) or "# Nothing in them calls for a change.")
    if bad:
        raise click.ClickException(f"{len(bad):,} could not be read.")


def _lines(found: list[Suggestion], policy: Policy) -> Iterator[str]:
    """Names come from traffic, so each is quoted as JSON, which YAML reads and no line break gets out of."""
    domains = [each for each in found if each.idea.kind == "domain"]
    if domains:
        yield "organisation:\n  domains:  # a call may go there whoever names it"
        yield from (f"    - {json.dumps(domain)}" for domain in policy.organisation.domains)
        for each in domains:
            yield from (f"    # {line}" for line in _evidence(each))
            yield f"    - {json.dumps(each.idea.name)}"
    if public := [each for each in found if not each.idea.loosens_a_tool]:
        yield "secrets:\n  allow:  # never masked"
        for each in public:
            yield from (f"    # {line}" for line in (_evidence(each) if each not in domains else ["As above."]))
            yield f"    - {json.dumps(settings([each.idea], policy)['secrets']['allow'][0])}"
    if loose := [each for each in found if each.idea.loosens_a_tool]:
        yield "tools:  # An attacker could have caused this evidence. Uncomment only what you know to be true."
        for tool, rule in settings([each.idea for each in loose], policy)["tools"].items():
            for each in (each for each in loose if each.idea.name == tool):
                yield f"  # {each.idea.kind}: {_ASKS[each.idea.kind]}"
                yield from (f"  #   {line}" for line in _evidence(each))
            yield f"  # {json.dumps(tool)}: {json.dumps(rule)}"


def _evidence(suggestion: Suggestion) -> Iterator[str]:
    yield from (f"In {count:,} conversations {sign}." for sign, count in suggestion.evidence.most_common())
    spared = ", ".join(f"{count:,} fewer {_COSTS[cost]}" for cost, count in sorted(suggestion.spared.items()) if count)
    yield f"Replaying {len(suggestion.sample):,} of them: {spared}."
