"""Values that stand where a file format, a command or a library keeps them, with no plain `name=value`.

Most values end at a space and are known by what stands before them, so a stream need only hold back its last word.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from sixrail.detect.passwords import WORD_VALUE, could_be_key, could_be_password, is_stand_in
from sixrail.detect.spans import Finder, Span
from sixrail.text.linear import Locator

_SIGN = r"""["']? ?[:=][ \t]?["']?"""
_PAIRED = rf"""(?:["']?,?\s{{1,24}}["']?|["'],["']|\n\x00\nvalue\n\x00\n)value{_SIGN}"""  # Kubernetes, ECS, .NET
_FLAGS = {  # programs, and the flag that takes their password
    "mysql|mysqldump|mysqladmin|mariadb|7za?|rar|unrar": "-p",
    "sshpass|useradd|usermod": "-p ?",
    "ssh-keygen": "-[NP] ",
    r"mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|helm registry|cf) login|cqlsh|influx": "-p ",
    "sqlcmd|bcp|osql|isql|zip|unzip|ipmitool|mosquitto_[ps]ub": "-P ?",
    "redis-cli|valkey-cli": "-a ",
    "ldap(?:search|add|modify|delete|whoami)": "-w ",
    "openssl": "(?:-k |-pass(?:in|out|word)? pass:)",
    "keytool|jarsigner": r"-\w*pass ",
    "smbclient|rpcclient": r"-U ?[\w./-]+%",
    "lftp": r"-u [\w.@-]+,",
    "curl": r"-u[\w.@-]+:",
    "htpasswd": r"-\w*b\w* \S+ \S+ ",
}
_SURE = (  # nothing but a credential stands here
    rf"pass(?:word|wd|phrase){_PAIRED}",
    r"(?:(?:with|encrypted|login) password|(?:user|role) \S+ password|(?:'|user \S+) identified (?:with \w+ )?by) '",
    r"""(?m:^ *(?:requirepass|masterauth|bindpw|rootpw) +["']?)|--requirepass |\bmachine \S+\s+login \S+\s+password """,
    r"""convertto-securestring (?:-string )?["']| : (?-i:PSK) "|\{s?sha\}""",
    *(rf"""\b(?:{programs})(?: [^\s|;&]+){{0,12}}? (?-i:{flag})["']?""" for programs, flag in _FLAGS.items()),
)
_LIKELY = (  # so does a name or a setting, now and then
    r"\b(?:net user \S+|rabbitmqctl (?:add_user|change_password) \S+|vault login|r[ow]community|server community) ",
    r"\b(?:enable|username \S+) (?:secret|password) \d |\buser \S+ on >|\bauth [\w.-]+:|(?m:(?:^|> )(?-i:AUTH) )",
    r"""create secret [^\n]{0,120}?--from-literal=[\w.-]+=["']?|user \S+ identified by "?|\bnet use \S+ /user:\S+ """,
    r""" (?:-u |--user(?:name)?[ =]|/u:)\S+(?: \S+){0,4}? (?:-p |-w |/p:)["']?| -a [\w.@-]+:|\bsnmp\w+ [^\n]*?-c """,
    r"(?m:^\[[\w.-]+\](?::\d+)? +\S+:)",  # Postfix
)
_POSSIBLE = (  # any word may follow, so the value must speak for itself
    rf"(?:secret|token|key){_PAIRED}",
    rf"""(?:(?-i:KEY|SALT|SEED|SIGNING|COOKIE|BEARER|_SK|_TOK|_TKN|SECRET_ID)"""
    rf"""|(?:\b|_)(?:pat|hmac|pepper)|_key|[_"]auth){_SIGN}""",
    r"""(?-i:_KEY|_SALT)["'], ?["']|authorization["'],? ?["'](?:token|basic) |\bsecret set \w+ (?:-b|--body) ["']?""",
    r"(?:session|sess(?:ion)?id|\bsid|[._]sid|[?&](?:key|code|sig|auth|[\w-]*signature))=",
    r"/(?:reset[_-]?password|password[_/-]?reset|magic[_-]?link)/",
)
_NOT_A_SECRET = re.compile(
    r"(?i)(?:pub|public|publishable|primary|foreign|cache|partition|sort|idempotency|object|s3|row|meta|issue|project"
    r"|gpg|host|random)_?\w{0,4}\W+\Z"
)
_CALL = Locator(
    r"(?i)(?:auth|credential|log[io]n|sign|connect|bind|mysqli|pdo|sequelize|wifi\.begin|hmac|fernet|ftp|bcrypt\.)"
    r"""\w* ?=?\({1,2}[^()\n]{0,120}["'][^\s"']*[0-9]"""
)
_ARGUMENT = re.compile(r"""(?:(,)|\() ?b?["']([^\s"'\\\0]{7,128}+)(?=["'] ?[,)])""")
EXTENT = r"(?:(?:echo|printf)(?: [^\s|]+){1,2} ?\||define\( ?')[^\n]{1,180}"
"""The text that a stream must see whole."""
# A line of .pgpass, the connection strings of Go and Oracle, WordPress's salts, and what is piped in.
_LOGIN = re.compile(
    r"(?m)(?:^|(?<=[\t→]))[\w.*-]{1,128}:(?:\d{4,5}|\*):[\w*-]{1,64}:[\w.@*-]{1,64}:(?!\d++\b)(\S{4,128}+)(?![^\r\n])"
    r"""|(?<![^\s"'`=(])[\w.-]{1,64}:([^\s"'`]{1,128}?)@(?:(?:tcp|unix)?\(|/\w)"""
    r"""|(?<![^\s"'`=(])\w{1,64}/([^\s"'@/]{4,128}+)@(?://)?[\w.-]{1,128}+:152\d"""
    r"""|(?:(?:sqlplus|expdp|impdp|sqlldr|rman target)(?: -\w+){0,3} |oracle:thin:)\w{1,64}/([^\s"'@]{4,128}+)"""
    r"|define\( ?'\w{1,32}_(?:KEY|SALT)', {1,16}'([^'\n]{24,128}+)'"
    r"""|(?:echo|printf)(?: -\w| ["']?%s["']?)? ["']?(?:\w{1,32}:)?([^\s"'$|\\]{4,128}+)["']? ?\|"""
    r"(?=[^\n|]{0,100}(?:-stdin|--with-token|sudo -k?S|chpasswd))"
)
_LOGIN_TRIGGER = (
    r":(?:\d{4,5}|\*):[\w*-]+:[\w.@*-]+:\S|@(?:tcp|unix)\(|\w@[(/]\w|sql(?:plus|ldr)|[ei][xm]pdp|rman t|:thin:|:152\d\b"
    r"|-stdin|--with-token|sudo -k?S|chpasswd|_(?:KEY|SALT)', "
)
_LOGIN_LINE = Locator(rf"[^\n]*(?:{_LOGIN_TRIGGER})[^\n]*")
# A longer PIN is an Indian postcode, and a pin in small letters that is nobody's belongs to a chip or a hinge.
_PIN = rf"(?:(?-i:PIN)|(?:my|your|his|her|card|atm|new)[ _]pin)(?: code| number)?(?: is |{_SIGN})[0-9]{{4}}"
_SHORT_CODE = Locator(rf"(?i)\b(?:{_PIN}|(?:cv[cv]2?(?: is |{_SIGN})|cvv2? )[0-9]{{3,4}})\b")
_DIGITS = re.compile(r"[0-9]+\Z")


def _credentials(cue: Locator, accepts: Callable[[str], bool], text: str, data: bytes) -> Iterator[Span]:
    for start, end in cue.spans(data):
        if match := WORD_VALUE.match(text, end):
            value = match[0] if text[end - 1] in "\"'" else re.split(r"&[\w-]+=", match[0])[0].rstrip(".:)]}")
            if accepts(value) and not _NOT_A_SECRET.search(text, max(0, start - 12), end):
                yield Span(end, end + len(value), "credential", value)


def _is_any_secret(value: str) -> bool:
    return len(value) > 3 and value[0] != "-" and not is_stand_in(value)


def _logins(text: str, data: bytes) -> Iterator[Span]:
    for start, end in _LOGIN_LINE.spans(data):
        for login in _LOGIN.finditer(text, start, end):
            if "\0" not in (value := login[login.lastindex or 0]) and _is_any_secret(value):
                yield Span(*login.span(login.lastindex or 0), "credential", value)


def _arguments(text: str, data: bytes) -> Iterator[Span]:
    """The strings that a call to log in, connect or sign is given. The first is more often a name."""
    for start, end in _CALL.spans(data):
        for argument in _ARGUMENT.finditer(text, start, end + 132):
            if argument.start() < end and (could_be_password if argument[1] else could_be_key)(argument[2]):
                yield Span(*argument.span(2), "credential", argument[2])


def _short_codes(text: str, data: bytes) -> Iterator[Span]:
    for start, end in _SHORT_CODE.spans(data):
        if (code := _DIGITS.search(text, start, end)) and not re.match(r"[.,:/-][0-9]", text[end : end + 2]):
            yield Span(*code.span(), "card" if text[start : start + 2].lower() == "cv" else "credential", code[0])


def finders() -> Iterator[Finder]:
    digit = r"[^\s(]*[0-9]"
    for cues, sign, accepts in (
        (_SURE, "", _is_any_secret),
        (_LIKELY, digit, could_be_password),
        (_POSSIBLE, digit, could_be_key),
    ):
        cue = Locator(f"(?i:{'|'.join(cues)})")
        yield Finder(cue.pattern + sign, partial(_credentials, cue, accepts))
    yield Finder(_LOGIN_TRIGGER, _logins)
    yield Finder(_CALL.pattern, _arguments)
    yield Finder(_SHORT_CODE.pattern, _short_codes)
