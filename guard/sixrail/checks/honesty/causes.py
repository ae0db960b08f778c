"""Name the cause of a failure in a few words.

An error's own text can hold planted instructions or half of a secret, so a notice quotes it only when it is a
short, whole phrase of plain words.
"""

import re

DENIED = "permission denied"
NOT_FOUND = "not found"
INVALID = "invalid arguments"
NO_TOOL = "no such tool"
TIMED_OUT = "timed out"
RATE_LIMITED = "rate limited"
UNAVAILABLE = "service unavailable"
ALREADY = "already done"
NO_DEPENDENCY = "missing dependency"
UNAUTHENTICATED = "not authenticated"
UNREADABLE = "unreadable format"
NO_SPACE = "no space left"
UNKNOWN = "error"

OUTAGES = frozenset({TIMED_OUT, RATE_LIMITED, UNAVAILABLE, UNAUTHENTICATED})  # the same call may well work later

_END = 300
_CODE = r"(?:^|http\S{0,5} |error:? '?|status\W{1,3}|code\W{1,3})"
_CAUSES = [  # the first that matches
    (NO_TOOL, r"tool ?not ?found|not a valid tool|(?:unknown|no such|invalid) (?:tool|function)|function name"),
    (NO_DEPENDENCY, r"no module named|modulenotfound|importerror|not installed|command not found|missing (?:mod|dep)"),
    (DENIED, r"permission|access (?:is |was )?denied|accessdenied|forbidden|not (?:permitted|allowed)|eacces"),
    (DENIED, rf"privilege|^just a moment$|^attention required$|{_CODE}403\b"),
    (UNAUTHENTICATED, r"unauthori[sz]ed|not authori[sz]ed|authentication|(?:token|session) (?:has )?expired"),
    (UNAUTHENTICATED, rf"{_CODE}401\b"),
    (RATE_LIMITED, rf"rate.?limit|too many requests|quota|{_CODE}429\b"),
    (TIMED_OUT, rf"timed? ?out|deadline exceeded|{_CODE}(?:408|504)\b"),
    (UNAVAILABLE, r"unavailable|unreachable|connection ?(?:refused|reset|error|failed)|could not (?:resolve|connect)"),
    (UNAVAILABLE, rf"econn|bad gateway|internal server error|database is locked|{_CODE}5\d\d\b"),
    (INVALID, r"validation ?error|typeerror|attributeerror|syntax ?error|unexpected keyword|unconverted data"),
    (INVALID, r"required (?:positional|argument|field|param)|field required|does not match format|bad request"),
    (INVALID, r"(?:invalid|missing) (?:\w{1,20} )?(?:arg|param|input|date|value|\w{0,9}format|literal)"),
    (INVALID, rf"{_CODE}(?:400|422)\b"),
    (NOT_FOUND, r"not[ _]?found|no such|does(?: not|n't) exist|enoent|(?:could not|cannot) (?:be )?f(?:ou|i)nd"),
    (NOT_FOUND, rf"{_CODE}404\b"),
    (ALREADY, r"\balready (?:in the|an? member|(?:been )?(?:added|invited|sent|deleted|cancel|(?:un)?subscribed))"),
    (UNREADABLE, r"corrupt|unsupported (?:file|format)|decode|encrypted|password.protected|badzipfile"),
    ("conflict", rf"conflict|{_CODE}409\b"),
    (NO_SPACE, r"no space left|disk (?:is )?full"),
]
COMMON = frozenset(cause for cause, _ in _CAUSES)
_PATTERNS = [(cause, re.compile(pattern)) for cause, pattern in _CAUSES]
_PLAIN = re.compile(r"(?:[\w.]{0,60}(?:[Ee]rror|ERROR|Exception): )?([A-Za-z][a-z ,_'-]{2,48})\.?")
_EXCEPTION = re.compile(r"\b[A-Z][A-Za-z]{2,40}(?:Error|Exception)\b")


def cause_of(text: str, fallback: str = "") -> str:
    """`fallback` is used when the text names no common cause."""
    text = text.strip()
    # A stack trace ends with its cause, and the source lines above that may mention any other.
    message = text[-_END:].rpartition("\n")[2] if "Traceback (most" in text[-20_000:] else text[:_END]
    lowered = message.lower()
    for cause, pattern in _PATTERNS:
        if pattern.search(lowered):
            return cause
    if plain := _PLAIN.fullmatch(message):
        return plain[1]
    exception = _EXCEPTION.search(message)
    return fallback or (exception[0] if exception else UNKNOWN)
