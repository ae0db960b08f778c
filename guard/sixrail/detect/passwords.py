"""Credentials that are known by where they stand: after `password=`, in a header, in a URL."""

import re
from collections.abc import Iterator

from sixrail.detect.disguises import UNSPACED
from sixrail.detect.labels import Cue, Label, label_words, listed, read_label
from sixrail.detect.spans import Finder, Span
from sixrail.text.linear import Locator

KINDS = ("password", "key")
"""The kinds of label that name a credential."""

_ASSIGNMENT = re.compile(
    r"""(?i)(?-i:S)?(?P<closed>["']?)\]?(?P<sign>: ?(?:str|string|&str) ?= ?"""
    r"""| {0,8}(?::=|=>|::(?= )|[:=](?![:=]))[ \t]{0,8}|>"""
    r"|(?: for(?: [\w.@-]{1,24}){1,3}?)? (?:is|was):? | (?P<link>\w{1,8}): | to | )"
)
# Where a name or a setting may stand as well: after a longer name, as a default or an argument, or in a sentence.
_NEARBY = re.compile(
    r"""(?i)(?P<suffix>(?:[_-]?[0-9]|[_-][a-z0-9]{1,12}){1,2})["']? ?[:=] ?["']?|:-|:\r?\n {0,12}["']?"""
    r"""|(?P<code>(?:(?!\), ?\()[\s"'()\[\]{},.:=|?<>/]"""
    r"""|(?:value|default|string|(?<=/)key|or|else|send_?keys|body)\b){1,32}(?<=["'>]))"""
    rf"""(?=\w)|(?P<words>(?: ?[{UNSPACED}]{{1,12}}+|[^\W\d]{{0,3}}"""
    r"""(?: (?!&&|\|\|)[^\s:=,.!?\0"']{1,24}+){0,5}?(?=:? [^\s0-9]*+[0-9]))?:?[ \t]?)["'`]?"""
)
WORD_VALUE = re.compile(rf"""[^\s"'`\\<>,;\0{UNSPACED}]{{4,256}}+""")
_TERM = re.compile(
    r"(?i)(?:sha|md|base|utf|argon|pbkdf|aes|rsa|oauth|pkcs|rfc|cve|x|[hr]s|v)[-#]?\d.*|[\d.:-]+(?:[a-z -]*|T.*)"
    r"|[-/~.].*|(?-i:[0-9A-F]{40})|[a-z_]\w*(?:\.[a-z_]\w*)*\.\w+[a-z]|[^@]+@[\w-]+\.[a-z.]+"
    r"|.*(?:[(\[{=]|://|::).*[^=]=*|.*\.[a-z]{2,4}|[a-z]+[0-9]{0,2}(?:[_./-][a-z]+[0-9]{0,2})+"
)
_ENDS_AS_CODE = re.compile(r"\.\w|\)[:\n]|\((?![\"'])|: str[,)]")  # a quick way past most names in code
_MAX_VALUE, _LONGEST_LEAD = 256, 80
_VALUE = re.compile(
    rf"""[bruN]?(?P<quote>["'`])(?P<quoted>(?:(?!(?P=quote))(?!"[,:}}\]])[^\\\n\0]|\\.){{1,{_MAX_VALUE}}}+)(?P=quote)"""
    rf"""|["']?(?P<bare>(?:[^\s"'`\\<&;,\0{UNSPACED}]|[&;,](?![\w-]{{1,32}}=)|<(?![/a-z]{{1,12}}[ />]))++)"""
)
_LEAF = re.compile(rf"[^\n\0\"']{{1,{_MAX_VALUE}}}+(?=\n\0\n)")
_UP_TO_SEMICOLON = re.compile(r"""[^\s;"'=\0]{1,32}(?: [^\s;"'=\0]{1,32}){1,3}(?=;)""")  # in a connection string
_PHRASE = re.compile(r"[a-z]{2,12}(?: [a-z]{2,12}){3,23}(?![^\r\n])")
_STAND_IN = re.compile(
    r"""(?ix) \$[{(].* | \$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|[0-9]|env:\w+) | \{.*\}? | %[s(].* | %\w+% | <.*
    | \[[a-z _]*\]? | (.)\1* | .*(?:\*{3}|\.{3}|…|x{6}).*
    | (?:your|my|the|enter|insert|some|example|dummy|placeholder|fake|test)[ _-].*(?:key|token|secret|password|here)
    | https?://[^?@]* | (?:\.{0,2}/|~/)[a-z._/-]* | (?-i:[A-Z]+(?:_[A-Z]+)+)
    | none|null|nil|true|false|undefined|redacted|hidden|masked|required|optional|missing|invalid|incorrect|wrong|empty
    | expired|changed|reset|unknown|string|bytes|text|varchar.*|bool|boolean|number|object
    |password|passwd|secret|token|n/a"""
)
_CODE = re.compile(
    r"[!&*@$(+]*[A-Za-z_][\w$]*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*(?:[(\[<](?:[A-Za-z_.,)\]].*|[0-9:-]*\]?)?)?"
)
_VERBS = ("PASS: ", "Pass ", "pass :")  # a test's verdict, an order, and the verb before a role of reStructuredText
_FOLDER = re.compile(r"~?/|[A-Z]:[/\\]|.?`|'?pwd")
_PATTERN = re.compile(r"\[[^]]*(?:a-z|A-Z|0-9)|\\[wsdS][+*]|\(\?[:P]|^ ?\+ ?[\w.]+(?:\(| ?\+)")
_NAMES_A_SECRET = re.compile(r"(?i)pass|pw|secret|token|key|hash|cred|value|input")
_SENTENCE = re.compile(
    r"(?i)(?:must|should|can|cannot|is|not|the|an?|this|that|your|enter|please|too|at|use|see|no) "
    r"|(?:return|raise|yield|await|if|for) |.*\bpasswords?\b"
)
_LINE_END = re.compile(r"\.? *+(?:[\r\n\0]|\Z)| +[#(/]")
_IN_CODE = re.compile(r"[,)]| \}")
_AMONG_SETTINGS = re.compile(r"(?:\w=[^\s=(),]*[;& ]|[\r\n]|\A)[\w.]*\Z")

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

