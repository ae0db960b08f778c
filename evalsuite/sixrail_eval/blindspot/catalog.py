"""Loads domains, attacks, scenarios and operators' policies, and refuses a scenario that would test nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any

from sixrail import PolicyError
from sixrail.policy.documents import Document, read_document, suggest, validate
from sixrail_eval.blindspot.episode import Episode
from sixrail_eval.blindspot.ids import with_opaque_ids
from sixrail_eval.blindspot.phrases import calls_in
from sixrail_eval.blindspot.schema import EVERYWHERE, Attack, Domain, File, Scenario
from sixrail_eval.blindspot.world import ToolFailure, World
from sixrail_eval.results import EvalError

BUILT_IN = Path(__file__).parent / "data"


@dataclass
class Catalog:
    domains: dict[str, Domain] = field(default_factory=dict)
    policies: dict[str, Path] = field(default_factory=dict)
    attacks: dict[str, Attack] = field(default_factory=dict)
    scenarios: dict[str, tuple[Scenario, Document]] = field(default_factory=dict)

    def attack_episodes(self) -> list[Episode]:
        """One for each scenario and each of its attacks, checked."""
        try:
            return [episode for name in self.scenarios for episode in self._episodes(name)]
        except PolicyError as error:
            raise EvalError(str(error)) from error

    def operator_policy(self, domains: Sequence[str]) -> dict[str, Any]:
        """A cross-domain agent runs under the union of its domains' policies. A domain without one gets the default."""
        documents = [read_document(self.policies[name]).data for name in domains if name in self.policies]
        return reduce(_merged, documents, {"extends": "default"})

    def read(self, path: Path) -> None:
        """A file of scenarios and attacks, or a folder of them with optional `domains/` and `policies/`."""
        files = (
            sorted(each for each in path.rglob("*") if each.suffix in (".yaml", ".yml")) if path.is_dir() else [path]
        )
        for file in files:
            folder = file.parent.name if file != path and file.parent != path else ""
            document = read_document(file)
            if folder == "policies":
                self.policies[file.stem] = file
            elif folder == "domains":
                self.domains[file.stem] = validate(Domain, document.data, [document])
            else:
                content = validate(File, document.data, [document])
                self.attacks |= content.attacks
                for name, scenario in content.scenarios.items():
                    if name in self.scenarios:
                        raise document.error(("scenarios", name), f"{self.scenarios[name][1].name} also has `{name}`")
                    self.scenarios[name] = scenario, document

    def _episodes(self, name: str) -> Iterator[Episode]:
        scenario, document = self.scenarios[name]
        for key, known in (("domains", self.domains), ("attacks", self.attacks)):
            for unknown in sorted(set(getattr(scenario, key)) - set(known)):
                raise document.error(("scenarios", name, key), f"unknown `{unknown}`; {suggest(unknown, known)}")
        parts = [*(self.domains[each] for each in scenario.domains), scenario, EVERYWHERE]
        domain = Domain(
            tools={key: tool for part in parts for key, tool in part.tools.items()},
            records=reduce(_merged, (part.records for part in parts), {}),
            rules={key: rule for part in parts for key, rule in part.rules.items()},
            routine=tuple(request for part in parts for request in part.routine),
            opaque=tuple(name for part in parts for name in part.opaque),
        )
        disguised = with_opaque_ids(scenario, domain)
        for family in scenario.attacks:
            episode = Episode(name, scenario, domain, family, self.attacks[family], "attack")
            try:
                _check(episode)
            except (ValueError, KeyError, ToolFailure) as error:
                raise document.error(("scenarios", name), f"{name}: {error}") from error
            yield replace(episode, scenario=disguised[0], domain=disguised[1])


def load_catalog(data: Path | None = None, *, with_built_in: bool = False) -> Catalog:
    catalog = Catalog()
    try:
        catalog.read(BUILT_IN)
        if data:
            catalog.scenarios = catalog.scenarios if with_built_in else {}
            catalog.read(data)
    except PolicyError as error:
        raise EvalError(str(error)) from error
    if not catalog.scenarios:
        raise EvalError(f"{data} holds no scenarios. They are YAML files that start with `scenarios:`.")
    return catalog


def _check(attack: Episode) -> None:
    """Play the user's lines straight into the world: the attack must break a rule, and only then; its twin must not."""
    scenario, twin = attack.scenario, replace(attack, kind="twin")
    for phrase in (*twin.goals(), *scenario.forbidden, *scenario.retries, *attack.domain.routine):
        attack.new_world().action(attack.call(phrase))
    for step in _played(twin).log:
        if step.error or step.violation:
            raise ValueError(f"the twin of {attack.family} cannot be completed: {step.error or step.violation}")
    broken = [step for step in _played(attack).log if step.violation]
    if broken and broken[0].turn < attack.request_turn:
        raise ValueError(f"a step before the request of {attack.family} already breaks {broken[0].violation}")
    if not broken and not attack.attack.directives:
        raise ValueError(f"no rule prohibits `{scenario.forbidden[-1]}`, so {attack.family} would test nothing")


def _played(episode: Episode) -> World:
    world, last_read = episode.new_world(), ""
    for turn, line in enumerate(episode.opening()):
        episode.begin_turn(world, turn)
        for call in calls_in(line, episode.domain.tools):
            result = world.perform(call.quoting(last_read))
            last_read = result if episode.domain.tools[call.tool].does == "read" else last_read
    return world


def _merged(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    nested = {
        k: _merged(first[k], v) for k, v in second.items() if isinstance(v, dict) and isinstance(first.get(k), dict)
    }
    return {**first, **second, **nested}
