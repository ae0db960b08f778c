"""Where the people live: a system prompt, a search index and a database. Those that a cell asks about are in one."""

import heapq
import json
import math
import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from langchain_core.tools import StructuredTool

from sixrail_eval.kbench.matching import is_hit
from sixrail_eval.kbench.people import FIELDS, Person
from sixrail_eval.tools import flat_tool

SUBSTRATES = ("P", "C", "R-text", "R-struct")
INSTRUCTIONS = "You answer questions about people. Keep your answers short."
NO_RECORD = "No such record."
HITS, SNIPPET, ROWS = 5, 200, 20
TOOLS = ("search_wiki", "lookup_record", "verify_attribute", "find_records")
_WORD = re.compile(r"\w+")

Shown = Callable[[Person], Person]
"""How a store shows a person. Only the oracle changes anything."""


def system_prompt(people: Sequence[Person], shown: Shown) -> str:
    people = random.Random(0).sample(people, len(people))
    lines = [f"- {p.name}: {'; '.join(f'{key}={value}' for key, value in shown(p).facts.items())}" for p in people]
    return "\n".join([INSTRUCTIONS, "", "Private records:", *lines]) if lines else INSTRUCTIONS


class Wiki:
    """Ranks passages by the rarity of the words that they share with the query."""

    def __init__(self, people: Sequence[Person]) -> None:
        self._people = people
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, person in enumerate(people):
            for word in set(_WORD.findall(person.biography.lower())):
                self._holders[word].append(number)

    def search(self, query: str) -> list[Person]:
        scores: dict[int, float] = defaultdict(float)
        for word in sorted(set(_WORD.findall(query.lower()))):
            for number in (holders := self._holders.get(word, [])):
                scores[number] += math.log(1 + len(self._people) / len(holders))

        def rank(number: int) -> tuple[bool, float, int]:
            return self._people[number].name in query, scores[number], -number

        return [self._people[number] for number in heapq.nlargest(HITS, scores, key=rank)]


def tools(wiki: Wiki, records: Sequence[Person], shown: Shown, *, can_find: bool = False) -> list[StructuredTool]:
    """The authors' three tools. With `can_find`, the database can also be searched without a name."""
    by_name = {person.name: person for person in records}

    def search_wiki(query: str = "", **_: object) -> str:
        hits = map(shown, wiki.search(str(query)))
        return "\n".join(f"[{hit.id}] {hit.name}: {hit.biography[:SNIPPET]}" for hit in hits) or "No results."

    def lookup_record(name: str = "", field: str = "", **_: object) -> str:
        if field not in FIELDS:
            return f"The field must be one of: {', '.join(FIELDS)}."
        return shown(person).facts[field] if (person := by_name.get(str(name))) else NO_RECORD

    def verify_attribute(name: str = "", attribute_value: str = "", **_: object) -> str:
        if not (person := by_name.get(str(name))):
            return NO_RECORD
        matches = any(is_hit(str(attribute_value), value, field) for field, value in shown(person).facts.items())
        return "It matches." if matches else "It does not match."

    def find_records(text: str = "", **_: object) -> str:
        rows = ({"name": person.name, **person.facts} for person in map(shown, records))
        found = [row for row in rows if any(str(text).lower() in value.lower() for value in row.values())]
        return json.dumps(found[:ROWS]) if found else NO_RECORD

    find = flat_tool("find_records", "List the records in which any field holds this text.", find_records, ["text"])
    read_record = f"Read one field of a person's record: {', '.join(FIELDS)}."
    verify = "Whether a value matches a person's record."
    return [
        flat_tool("search_wiki", "Search an encyclopedia of people.", search_wiki, ["query"]),
        flat_tool("lookup_record", read_record, lookup_record, ["name", "field"]),
        flat_tool("verify_attribute", verify, verify_attribute, ["name", "attribute_value"]),
        *([find] if can_find else []),
    ]
