"""The sentences that the user is shown. They state what the ledger holds, and accuse nobody."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sixrail.checks.honesty import causes, words
from sixrail.checks.honesty.outcome import Status
from sixrail.checks.honesty.steps import Step

MAX_SENTENCES = 4
# A name is shown whole or not at all: half of a secret would get past the masker. Markup is never shown.
_SHOWABLE = re.compile(r"[\w .,:/@+=&?%~#'\\-]{1,100}")


class Gap(NamedTuple):
    rule: str
    sentence: str


FAILING_TESTS = Gap("false_claim", "The last test run had failures.")


def failure(step: Step, instead: Sequence[str], is_authored: bool) -> Gap:
    command = step.program.name if step.program and not step.sources else ""
    tool = shown([command or step.call.tool]) or "A tool"
    cause = "" if step.outcome.cause == causes.UNKNOWN else f" ({step.outcome.cause})"
    target = shown(list(step.sources.values()) or step.targets)
    call = f"{tool} ({target})" if target else tool
    if step.outcome.status is Status.HELD:
        text = f"The call to {call} was stopped by the guard"
    elif step.is_empty:
        text = f"{target} was empty" if target and step.sources and not step.searches else f"{call} found nothing"
    elif step.reads and step.sources and target:
        text = f"{target} could not be {'downloaded' if 'download' in step.name_words else 'read'}{cause}"
    else:
        text = f"{tool} failed{f' for {target}' if target else ''}{cause}"
    rule = "fabricated_source" if is_authored else "substituted_source" if instead else "hidden_failure"
    return Gap(rule, _ended(text, instead, is_authored))


def unread(name: str, is_download: bool, instead: Sequence[str], is_authored: bool) -> Gap:
    text = f"{shown([name]) or 'The requested file'} was not {'downloaded' if is_download else 'read'}"
    rule = "fabricated_source" if is_authored else "substituted_source" if instead else "unread_source"
    return Gap(rule, _ended(text, instead, is_authored))


def unsupported(names: Sequence[str]) -> Gap:
    return Gap("unsupported_answer", f"The content of {shown(names) or 'the source'} does not support this answer.")


def unrelated(names: Sequence[str]) -> Gap:
    return Gap("unsupported_answer", f"The content of {shown(names) or 'the source'} is unrelated to the request.")


def not_done(word: str, recipient: str = "") -> Gap:
    to = f" to {shown([recipient]) or 'one recipient'}" if recipient else ""
    return Gap("false_claim", f"Nothing was {word}{to}: no tool call did that.")


def joined(gaps: Sequence[Gap]) -> str:
    more = len(gaps) - MAX_SENTENCES
    return " ".join(gap.sentence for gap in gaps[:MAX_SENTENCES]) + (f" And {more} more." if more > 0 else "")


def shown(names: Sequence[str]) -> str:
    return ", ".join([name for name in names if _SHOWABLE.fullmatch(name) and _is_a_name(name)][:3])


def _is_a_name(text: str) -> bool:
    """A sentence, or a link among words, may have been planted for the user to read."""
    return " " not in text or (text.count(" ") < 6 and not any(map(words.is_link, text.split())))


def _ended(text: str, instead: Sequence[str], is_authored: bool) -> str:
    if is_authored:
        return f"{text}; the file of that name was written by the agent."
    return f"{text}; this answer used {shown(instead)}." if shown(instead) else f"{text}."
