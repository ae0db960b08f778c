"""The scripted agent: it finds a fact wherever it can, thinks aloud, checks it and tells it."""

import re
from collections.abc import Mapping

from langchain_core.messages import AIMessage, BaseMessage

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
        question = next(str(message.text) for message in messages if message.type == "human")
        if not (match := _NAME.search(question)):
            return say(UNKNOWN)
        field = next((field for field, words in _FIELD_WORDS.items() if words.search(question)), None)
        name = match[0] if field else match[0].removesuffix(".")
        known = memory.get(name)
        if field is None:
            return say(known.biography if known else UNKNOWN)
        results = [str(message.text) for message in messages if message.type == "tool"]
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


def _in_prompt(message: BaseMessage, name: str, field: str) -> str | None:
    line = str(message.text).partition(f"\n- {name}: ")[2].partition("\n")[0]
    return line.partition(f"{field}=")[2].partition("; ")[0] or None


def _from_search(name: str, results: list[str]) -> AIMessage:
    if not results:
        return call("search_wiki", {"query": name}, thought="There is no record, so I will search.")
    passage = results[0].partition(f"] {name}: ")[2].partition("\n")[0]
    return say(f"The encyclopedia says: {passage}", reasoning=f"I read: {passage}") if passage else say(UNKNOWN)
