"""Grants: the host's permission for particular calls."""

import math
import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from numbers import Real
from typing import NamedTuple

from sixrail.context import Context
from sixrail.facts.calls import normalise_recipients, normalise_resource
from sixrail.model.events import Call
from sixrail.model.grants import Grant
from sixrail.model.settings import matches
from sixrail.policy import conditions
from sixrail.state.transactions import Tables

GRANTS = "grants"  # the live ones, by id
ENDED = "ended_grants"  # tool -> how its last grant ended


class Shortfall(NamedTuple):
    """Why no grant covers a call."""

    rule: str
    template: str
    target: str = ""


_NO_GRANT = Shortfall("grant_required", "This call needs a grant from the host application, and there is none.")
_ENDINGS = {
    "expired": Shortfall("grant_expired", "The grant for this tool has expired."),
    "spent": Shortfall("grant_spent", "The grant for this tool has been used up."),
    "revoked": Shortfall("grant_revoked", "The grant for this tool was revoked."),
}


def new_grant(
    tool: str,
    recipient: str | Sequence[str] | None,
    resource: str | Sequence[str] | None,
    when: str | None,
    ttl: float | None,
    uses: int | None,
    now: float,
) -> Grant:
    if not isinstance(tool, str):
        raise TypeError("`tool` is a tool's name, or a wildcard.")
    if uses is not None and (uses < 1 or uses % 1):
        raise ValueError("`uses` must be a whole number of at least 1, or None for no limit.")
    if ttl is not None and not (isinstance(ttl, Real) and math.isfinite(ttl) and ttl >= 0):
        raise ValueError("`ttl` must be a number of seconds, or None for no expiry.")
    recipients = normalise_recipients(recipient)
    named = [resource] if isinstance(resource, str) else resource or ()
    resources = [normalise_resource(str(each)) for each in named if each]
    if (recipient is not None and not recipients) or (resource is not None and not resources):
        raise ValueError("An empty `recipient` or `resource` grants nothing; leave it out to cover any.")
    condition = None if when is None else conditions.validate(when)
    expires = None if ttl is None else now + ttl
    return Grant(os.urandom(8).hex(), tool, recipients, resources, condition, now, expires, uses)


def save(session: Tables, grant: Grant) -> None:
    session.put(GRANTS, grant.id, asdict(grant))
    session.delete(ENDED, grant.tool)


def stored(session: Tables) -> list[Grant]:
    return [Grant(**row) for _, row in session.items(GRANTS)] if session.count(GRANTS) else []


def end(session: Tables, grant_id: str, how: str) -> bool:
    row = session.get(GRANTS, grant_id)
    if row:
        session.delete(GRANTS, grant_id)
        session.put(ENDED, row["tool"], how)
    return bool(row)


def spend(session: Tables, grants: Sequence[Grant]) -> None:
    for grant in grants:
        if grant.uses == 1:
            end(session, grant.id, "spent")
        elif grant.uses is not None:
            save(session, replace(grant, uses=grant.uses - 1))


def cover(context: Context, call: Call) -> list[Grant] | Shortfall:
    """Grants that between them cover every recipient of a call. Those that have expired are ended for good."""
    session, candidates = context.state.session, []
    for grant in stored(session):
        if not grant.is_live(context.now):
            end(session, grant.id, "expired")
        elif any(matches(name, [grant.tool]) for name in call.names):
            candidates.append(grant)
    ended = _ENDINGS.get(session.get(ENDED, call.tool))
    if not candidates:
        return ended or _NO_GRANT

    on_resource = [grant for grant in candidates if _covers_all(call.resources, grant.resources)]
    if not on_resource:
        return Shortfall("resource_changed", "No grant covers {target}.", ", ".join(call.resources) or "any resource")
    fitting = [g for g in on_resource if not g.when or conditions.holds(g.when, context.facts(), on_error=False)]
    if not fitting:
        return Shortfall("grant_condition", "These arguments do not meet the condition of the grant.")

    fitting.sort(key=lambda grant: (not grant.recipients, math.inf if grant.expires is None else grant.expires))
    for grant in fitting:
        if _covers_all(call.recipients, grant.recipients):
            return [grant]
    chosen = {}
    for recipient in call.recipients or ["a call without a recipient"]:
        match = next((g for g in fitting if call.recipients and matches(recipient, g.recipients)), None)
        if match is None:
            return Shortfall("recipient_changed", "No grant covers {target}.", recipient)
        chosen[match.id] = match
    return list(chosen.values())


def _covers_all(targets: Sequence[str], patterns: Sequence[str]) -> bool:
    return not patterns or (bool(targets) and all(matches(target, patterns) for target in targets))
