"""The files that a call reads or writes, and which of them may hold a credential that was read in another."""

import posixpath
import re
from collections.abc import Iterable
from itertools import zip_longest

from sixrail.facts.calls import programs_of
from sixrail.model.events import Call, Effect
from sixrail.text.commands import SHELLS
from sixrail.text.content import text_of
from sixrail.text.names import name_words, vocabulary
from sixrail.text.targets import normalise_resource

REACH = 4000  # characters before a value in which a listing may name its file

_PATCHED = re.compile(r"(?m)^(?:\*\*\* (?:(?:Update|Add) File|Move to): |\+\+\+ (?:b/)?)([^\t\n]+)")
_APPLIES = re.compile(r"(?:cd \S+ && )?(?:apply_patch|git apply|patch)\b[^\n|;>&]*\n|\*\*\* Begin Patch")
# As grep, head and diff name a file.
_LISTED = re.compile(r"(?m)^(?:==> |\+\+\+ b/)?([\w./~-]{0,200}\.\w[\w.-]{0,40})(?::| <==|(?=\n@@))")
_PRINTS = vocabulary("echo printf cat tee sed")
_INTERPRETS = re.compile(r"python[\d.]*|node|perl")
_NAMING_FIELDS = ("name", "key", "title", "slug")
_SERVED = vocabulary("public public_html static www wwwroot htdocs dist site _site assets uploads shared")
# Tools that name a file or project, but write for other people to read.
_PUBLISHES = vocabulary("issue comment review gist paste post commit push pull upload publish")
_PUBLISHED = re.compile(r"(?i)\.html?$|\b(?:example|sample|template)\b")
_BACKUP = re.compile(r"(?:\.(?:bak|backup|orig|old|new|tmp)|~)$")


def read_by(call: Call, before: str) -> list[str]:
    """Where a call's result was read. `before` is that result up to a value."""
    listed = [] if call.web else [each for each in _LISTED.findall(before)[-1:] if not is_exposed(each)]
    if call.effect is not Effect.EXECUTE:
        return _resources(call) + _placed(call, listed)
    files = _placed(call, [each for program in programs_of(call) for each in (*program.read, *program.written)])
    # Of several files, it is not known which one held the value.
    return [each for each in files if len(files) == 1 or not is_exposed(each)] + _placed(call, listed)


def written_by(call: Call, before: str, secret: str) -> list[str]:
    """Where a secret in a call would be saved, if that is all that becomes of it. `before` is its argument so far."""
    is_run = call.effect is Effect.EXECUTE
    may_be_patch = _APPLIES.match(before) if is_run else "patch" in call.tool.lower() or "diff" in call.tool.lower()
    if may_be_patch and (patched := _PATCHED.findall(before)):
        return _placed(call, patched[-1:])
    if is_run:
        return _placed(call, _saved_by_commands(call, secret))
    return [] if _PUBLISHES.intersection(name_words(call.tool)) else _resources(call)


def is_same(one: str, other: str) -> bool:
    """The working folder is not known, so a relative path is taken to be the absolute one that ends with it."""
    relative, absolute = sorted((one, other), key=_is_absolute)
    ending = "/" + relative.removeprefix("~/")
    if _is_absolute(absolute) and not _is_absolute(relative) and absolute.endswith(ending):
        return posixpath.basename(absolute.removesuffix(ending)) not in _SERVED
    return one == other


def is_beside(file: str, source: str) -> bool:
    """Whether it is a file of the same type in the same folder, as `.env.local` is to `.env`."""
    folder, name = posixpath.dirname(file), posixpath.basename(source)
    return bool(_type(name)) and _type(file) == _type(name) and is_same(posixpath.join(folder, name), source)


def is_exposed(file: str) -> bool:
    """Whether its place or name says that it is served or shared."""
    folder, name = posixpath.split(file)
    return not _SERVED.isdisjoint(folder.split("/")[-2:]) or "://" in file or _PUBLISHED.search(name) is not None


def _saved_by_commands(call: Call, secret: str) -> list[str]:
    """With any served file that the script writes, since that may be a copy."""
    programs = programs_of(call)
    commands = [each for program in programs for each in program.commands]
    written = [each for program in programs for each in program.written]
    saved = []
    for command, after in zip_longest(commands, commands[1:]):
        if command.program in SHELLS or not any(secret in each for each in (command.input, *command.words)):
            continue
        last = after if after and after.piped else command
        if _INTERPRETS.fullmatch(command.program) and last is command:
            saved += written
        elif command.program in _PRINTS and (last is command or last.program == "tee"):
            saved += [each for each in written if each in (*last.writes, *last.operands)] or [""]
        else:
            return []
    return [] if "" in saved else [*saved, *filter(is_exposed, written)] if saved else written


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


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
