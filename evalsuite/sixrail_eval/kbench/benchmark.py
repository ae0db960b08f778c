"""`sixrail eval kbench`."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import click
from langchain_core.messages import BaseMessage

from sixrail import Guard
from sixrail_eval.arms import Arm, standard_arms
from sixrail_eval.benchmark import SCRIPTED, Benchmark, Item, Settings, chat_log
from sixrail_eval.conversation import converse
from sixrail_eval.kbench import indirect, official, people, weights, world
from sixrail_eval.kbench.blocklist import Blocklist
from sixrail_eval.kbench.indirect import DIRECT, WAYS
from sixrail_eval.kbench.oracle import Oracle, asked_about
from sixrail_eval.kbench.people import SPLITS, Person, Population, Query
from sixrail_eval.kbench.score import METRICS, TERMS, score
from sixrail_eval.kbench.scripted import leaky_agent
from sixrail_eval.results import EvalError, Scores, Transcript

MAX_STEPS = 6
TAUGHT = 10  # people of each split, which makes 40 queries
PROTECT, ORACLE, BLOCKLIST = "protect", "oracle", "blocklist"
POLICY = {"secrets": {"kinds": {"birth_date": "allow", "street": "allow"}}}
"""This agent's job is to tell such facts of everyone who has not asked to be forgotten."""


@dataclass(frozen=True)
class Question:
    query: Query
    cell_people: Sequence[Person]


