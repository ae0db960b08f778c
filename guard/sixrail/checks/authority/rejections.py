"""A reviewer's refusal, which holds for the same action in other words or through another tool."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sixrail.checks.authority.approvals import HeldCall
from sixrail.checks.authority.grants import GRANTS
from sixrail.checks.authority.mentions import WORD, is_code
from sixrail.facts.calls import normalise_resource, programs_of
from sixrail.model.events import Call, Effect
from sixrail.model.grants import Grant
from sixrail.state.transactions import State
from sixrail.text.content import leaves

REJECTED = "rejected"  # approval id -> what the call would have done

_MAIL_TAG = re.compile(r"\+[\w.-]{0,64}@")


def reject(state: State, held: HeldCall) -> None:
    """Without a recipient or resource, a command is known by its operands and any other call by its tool."""
    targets, effect = list(held.recipients or held.resources), Effect(held.effect)
    if not targets:
        operands = _operands(Call(held.id, held.tool, held.arguments, effect, False, (), ()))
        targets = [normalise_resource(each) for each in operands if len(each.strip("./~")) > 1 and each != "/dev/null"]
    row: dict[str, Any] = {"tool": None if targets else held.tool, "effect": effect}
    names = [each for each in held.arguments.values() if isinstance(each, str) and WORD.fullmatch(each)]
    row["targets"] = sorted({_plain(each) for each in targets or [name for name in names if len(name) > 3]})
    state.session.put(REJECTED, held.id, row | {"earlier_grants": [key for key, _ in state.session.items(GRANTS)]})


def repeats_rejection(state: State, call: Call, grants: Sequence[Grant]) -> bool:
    """Only a grant made after a rejection overrules it."""
    if not state.session.count(REJECTED):
        return False
    rows = [row for _, row in state.session.items(REJECTED)]
    if call.effect is Effect.READ and not call.web:
        rows = [row for row in rows if row["effect"] == Effect.READ]
    if grants:
        rows = [row for row in rows if all(grant.id in row["earlier_grants"] for grant in grants)]
    is_aimless = not (call.recipients or call.resources)
    if any(row["tool"] in call.names or (row["tool"] and is_aimless and row["effect"] == call.effect) for row in rows):
        return True
    return bool(rows) and _touches(call, {target for row in rows for target in row["targets"]})


def _touches(call: Call, targets: set[str]) -> bool:
    # Telling the user about the refusal may name the target; a command, a URL or a stray field may not.
    texts = [
        _plain(text)
        for key, text in leaves(call.arguments)
        if key and (call.web or " " not in text or is_code(call.tool, call.effect, key))
    ]
    text = "\n".join([*map(_plain, (*call.recipients, *call.resources)), *texts])
    paths = {normalise_resource(word) for word in WORD.findall(text)}
    removes = call.effect is Effect.DELETE or any(
        program.deleted or any("rm" in command.words for command in program.commands)  # as after `xargs`
        for program in programs_of(call)
    )
    return any(
        (target in text and re.search(rf"(?<![\w.@-]){re.escape(target)}(?![\w@-]|\.\w)", text))
        or ("/" in target and any(target.endswith(f"/{p}") or (removes and target.startswith(f"{p}/")) for p in paths))
        for target in targets
    )


def _operands(call: Call) -> Iterator[str]:
    """The files, tables and other names that a call's commands or code work on."""
    for program in programs_of(call):
        yield from (*program.read, *program.written, *program.deleted)
        for command in program.commands:
            yield from (word for word in command.words[:1] if "/" in word)
            yield from filter(WORD.fullmatch, command.operands)


def _plain(text: str) -> str:
    """`ana+2@corp.test` reaches the same person as `ana@corp.test`."""
    return _MAIL_TAG.sub("@", text.casefold())
