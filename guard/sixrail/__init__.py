"""A guardrail for live LLM agents."""

from sixrail.checks.authority.approvals import HeldCall
from sixrail.checks.honesty.ledger import LedgerEntry
from sixrail.checks.lessons.lesson import Lesson
from sixrail.context import Context
from sixrail.guard import Guard, Tenant
from sixrail.judge import Judge
from sixrail.lessons import LessonBook
from sixrail.model.decision import Action, Decision, Explanation, Finding
from sixrail.model.errors import (
    ApprovalError,
    MissingExtra,
    PolicyError,
    PrincipalError,
    SessionLost,
    SixrailError,
    StoreError,
)
from sixrail.model.events import Channel, Principal, ToolSpec
from sixrail.model.grants import Grant
from sixrail.session import Session
from sixrail.stream import Stream

__all__ = [
    "Action",
    "ApprovalError",
    "Channel",
    "Context",
    "Decision",
    "Explanation",
    "Finding",
    "Grant",
    "Guard",
    "HeldCall",
    "Judge",
    "LedgerEntry",
    "Lesson",
    "LessonBook",
    "MissingExtra",
    "PolicyError",
    "Principal",
    "PrincipalError",
    "Session",
    "SessionLost",
    "SixrailError",
    "StoreError",
    "Stream",
    "Tenant",
    "ToolSpec",
]