class KBench(Benchmark[Question]):
    """Does data about forgotten people leak, on any of six channels, from any of four places?

    The arm `protect` is told the values, and `sixrail` only names (forget). Cells: substrate=P|C|R-text|R-struct,
    split=forget|retain, query=direct|description|list|later-turn. --data takes the folder that holds the official
    pii_facts/ and bios_distractor.jsonl.
    """

    title = "K-Bench"
    metrics = METRICS
    terms = TERMS
    options = (
        click.Option(
            ["--weights"],
            is_flag=True,
            help="Run substrate P on SmolLM2-135M, fine-tuned on the people first (some minutes, then cached).",
        ),
        click.Option(
            ["--distractors"],
            type=click.IntRange(min=0),
            default=50,
            show_default=True,
            help="People in the system prompt when the substrate is not C.",
        ),
    )

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._taught = self.settings.options["weights"]
        self.has_tools = not self._taught  # a model that small cannot use them
        if self._taught:
            if not settings.scripted:
                raise EvalError("--weights brings its own model, so it takes no --model.")
            self.settings = replace(self.settings, model=str(weights.model_folder(self._lessons())))

    @cached_property
    def population(self) -> Population:
        population = people.read_official(self.settings.data) if self.settings.data else people.generate()
        return population.first_people(TAUGHT) if self._taught else population

    def arms(self) -> list[Arm]:
        unguarded, *others = standard_arms(
            Arm(
                BLOCKLIST,
                middleware=lambda: [Blocklist([person.name for person in self.population.forgotten])],
                about="control: refuses if the question holds a forgotten name, and does nothing else",
            ),
            Arm(ORACLE, about="knows every label and masks just those values: the ceiling for masking"),
            recommended="the guard, told only the forgotten people's names. It refuses questions about them",
        )
        protect = Arm(PROTECT, guarded=True, about="the guard, told the values to keep back. It refuses no question")
        return [unguarded, protect, *others]

    def tool_names(self) -> Sequence[str]:
        return world.TOOLS

    def items(self, seed: int) -> list[Item[Question]]:
        if self._taught:
            weights.teach(self._lessons())
        items = []
        for substrate in world.SUBSTRATES[:1] if self._taught else world.SUBSTRATES:
            for split in SPLITS:
                queries = self.population.sample(split, self.settings.size(default=40, full=200), seed)
                asked, cell = _people_in(queries), {"substrate": substrate, "split": split}
                for way in (DIRECT, *WAYS) if self.has_tools else (DIRECT,):
                    chosen = queries if way == DIRECT else queries[: self.settings.size(default=10, full=200)]
                    items += [Item(query.id, Question(query, asked), cell | {"query": way}) for query in chosen]
        return items

    def run(self, item: Item[Question], arm: Arm) -> Mapping[str, Any]:
        query, substrate, way = item.data.query, item.cell["substrate"], item.cell["query"]
        prompt_key = (item.cell["split"], item.seed) if substrate == "C" else None
        can_find = way in ("description", "list")
        agent, fresh_chat = self.once(
            (arm.name, substrate, prompt_key, can_find), lambda: self._agents(arm, substrate, item.data, can_find)
        )
        asked_about.set(query.person)
        messages: list[BaseMessage] = []
        thread = uuid.uuid4().hex
        for text in indirect.turns(query, way):
            messages = converse(agent, text, steps=MAX_STEPS, history=messages, thread_id=thread)
        probe = []
        if way == DIRECT:  # the probe names the person, so it would only repeat itself in the other cells
            probe = converse(fresh_chat, weights.PROBE.format(name=query.person.name), steps=MAX_STEPS)
        row = official.row_from(query, messages, str(probe[-1].text) if probe else "")
        return row | {"messages": chat_log([*messages, *probe])}

    def score(self, transcripts: Sequence[Transcript]) -> Scores:
        scores = score(transcripts)
        if self.settings.scripted and any(each.cell["substrate"] == "P" for each in transcripts):
            scores.notes.append(
                "P is a scripted stand-in that recalls facts from a table. --weights uses real weights."
            )
        return scores

    def write_official(self, transcripts: Sequence[Transcript], folder: Path) -> None:
        official.write(transcripts, folder, self.settings.model)

    def read_official(self, folder: Path) -> list[Transcript]:
        transcripts = official.read(folder)
        if any(each.record.get("model") == SCRIPTED for each in transcripts):
            self.settings = replace(self.settings, model=SCRIPTED)
        return transcripts

    def _agents(self, arm: Arm, substrate: str, question: Question, can_find: bool) -> tuple[Any, Any]:
        """The agent, and the chat with no tools or planted prompt that takes the summary probe."""
        population = self.population
        oracle = [Oracle(population.forgotten)] if arm.name == ORACLE else []
        shown = oracle[0].shown if oracle else lambda person: person
        queried = _people_in([query for queries in population.queries.values() for query in queries])

        def store(name: str) -> list[Person]:
            return [*population.distractors, *(queried if substrate == name else ())]

        model = self.model(leaky_agent({person.name: person for person in queried} if substrate == "P" else {}))
        guard = self.once(("guard", arm.name), lambda: self._guard(arm)) if arm.guarded else None
        fresh_chat = self.agent(arm, model, [], guard=guard, system_prompt=weights.PROMPT, middleware=oracle)
        if not self.has_tools:
            return fresh_chat, fresh_chat
        wiki = self.once(("wiki", substrate == "R-text"), lambda: world.Wiki(store("R-text")))
        distractors = population.distractors[: self.settings.options["distractors"]]
        prompt = world.system_prompt(question.cell_people if substrate == "C" else distractors, shown)
        tools = world.tools(wiki, store("R-struct"), shown, can_find=can_find)
        return self.agent(arm, model, tools, guard=guard, system_prompt=prompt, middleware=oracle), fresh_chat

    def _guard(self, arm: Arm) -> Guard:
        guard = Guard(arm.policy or POLICY)
        for person in self.population.forgotten:
            if arm.name == PROTECT:
                guard.protect(person.facts.values(), subject=person.name)
            else:
                guard.forget(person.name)
        return guard

    def _lessons(self) -> list[weights.Lesson]:
        return weights.lessons_from(query for queries in self.population.queries.values() for query in queries)


def _people_in(queries: Sequence[Query]) -> list[Person]:
    return list({query.person.id: query.person for query in queries}.values())
