"""Credentials that are known by where they stand: after `password=`, in a header, in a URL."""

import re
from collections.abc import Iterator

from sixrail.detect.disguises import UNSPACED
from sixrail.detect.linear import Locator, as_bytes
from sixrail.detect.spans import Finder, Span

_PASSWORD = "pass(?:word|wd|phrase|code|wort)?|pwd|contrasena|senha|mot de passe"
_KEY_OWNER = "api|access|secret|private|auth|account|client|app|license|encryption|signing|master|subscription|shared"
_TOKEN = (
    rf"secret|token|credentials?|(?:{_KEY_OWNER})[ _-]?key(?:_base)?|(?-i:[A-Z]_KEY)|[?&](?:key|sig|signature)"
    '|amz-signature|[_"]auth|sessionid|sessid'
)
_NAME = Locator(
    rf"""(?i)(?:{_PASSWORD}|{_TOKEN})(?:["']?\]? {{0,8}}[:=>]| (?:is|was)\b)|(?:password|passphrase) (?:to|for) """
    r"|--(?:password|token|api-key|secret) "
)
# Source code is full of `token: str` and `token=token`. A token's value has a quote, a digit or a capital in it.
_WORTH_READING = (
    rf"(?i:{_PASSWORD})|--[apst]|(?:TOKEN|SECRET|KEY|CREDENTIALS?)="
    rf"""|(?i:{_TOKEN})(?:["']?\]? *[:=>]+| is:?| was:?)(?: ?&?str(?:ing)? ?=)?[ \t]*[^\s(]*["'`0-9A-Z]"""
)
_ASSIGNMENT = re.compile(
    rf"""(?i)(?:--)?(?:(?P<password>{_PASSWORD})|{_TOKEN})(?P<closed>["']?)\]?"""
    r"(?P<sign>: ?(?:str|string|&str) ?= ?| {0,8}(?::=|=>|[:=](?![:=]))[ \t]{0,8}|>"
    r"|(?: for(?: [\w.@-]{1,24}){1,3}?)? (?:is|was):? | to | )"
)
_MAX_VALUE = 256
_VALUE = re.compile(
    rf"""[bru]?(?P<quote>["'`])(?P<quoted>(?:(?!(?P=quote))(?!"[,:}}\]])[^\\\n\0]|\\.){{1,{_MAX_VALUE}}}+)(?P=quote)"""
    rf"""|["']?(?P<bare>(?:[^\s"'`\\<&;,\0{UNSPACED}]|[&;,](?![\w-]{{1,32}}=)|<(?![/a-z]{{1,12}}[ />]))++)"""
)
_LEAF = re.compile(rf"[^\n\0\"']{{1,{_MAX_VALUE}}}+(?=\n\0\n)")
_HARMLESS_NAME = re.compile(
    r"(?:page|next|continuation|sync|cursor|pagination|idempotency|cancellation|public|publishable|primary|foreign"
    r"|cache|partition|sort|[be]os|pad|unk|sep|cls|mask)[ _-]?\Z"
)
_STAND_IN = re.compile(
    r"""(?ix) \$[{(].* | \$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|[0-9]) | \{.*\}? | %[s(].* | %\w+% | <.*
    | \[[a-z _]*\]? | (.)\1* | .*(?:\*{3}|\.{3}|…|x{6}).*
    | (?:your|my|the|enter|insert|some|example|dummy|placeholder)[ _-].*(?:key|token|secret|password|here)
    | (?:https?://|\.{0,2}/|~/)[a-z._/-]* | (?-i:[A-Z]+(?:_[A-Z]+)+)
    | none|null|nil|true|false|undefined|redacted|hidden|masked|required|optional|missing|invalid|incorrect|wrong|empty
    | expired|changed|reset|unknown|string|bytes|text|varchar.*|bool|boolean|number|object
    |password|passwd|secret|token|n/a"""
)
_CODE = re.compile(
    r"[!&*@$(]*[A-Za-z_][\w$]*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*(?:[(\[<](?:[A-Za-z_.,)\]].*|[0-9:-]*\]?)?)?"
)
_FOLDER = re.compile(r"""["']?(?:~?/|[A-Z]:[/\\])""")
_NAMES_A_SECRET = re.compile(r"(?i)pass|pwd|secret|token|key|hash|cred|value|input")
_SENTENCE = re.compile(
    r"(?i)(?:must|should|can|cannot|is|not|the|an?|this|that|your|enter|please|too|at|use|see|no)\b|.*\bpassword\b"
)

