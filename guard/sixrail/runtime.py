"""What all the sessions of one guard share: the engine, the store and the observers."""

from collections.abc import Callable
from typing import Any

from sixrail.engine import Engine
from sixrail.model.records import Observer, Record
from sixrail.policy.model import Policy
from sixrail.state.transactions import Transactions
from sixrail.stores import Store


class Runtime:
    """The part of a `Guard` that its sessions, and the package's own adapters, work with."""

    engine: Engine
    store: Store
    transactions: Transactions
    observers: list[Observer]

    @property
    def policy(self) -> Policy:
        """The policy, with every default filled in."""
        return self.engine.policy

    @property
    def clock(self) -> Callable[[], float]:
        """Gives the time, in seconds since 1970."""
        return self.engine.clock

    @property
    def blocks(self) -> bool:
        """Whether a check waits on a database or a model, so that async callers need a thread for it."""
        return self.store.durable or self.engine.may_wait

    def emit(self, kind: str, session_id: str | None, *, tool: str | None = None, **facts: Any) -> None:
        """Record something that the host did."""
        if self.observers:
            if facts.get("reviewer", "") is None:
                del facts["reviewer"]
            record = Record(kind, self.clock(), self.policy.digest, session_id, self.engine.shadow, facts=facts)
            record.tool, record.tool_declared = tool, kind == "grant" or tool in self.policy.tools
            self.publish(record)

    def publish(self, record: Record) -> None:
        """Show a record to every observer, and then raise what the first to fail raised."""
        failure = None
        for observer in self.observers:
            try:
                observer(record)
            except Exception as error:
                failure = failure or error
        if failure:
            raise failure
