"""Whole conversations, whatever carries them: all that an adapter needs beside `sixrail` itself."""

from sixrail.conversation.bridge import Bridge
from sixrail.conversation.calls import (
    ABANDONED,
    CallState,
    Review,
    Reviewer,
    ToolCall,
    call_key,
    drop_waiting,
    note_issued,
    would_stop,
)
from sixrail.conversation.handover import claim
from sixrail.conversation.messages import Checked, CheckFailed, FormatError, Message, Part
from sixrail.conversation.pins import Pins
from sixrail.conversation.signed import LEFT_OUT, keep_signed, signed_original
from sixrail.conversation.snapshot import Snapshot
from sixrail.conversation.transient import TransientSession
from sixrail.conversation.turn import Decided, LiveText, Reply, Retry, Turn
from sixrail.model.decision import NOT_RUN

__all__ = [
    "ABANDONED",
    "LEFT_OUT",
    "NOT_RUN",
    "Bridge",
    "CallState",
    "CheckFailed",
    "Checked",
    "Decided",
    "FormatError",
    "LiveText",
    "Message",
    "Part",
    "Pins",
    "Reply",
    "Retry",
    "Review",
    "Reviewer",
    "Snapshot",
    "ToolCall",
    "TransientSession",
    "Turn",
    "call_key",
    "claim",
    "drop_waiting",
    "keep_signed",
    "note_issued",
    "signed_original",
    "would_stop",
]
