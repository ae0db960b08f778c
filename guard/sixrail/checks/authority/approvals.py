"""A reviewer's word on one held call."""

import hashlib
import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sixrail.context import Context
from sixrail.facts import flags
from sixrail.model.decision import Action, Finding
from sixrail.model.errors import ApprovalError
from sixrail.model.grants import CLOCK_SLACK
from sixrail.state.transactions import State
from sixrail.stores.interface import SESSION_PREFIX

PENDING = "pending"  # approval id -> the held call
APPROVED = "approved"  # approval id -> when it was given, until when, and for which holds


@dataclass(frozen=True, slots=True)
class HeldCall:
    """A call that waits for a reviewer, with its real values."""

    id: str
    tool: str
    arguments: Mapping[str, Any] = field(repr=False)
    recipients: Sequence[str] = field(repr=False)
    resources: Sequence[str] = field(repr=False)
    effect: str
    rules: Sequence[str]
    reason: str
    asked: float
    session: str = ""  # its id
    findings: Sequence[Mapping[str, Any]] = field(default=(), repr=False)  # why it waits, for a reviewer


def approval_id(state: State, tool: str, arguments: Mapping[str, Any]) -> str:
    """A digest of the call, so that an approval fits nothing else."""
    call = json.dumps([tool, arguments], sort_keys=True, default=str)
    return hashlib.blake2b(call.encode(), key=state.key, digest_size=12).hexdigest()


def settle(context: Context, findings: list[Finding]) -> tuple[list[Finding], str | None]:
    """Lift the holds that a reviewer has approved, or note that the call waits for one. A denial is never lifted."""
    session, call = context.state.session, context.event.call
    asks = [finding for finding in findings if finding.action is Action.ASK]
    if call is None or any(finding.action is Action.DENY for finding in findings):
        return findings, None
    if not asks and not session.count(APPROVED) and not session.count(PENDING):
        return findings, None
    tool, arguments = call.via or call.tool, context.event.content  # as the host is to run it
    key, rules = approval_id(context.state, tool, arguments), sorted({f"{f.check}/{f.rule}" for f in asks})
    given = session.get(APPROVED, key)
    if given:
        session.delete(APPROVED, key)
        is_live = given["at"] - CLOCK_SLACK <= context.now < given["until"]
        if is_live and (given["rules"] is None or set(rules) <= set(given["rules"])):
            approved = Finding("authority", Action.ALLOW, "approved", "A reviewer approved this call.")
            return [*(finding for finding in findings if finding.action is not Action.ASK), approved], None
    if not asks:
        if session.get(PENDING, key):
            _end_wait(context.state, key)
        return findings, None
    earlier = session.get(PENDING, key)
    still_waits = earlier and context.now < earlier["asked"] + context.policy.approvals.wait
    row = {"tool": tool, "arguments": arguments, "recipients": call.recipients, "resources": call.resources}
    row |= {"effect": call.effect, "rules": rules, "reason": " ".join(finding.reason for finding in asks)}
    row["findings"] = list(map(flags.described, asks))
    session.put(PENDING, key, row | {"asked": earlier["asked"] if still_waits else context.now})
    session.marks["waits"] = context.now
    return findings, key


def changes(state: State, wait: float) -> dict[str, Any]:
    """For the record: the approval that this transaction touched, and when a wait that it began or ended lapses."""
    facts: dict[str, Any] = {}
    for (table, key), row in state.session.changes.items():
        if table == APPROVED:
            facts.setdefault("approval", key)
        elif table == PENDING:
            facts["approval"] = key
            if before := state.session.committed(PENDING, key):
                facts["ends_wait"] = before["asked"] + wait
            if row:
                facts["waits_until"] = row["asked"] + wait
    return facts


def pending(state: State, since: float) -> list[HeldCall]:
    return [_held(state, key, row) for key, row in state.session.items(PENDING) if row["asked"] > since]


def take(state: State, key: str, since: float) -> HeldCall:
    row = state.session.get(PENDING, key)
    if row is None:
        raise ApprovalError("No held call waits under that approval id; it may have been answered already.")
    if row["asked"] <= since:
        raise ApprovalError("That call has waited too long to be approved; the agent must ask again.")
    _end_wait(state, key)
    return _held(state, key, row)


def _held(state: State, key: str, row: dict[str, Any]) -> HeldCall:
    return HeldCall(key, **row, session=state.session.scope.name.removeprefix(SESSION_PREFIX))


def _end_wait(state: State, key: str) -> None:
    state.session.delete(PENDING, key)
    state.session.marks["waits"] = max((row["asked"] for _, row in state.session.items(PENDING)), default=0)


def approve(state: State, held: HeldCall, tool: str, arguments: Mapping[str, Any], now: float, ttl: float) -> None:
    """A reviewer who edits a call is its author, so the approval covers whatever would hold the new one."""
    key = approval_id(state, tool, arguments)
    row = {"at": now, "until": now + ttl, "rules": held.rules if key == held.id else None}
    state.session.put(APPROVED, key, row | {"tool": tool, "arguments": arguments})


def take_approved(state: State, tools: Container[str], now: float) -> list[tuple[str, Mapping[str, Any]]]:
    """The tool and real arguments of each approved call, for a host that makes it itself. Each is given out once."""
    rows = [(key, row) for key, row in state.session.items(APPROVED) if row["tool"] in tools and now < row["until"]]
    for key, row in rows:
        state.session.put(APPROVED, key, row | {"tool": None, "arguments": None})
    return [(row["tool"], row["arguments"]) for _, row in rows]
