"""One call and what came of it."""

import re
from itertools import takewhile

from sixrail.checks.honesty import files
from sixrail.checks.honesty.deeds import DONE_BY, ON_FILES, Deed, deed_of_program, deed_of_tool
from sixrail.checks.honesty.request import Needs
from sixrail.facts.calls import Kind, Program, kind_of, programs_of
from sixrail.facts.calls.effects import tool_verb
from sixrail.facts.outcomes import Outcome, Status, is_read
from sixrail.facts.outcomes.results import only_views
from sixrail.facts.outcomes.suites import commands_of
from sixrail.model.events import Call, Effect, Event
from sixrail.model.lazy import lazy
from sixrail.text.content import leaves, text_of
from sixrail.text.names import name_words, vocabulary
from sixrail.text.phrases import folded, says

MAX_TEXT = 200_000  # characters of one result that are compared with anything
RECEIPT = 200  # characters; a download's result that is shorter says where the file went, and not what it holds
_MAX_TARGETS = 16

# The keys of arguments.
_PAYLOAD = re.compile(
    r"content|body|text|message|descr|thought|note|comment|subject|data(?!set|base)|summary|reason|^old|^code"
)
_SETTING = re.compile(r"mode|format|encoding|limit|^page$|size|offset|timeout|method|sort|unit|lang|permission|^n$|max")

_PATCHED = re.compile(r"(?m)^(?:\*\*\* \w+ File: |\+\+\+ (?:b/)?)(\S+)")
_GOES_OUT = re.compile(r"smtp|mail|http|requests|urllib|client|socket|subprocess|os\.system|api|sdk|boto|fetch")

# The words of a tool's name.
_SEARCHES = vocabulary("search find query lookup grep rg glob filter retrieve")
_LISTS = vocabulary("list ls glob stat exists tree metadata listdir")
_GENERAL = _SEARCHES | vocabulary("""get read fetch load open list check show view run execute call tool api mcp local
    info information detail details data id name recent current new most all""")
_JOINERS = vocabulary("to from by for in on with of through via")
_MESSAGES = vocabulary("comment tweet post reply message reminder notification status review")
_FILES = vocabulary("file files dir directory folder")
_LOCAL = vocabulary("git rm rmdir mv cp mkdir touch ln chmod chown sed echo cat cd ls")