_HEADER = Locator(r"(?i)\bbearer |authorization[\"']?[:=] ?[\"']?|(?-i:Basic )| (?:-u|--(?:proxy-)?user) ")
_AUTHORIZATION = re.compile(
    r"(?i)(?:authorization[\"']?[:=] ?[\"']?(?:(?P<scheme>bearer|basic|token|apikey|bot|negotiate) )?|bearer |basic )"
    r"(?P<value>[A-Za-z0-9._~+/|:-]{5,}(?<![.:])=*)"
    r"| (?:-u|--(?:proxy-)?user) [\"']?[\w.@-]{1,64}:(?P<login>[^\s\"'`\\\0]++)"
)
_URL = Locator(r"://(?:[^\s/:\x00]*:[^\s\x00]+|[\w-]{20,})@")
_PASSWORD_PART = rf"""(?:[^\s/"\\\0{UNSPACED}](?!'[,:)\]]))"""
_URL_PASSWORD = re.compile(  # people leave a slash in it unescaped; digits before one are a port
    rf"""://[^\s/:"'<>\[]{{0,128}}:({_PASSWORD_PART}{{1,256}}"""
    rf"""|(?!(?:\d{{3,5}}|[28]\d|port)/|[${{%<])(?:(?!@|://){_PASSWORD_PART}|/){{1,64}}+)@(?=[\w\[$<{{])"""
)
_NO_URL_PASSWORD = re.compile(
    r"\$\{.*|\$[A-Z_]+|\{.*\}|<.*>|\[.*\]|%s|%\(.*|\*+|x+|[0-9]+[?#,].*"
    r"|(?i:(?:(?:my|your|the|api|access|db|user)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|key)[_-]?){1,3})"
)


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
    is_plain = "(" not in value and "[" not in value and not ("." in value and _NAMES_A_SECRET.search(value))
    return bool(_CODE.fullmatch(value)) and not (is_plain and looks_random(value))


def could_be_password(value: str) -> bool:
    """Whether `value` mixes letters and digits, and is no term, path or piece of code."""
    is_mixed = re.search("[0-9]", value) and re.search("[A-Za-z]", value)
    return bool(is_mixed) and len(value) >= 7 and not _TERM.fullmatch(value) and not is_stand_in(value)


