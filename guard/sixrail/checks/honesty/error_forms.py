"""The forms in which text reports a failure. Most are matched at the start of a result, and nowhere else."""

import re


def _any(*forms: str) -> str:
    return f"(?:{'|'.join(forms)})"


_LABEL = r"(?:error|err|fatal|exception|failure|failed|panic)"
_MEASURE = r"standard|mean|margin|common|relative|total|average|last|power|heart"  # "Standard error: 0.03"
_HTTP_REASON = (
    r"client error|server error|bad |unauthori|forbidden|not found|too many|internal|service un|gateway|conflict|gone"
    r"|unprocess|method not|request time|payment req"
)
_EXCEPTION = _any(
    r"[\w.]{0,80}(?:Error|Exception|Timeout|Denied|NotFound|Violation)",
    r"(?:[\w.]{1,60}\.)?(?:Bad|Invalid|NoSuch|Unknown|Unsupported)[A-Z]\w{1,40}",
    r"(?:[a-z_0-9]{1,30}\.){1,4}errors?\.\w{1,60}",
)
_IN_ANY_CASE = _any(
    rf"(?!{_MEASURE})(?:[\w-]{{1,20}} ){{0,2}}{_LABEL}(?: -?\d{{1,6}})?(?: \(\w{{1,8}}\))?[:!\]>]",
    r"(?:error|failed|failure)\.?\Z",
    r"error (?:-|code:? \d|\d{3}\b|while|when|during|in (?:call|tool)|from|occurred)",
    r"error (?!handling|logging|reporting|tracking|monitoring)[a-z]{2,20}ing\b",
    r"(?:an? )?(?:\w{1,20} )?(?:error|exception) (?:has )?(?:occurred|was (?:raised|encountered))",
    r"tool_use_error>|\d{1,3} validation errors? for|npm err|code execution failed",
    r"(?:client|server) error '[45]\d\d",
    r"(?:http(?:/[\d.]{1,3})?(?: error| status)?|status(?: code)?):? ?[45]\d\d\b",
    rf"[45]\d\d:? (?:- )?(?:{_HTTP_REASON}|[45]\.\d\.\d)",
)
_CODE = r"Errno \d|E[A-Z]{4,12}:|ORA-\d{5}|SQLSTATE|Msg \d{1,5}, Level|curl: \(\d|HTTPS?ConnectionPool\("

# A label, a code or an exception's name.
ANNOUNCED = re.compile(rf"{_EXCEPTION}(?:[:()]|$| [45]\d\d\b)|(?i:{_IN_ANY_CASE})|{_CODE}")
TRACE = re.compile(r"Traceback \(most recent call last\)|Exception in thread ")
PAGE_TITLE = re.compile(
    r"(?i)<title>\s{0,9}([45]\d\d [^<]{0,40}|access denied|page not found|just a moment|attention required)[^<]{0,40}<"
)
LOG_LINE = re.compile(r"(?m)^\W?(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|INFO\b|DEBUG\b|WARN)")

# What a program prints.
EXIT_CODE = re.compile(
    r"(?im)^\W{0,3}(?:(?:command|process|script)\b[^\n]{0,120}?)?"
    r"(?:exit(?:ed)?(?: with)?[ _](?:code|status)|return ?code|exitcode)\W{1,3}?(-?\d{1,3})\b"
    r"|\ACompletedProcess\(.{0,300}?returncode=(-?\d{1,3})"
)
TEST_RUN = re.compile(r"(?m)\b\d{1,6} (?:passed|failed|passing|failing)\b|\bRan \d{1,6} tests?\b|^--- FAIL: ")
ERROR_LINE = re.compile(r"(?m)^\W{0,3}(?:[Ee]rror|fatal|FATAL|npm ERR!|npm error|make(?:\[\d\])?: \*\*\*)[:\[ ]")

