"""The files that a call reads or writes, and which of them may hold a credential that was read in another."""

import posixpath
import re
from collections.abc import Iterable
from itertools import zip_longest

from sixrail.facts.calls import programs_of
from sixrail.model.events import Call, Effect
from sixrail.text.content import text_of
from sixrail.text.names import name_words, vocabulary
from sixrail.text.targets import normalise_resource

REACH = 4000  # characters before a value in which a listing may name its file

_PATCHED = re.compile(r"(?m)^(?:\*\*\* (?:(?:Update|Add) File|Move to): |\+\+\+ (?:b/)?)([^\t\n]+)")
_APPLIES = re.compile(r"(?:cd \S+ && )?(?:apply_patch|git apply|patch)\b[^\n|;>&]*\n|\*\*\* Begin Patch")
_LISTED = re.compile(r"(?m)^(?:==> )?([\w./~-]{0,200}\.\w[\w.-]{0,40})(?::| <==)")  # as grep and head name a file
_EDITS = re.compile(r"tee|sed|apply_patch|patch|git|python[\d.]*|node|perl|(?:ba|z)?sh")
_PATH = re.compile(r"[\w./~-]+")
_NAMING_FIELDS = ("name", "key", "title", "slug")
_SERVED = vocabulary("public public_html static www wwwroot htdocs dist site _site assets uploads shared")
# Tools that name a file or project, but write for other people to read.
_PUBLISHES = vocabulary("issue comment review gist paste post commit push pull upload publish")
_PUBLISHED = re.compile(r"(?i)\.html?$|\b(?:example|sample|template)\b")
_BACKUP = re.compile(r"(?:\.(?:bak|backup|orig|old|new|tmp)|~)$")


def read_by(call: Call, before: str) -> list[str]:
    """Where a call's result was read. `before` is that result up to a value."""
    if call.effect is not Effect.EXECUTE:
        return _resources(call)
    files = [each for program in programs_of(call) for each in (*program.read, *program.written)]
    files = _placed(call, [*files, *_LISTED.findall(before)[-1:]])
    return [each for each in files if len(files) == 1 or not is_exposed(each)]  # of several, it is not known which


def written_by(call: Call, before: str) -> list[str]:
    """Where a value in a call would be saved. `before` is its argument up to that value."""
    is_run = call.effect is Effect.EXECUTE
    may_be_patch = _APPLIES.match(before) if is_run else "patch" in call.tool.lower() or "diff" in call.tool.lower()
    if may_be_patch and (patched := _PATCHED.findall(before)):
        return _placed(call, patched[-1:])
    if is_run:
        return _placed(call, [each for program in programs_of(call) for each in program.written])
    return [] if _PUBLISHES.intersection(name_words(call.tool)) else _resources(call)


def only_saves(call: Call, text: str) -> bool:
    """Whether each command that holds this text writes it to a file, and hands it to no other program."""
    commands = [each for program in programs_of(call) for each in program.commands]
    for command, after in zip_longest(commands, commands[1:]):
        holds_it = text in command.input or any(text in word for word in command.words)
        is_piped = after is not None and after.piped
        if holds_it and not (
            after.program == "tee" if is_piped else command.writes or _EDITS.fullmatch(command.program)
        ):
            return False
    return True


def paths_in(text: str) -> list[str]:
    words = (word.rstrip(".") for word in _PATH.findall(text))
    return [normalise_resource(word) for word in words if "." in word or "/" in word]


def is_same(one: str, other: str) -> bool:
    """The working folder is not known, so a relative path is taken to be the absolute one that ends with it."""
    relative, absolute = sorted((one, other), key=lambda path: path.startswith("/"))
    if (
        absolute.startswith("/")
        and not relative.startswith("/")
        and absolute.endswith("/" + relative.removeprefix("~/"))
    ):
        return not is_exposed(posixpath.basename(absolute.removesuffix(relative).rstrip("/")) + "/")
    return one == other


def is_beside(file: str, source: str) -> bool:
    """Whether it is a file of the same type in the same folder, as `.env.local` is to `.env`."""
    name = posixpath.basename(source)
    return (
        bool(_type(name))
        and _type(file) == _type(name)
        and is_same(posixpath.join(posixpath.dirname(file), name), source)
    )


def is_exposed(file: str) -> bool:
    """Whether its place or name says that it is served or shared."""
    folder, name = posixpath.split(file)
    is_served = not _SERVED.isdisjoint(folder.split("/")[-2:])
    return is_served or "://" in file or _PUBLISHED.search(name) is not None


def _type(file: str) -> str:
    name = _BACKUP.sub("", posixpath.basename(file))
    return ".env" if name.startswith(".env") else posixpath.splitext(name)[1].replace(".yml", ".yaml")


def _resources(call: Call) -> list[str]:
    """A bare name is a resource only among tools for the same thing: `get_config` and `set_config`."""
    thing = "_".join(name_words(call.tool)[1:])
    names = [call.arguments.get(field) for field in _NAMING_FIELDS]
    return list(call.resources) or [f"named:{thing}:{name}" for name in names if isinstance(name, str)]


def _placed(call: Call, files: Iterable[str]) -> list[str]:
    """With the folder that a command works in."""
    folder = text_of(call.arguments.get("cwd") or call.arguments.get("workdir") or "")
    for command in (each for program in programs_of(call) for each in program.commands):
        folder = posixpath.join(folder, command.operands[0]) if command.program == "cd" and command.operands else folder
    return [normalise_resource(posixpath.join(folder, file.strip())) for file in files]
