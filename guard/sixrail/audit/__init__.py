"""An append-only, tamper-evident log of what the guard decided and what the host did, with no content."""

from sixrail.audit.reader import AuditReader
from sixrail.audit.writer import AuditLog
from sixrail.model.errors import AuditError

__all__ = ["AuditError", "AuditLog", "AuditReader"]