# The rest are plain sentences, in lower case.
_SYSTEM_ERROR = _any(
    r"no such (?:file|table|column|host|key|bucket|user)|no module named|command not found|is a directory",
    r"permission denied|access (?:is |was )?denied|operation not permitted|read-only file system",
    r"(?:unauthori[sz]ed|forbidden)\b(?! \w)|insufficient (?:funds|permissions?|balance|privileges?)",
    r"rate limit(?:ed| exceeded| reached)|(?:quota|deadline|limit) exceeded|too many requests|no space left",
    r"connection (?:refused|reset|timed out)|timed out|timeout\b(?! [a-z]{2}s?\b)",
    r"service (?:temporarily )?unavailable|internal (?:server )?error|bad gateway|something went wrong",
    r"segmentation fault|syntax error|database is locked|duplicate key|(?:unique|foreign key) constraint",
)
SYSTEM_ERROR = re.compile(_SYSTEM_ERROR)
SYSTEM_MESSAGE = re.compile(rf"(?:[^\n:]{{1,120}}: ){{1,3}}{_SYSTEM_ERROR}")  # "cat: a.txt: no such file"

_APOLOGY = r"(?:sorry,? |unfortunately,? |oops\W{1,2})?"
_INABILITY = _any(
    r"failed to|unable to|could ?n[o']t|can ?not|can't(?! wait| believe| make it)",
    r"not (?:authori[sz]ed|allowed|permitted)|do(?: not|n't) have (?:permission|access)",
)
_INPUT = (
    r"(?:argument|parameter|input|request|tool|function|file|format|token|credential|key|id|url|query|module"
    r"|dependency|field|path|date|value)s?"
)
_UNUSABLE = _any(
    r"not found|does(?: not|n't) exist|(?:is|are) not (?:installed|supported|a valid tool)",
    r"could not be (?:found|read|opened|sent|loaded|reached|parsed|processed|completed|delivered|saved|downloaded)",
    r"is (?:corrupt(?:ed)?|password.protected|encrypted)",
)
_OPERATION = (
    r"(?:request|download|upload|read|query|connection|search|fetch|lookup|authentication|operation|call|command"
    r"|tool|service|server|api)"
)
_OUT_OF_ORDER = (
    r"(?:has |is |was )?(?:currently |temporarily )?"
    r"(?:failed|timed out|unavailable|unreachable|not available|refused|down)"
)
REFUSED = re.compile(
    _any(
        rf"(?:[^\n:]{{1,120}}: ){{0,3}}(?:api |daily |monthly )?{_SYSTEM_ERROR}",
        rf"{_APOLOGY}(?:i |we |you |[\w./-]{{1,30}}: )?(?:was |were |am |are )?{_INABILITY}\b",
        rf"(?:invalid|unsupported|unknown|missing|malformed|empty) (?:[\w-]{{1,20}} )?{_INPUT}\b",
        rf"(?:(?!means )[^\s.]\S{{0,100}}(?<!\.) ){{0,5}}{_UNUSABLE}\b",
        rf"{_APOLOGY}(?:the |your )?(?:\w{{1,20}} )?{_OPERATION}(?: to \S{{1,100}})? {_OUT_OF_ORDER}\b",
    )
)
# From an action this is a failure; from a read it may be the record that was asked for.
_SETBACK = _any(
    r"(?<!0 )(?<!no )(?<!none )failed|declined|rejected|unsuccessful|bounced|not (?:sent|saved|delivered)",
    r"offline|unreachable|unavailable|not (?:responding|available|allowed|eligible)|(?:has )?expired|sold out",
    r"no \w{1,20} (?:available|left)|out of stock",
)
NOT_DONE = re.compile(rf"(?:[^\s.]{{1,40}} ){{0,4}}{_SETBACK}(?:[.:,!]|\Z| (?:with|due|because|by|for|to)\b| [(-])")
NOTHING = re.compile(
    r"(?:\w{1,40}(?:error|exception): |error: |sorry,? )?"
    + _any(
        r"no (?!errors?|issues?|problems?|such)(?:[\w'-]{1,30} ){0,4}"
        r"(?:found|returned|matched|match(?:es|ing)?|results?|rows?|records?|hits|data)\b",
        r"nothing (?:was )?(?:found|matched)|(?:\S{1,60} ){1,6}(?:does|did) not match any",
        r"(?:found |returned |\()?0 (?:rows|results|matches|records|hits)\b",
        r"empty (?:set|result)",
    )
)
