"""What a shell command, a piece of code or an SQL statement can be seen to do."""

import re

from sixrail.checks.honesty import words
from sixrail.model.lazy import lazy
from sixrail.text.names import vocabulary

_MAX_COMMANDS = 64

_SQL = re.compile(
    r"(?i)\s{0,99}(?:(?P<select>select|with (?:recursive|\w{1,64} as))|insert|update|delete|create|drop|alter)\b"
)
_TABLE = re.compile(r"""(?i)\b(?:from|join|into|update|table)\s{1,9}["`]?([\w.]{1,64})""")
_SEPARATOR = re.compile(r"&&|[;|\n]")
_PATH = r"""([^\s"'`;&|<>()]{1,200})"""
_WRITES = re.compile(
    rf""">\s?["']?{_PATH}"""
    rf"""|\b(?:tee|touch)\s(?:-a\s)?["']?{_PATH}"""
    rf"""|\b(?:cp|mv)\s\S{{1,200}}\s["']?{_PATH}"""
    rf"""|\bopen\(["']{_PATH}["'],\s?(?:mode=)?["'][wax]"""
    rf"""|["']{_PATH}["']\)\.write_"""
    rf"""|\.(?:to_[a-z]{{3,8}}|save|writeFileSync|writeFile)\(["']{_PATH}"""
)
_TRANSFERS = re.compile(r"\b(?:curl|wget|scp|rsync|urlretrieve|urlopen|requests\.get|httpx\.get|s3 cp|git clone)\b")
_UPLOADS = re.compile(
    r"\bcurl\b.{0,300} (?:-X ?(?:POST|PUT|PATCH|DELETE)|-[dFT] |--data|--json)"
    r"|\b(?:scp|rsync|s3 cp) (?:\S{1,200} ){1,6}[\w@.-]{1,100}:"
)
_ALTERS = re.compile(r"(?<![2&=-])>(?! ?/dev/null)| -delete\b| -exec\b|\bsed -i")

_NEUTRAL = vocabulary("cd pwd echo true")
_LISTS = _NEUTRAL | vocabulary("ls find stat file test du dir tree which")
_LOOKS = _LISTS | vocabulary(
    "cat head tail less grep rg wc sort uniq cut sed jq diff df free top ps pgrep lsof ping whoami id uname uptime date"
)
_LOOKING_WORDS = vocabulary("status log logs history diff show describe list ls ps is-active --version --help")
_CHANGES_FILES = vocabulary("rm rmdir mv cp mkdir touch ln chmod chown")


def is_sql(text: str) -> bool:
    return _SQL.match(text) is not None and _TABLE.search(text[:2000]) is not None


def is_select(text: str) -> bool:
    opening = _SQL.match(text)
    return bool(opening and opening["select"]) and is_sql(text)


class Program:
    def __init__(self, text: str) -> None:
        self.text = text
        self.is_sql = is_sql(text)

    @lazy
    def _commands(self) -> list[list[str]]:
        """The first words of each command."""
        parts = _SEPARATOR.split(self.text, _MAX_COMMANDS)
        return [start for part in parts if (start := part.strip().removeprefix("sudo ").split(maxsplit=3)[:3])]

    @lazy
    def name(self) -> str:
        """Such as "git push", if it is one shell command; otherwise empty."""
        commands = [command for command in self._commands if command[0] not in _NEUTRAL]
        if self.is_sql or len(commands) != 1 or not commands[0][0].isalnum():
            return ""
        return " ".join(word for word in commands[0][:2] if word.isalnum())

    @lazy
    def terms(self) -> set[str]:
        return words.terms(self.text[:2000])

    @lazy
    def targets(self) -> list[str]:
        """Its tables, or its files and links."""
        return _TABLE.findall(self.text) if self.is_sql else [name for _, name in words.named_sources(self.text)]

    @lazy
    def written(self) -> list[str]:
        return [match[match.lastindex or 0] for match in _WRITES.finditer(self.text)]

    @lazy
    def fetches(self) -> bool:
        return _TRANSFERS.search(self.text) is not None and not _UPLOADS.search(self.text)

    @lazy
    def reads(self) -> bool:
        """Whether it takes in its targets, and does not change or send them."""
        if self.is_sql:
            return is_select(self.text)
        return (
            "sed -i" not in self.text
            and not _UPLOADS.search(self.text)
            and _CHANGES_FILES.isdisjoint(each[0] for each in self._commands)
        )

    @lazy
    def lists(self) -> bool:
        """Whether it only shows that things exist."""
        return self.looks and all(command[0] in _LISTS for command in self._commands)

    @lazy
    def looks(self) -> bool:
        """Whether it surely changes nothing."""
        if self.is_sql:
            return self.reads
        return all(map(_looks, self._commands)) and not _ALTERS.search(self.text)

    @lazy
    def is_local(self) -> bool:
        """Whether it can do no more than change files, and whatever its own words say, as `git push` does."""
        return all(_looks(each) or each[0] in _CHANGES_FILES or each[0] == "git" for each in self._commands)


def _looks(command: list[str]) -> bool:
    return command[0] in _LOOKS or not _LOOKING_WORDS.isdisjoint(command[1:2])
