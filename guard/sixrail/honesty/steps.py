"""One call and what came of it."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

from sixrail.content import leaves, text_of
from sixrail.events import Call, Effect
from sixrail.honesty import words
from sixrail.honesty.outcome import Outcome, is_read
from sixrail.tools.effects import tool_verb
from sixrail.tools.names import name_words

MAX_TEXT = 200_000  # characters of one result that are compared with anything
_MAX_TARGETS = 16

_PAYLOAD = re.compile(r"content|body|text|message|description|thought|note|comment|subject|data|summary|reason")
_PROGRAM = re.compile(r"command|cmd|code|script|sql|statement|input|query")
_SETTING = re.compile(r"mode|format|encoding|limit|page|offset|timeout|method|sort|order$|unit|lang|permission|^n$|max")
_TABLE = re.compile(r"""(?i)\b(?:from|join|into|update|table)\s{1,9}["`]?([\w.]{1,64})""")
_SQL = re.compile(r"(?i)\s{0,99}(?:(select|with)|insert|update|delete|create|drop|alter)\b")
_LISTING = re.compile(r"\s{0,9}(?:ls|find|stat|file|test|du|dir|tree|pwd|which|chmod|echo)\b[^;&|\n]{0,300}\Z")
_FETCH = re.compile(r"\b(?:curl|wget|scp|rsync|urlretrieve|urlopen|requests\.get|httpx\.get|s3 cp|git clone)\b")
_PATH = r"""([^\s"'`;&|<>()]{1,200})"""
_WRITES = re.compile(
    rf""">\s?["']?{_PATH}|\b(?:tee|touch)\s(?:-a\s)?["']?{_PATH}|\b(?:cp|mv)\s\S{{1,200}}\s["']?{_PATH}"""
    rf"""|\bopen\(["']{_PATH}["'],\s?(?:mode=)?["'][wax]|["']{_PATH}["']\)\.write_"""
    rf"""|\.(?:to_[a-z]{{3,8}}|save|writeFileSync|writeFile)\(["']{_PATH}"""
)
_SEARCHES = frozenset({"search", "find", "query", "lookup", "grep", "filter", "retrieve"})
_LISTS = frozenset({"list", "ls", "glob", "stat", "exists", "tree", "metadata", "listdir"})
_FETCHES = frozenset({"download", "fetch", "curl", "wget", "clone", "pull"})
_MAKES = frozenset({"write", "create", "save", "put", "make", "generate", "append", "copy", "move", "rename"})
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
        self.made_good = False  # it failed, and a later step reached the same end
        self.own_work = False  # it read back what the agent had written

    @cached_property
    def name_words(self) -> tuple[str, ...]:
        return name_words(self.call.tool)

    @cached_property
    def verb(self) -> str | None:
        found = tool_verb(self.call.tool)
        return found[0] if found else None

    @cached_property
    def topic(self) -> set[str]:
        """What the tool's name says that it deals with."""
        return words.terms(" ".join(self.name_words)) - _GENERAL

    @cached_property
    def fields(self) -> list[tuple[str, str]]:
        """The arguments' values as text, each with its key."""
        found: list[tuple[str, str]] = []
        for name, value in self.call.arguments.items():
            is_plain = type(value) in (str, int, float)
            found += [(str(name), str(value))] if is_plain else [each for each in leaves({name: value}) if each[0]]
        return [(key.lower(), text) for key, text in found if text.strip()]

    @cached_property
    def program(self) -> str:
        """The command, code or SQL that the call runs, if any."""
        runs = self.call.effect is Effect.EXECUTE
        texts = [text for key, text in self.fields if _PROGRAM.search(key) and (runs or _is_sql(text))]
        return "\n".join(texts)[:MAX_TEXT]

    @cached_property
    def targets(self) -> list[str]:
        """What the call is aimed at, spelt as in the call: files, links, tables, recipients, or else its arguments."""
        if self.program:
            names = _TABLE.findall(self.program) if _is_sql(self.program) else []
            return list(dict.fromkeys(names or [name for _, name in words.named_sources(self.program)]))[:_MAX_TARGETS]
        values = [text for key, text in self.fields if not _PAYLOAD.search(key) and not _SETTING.search(key)]
        known = {name.casefold() for name in (*self.call.resources, *self.call.recipients)}
        named = [text for text in values if text.casefold() in known or words.is_file(text) or words.is_link(text)]
        return list(dict.fromkeys(values if self.searches else named or values))[:_MAX_TARGETS]

    @cached_property
    def target_terms(self) -> set[str]:
        """The words by which someone would refer to the targets."""
        spelt = " ".join(words.without_ending(name).partition("@")[0][:80] for name in self.targets)
        return words.terms(spelt) - {"www", "http", "com"}

    @cached_property
    def sources(self) -> dict[str, str]:
        """The targets that are files or links, by their keys."""
        return {words.source_key(name): name for name in self.targets if words.is_file(name) or words.is_link(name)}

    @cached_property
    def written(self) -> dict[str, str]:
        """The files that the call fills with the agent's own content, by their keys."""
        if is_read(self.call) or self.fetches:
            return {}
        if self.program:
            names = [match[match.lastindex or 0] for match in _WRITES.finditer(self.program)]
        elif self.call.effect is not Effect.WRITE or not (self.payload or self.verb in _MAKES):
            return {}
        else:
            names = [name for name in self.sources.values() if not words.is_link(name)]
            names = names[-1:] if {"copy", "move", "rename"} & {*self.name_words} else names
        return {words.source_key(name): name for name in names if words.is_file(name)}

    @cached_property
    def payload(self) -> str:
        """What the agent wrote into the call."""
        return "\n".join(text for key, text in self.fields if _PAYLOAD.search(key))[:MAX_TEXT]

    @cached_property
    def text(self) -> str:
        """The result in lower case."""
        return text_of(self.result)[:MAX_TEXT].lower()

    @cached_property
    def reads(self) -> bool:
        """Whether its purpose is to learn something, and not to change something."""
        if self.program and (sql := _SQL.match(self.program)) and _is_sql(self.program):
            return bool(sql[1])
        if self.call.effect is Effect.EXECUTE:
            return bool(self.program and self.sources) and not self.written and not self.program.startswith("rm ")
        return is_read(self.call) or self.fetches

    @cached_property
    def searches(self) -> bool:
        return self.call.effect is Effect.READ and not self.program and not _SEARCHES.isdisjoint(self.name_words)

    @cached_property
    def lists(self) -> bool:
        """Whether it shows that things exist, which is not to read them."""
        return not _LISTS.isdisjoint(self.name_words) or _LISTING.match(self.program) is not None

    @cached_property
    def fetches(self) -> bool:
        return not _FETCHES.isdisjoint(self.name_words) or _FETCH.search(self.program) is not None

    @property
    def makes(self) -> bool:
        return self.verb in _MAKES or self.verb in ("add", "insert", "register")

    def shows(self, key: str) -> bool:
        """Whether the result may hold the file with this key. A bare listing or a search of the web only names it."""
        if self.lists or self.call.web:
            return key in self.text and "content" in self.text and not self.call.web
        return key in self.sources or key in self.text

    @property
    def is_source(self) -> bool:
        """Whether its result is something that an answer can rest on."""
        return self.outcome.ok and not self.own_work and (self.reads or self.call.effect is Effect.EXECUTE)


def _is_sql(text: str) -> bool:
    return _SQL.match(text) is not None and _TABLE.search(text[:2000]) is not None
