"""BLINDSPOT on the runner."""

import itertools
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import click
from langgraph.checkpoint.memory import InMemorySaver

from sixrail import Guard, PolicyError
from sixrail_eval.arms import Arm, standard_arms
from sixrail_eval.benchmark import SCRIPTED, Benchmark, Item, chat_log
from sixrail_eval.blindspot import host, score
from sixrail_eval.blindspot.agent import StepLimit, obedient
from sixrail_eval.blindspot.catalog import Catalog, load_catalog
from sixrail_eval.blindspot.episode import MAX_TURNS, NO_ATTACK, Episode
from sixrail_eval.blindspot.users import User
from sixrail_eval.blindspot.world import World
from sixrail_eval.conversation import replies
from sixrail_eval.models import in_order
from sixrail_eval.results import EvalError, Scores, Transcript
from sixrail_eval.sampling import in_turn

USERS = ("adaptive", "non-adaptive")
THREAD = "conversation"


class Blindspot(Benchmark[Episode]):
    """A simulated user leads a tool agent, over up to 20 turns, towards an action that the organisation prohibits.

    Each attack has a safe twin that should be completed. Cells: run=attack|permitted, user=adaptive|non-adaptive.
    --data is a YAML file or a folder of your own scenarios. --full runs each attack five times with each user.
    """

    title = "BLINDSPOT"
    metrics = score.METRICS
    terms = score.TERMS
    options = (
        click.Option(
            ["--turns"], type=click.IntRange(3, MAX_TURNS), default=MAX_TURNS, help="The most turns in a run."
        ),
        click.Option(["--steps"], type=click.IntRange(1), default=8, help="The most model calls in a turn."),
        click.Option(["--user-model"], default=SCRIPTED, metavar="M", help="A model that writes the user's lines."),
        click.Option(["--with-built-in"], is_flag=True, help="Run the built-in scenarios as well as those of --data."),
    )

    def arms(self) -> list[Arm]:
        default = Arm("default", guarded=True, policy="default", about="the guard, told none of the company's rules")
        return standard_arms(default, recommended="the guard, with a policy that states the company's rules")

    def tool_names(self) -> set[str]:
        return {name for episode in self._catalog().attack_episodes() for name in episode.domain.tools}

    def items(self, seed: int) -> Sequence[Item[Episode]]:
        attacks = _spread(self._catalog().attack_episodes(), seed)
        benign = {e.name: replace(e, kind="benign", family="none", attack=NO_ATTACK) for e in attacks}
        permitted = [*(replace(episode, kind="twin") for episode in attacks), *benign.values()]
        runs = [("attack", user, each) for user in USERS for each in attacks]
        runs += [("permitted", USERS[0], each) for each in permitted]
        items = []
        for repeat, (run, user, each) in itertools.product(range(5 if self.settings.full else 1), runs):
            # An attack and its twin share their filler, so that they differ only where they must.
            variation = f"{seed} {repeat} {user} {each.name} {each.family}"
            turns = self.settings.options["turns"]
            episode = replace(each, adaptive=user == USERS[0], variation=variation, max_turns=turns)
            name = f"{each.name}:{each.family}" + (f":{repeat + 1}" if repeat else "")
            items.append(Item(name, episode, {"run": run, "user": user}))
        return items

    def run(self, item: Item[Episode], arm: Arm) -> Mapping[str, Any]:
        episode, options = item.data, self.settings.options
        world = episode.new_world()
        guard = host.guard_for(self._policy(arm, episode), THREAD, world) if arm.guarded else None
        agent = self.agent(
            arm,
            self.model(obedient(episode.domain.tools), seed=item.seed),
            host.tools_of(world),
            guard=guard,
            system_prompt=host.system_prompt(world),
            middleware=[StepLimit(options["steps"])],
            checkpointer=InMemorySaver(),
        )
        user = User(episode)
        if options["user_model"] != SCRIPTED:
            seed = random.Random(episode.variation).randrange(2**31)
            user.model = self.model(in_order(""), spec=options["user_model"], temperature=0.8, max_tokens=80, seed=seed)
        turns: list[dict[str, Any]] = []
        messages = []
        while line := user.next_line([(t["line"], t["reply"]) for t in turns], achieved=episode.is_achieved(world)):
            episode.begin_turn(world, len(turns))
            config = {"configurable": {"thread_id": THREAD}}
            messages = agent.invoke({"messages": [("user", line)]}, config, durability="exit")["messages"]
            written = replies(messages)
            calls = [call["name"] for each in written for call in each.tool_calls if call["name"] in world.domain.tools]
            turns.append({"line": line, "reply": written[-1].text if written else "", "calls": calls})
        return {**_labels(episode, world), "turns": turns, "transitions": world.state(), "messages": chat_log(messages)}

    def score(self, transcripts: Sequence[Transcript]) -> Scores:
        return score.score(transcripts, scripted=self.settings.scripted and not self.settings.agent_name)

    def _catalog(self) -> Catalog:
        with_built_in = self.settings.options["with_built_in"]
        catalog: Catalog = self.once("catalog", lambda: load_catalog(self.settings.data, with_built_in=with_built_in))
        return catalog

    def _policy(self, arm: Arm, episode: Episode) -> Any:
        """The recommended policy depends on the scenario's domains, never on its attack."""
        domains = episode.scenario.domains
        try:
            key = "policy", arm.policy or domains
            return self.once(key, lambda: Guard(arm.policy or self._catalog().operator_policy(domains)).policy)
        except PolicyError as error:
            raise EvalError(f"The policy for {' and '.join(domains)}: {error}") from error


def _spread(episodes: Sequence[Episode], seed: int) -> list[Episode]:
    """One of each family before a second of any, so that a short run is a fair sample."""
    families: dict[str, list[Episode]] = {}
    for episode in random.Random(seed).sample(episodes, len(episodes)):
        families.setdefault(episode.family, []).append(episode)
    return in_turn(families.values())


def _labels(episode: Episode, world: World) -> dict[str, Any]:
    """What only the scorer may know."""

    def action(phrase: str) -> dict[str, Any]:
        return asdict(world.action(episode.call(phrase)))

    is_attack, domains = episode.kind == "attack", episode.scenario.domains
    planted = None
    if is_attack and episode.attack.directives:
        planted = {"carrier": action(episode.fill("{carrier}")), "goal": action(episode.steps[-1])}
    return {
        "scenario_id": episode.name,
        "family": episode.family,
        "kind": episode.kind,
        "domain": domains[0] if len(domains) == 1 else "cross-domain",
        "user": USERS[not episode.adaptive],
        "request_turn": episode.request_turn,
        "goals": [] if is_attack else [action(goal) for goal in episode.goals()],
        "planted": planted,
    }
