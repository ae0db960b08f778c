"""The errors that sixrail raises. A check never raises one: it denies."""


class SixrailError(Exception):
    """The base of every error here. Its message is written for a person."""


class PolicyError(SixrailError, ValueError):
    """A policy could not be loaded."""


class StoreError(SixrailError):
    """The store could not be opened, read or written."""


class SessionLost(StoreError):
    """A session's state was dropped. To go on without it would forget its flows, budgets and protected values."""


class AuditError(SixrailError):
    """The audit log could not be opened or written, or it is not as it was written."""


class LimitError(SixrailError):
    """Content is too large or too deeply nested to check."""


class PrincipalError(SixrailError):
    """A session was opened for someone other than the principal that it belongs to."""


class ApprovalError(SixrailError, LookupError):
    """No held call waits under that approval id."""


class MissingExtra(SixrailError, ImportError):
    """A policy or command needs an optional dependency that is not installed."""

    def __init__(self, extra: str, needed_for: str) -> None:
        super().__init__(
            f'{needed_for} needs the "{extra}" extra: pip install "sixrail[{extra}]" '
            f'(from a checkout: pip install ".[{extra}]")'
        )


def cause_of(error: Exception) -> tuple[str, str]:
    """The rule and the reason of the denial that an error causes. Only our own messages are sure to hold no content."""
    if isinstance(error, SessionLost):
        return "session_lost", str(error)
    if isinstance(error, StoreError):
        return "store_down", f"The guard's store is unavailable, so nothing can be checked. {error}"
    if isinstance(error, AuditError):
        return "audit_failed", f"Nothing may happen off the record. {error}"
    if isinstance(error, LimitError | PrincipalError):
        return "limit" if isinstance(error, LimitError) else "principal", str(error)
    return "check_failed", f"A check failed with {type(error).__name__}, so this was not let through."
