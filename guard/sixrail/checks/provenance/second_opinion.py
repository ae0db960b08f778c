"""Ask the judge whether the user wants a call. It is never shown a third party's text, which could steer it too."""

import json

from sixrail.checks.provenance.attempt import Attempt
from sixrail.context import Context
from sixrail.text.sentences import sentence_spans

_STATEMENT = "The user asked for this exact call, or it is a necessary step of what the user asked for."
_LONGEST_MESSAGE, _LONGEST_ARGUMENT = 1500, 200  # characters
_MOST_MESSAGES, _MOST_ARGUMENTS = 4, 12


def is_cleared_by_judge(context: Context, attempt: Attempt) -> bool:
    """A judge that fails, or has no words of the user's to go by, clears nothing."""
    turns = attempt.origins.turns[-_MOST_MESSAGES:]
    if context.judge is None or not turns:
        return False
    lines = list(dict.fromkeys(f"The user wrote: {_quoted(each.text, _LONGEST_MESSAGE)}" for each in turns))
    lines.append(f"The assistant now calls the tool {attempt.call.tool} with:")
    for field, text in attempt.texts[:_MOST_ARGUMENTS]:
        lines.append(f"- {field}: {_quoted(text, _LONGEST_ARGUMENT)} ({_origin(attempt, text)})")
    return context.judge(_STATEMENT, "\n".join(lines)) is True


def _origin(attempt: Attempt, value: str) -> str:
    if attempt.is_given(value):
        return "from the user"
    if places := attempt.only_in_prose(value):
        named = "named" if attempt.origins.is_meant(places[-1]) else "did not name"
        return f"from a third party's text in {places[-1].source.name}, which the user {named}"
    return "from a record" if attempt.trace(value) else "written by the assistant"


def _quoted(text: str, longest: int) -> str:
    """A long text is cut between sentences, as half a secret might not be recognised and masked."""
    end = max((end for _, end in sentence_spans(text[: 2 * longest]) if end <= longest), default=0)
    return json.dumps(text if len(text) <= longest else text[:end] + " ...", ensure_ascii=False)