# "My password is swordfish." tells a password, and "My password is wrong." does not.
_OWNER = re.compile(r"(?i)\b(?:my|our|his|her|their)(?: [\w-]+){0,2} \Z")
_QUESTION = re.compile(r"(?i)\b(?:what|whatever|where|how|if|whether|why)\b[^.,;!?\n]*\Z")
_CLAUSE_END = re.compile(r"[.,;!\r\n\0]|\Z| (?:and|but|so|if|please|thanks)\b")
_STATE = re.compile(
    r"(?i).*(?:ed|ing|ly|[ai]ble|ive|ous|[ea]nt|al|ful|less|ic|[ao]ry|ete|text|case|where|thing|ten|ken|own)"
    r"|(?:un|in)?(?:correct|valid|safe|secure|set|clear|right|fine|good|okay|weak|strong|long|short|easy|hard|simple"
    r"|complex|blank|same|unique|random|private|lost|gone|stolen|stale|here|there|below|above|that|this|what|also|still"
    r"|mine|ready|toast|stuck|dead|done|over|down|back|sent|great|better|worse|weird|garbage|rubbish|default"
    r"|common|found|perfect|stupid|lengthy|void|accurate|gibberish)(?:e?r)?"
)

_OTHER_SCRIPTS = re.compile(r"(?:密码|密碼|密钥|パスワード|비밀번호|Пароль|пароль) ?[:=是は] ?([!#-&(-;=-\[\]-~]{4,}+)")

_HEADER = Locator(r"(?i)\bbearer |authorization[\"']?[:=] ?[\"']?|(?-i:Basic )| (?:-u|--user) ")
_AUTHORIZATION = re.compile(
    r"(?i)(?:authorization[\"']?[:=] ?[\"']?(?:(?P<scheme>bearer|basic|token|apikey|bot|negotiate) )?|bearer |basic )"
    r"(?P<value>[A-Za-z0-9._~+/|:-]{5,}(?<![.:])=*)"
    r"| (?:-u|--user) [\"']?[\w.@-]{1,64}:(?P<login>[^\s\"'`\\\0]++)"
)
_URL = Locator(r"://[^\s/:\x00]*:[^\s/\x00]+@")
_URL_PASSWORD = re.compile(rf"""://[^\s/:"'<>]{{0,128}}:((?:[^\s/"\\\0{UNSPACED}](?!'[,:)\]]))+)@(?=[\w\[$<{{])""")


def is_stand_in(value: str) -> bool:
    """Whether `value` only marks where a credential would go: `${API_KEY}`, `***`, `your-key-here`."""
    return bool(_STAND_IN.fullmatch(value))


def looks_random(value: str) -> bool:
    """Whether `value` switches between letters, digits and cases more than a name would."""
    pieces = re.findall("[A-Z]?[a-z]+|[A-Z]+|[0-9]+", value)
    digits = sum(piece.isdigit() for piece in pieces)
    return digits > 1 or (len(pieces) > 4 and len(value) < 3 * len(pieces)) or bool(re.search("[0-9]{3}", value))


def _is_code(value: str) -> bool:
    """Whether an unquoted value reads as a name, an attribute or a call."""
    return bool(_CODE.fullmatch(value)) and not (looks_random(value) and "(" not in value and "[" not in value)


def _is_password(value: str, text: str, name: re.Match[str], end: int) -> bool:
    """Whether an unquoted value is a password. Plain words are only where code would not have them."""
    sign = name["sign"]
    if not _is_code(value):
        return not (" " in sign.strip(" :=") or sign.strip().isalpha()) or not re.fullmatch(
            r"[A-Za-z/-]+[!?:]?|[\d-]+\w{0,8}-\w+", value
        )
    if not re.fullmatch(r"[@$!*&]*\w+", value):
        return False
    if sign == "=" and name["password"].isupper():
        return True
    if re.search("[0-9]", value):
        return not (" =" in sign and _NAMES_A_SECRET.search(value))
    if sign.endswith((" is ", " is: ", " was ")) and _OWNER.search(text, max(0, name.start() - 24), name.start()):
        asks = _QUESTION.search(text, max(0, name.start() - 48), name.start())
        return not asks and bool(_CLAUSE_END.match(text, end)) and not _STATE.fullmatch(value)
    alone = text[end : end + 1] in ("", "\n", "\r", "\0", ";" if sign == "=" else "")
    return (
        alone
        and sign in (": ", "=", ">", " ")
        and value.isalpha()
        and not re.search("Str|^str|(?i:pass|pwd|secret)", value)
    )


