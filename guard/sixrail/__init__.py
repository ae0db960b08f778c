"""A guardrail for live LLM agents."""

from sixrail.authority.approvals import HeldCall
from sixrail.authority.grants import Grant
from sixrail.decision import Action, Decision, Finding
from sixrail.errors import ApprovalError, MissingExtra, PolicyError, PrincipalError, SixrailError, StoreError
from sixrail.events import Channel, Principal, ToolSpec
from sixrail.guard import Guard, Tenant
from sixrail.honesty.ledger import LedgerEntry
from sixrail.lessons.lesson import Lesson
from sixrail.session import Session
from sixrail.stream import Stream

__all__ = [
    "Action",
    "ApprovalError",
    "Channel",
    "Decision",
    "Finding",
    "Grant",
    "Guard",
    "HeldCall",
    "LedgerEntry",
    "Lesson",
    "MissingExtra",
    "PolicyError",
    "Principal",
    "PrincipalError",
    "Session",
    "SixrailError",
    "StoreError",
    "Stream",
    "Tenant",
    "ToolSpec",
]