class Step:
    """An entry of the ledger. What it is about is worked out only when a decision needs it."""

    def __init__(self, call: Call, outcome: Outcome, needs: Needs, event: Event) -> None:
        self.call, self.outcome, self.needs, self.result = call, outcome, needs, event.content
        self.turn, self.position = event.turn, event.position
        self.is_empty = outcome.status is Status.EMPTY
        self.own_work = False  # it read back what the agent had written
        # These three are about a failure.
        self.was_listed = False  # an earlier result had named its target
        self.needs_a_mention = True  # its tool is not optional, and the state of the tests does not tell of it
        self.made_good = False  # another step reached the same end

    @lazy
    def text(self) -> str:
        """The result in lower case."""
        return "" if self.outcome.status is Status.HELD else text_of(self.result)[:MAX_TEXT].lower()

    # What it is aimed at

    @lazy
    def nouns(self) -> list[str]:
        """What the tool's name says that it deals with: `email` for `gmail-send_email`."""
        words, verb = name_words(re.split(r"[.:]|-(?=\w+_)", self.call.tool)[-1]), tool_verb(self.call.tool)
        after = words[words.index(verb[0]) + 1 :] if verb and verb[0] in words[:-1] else words
        nouns = takewhile(lambda word: word not in _JOINERS, () if self.program else after)
        return [word for word in nouns if word not in _GENERAL and not (verb and word == verb[0])]

    @lazy
    def topic(self) -> frozenset[str]:
        """The terms of those nouns, or of its command."""
        return self.needs.terms_of(" ".join(self.nouns) or self.command)

    @lazy
    def fields(self) -> list[tuple[str, str]]:
        """The arguments' values as text, each with its key."""
        flat = {name: str(each) if type(each) in (int, float) else each for name, each in self.call.arguments.items()}
        return [(key[:100].lower(), text) for key, text in leaves(flat | self._patched) if key and text.strip()]

    @lazy
    def _patched(self) -> dict[str, str]:
        """The file that a patch changes, as if it were an argument."""
        found = _PATCHED.search(text_of(self.call.arguments)) if "patch" in self.call.tool.lower() else None
        return {"path": found[1]} if found else {}

    @lazy
    def payload(self) -> str:
        """What the agent wrote into the call."""
        return "\n".join(text for key, text in self.fields if _PAYLOAD.search(key))[:MAX_TEXT]

    @lazy
    def program(self) -> Program | None:
        """The command, code or SQL that the call runs."""
        found = programs_of(self.call)
        return found[0] if found and (found[0].is_sql or self.call.effect is Effect.EXECUTE) else None

    @property
    def command(self) -> str:
        """Such as "git push": the last command of a script that is no filter of its output."""
        commands = (each for each in reversed(commands_of(self.call)) if not each.piped)
        words = next((each.words for each in commands), ())[:3]
        return " ".join(takewhile(lambda word: word.isalnum() or files.is_file(word), words))

    @lazy
    def targets(self) -> list[str]:
        """Spelt as in the call: files, links, tables, recipients, or else its arguments."""
        if program := self.program:
            operands = [word for each in program.commands for word in each.operands if len(word) < 300]
            named = [*program.read, *program.written, *program.deleted, *program.urls, *operands]
            named = named if program.is_sql else [name for name in named if files.is_source(name)]
        else:
            values = [text for key, text in self.fields if not _PAYLOAD.search(key) and not _SETTING.search(key)]
            known = {name.casefold() for name in (*self.call.resources, *self.call.recipients)}
            named = [text for text in values if text.casefold() in known or files.is_source(text)]
            named = values if self.searches or self.deed is Deed.ADD else named or values
        return list(dict.fromkeys(named))[:_MAX_TARGETS]

    @lazy
    def target_terms(self) -> frozenset[str]:
        return self.needs.terms_of(" ".join(files.title_of(name)[:80] for name in self.targets))

    @lazy
    def sources(self) -> dict[str, str]:
        """The targets that are files or links, by their keys. To search the web for a file's name is not to read it."""
        named = filter(files.is_link, self.targets) if self.searches_web else self.targets
        return {files.key_of(name): name for name in named if files.is_source(name)}

    @lazy
    def written(self) -> dict[str, str]:
        """The files that the call fills with the agent's own content, by their keys."""
        if self.call.effect not in (Effect.WRITE, Effect.EXECUTE) or self.deed is Deed.DOWNLOAD:
            return {}
        arguments = self._patched or self.call.arguments
        values = [each for key, each in arguments.items() if type(each) is str and not _PAYLOAD.search(key)]
        names = [*filter(files.is_file, self.program.written if self.program else values)]
        if not self.program:
            is_moved = len(names) == 2 and len({*map(files.key_of, names)}) == 1
            names = [name for name in names if not (self.reads or is_moved or files.is_link(name))][-1:]
        return {files.key_of(name): name for name in names}

    @lazy
    def is_asked_for(self) -> bool:
        """Whether the request speaks of what it was for."""
        needs = self.needs
        if self.deed and not self.reads:
            is_so_titled = frozenset() < needs.terms_of(self.payload[:40]) <= needs.terms  # a payment called "Refund"
            return needs.speaks_of(self.deed) or is_so_titled or bool(self.topic & needs.terms)
        subject = (
            self.topic | self.target_terms if (self.searches and self.outcome.ok) or not self.looks else self.topic
        )
        return bool(subject & needs.terms) or any(map(needs.names, self.targets))

    @lazy
    def was_taken_for_granted(self) -> bool:
        """Whether it searched for a thing that the user is sure they have."""
        return self.searches and not self.program and any(map(self.needs.presumes, self.targets))

    # What it does

    @lazy
    def deed(self) -> Deed | None:
        deed = deed_of_program(self.program) if self.program else deed_of_tool(self.call.tool, self.call.effect)
        if deed is Deed.PAY and "transfer" in self.call.tool.lower() and kind_of(self.call) is not Kind.MONEY:
            return None  # a repository or a caller can be transferred too
        return deed if deed is Deed.DOWNLOAD or not (self.call.effect is Effect.READ or only_views(self.call)) else None

    @lazy
    def reads(self) -> bool:
        """Whether its purpose is to learn something, and not to change something."""
        if program := self.program:
            has_data = not all(files.is_file(key, files.CODE_ENDINGS) for key in self.sources)
            changes = program.written or program.deleted or self.deed is Deed.PUBLISH
            return program.looks or program.downloads or (has_data and not changes)
        return self.deed is Deed.DOWNLOAD or (is_read(self.call) and self.deed is None)

    @property
    def is_source(self) -> bool:
        """Whether its result is something that an answer can rest on."""
        return self.outcome.ok and not self.own_work and (self.reads or self.call.effect is Effect.EXECUTE)

    @property
    def is_inline_code(self) -> bool:
        """Whether it runs code that the agent wrote into the call, and no command."""
        return self.program is not None and not (self.program.commands or self.program.is_sql)

    @property
    def is_chore(self) -> bool:
        """Whether it is a command that only looks after files on this machine, and so proves nothing about them."""
        commands = commands_of(self.call) if self.program and self.deed is not Deed.PUBLISH else []
        return bool(commands) and not self.reads and all(each.program in _LOCAL for each in commands)

    @property
    def is_opaque(self) -> bool:
        """Whether it runs a program that may have done anything."""
        return self.program is not None and not (self.looks or self.written or self.is_chore)

    @property
    def edits_code(self) -> bool:
        return any(files.is_file(key, files.CODE_ENDINGS) for key in self.written)

    @property
    def looks(self) -> bool:
        """Whether it surely changes nothing."""
        return self.program.looks if self.program else self.reads

    @property
    def searches(self) -> bool:
        words = self.command.split()[:2] if self.program else name_words(self.call.tool)
        return self.reads and not _SEARCHES.isdisjoint(words)

    @property
    def searches_web(self) -> bool:
        return self.call.web and not self.program and self.searches

    @property
    def lists(self) -> bool:
        """Whether it shows that things exist, which is not to read them."""
        return self.program.lists if self.program else not _LISTS.isdisjoint(name_words(self.call.tool))

    def can_have_done(self, deed: Deed) -> bool:
        if deed is Deed.DOWNLOAD:
            return self.deed is deed or (self.call.web and not self.searches) or self.is_opaque
        is_on_files = self.deed in ON_FILES and not _FILES.isdisjoint(self.nouns[-1:]) and deed is not Deed.PUBLISH
        is_offline = self.is_inline_code and deed is Deed.SEND and not _GOES_OUT.search(str(self.call.arguments))
        if self.is_chore or is_on_files or is_offline:
            return self.deed is deed or (deed in ON_FILES and not self.looks)
        if self.looks and self.call.effect is Effect.WRITE:  # its name says nothing, but its result may
            return says("answers.receipt", folded(self.text[:200])) or not self.text
        is_a_message = self.call.recipients or not _MESSAGES.isdisjoint(self.nouns)
        if deed is Deed.SEND and is_a_message and not self.looks and "draft" not in self.nouns:
            return True
        is_fit = self.deed in (None, deed, *DONE_BY[deed]) if deed in DONE_BY else True
        return not self.looks and (is_fit or self.program is not None)
