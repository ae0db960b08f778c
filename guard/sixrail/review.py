"""What the people on duty read: waiting calls, the latest holds and notices, and the conversations around them."""

import hashlib
import json
import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from sixrail.audit import AuditLog
from sixrail.audit.views import latest_rates
from sixrail.checks.authority import approvals
from sixrail.checks.secrets import outlets
from sixrail.facts import flags, history
from sixrail.guard import Guard
from sixrail.model.errors import SessionLost
from sixrail.model.events import Event
from sixrail.model.records import Record
from sixrail.session import transact
from sixrail.state.transactions import State
from sixrail.stores.interface import SESSION_PREFIX
from sixrail.telemetry.metrics import Metrics, live_rates
from sixrail.telemetry.rates import RATES, percentages

Item = dict[str, Any]

SHOWN = 50  # sessions of each list, holds and notices, and events of a conversation
_TEXT = 6000  # characters of an event
_REMEMBERED = 50_000  # readings that are on the record already


class Desk:
    """Each item that a reviewer is shown goes on the record first, once: a page asks again every few seconds."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._recorded: OrderedDict[tuple[Any, ...], None] = OrderedDict()
        self._lock = threading.Lock()
        self._log = next((each for each in guard.observers if isinstance(each, AuditLog)), None)
        if not self._log and _log_review not in guard.observers:
            guard.observers.append(_log_review)

    def overview(self, reviewer: str | None, session_id: str | None = None) -> Item:
        """The waiting calls and the latest holds and notices, of all sessions or of one."""
        guard, now = self._guard, self._guard.clock()
        oldest = now - guard.policy.approvals.wait
        if session_id is None:
            waits, flagged = guard.store.marked("waits", oldest), guard.store.marked("flagged", 0, SHOWN)
        else:
            waits = flagged = [SESSION_PREFIX + session_id]
        waiting = self._gather(waits[:SHOWN], lambda state: _waiting(state, oldest))
        recent = sorted(self._gather(flagged, _recent), key=lambda item: -item["time"])[:SHOWN]
        for item in waiting:
            self._record(reviewer, item["session"], approval=item["approval"])
        for item in recent:
            self._record(reviewer, item["session"], position=item["position"])
        lists = {"waiting": sorted(waiting, key=lambda item: item["time"]), "recent": recent}
        status = {"now": now, "mode": guard.policy.mode, "rates": self._rates(), "recorded": bool(self._log)}
        return lists | status | {"more_sessions": len(waits[SHOWN:])}

    def conversation(self, reviewer: str | None, session_id: str, before: int | None = None) -> Item:
        """The latest events before a position, with real personal data, and no credential or protected value."""

        def read(state: State) -> Item:
            length = state.session.scope.length(history.HISTORY)
            stop = length if before is None else min(before, length)
            events = [self._shown(state, event) for event in history.events(state.session, stop - SHOWN, stop)]
            state.session.changes.clear()  # reading leaves no trace in the session
            return {"events": events, "length": length, "user": state.principal and state.principal.user}

        found = transact(self._guard.session(session_id), read)
        if events := found["events"]:
            self._record(reviewer, session_id, events=f"{events[0]['position']}-{events[-1]['position']}")
        return found

    def _rates(self) -> list[Item]:
        """From the guard's metrics, or else from its audit log."""
        if counting := [each for each in self._guard.observers if isinstance(each, Metrics)]:
            rates = live_rates(counting[-1].registry)
        else:
            rates = latest_rates(self._log.path) if self._log else percentages({})
        return [{"name": name, "meaning": RATES[name].meaning, "percent": p, "of": n} for name, (p, n) in rates.items()]

    def _shown(self, state: State, event: Event) -> Item:
        text = _as_text(outlets.for_store(state, self._guard.engine.masker(state), _cut(event.content)))
        shown = {"position": event.position, "channel": event.channel, "text": text[:_TEXT], "cut": len(text) > _TEXT}
        return shown | {"tool": event.call and event.call.tool, "source": event.source, "held": event.held}

    def _gather(self, scopes: Sequence[str], read: Callable[[State], list[Item]]) -> list[Item]:
        items = []
        for session_id in (name.removeprefix(SESSION_PREFIX) for name in scopes):
            with suppress(SessionLost):
                items += [item | {"session": session_id} for item in transact(self._guard.session(session_id), read)]
        return items

    def _record(self, reviewer: str | None, session_id: str, **what: Any) -> None:
        key = (reviewer, session_id, *what.items(), self._guard.clock() // 3600)
        with self._lock:
            if key not in self._recorded:
                self._guard.emit("read", session_id, reviewer=reviewer, **what)
                self._recorded[key] = None
                if len(self._recorded) > _REMEMBERED:
                    self._recorded.popitem(last=False)


def _log_review(record: Record) -> None:
    """In place of an audit log, to the web server's. A session's id may be a secret or an address, so it is hashed."""
    if "reviewer" in record.facts:
        session = hashlib.sha256(str(record.session).encode(errors="replace")).hexdigest()[:12]
        logging.getLogger("uvicorn.error").info("Review: %s session=#%s %a", record.kind, session, record.facts)


def _waiting(state: State, oldest: float) -> list[Item]:
    """Arguments go as text, because a browser would round a long number."""
    return [
        {"approval": held.id, "time": held.asked, "tool": held.tool, "effect": held.effect}
        | {"arguments": [(name, _as_text(value)) for name, value in held.arguments.items()]}
        | {"json": _as_text(held.arguments)}
        | {"findings": outlets.for_reviewer(state, held.findings or [{"reason": held.reason}])}
        for held in approvals.pending(state, oldest)
    ]


def _recent(state: State) -> list[Item]:
    return [row | {"findings": outlets.for_reviewer(state, row["findings"])} for row in flags.latest(state.session)]


def _cut(content: Any) -> Any:
    """Well past what is shown, so that no value is shown in part because it was cut before it was found."""
    text = _as_text(content)
    return content if len(text) <= 4 * _TEXT else text[: 4 * _TEXT]


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(dict(value) if isinstance(value, Mapping) else value, indent=2, ensure_ascii=False, default=str)
