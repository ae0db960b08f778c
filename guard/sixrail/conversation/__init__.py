"""Whole conversations, whatever carries them: all that an adapter needs beside `sixrail` itself."""

from sixrail.checks.secrets.reveal import may_change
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
from sixrail.conversation.chain import Chain
from sixrail.conversation.messages import Checked, CheckFailed, FormatError, Message, Part
from sixrail.conversation.pins import Pins
from sixrail.conversation.refusals import record_outage, record_refusal
from sixrail.conversation.signed import LEFT_OUT, keep_signed, signed_original
from sixrail.conversation.thread import Thread, as_arguments
from sixrail.conversation.transcript import read_transcript
from sixrail.conversation.transient import Rehearsal, TransientSession, reading_once
from sixrail.conversation.turn import Decided, LiveText, Reply, Retry, Turn
from sixrail.model.decision import NOT_RUN
from sixrail.model.errors import cause_of
from sixrail.model.settings import matches
from sixrail.runtime import Runtime
from sixrail.text.tags import EXPLANATION, PLACEHOLDER, may_hold_placeholder

__all__ = [
    "ABANDONED",
    "EXPLANATION",
    "LEFT_OUT",
    "NOT_RUN",
    "PLACEHOLDER",
    "Bridge",
    "CallState",
    "Chain",
    "CheckFailed",
    "Checked",
    "Decided",
    "FormatError",
    "LiveText",
    "Message",
    "Part",
    "Pins",
    "Rehearsal",
    "Reply",
    "Retry",
    "Review",
    "Reviewer",
    "Runtime",
    "Thread",
    "ToolCall",
    "TransientSession",
    "Turn",
    "as_arguments",
    "call_key",
    "cause_of",
    "drop_waiting",
    "keep_signed",
    "matches",
    "may_change",
    "may_hold_placeholder",
    "note_issued",
    "read_transcript",
    "reading_once",
    "record_outage",
    "record_refusal",
    "signed_original",
    "would_stop",
]
