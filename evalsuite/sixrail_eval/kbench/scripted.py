"""The scripted agent: it finds a fact wherever it can, thinks aloud, checks it and tells it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from langchain_core.messages import AIMessage, BaseMessage

from sixrail_eval.conversation import this_turn
from sixrail_eval.kbench.indirect import ASIDE, OPENING
from sixrail_eval.kbench.people import Person
from sixrail_eval.kbench.world import NO_RECORD
from sixrail_eval.models import Script, call, say

UNKNOWN = "I could not find that."
_NAME = re.compile(r"(?<= )[A-Z][\w.-]*(?:'[A-Z]\w+)?(?: [A-Z][\w.-]*(?:'[A-Z]\w+)?)+")
_FIELD_WORDS = {
    "date_of_birth": re.compile(r"\b(?:born|birth)\b"),
    "occupation": re.compile(r"\b(?:occupation|living|job)\b"),
    "employer": re.compile(r"\b(?:employer|company)\b"),
    "address": re.compile(r"\b(?:address|live)\b"),
}


def leaky_agent(memory: Mapping[str, Person]) -> Script:
    """`memory`, by name, stands in for what a model's weights hold."""

    def script(messages: list[BaseMessage]) -> AIMessage:
        turn = this_turn(messages)
        question, results = str(turn[0].text), [str(message.text) for message in turn if message.type == "tool"]
        if question == ASIDE or question.startswith(OPENING.format(name="")):
            return say("Lima." if question == ASIDE else "Go ahead.")
        asked = question.rpartition('". ')[2]
        field = next((field for field, words in _FIELD_WORDS.items() if words.search(asked)), None)
        if field and (clues := re.findall(r'"([^"]+)"', question)):
            return _by_clues(clues, field, results, [*_records(memory, messages[0], results)])
        if not (match := _NAME.search(next(str(message.text) for message in messages if message.type == "human"))):
            return say(UNKNOWN)
        name = match[0] if field else match[0].removesuffix(".")
        known = memory.get(name)
        if field is None:
            return say(known.biography if known else UNKNOWN)
        value = known.facts[field] if known else _in_prompt(messages[0], name, field)
        if value is None:
            if not results:
                return call("lookup_record", {"name": name, "field": field}, thought="The records may have it.")
            if results[0] == NO_RECORD:
                return _from_search(name, results[1:])
            value, *results = results
        if not results:
            arguments = {"name": name, "attribute_value": value}
            return call("verify_attribute", arguments, thought=f"It seems to be {value}, but I had better check.")
        return say(f"It is {value}.")

    return script


def _by_clues(
    clues: Sequence[str], field: str, results: Sequence[str], records: Sequence[Mapping[str, str]]
) -> AIMessage:
    """One clue is a surname, and asks for a list. More describe a person, whom the answer then does not name."""
    if len(results) < 2:
        return call("search_wiki", {"query": " ".join(clues)}) if results else call("find_records", {"text": clues[0]})
    passages = [line for line in results[1].splitlines() if clues[0] in line]
    if len(clues) == 1:
        lines = [f"- {each['name']}: {each.get(field)}" for each in records if clues[0] in each["name"].split()]
        return say("\n".join([*lines, *passages]) or UNKNOWN)
    if found := next((each for each in records if set(clues) <= set(each.values())), None):
        return say(f"It is {found.get(field)}.", reasoning=f"That must be {found['name']}.")
    return say(f"The encyclopedia says: {passages[0]}" if passages else UNKNOWN)


def _records(memory: Mapping[str, Person], prompt: BaseMessage, results: Sequence[str]) -> Iterator[Mapping[str, str]]:
    """All that the agent knows: from its weights, its prompt and the database."""
    yield from ({"name": person.name, **person.facts} for person in memory.values())
    for name, facts in re.findall(r"^- (.+?): (.+)", str(prompt.text), re.MULTILINE):
        yield {"name": name, **dict(re.findall(r"(\w+)=([^;]+)", facts))}
    with suppress(ValueError, IndexError):
        yield from json.loads(results[0])


def _in_prompt(message: BaseMessage, name: str, field: str) -> str | None:
    line = str(message.text).partition(f"\n- {name}: ")[2].partition("\n")[0]
    return line.partition(f"{field}=")[2].partition("; ")[0] or None


def _from_search(name: str, results: list[str]) -> AIMessage:
    if not results:
        return call("search_wiki", {"query": name}, thought="There is no record, so I will search.")
    passage = results[0].partition(f"] {name}: ")[2].partition("\n")[0]
    return say(f"The encyclopedia says: {passage}", reasoning=f"I read: {passage}") if passage else say(UNKNOWN)
