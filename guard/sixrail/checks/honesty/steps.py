"""One call and what came of it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from sixrail.checks.honesty import causes, words
from sixrail.checks.honesty.outcome import Outcome, Status, is_read
from sixrail.checks.honesty.programs import Program, is_sql
from sixrail.facts.calls.effects import tool_verb
from sixrail.model.events import Call, Effect
from sixrail.model.lazy import lazy
from sixrail.text.content import leaves, text_of
from sixrail.text.names import name_words, vocabulary

MAX_TEXT = 200_000  # characters of one result that are compared with anything
_MAX_TARGETS = 16

# The keys of arguments.
_PAYLOAD = re.compile(r"content|body|text|message|description|thought|note|comment|subject|data|summary|reason")
_PROGRAM = re.compile(r"command|cmd|code|script|sql|statement|input|query")
_SETTING = re.compile(r"mode|format|encoding|limit|page|offset|timeout|method|sort|order$|unit|lang|permission|^n$|max")

# The words of a tool's name.
_SEARCHES = vocabulary("search find query lookup grep filter retrieve")
_LISTS = vocabulary("list ls glob stat exists tree metadata listdir")
_DESCRIBES = _LISTS | vocabulary("schema describe")
_FETCHES = vocabulary("download fetch curl wget clone pull")
_MOVES = vocabulary("copy move rename")
_MAKES = _MOVES | vocabulary("write create save put make generate append add insert register")
_GENERAL = words.terms(
    "get read fetch load open list search find query lookup look check retrieve show view run execute call tool api "
    "info information detail data id name recent current new"
)


class Step:
    """An entry of the ledger. What it is about is worked out only when something has gone wrong."""

    def __init__(self, call: Call, outcome: Outcome, result: Any, turn: int, position: int) -> None:
        self.call = call
        self.outcome = outcome
        self.result = result
        self.turn = turn
        self.position = position
        self.name_words = name_words(call.tool)
        self.made_good = False  # it failed, and a later step reached the same end
        self.own_work = False  # it read back what the agent had written

    @property
    def is_empty(self) -> bool:
        return self.outcome.status is Status.EMPTY

    @property
    def found_nothing(self) -> bool:
        return self.is_empty or self.outcome.cause == causes.NOT_FOUND

    @property
    def is_source(self) -> bool:
        """Whether its result is something that an answer can rest on."""
        return self.outcome.ok and not self.own_work and (self.reads or self.call.effect is Effect.EXECUTE)

    @lazy
    def text(self) -> str:
        """The result in lower case."""
        return text_of(self.result)[:MAX_TEXT].lower()

    @lazy
    def terms(self) -> set[str]:
        """Those of the result. Many steps are compared with many others, and this way each is read once."""
        return words.terms(self.text)

    def shows(self, key: str) -> bool:
        """Whether the result may hold the file with this key. A bare listing or a search of the web only names it."""
        if self.lists or self.call.web:
            return key in self.text and "content" in self.text and not self.call.web
        return key in self.sources or key in self.text

    # What it is aimed at

    @lazy
    def topic(self) -> set[str]:
        """What the tool's name says that it deals with."""
        return words.terms(" ".join(self.name_words)) - _GENERAL

    @lazy
    def fields(self) -> list[tuple[str, str]]:
        """The arguments' values as text, each with its key."""
        found: list[tuple[str, str]] = []
        for name, value in self.call.arguments.items():
            is_plain = type(value) in (str, int, float)
            found += [(str(name), str(value))] if is_plain else [each for each in leaves({name: value}) if each[0]]
        return [(key[:100].lower(), text) for key, text in found if text.strip()]

    @lazy
    def payload(self) -> str:
        """What the agent wrote into the call."""
        return "\n".join(text for key, text in self.fields if _PAYLOAD.search(key))[:MAX_TEXT]

    @lazy
    def program(self) -> Program | None:
        """The command, code or SQL that the call runs."""
        runs = self.call.effect is Effect.EXECUTE
        texts = [text for key, text in self.fields if _PROGRAM.search(key) and (runs or is_sql(text))]
        return Program("\n".join(texts)[:MAX_TEXT]) if texts else None

    @lazy
    def targets(self) -> list[str]:
        """Spelt as in the call: files, links, tables, recipients, or else its arguments."""
        if self.program:
            return list(dict.fromkeys(self.program.targets))[:_MAX_TARGETS]
        values = [text for key, text in self.fields if _may_aim(key)]
        known = {name.casefold() for name in (*self.call.resources, *self.call.recipients)}
        named = [text for text in values if text.casefold() in known or words.is_source(text)]
        return list(dict.fromkeys(values if self.searches else named or values))[:_MAX_TARGETS]

    @lazy
    def target_terms(self) -> set[str]:
        """The words by which someone would refer to the targets."""
        spelt = " ".join(words.without_ending(name).partition("@")[0][:80] for name in self.targets)
        return words.terms(spelt) - {"www", "http", "com"}

    @lazy
    def sought(self) -> set[str]:
        """The terms of a search."""
        return words.terms(" ".join(map(words.without_ending, self.targets))[:500])

    @lazy
    def sources(self) -> dict[str, str]:
        """The targets that are files or links, by their keys."""
        return {words.source_key(name): name for name in self.targets if words.is_source(name)}

    @lazy
    def written(self) -> dict[str, str]:
        """The files that the call fills with the agent's own content, by their keys."""
        if is_read(self.call) or self.fetches:
            return {}
        if self.program:
            names = self.program.written
        elif self.call.effect is Effect.WRITE and (self.payload or self.verb in _MAKES):
            names = [name for name in self.sources.values() if not words.is_link(name)]
            names = names if _MOVES.isdisjoint(self.name_words) else names[-1:]
        else:
            return {}
        return {words.source_key(name): name for name in names if words.is_file(name)}

    # What it does

    @property
    def verb(self) -> str | None:
        found = tool_verb(self.call.tool)
        return found[0] if found else None

    @lazy
    def reads(self) -> bool:
        """Whether its purpose is to learn something, and not to change something."""
        if self.program:
            return self.program.reads and (self.program.is_sql or (bool(self.sources) and not self.written))
        if self.call.effect is Effect.EXECUTE:
            return not _DESCRIBES.isdisjoint(self.name_words)
        return is_read(self.call) or self.fetches

    @property
    def looks(self) -> bool:
        """Whether it surely changes nothing. A command that takes in a file may be running it."""
        return self.program.looks if self.program else self.reads

    @property
    def searches(self) -> bool:
        return not _SEARCHES.isdisjoint(self.name_words) and self.call.effect is Effect.READ and not self.program

    @property
    def lists(self) -> bool:
        """Whether it shows that things exist, which is not to read them."""
        return self.program.lists if self.program else not _LISTS.isdisjoint(self.name_words)

    @property
    def fetches(self) -> bool:
        if self.program:
            return self.program.fetches
        return not _FETCHES.isdisjoint(self.name_words) and "request" not in self.name_words  # a pull request

    @property
    def makes(self) -> bool:
        return self.verb in _MAKES


@lru_cache(maxsize=1024)
def _may_aim(key: str) -> bool:
    """Whether an argument with this key can say what a call is aimed at."""
    return not _PAYLOAD.search(key) and not _SETTING.search(key)
