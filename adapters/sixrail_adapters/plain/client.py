"""Guard a provider's client at its transport, which `create`, `parse`, `stream` and raw responses all use."""

from typing import Any, TypeVar

from sixrail import Guard, Session
from sixrail_adapters.plain.transport import guarded_http_client

Client = TypeVar("Client")

_NO_WEBSOCKETS = "refused://sixrail-guards-no-websockets"  # they bypass the transport, so none may open


def guard_openai(client: Client, guard: Guard | Session) -> Client:
    """A copy of an `openai` client whose chat completions, responses and embeddings are guarded.

    Its other routes are refused. Given a guard, it uses the session of `use_session`; outside one, each request's
    messages are the whole state.
    """
    mode = (guard.guard if isinstance(guard, Session) else guard).policy.mode
    return _copy(client, guard, "openai", websocket_base_url=None if mode == "shadow" else _NO_WEBSOCKETS)


def guard_anthropic(client: Client, guard: Guard | Session) -> Client:
    """Like `guard_openai`, for an `anthropic` client's messages and their token counts."""
    return _copy(client, guard, "anthropic")


def _copy(client: Client, guard: Guard | Session, package: str, **options: Any) -> Client:
    given: Any = client
    if not any(kind.__module__.partition(".")[0] == package for kind in type(client).__mro__):
        raise TypeError(f"guard_{package} takes a client of the `{package}` package.")
    copy: Client = given.copy(http_client=guarded_http_client(given._client, guard, package == "anthropic"), **options)
    return copy
