"""Parse a shell script into the simple commands that it would run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from sixrail.model.errors import LimitError
from sixrail.text.names import vocabulary

if TYPE_CHECKING:
    from tree_sitter import Language, Node

SHELLS = vocabulary("sh bash zsh dash ksh ash fish eval")
MAX_NESTING = 4  # of scripts inside scripts, as in `bash -c`
_SAFE_LENGTH, _CHUNK = 4000, 256  # bytes

# Programs that run the rest of their words as a command, each with its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D --user --group",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n",
    "xargs": "-n -I -P -L -d -s -a",
    "watch": "-n",
    "stdbuf": "-i -o -e",
    **dict.fromkeys(("command", "builtin", "exec", "nohup", "setsid", "time", "busybox", "npx", "uvx"), ""),
}
_RUNNERS = vocabulary("uv poetry pipenv pdm hatch conda")  # as in `uv run pytest`
_SETTING = re.compile(r"\w+=.*|[\d.]+[smhd]?", re.DOTALL)  # a wrapper's own `NAME=value` or duration
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPE_IN_QUOTES = re.compile(r'\\(["\\$`])')
_EXPANSIONS = vocabulary("command_substitution process_substitution simple_expansion expansion")
_LAST_RUNS = vocabulary("pipeline list negated_command")  # a redirection after these belongs to their last command


class Command(NamedTuple):
    """One program and its arguments, without quotes, and without wrappers such as `sudo`."""

    words: tuple[str, ...]  # the program comes first, without its folder
    reads: tuple[str, ...] = ()  # `< file`
    writes: tuple[str, ...] = ()  # `> file` and `>> file`
    input: str = ""  # a here-document or here-string
    piped: bool = False  # it reads another command's output
    expands: bool = False  # an argument holds a variable or another command's output

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def operands(self) -> tuple[str, ...]:
        """The arguments that are not options."""
        return tuple(word for word in self.words[1:] if word and not word.startswith("-"))


def parse_commands(script: str, nesting: int = 0) -> list[Command]:
    """Every command in the order written, with those of substitutions and of scripts that are handed to a shell.

    A script with faults gives the commands that can be made out.
    """
    found: list[Command] = []
    waiting: list[tuple[Node, list[Node], bool]] = [(_parse(script.encode(errors="replace")), [], False)]
    while waiting:
        node, redirections, piped = waiting.pop()
        children = node.named_children
        if node.type == "command":
            command = _command(children, redirections, piped)
            found.append(command)
            for inner in _scripts(command) if nesting < MAX_NESTING else ():
                found += parse_commands(inner, nesting + 1)
            waiting += [(child, [], False) for child in reversed(children) if child.named_child_count]
        elif node.type == "redirected_statement":
            own = [child for child in children if child.type.endswith("_redirect")]
            waiting += [(child, [], True) for child in reversed(own)]  # `cat <<END | sh` keeps its pipe in here
            if children[0] in own:
                found.append(_command([], own, piped))
            else:
                waiting.append((children[0], own + redirections, piped))
        else:
            for index in reversed(range(len(children))):
                is_redirected = node.type not in _LAST_RUNS or index == len(children) - 1
                is_fed = (piped and node.type not in _EXPANSIONS) or (node.type == "pipeline" and index > 0)
                waiting.append((children[index], redirections if is_redirected else [], is_fed))
    return found


def _parse(data: bytes) -> Node:
    """To recover from a fault the parser may read the rest again, so a script full of them takes quadratic time."""
    from tree_sitter import Parser

    if len(data) <= _SAFE_LENGTH:
        return Parser(_bash()).parse(data).root_node
    allowed = iter(range((_SAFE_LENGTH**2 + 50 * len(data)) // _CHUNK))
    Parser(_bash()).parse(lambda at, _: data[at : at + _CHUNK] if next(allowed, None) is not None else b"")
    if next(allowed, None) is None:
        raise LimitError("This command has too many syntax errors to be checked. Correct it, or send it in parts.")
    return Parser(_bash()).parse(data).root_node


@cache
def _bash() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _command(parts: list[Node], redirections: list[Node], piped: bool) -> Command:
    arguments = [part for part in parts if part.type != "variable_assignment" and not part.type.endswith("_redirect")]
    waiting = [*redirections, *(part for part in parts if part.type.endswith("_redirect"))]
    reads, writes, given = [], [], ""
    for node in waiting:
        children = node.named_children
        if node.type == "heredoc_redirect":
            given = "".join(_source(child) for child in children if child.type == "heredoc_body")
            waiting += [child for child in children if child.type == "file_redirect"]
        elif node.type == "herestring_redirect":
            given = "".join(map(_word, children))
        elif targets := node.children_by_field_name("destination"):
            arguments += targets[1:]  # `echo a > file b` writes `a b`
            operator, target = next(child.type for child in node.children if not child.is_named), _word(targets[0])
            if "<" in operator:
                reads.append(target)
            elif target != "/dev/null" and not (operator == ">&" and target.isdigit()):
                writes.append(target)
    words = _unwrapped([_word(each) for each in arguments])
    return Command(tuple(words), tuple(reads), tuple(writes), given, piped, any(map(_expands, arguments)))


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _word(node: Node) -> str:
    """An argument as its program gets it. Variables and substitutions stay as they are written."""
    match node.type:
        case "word":
            return _ESCAPE.sub(r"\1", _source(node))
        case "raw_string":
            return _source(node)[1:-1]
        case "string":
            return _ESCAPE_IN_QUOTES.sub(r"\1", _source(node)[1:-1])
        case "ansi_c_string":
            return _source(node)[2:-1]
        case "concatenation" | "command_name":
            return "".join(map(_word, node.children))
    return _source(node)


def _expands(node: Node) -> bool:
    return node.type in _EXPANSIONS or any(map(_expands, node.named_children))


def _unwrapped(words: list[str]) -> list[str]:
    start = 0
    while start < len(words):
        program = words[start].rpartition("/")[2]
        if program in _RUNNERS and words[start + 1 : start + 2] == ["run"]:
            start += 1
        elif program not in _WRAPPERS:
            return [program, *words[start + 1 :]]
        start += 1
        while start < len(words) and (words[start].startswith("-") or _SETTING.fullmatch(words[start])):
            start += 2 if words[start] in _WRAPPERS.get(program, "").split() else 1
    return words[:1]


def _scripts(command: Command) -> Iterator[str]:
    """What a command hands on to be run."""
    words = command.words
    if command.program == "eval":
        yield " ".join(words[1:])
    elif command.program in SHELLS or command.program == "su":
        options = (index for index, word in enumerate(words[:-1]) if re.fullmatch(r"-\w*c", word))
        yield next((words[index + 1] for index in options), command.input)
    elif command.program == "find":
        starts = (index + 1 for index, word in enumerate(words) if word in ("-exec", "-execdir"))
        yield from (" ".join(words[start:]).partition(" ;")[0].removesuffix(" +") for start in starts)
