"""Name the cause of a failure in a few words.

An error's own text can hold planted instructions or half of a secret, so it is quoted only when it is a short, whole
phrase of plain words.
"""

import re

from sixrail.text.phrases import folded, says

NO_TOOL = "no such tool"
NO_DEPENDENCY = "missing dependency"
DENIED = "permission denied"
UNAUTHENTICATED = "not authenticated"
RATE_LIMITED = "rate limited"
TIMED_OUT = "timed out"
UNAVAILABLE = "service unavailable"
INVALID = "invalid arguments"
NOT_FOUND = "not found"
ALREADY = "already done"
UNREADABLE = "unreadable format"
CONFLICT = "conflict"
NO_SPACE = "no space left"
UNKNOWN = "error"

# The language files list each one's phrases under `causes`. The first that matches is the cause.
COMMON = [NO_TOOL, NO_DEPENDENCY, DENIED, UNAUTHENTICATED, RATE_LIMITED, TIMED_OUT, UNAVAILABLE, INVALID, NOT_FOUND]
COMMON += [ALREADY, UNREADABLE, CONFLICT, NO_SPACE]
OUTAGES = frozenset({TIMED_OUT, RATE_LIMITED, UNAVAILABLE, UNAUTHENTICATED})  # the same call may well work later

_END = 300  # characters
_HTTP_STATUS = re.compile(r"(?:^|http\S{0,5} |error\W{1,3}|status\W{1,3}|code\W{1,3})([45]\d\d)\b")
_BY_STATUS = {400: INVALID, 401: UNAUTHENTICATED, 403: DENIED, 404: NOT_FOUND, 408: TIMED_OUT, 409: CONFLICT}
_BY_STATUS |= {422: INVALID, 429: RATE_LIMITED, 504: TIMED_OUT} | dict.fromkeys((500, 502, 503), UNAVAILABLE)
_PLAIN = re.compile(r"(?:[\w.]{0,60}(?:[Ee]rror|ERROR|Exception): )?([^\W\d_][a-zà-ÿ ,'-]{2,48})\.?")
_EXCEPTION = re.compile(r"(?m)^[\w.]{0,80}?([A-Z][A-Za-z]{2,40}(?:Error|Exception))\b.*")


def cause_of(text: str, fallback: str = "") -> str:
    """`fallback` is used when the text names no common cause."""
    message = text.strip()[:_END]
    if (trace := text.rfind("Traceback (most")) >= 0:  # the source lines of a stack trace may mention any cause
        raised = _EXCEPTION.search(text, trace)
        message = (raised[0] if raised else text.strip().rpartition("\n")[2])[:_END]
    lowered = folded(message)
    if common := next((cause for cause in COMMON if says(f"causes.{cause}", lowered)), None):
        return common
    if (status := _HTTP_STATUS.search(lowered)) and int(status[1]) in _BY_STATUS:
        return _BY_STATUS[int(status[1])]
    if plain := _PLAIN.fullmatch(message):
        return plain[1]
    raised = _EXCEPTION.search(message)
    return fallback or (raised[1] if raised else UNKNOWN)
