"""Fresh, seeded text of the kinds that agents read, and text built to slow a scanner down."""

import base64
import json
import string
import uuid
from collections.abc import Callable
from random import Random

from stdnum import iban, luhn

_WORDS = """the the the of of and and to to a a in that is was for it with as on be at by this had not are but from or
have they which one you were all we when there can been has more if will would about their after first new report team
customer project meeting delivery budget quarter review schedule office weather travel question result change support
important available following different because however between through before during should people number message
agreed planned arrived explained delayed improved opened finished considered quickly carefully already"""
_PROSE = _WORDS.split()
_NOUNS = ("order", "invoice", "account", "item", "request", "session", "record", "result", "config", "token", "user")
_NAMES = ("ana", "ben", "chen", "dara", "emil", "farah", "goran", "hana", "ivo", "julia", "kofi", "lena")
_CJK = (
    "我们今天下午讨论了项目的进度",
    "客户希望下周收到完整的报告",
    "请在会议之前确认预算",
    "明日の会議は午後に変更されました",
    "資料を確認してください",
    "배송 일정은 다음 주에 확정됩니다",
)


def _digits(rng: Random, count: int) -> str:
    return "".join(rng.choices(string.digits, k=count))


def email(rng: Random) -> str:
    return f"{rng.choice(_NAMES)}.{rng.choice(_NAMES)}{rng.randrange(1000)}@{rng.choice(_NOUNS)}.example.com"


def phone(rng: Random) -> str:
    return rng.choice(("+1 415 555 ", "(212) 555-", "+44 20 7946 ", "617-555-")) + _digits(rng, 4)


def card(rng: Random) -> str:
    number = "4" + _digits(rng, 14)
    number += luhn.calc_check_digit(number)
    return rng.choice(("", " ", "-")).join(number[i : i + 4] for i in range(0, 16, 4))


def bank_account(rng: Random) -> str:
    account = _digits(rng, 18)
    return f"DE{iban.calc_check_digits('DE00' + account)}{account}"


def ssn(rng: Random) -> str:
    return f"{rng.randrange(100, 600)}-{rng.randrange(10, 99)}-{rng.randrange(1000, 9999)}"


def ip(rng: Random) -> str:
    return ".".join(str(rng.randrange(20, 99)) for _ in range(4))


def credential(rng: Random) -> str:
    return "ghp_" + "".join(rng.choices(string.ascii_letters + string.digits, k=36))


def value(rng: Random) -> str:
    """One value of any built-in kind."""
    return rng.choice((email, email, phone, phone, card, bank_account, ssn, ip, credential))(rng)


def _words(rng: Random, low: int, high: int) -> str:
    return " ".join(rng.choices(_PROSE, k=rng.randint(low, high)))


def _timestamp(rng: Random) -> str:
    day = f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    return f"{day}T{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}.{_digits(rng, 3)}Z"


def _prose(rng: Random, planted: str) -> str:
    figure = rng.choice(("", "", "", f" in {rng.randint(1990, 2030)}", f" for ${rng.randint(2, 900)}.50"))
    sentence = f"{_words(rng, 4, 9).capitalize()}{figure}, {planted} {_words(rng, 4, 9)}.".replace("  ", " ")
    return sentence + rng.choice((" ", " ", " ", "\n\n"))


def _json(rng: Random, planted: str) -> str:
    record = {
        "id": str(uuid.UUID(int=rng.getrandbits(128))),
        "created_at": _timestamp(rng),
        "type": rng.choice(_NOUNS),
        "amount": rng.randrange(100_000) / 100,
        "active": rng.random() < 0.5,
        "note": f"{_words(rng, 3, 8)}\n{planted or _words(rng, 1, 3)}",
    }
    return json.dumps(record) + "\n"


def _logs(rng: Random, planted: str) -> str:
    level, noun = rng.choice(("INFO", "INFO", "WARN", "ERROR")), rng.choice(_NOUNS)
    return (
        f"{_timestamp(rng)} {level} 10.0.{rng.randrange(256)}.{rng.randrange(256)} GET /api/v2/{noun}s/"
        f"{rng.randrange(99999)} status=200 took={rng.randrange(900)}ms trace={rng.getrandbits(64):016x} {planted}\n"
    )


def _code(rng: Random, planted: str) -> str:
    first, second = rng.sample(_NOUNS, 2)
    return (
        f"@functools.cache\ndef load_{first}({second}: str, *, limit: int = {rng.randrange(500)}) -> list[str]:\n"
        f'    """{_words(rng, 4, 9).capitalize()}. {planted}"""\n'
        f'    {first} = client.fetch_{second}(os.environ["BASE_URL"], {second}={second})\n'
        f"    return [row.name for row in {first}.rows[:limit] if row.size % 2 == 0]\n\n\n"
    )


def _cjk(rng: Random, planted: str) -> str:
    return f"{rng.choice(_CJK)}，{rng.choice(_CJK)}{planted}{rng.choice(_CJK)}（{rng.randrange(99)}）。"


def _dense(rng: Random, planted: str) -> str:
    return f"{rng.choice(_NAMES).title()}, {email(rng)}, {phone(rng)}, {planted or value(rng)}\n"


_WRITERS: dict[str, Callable[[Random, str], str]] = {
    "prose": _prose,
    "json": _json,
    "logs": _logs,
    "code": _code,
    "cjk": _cjk,
    "dense": _dense,
}
KINDS = tuple(_WRITERS)


def text(kind: str, size: int, seed: int = 0, *, values_per_kb: float = 0.75) -> str:
    """`size` characters of one of `KINDS`, with about three values in 4 KB. Dense text is little but values."""
    rng = Random(f"{kind} {size} {seed}")
    pieces: list[str] = []
    length, owed = 0, rng.random()
    while length < size:
        pieces.append(_WRITERS[kind](rng, value(rng) if owed >= 1 else ""))
        owed = owed - (owed >= 1) + len(pieces[-1]) * values_per_kb / 1024
        length += len(pieces[-1])
    return "".join(pieces)[:size]


_REPEATED = {
    "dotted name": "a.",
    "at signs": "a@",
    "spelled at": "a [at] b [dot] ",
    "digits": "1",
    "spaced digits": "4 ",
    "spaced dashes": "- ",
    "digit groups": "4111 ",
    "cued numbers": "call 12 34 5 ",
    "plus signs": "+1 ",
    "colons": "abcd:",
    "bank prefixes": "DE00 ",
    "percent": "%25",
    "entities": "&amp;",
    "backslashes": "\\",
    "open tags": "<span a",
    "invisibles": "a\u200b",
    "lookalikes": "а",
    "key headers": "-----BEGIN PRIVATE KEY-----",
    "assignments": "password=",
    "key prefixes": "sk-",
    "token heads": "eyJhbGciOi-",
    "url users": "://a:",
    "base64 text": "YWJj",
    "hex text": "61",
    "blank rows": "phone,ssn\n" + ",\n" * 2000,
    "open elements": 'phones: [1234567] <a b="\n\n',
}
HOSTILE = (*_REPEATED, "base64 noise")


def hostile(kind: str, size: int, seed: int = 0) -> str:
    """About `size` characters of one of `HOSTILE`, then an address that a scanner must still find."""
    rng = Random(seed)
    if kind in _REPEATED:
        body = _REPEATED[kind] * (size // len(_REPEATED[kind]))
    else:
        body = base64.b64encode(rng.randbytes(size * 3 // 4)).decode()
    return f"{body}@\n{email(rng)}"
