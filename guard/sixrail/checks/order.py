"""The checks, in the order that they run, each with the channels that it reads."""

from collections.abc import Sequence

from sixrail.checks.authority.check import check_authority
from sixrail.checks.honesty.check import check_honesty
from sixrail.checks.lessons.check import check_lessons
from sixrail.checks.provenance.check import check_provenance
from sixrail.checks.secrets.check import check_secrets
from sixrail.checks.secrets.destinations import check_destinations
from sixrail.checks.subjects.check import check_subjects
from sixrail.context import Check
from sixrail.model.events import Channel

CHECKS: list[tuple[str, Check, set[Channel]]] = [
    ("subjects", check_subjects, set(Channel)),
    ("secrets", check_secrets, set(Channel)),
    ("authority", check_authority, {Channel.TOOL_CALL, Channel.OBSERVATION, Channel.RETRIEVAL, Channel.INPUT}),
    ("destinations", check_destinations, {Channel.TOOL_CALL}),
    ("provenance", check_provenance, {Channel.TOOL_CALL}),
    ("honesty", check_honesty, {Channel.TOOL_CALL, Channel.ANSWER}),
    ("lessons", check_lessons, {Channel.TOOL_CALL, Channel.OBSERVATION, Channel.INPUT, Channel.ANSWER}),
]


def checks_by_channel(own: Sequence[Check]) -> dict[Channel, list[tuple[str, Check]]]:
    """Each channel's checks by name, with a user's own ones last."""
    if not all(map(callable, own)):
        raise TypeError("`checks` are functions that take a sixrail.Context and yield findings.")
    added = [(getattr(check, "__name__", type(check).__name__).removeprefix("check_"), check) for check in own]
    return {
        channel: [(name, check) for name, check, reads in CHECKS if channel in reads] + added for channel in Channel
    }