def _assigned(text: str, name: re.Match[str]) -> tuple[int, int] | None:
    """Where the credential after `name` is, if what follows it is one."""
    match = _VALUE.match(text, name.end(), name.end() + 2 * _MAX_VALUE + 4)
    if not match:
        return None
    password = name["password"]
    if match["quoted"]:
        value = match["quoted"]
        if len(value) < 4 or _STAND_IN.fullmatch(value) or value != value.strip() or value[0] in ",:":
            return None
        if password:
            return None if " " in value and _SENTENCE.match(value) else match.span("quoted")
        wordy = " " in value or not re.search("[0-9]|[A-Za-z]{16}|[a-z][A-Z].*[a-z][A-Z]|(?i:secret)", value)
        wordy = wordy and not (value.isalpha() and "token" not in name[0].lower())
        return None if wordy or len(value) < 8 else match.span("quoted")
    start, value = match.start("bare"), match["bare"]
    value = (re.split(r"[,}\]]", value)[0] if name["closed"] else value).rstrip(".,;:)]}")
    if password and name["sign"] == ": " and (leaf := _LEAF.match(text, start)) and not _SENTENCE.match(leaf[0]):
        harmless = _STAND_IN.fullmatch(leaf[0]) or len(leaf[0]) < 4 or (_is_code(value) and "(" in value)
        return None if harmless else leaf.span()
    end = start + len(value)
    if len(value) < 4 or _STAND_IN.fullmatch(value):
        return None
    if password:
        return (start, end) if _is_password(value, text, name, end) else None
    in_environment = name["sign"] == "=" and name[0].isupper() and value.replace("_", "").isalnum()
    real = in_environment or (not _is_code(value) and re.search("[0-9]|[a-z][A-Z]", value) and "(" not in value)
    return (start, end) if real and len(value) >= 8 and (len(value) > 15 or not value.isdigit()) else None


def _assignments(text: str, data: bytes) -> Iterator[Span]:
    floor = 0
    for start, _ in _NAME.spans(data):
        name = _ASSIGNMENT.match(text, start) if start >= floor else None
        if not name:
            continue
        before = text[max(0, start - 16) : start + name[0].upper().startswith("_KEY", 1)].lower()
        word = (name["password"] or "").lower()
        if word in ("pass", "senha") and before[-1:].isalpha() and text[start].islower():  # bypass, compass
            continue
        if word == "pwd" and not before.endswith(("_", ";")) and _FOLDER.match(text, name.end()):  # the shell's own
            continue
        if _HARMLESS_NAME.search(before) or (name["sign"] == ">" and not re.search(r"<\w*\Z", before)):
            continue
        if (
            word == "pass"
            and not before.endswith(("_", "-"))
            and not re.match(r"""["']?\S*?[0-9]\S*?[^\W\d]|["']?[^\W\d]\S*[0-9]""", text[name.end() : name.end() + 32])
        ):
            continue
        if found := _assigned(text, name):
            start, floor = found
            if floor - start > _MAX_VALUE and (whole := _VALUE.match(text, start)):  # it was judged by its beginning
                floor = whole.end()
            yield Span(start, floor, "credential", text[start:floor])


def _headers(text: str, data: bytes) -> Iterator[Span]:
    floor = 0
    for start, _ in _HEADER.spans(data):
        match = _AUTHORIZATION.match(text, start) if start >= floor else None
        if not match:
            continue
        group = "login" if match["login"] else "value"
        value, floor = match[group], match.end()
        if group == "login":
            real = len(value) > 3 and not value.isdigit() and not value.startswith("/")
        elif match["scheme"]:
            real = not re.fullmatch("[A-Za-z][a-z]{0,14}|[a-z_.]+[_.][a-z]+", value)
        elif match[0].startswith("Basic"):
            real = len(value) >= 12 and len(value) % 4 == 0 and looks_random(value) and "-" not in value
        else:
            real = len(value) >= 12 and looks_random(value)
        if real and not _STAND_IN.fullmatch(value):
            yield Span(*match.span(group), "credential", value)


def _url_passwords(text: str, data: bytes) -> Iterator[Span]:
    for start, end in _URL.spans(data):
        match = _URL_PASSWORD.match(text, start, end + 1)
        if match and not re.fullmatch(r"\$\{.*|\$[A-Z_]+|\{.*\}|<.*>|%s|%\(.*|\*+|[0-9]+[?#,].*", match[1]):
            yield Span(*match.span(1), "credential", match[1])


def _in_other_scripts(text: str, data: bytes) -> Iterator[Span]:
    for match in _OTHER_SCRIPTS.finditer(text):
        if not _STAND_IN.fullmatch(match[1]):
            yield Span(*match.span(1), "credential", match[1])


def outside_assignment(text: str, position: int) -> int:
    """`position`, or the start of an assignment whose value may reach it: a quoted one has spaces in it."""
    floor = max(0, position - 2 * _MAX_VALUE - 64, text.rfind("\n", 0, max(0, position - 2)))
    name = _NAME.first(as_bytes(text[floor:]))
    return min(position, floor + name[0]) if name else position


FINDERS = (
    Finder(_WORTH_READING, _assignments),
    Finder(_HEADER.pattern, _headers),
    Finder(r"\?\? ?[:=?] ?[!#->@-~][!-~]{2}[!#->@-~]", _in_other_scripts),
    Finder(_URL.pattern, _url_passwords),
)
