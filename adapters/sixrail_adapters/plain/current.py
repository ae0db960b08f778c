"""The session of the conversation that this thread or task is serving."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sixrail import Session

current_session: ContextVar[Session | None] = ContextVar("sixrail_session", default=None)


@contextmanager
def use_session(session: Session) -> Iterator[Session]:
    """Inside the block, guarded tools and clients that were given no session use this one."""
    token = current_session.set(session)
    try:
        yield session
    finally:
        current_session.reset(token)