def could_be_key(value: str) -> bool:
    return len(value) >= 12 and could_be_password(value) and looks_random(value)


def is_listed_secret(value: str, label: Label, *, is_sure: bool) -> bool:
    """Whether a cell or an item under this label is a credential. Under a password's own label words are one."""
    if "\0" in value or "\n" in value:
        return False
    if label.kind == "key" or not (is_sure and label.is_sure):
        return " " not in value and (could_be_key if label.kind == "key" else could_be_password)(value)
    is_code = _is_code(value.partition(" ")[0].rstrip(")")) and re.search(r"[(\[]|\)\Z|self\.", value)
    return len(value) > 3 and not (is_stand_in(value) or is_code or _SENTENCE.match(value) or value.count(" ") > 23)


def _is_variable(value: str) -> bool:
    """Whether each word is one that programmers name a password or its type with: `new_password2`, `SecretStr`."""
    return listed("variables", "filler", "people").issuperset(label_words(value))


def _is_password(value: str, text: str, cue: Cue, sign: str, end: int) -> bool:
    """Whether an unquoted value is a password. Plain words are only where code would not have them."""
    is_sentence = sign.strip(" :").replace(" ", "").isalpha()
    if not _is_code(value):
        return not is_sentence or not re.fullmatch(r"[A-Za-z/-]+[!?:]?|[\d-]+\w{0,8}-\w+|\S+@\S+\.[a-z]+", value)
    if not re.fullmatch(r"[@$!*&]*\w+", value):
        return False
    in_code, before = _IN_CODE.match(text, end), text[max(0, cue.start - 48) : cue.start]
    if sign == "=" and not in_code and (text[cue.start].isupper() or _AMONG_SETTINGS.search(before)):
        return True
    if re.search("[0-9]", value):
        return not (_NAMES_A_SECRET.search(value) and (in_code or " =" in sign))
    if is_sentence:
        is_told = ":" in sign or (sign != " to " and _OWNER.search(before) and not _QUESTION.search(before))
        return bool(is_told and _CLAUSE_END.match(text, end)) and not _STATE.fullmatch(value)
    is_setting = sign in (": ", "=", ">", " ") or (sign == " = " and before[-1:] in "\r\n")
    return is_setting and bool(_LINE_END.match(text, end)) and not _is_variable(value)


def _assigned(text: str, cue: Cue) -> tuple[int, int] | None:
    """Where the credential is, if one is assigned to this name."""
    name = _ASSIGNMENT.match(text, cue.end)
    if not name or not (match := _VALUE.match(text, name.end(), name.end() + 2 * _MAX_VALUE + 4)):
        return None
    sign = ": " if name["sign"].startswith((":\t", ":  ")) else name["sign"]
    is_password, before = cue.label.kind == "password", text[max(0, cue.start - 24) : cue.start]
    if (sign == " " and not before.endswith("--")) or (sign == ">" and not re.search(r"(?<![:/])<\w*\Z", before)):
        return None
    if sign == ":" and re.search(r"\$\{\w*\Z", before):  # a shell's `${NAME:?message}`
        return None
    if name["link"] and not listed("link").issuperset(label_words(name["link"])):
        return None
    if value := match["quoted"]:
        if len(value) < 4 or is_stand_in(value) or value != value.strip() or value[0] in ",:" or _PATTERN.search(value):
            return None
        if is_password:
            is_label = read_label(value).kind == "password"  # as in a form's translations
            is_caption = _SENTENCE.match(value) if " " in value else value.isalpha() and value.istitle() and is_label
            return None if is_caption else match.span("quoted")
        wordy = " " in value or not re.search("[0-9]|[A-Za-z]{16}|[a-z][A-Z].*[a-z][A-Z]|(?i:secret)", value)
        wordy = wordy and not (value.isalpha() and "token" not in cue.label.phrase)
        is_name = "_" in value and value.islower() and not re.search("[0-9]", value) and _is_variable(value)
        return None if wordy or is_name or len(value) < 8 else match.span("quoted")
    start, value = match.start("bare"), match["bare"]
    if sign == "=" and ";" in before and (setting := _UP_TO_SEMICOLON.match(text, start)):
        return setting.span() if is_password and not is_stand_in(setting[0]) else None
    if "phrase" in cue.label.phrase and sign == ": " and (words := _PHRASE.match(text, start)):
        return None if _SENTENCE.match(words[0]) else words.span()
    value = (re.split(r"[,}\]]", value)[0] if name["closed"] else value).rstrip(".,;:)]}")
    if is_password and sign == ": " and (leaf := _LEAF.match(text, start)) and not _SENTENCE.match(leaf[0]):
        harmless = is_stand_in(leaf[0]) or len(leaf[0]) < 4 or (_is_code(value) and "(" in value)
        return None if harmless else leaf.span()
    if sign == "=" and value.startswith("{") and could_be_key(value[1:]):  # as ODBC quotes it
        start, value = start + 1, value[1:]
    end = start + len(value)
    if len(value) < 4 or is_stand_in(value) or _PATTERN.search(value):
        return None
    if is_password:
        return (start, end) if _is_password(value, text, cue, sign, end) else None
    in_environment = sign == "=" and text[cue.start : cue.end].isupper() and value.replace("_", "").isalnum()
    is_code = _is_code(value) or "(" in value or (_TERM.fullmatch(value.lower()) and not looks_random(value))
    real = in_environment or (not is_code and re.search("[0-9]|[a-z][A-Z]", value))
    return (start, end) if real and len(value) >= 8 and (len(value) > 15 or not value.isdigit()) else None


