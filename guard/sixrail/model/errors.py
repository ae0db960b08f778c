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
