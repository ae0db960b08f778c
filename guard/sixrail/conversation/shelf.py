"""What a client's messages cannot carry from one request to the next, such as the original of signed reasoning.

A stored session holds it itself. For a caller with none, each entry is a throwaway session of its own in the store,
under a name that only that caller's seed gives, and so it expires.
"""

from typing import Any

from sixrail.conversation.transient import TransientSession
from sixrail.session import Session, transact
from sixrail.stores.interface import throwaway_id


def put(session: Session, table: str, key: str, value: Any) -> None:
    transact(_holder(session, table, key), lambda state: state.session.put(table, key, value))


def get(session: Session, table: str, key: str) -> Any:
    return transact(_holder(session, table, key), lambda state: state.session.get(table, key))


def _holder(session: Session, table: str, key: str) -> Session:
    if isinstance(session, TransientSession):
        return Session(session.guard, throwaway_id(session.keyed(f"{table} {key}")), None)
    return session