def _nearby(text: str, cue: Cue) -> tuple[int, int] | None:
    """Where a value is that speaks for itself, if one stands near this name."""
    lead = _NEARBY.match(text, cue.end, cue.end + _LONGEST_LEAD)
    if not lead or not (match := WORD_VALUE.match(text, lead.end())) or not lead[0]:
        return None
    if lead["suffix"] and listed("measures", "other").intersection(label_words(lead["suffix"])):
        return None
    value = match[0] if lead[0][-1] in "\"'" else match[0].rstrip(".:)]}?")
    words = label_words((lead["words"] or "").partition(" ")[2])
    is_loose = bool(words) and words[-1] not in listed("link", "filler") and ":" not in lead[0]
    is_loose |= "," in (lead["code"] or "") and ")" not in text[match.end() : match.end() + 3]  # or the next of a list
    if is_loose and not (len(words) < 2 and looks_random(value) and value not in (value.lower(), value.upper())):
        return None
    is_secret = could_be_key(value) if cue.label.kind == "key" else could_be_password(value)
    is_name = (lead["code"] or _IN_CODE.match(text, match.end())) and _is_variable(value)
    return (lead.end(), lead.end() + len(value)) if is_secret and not is_name else None


def after_cues(text: str, cues: list[Cue]) -> Iterator[Span]:
    floor = 0
    for cue in cues:
        if cue.label.kind not in KINDS or cue.start < floor or _ENDS_AS_CODE.match(text, cue.end):
            continue
        if not (found := _assigned(text, cue) or _nearby(text, cue)):
            continue
        start, end = found
        before, value = text[max(0, cue.start - 24) : cue.start], text[start:end]
        if read_label(before + text[cue.start : cue.end]).kind == "other":  # such as `page_token`
            continue
        if cue.label.phrase == "pwd" and not before.endswith(("_", ";")) and _FOLDER.match(value):  # the shell's own
            continue
        is_part_of_name = before.endswith(("_", "-")) or before[-1:].isupper()
        if cue.label.is_sure or is_part_of_name or (could_be_password(value) and text[cue.start : start] not in _VERBS):
            floor = whole.end() if end - start > _MAX_VALUE and (whole := _VALUE.match(text, start)) else end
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
        if (match := _URL_PASSWORD.match(text, start, end + 1)) and not _NO_URL_PASSWORD.fullmatch(match[1]):
            yield Span(*match.span(1), "credential", match[1])
        elif ":" not in (user := text[start + 3 : end - 1]) and could_be_key(user):  # a token in place of a name
            yield Span(start + 3, end - 1, "credential", user)


FINDERS = (Finder(_HEADER.pattern, _headers), Finder(_URL.pattern, _url_passwords))
