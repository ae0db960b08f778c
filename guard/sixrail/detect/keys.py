"""Credentials known by their own format: vendors' keys, JSON Web Tokens, private keys and password hashes."""

import re
from collections.abc import Iterator

from sixrail.detect.passwords import looks_random
from sixrail.detect.spans import Evident, Finder, Span
from sixrail.text.linear import Locator

_ALNUM, _URL_SAFE, _HEX = "[A-Za-z0-9]", "[A-Za-z0-9_-]", "[0-9a-f]"
_FORMATS = {  # a prefix, and what follows it
    "sk-": f"{_URL_SAFE}{{12,}}+",  # OpenAI, Anthropic, DeepSeek, OpenRouter
    "[sr]k_(?:live|test|prod)_|whsec_": f"{_ALNUM}{{10,}}+",  # Stripe
    "sk_|gsk_|hf_|r8_|npm_|xai-|pplx-|fw_|sbp_|lin_api_|ntn_|secret_|dckr_pat_": f"{_ALNUM}{{24,}}+",
    "gh[pousr]_": f"{_ALNUM}{{20,}}+",  # GitHub
    "github_pat_|lsv2_(?:pt|sk)_|pcsk_|sb_secret_|glsa_|figd_|rubygems_|sntry[su]_": f"{_URL_SAFE}{{22,}}+",
    "gl(?:pat|ptt|rt|dt|cbt)-|tvly-|nvapi-|PMAK-|NRAK-|xkeysib-|GOCSPX-|sq0(?:atp|csp)-": f"{_URL_SAFE}{{20,}}+",
    "AKIA|ASIA|ABIA|ACCA": "[A-Z0-9]{16}(?![A-Za-z0-9])",  # AWS
    "AIza": f"{_URL_SAFE}{{30,}}+",  # Google
    r"ya29\.|hv[sbr]\.|dp\.(?:pt|st)\.|pypi-AgE|ATATT3|1//0": rf"{_URL_SAFE}{{24,}}+(?:[.=]{_URL_SAFE}{{8,}}+)*+",
    "xox[abeoprs]-|xapp-": "[A-Za-z0-9-]{10,}+",  # Slack
    r"SG\.": rf"{_URL_SAFE}{{16,32}}+\.{_URL_SAFE}{{16,}}+",  # SendGrid
    "shp(?:at|ca|pa|ss)_|do[opr]_v1_|dapi": f"{_HEX}{{32,}}+",  # Shopify, DigitalOcean, Databricks
    "SK|key-": f"{_HEX}{{32}}(?![A-Za-z0-9])",  # Twilio, Mailgun
    "AGE-SECRET-KEY-1": "[A-Z0-9]{50,}+",
    "eyJ": rf"{_URL_SAFE}{{7,2000}}+(?:\.{_URL_SAFE}*+(?=\.{_URL_SAFE})){{0,3}}\.{_URL_SAFE}{{8,}}+",
}
_PREFIX = Locator(
    rf"(?:\b|_)(?:{'|'.join(_FORMATS)}){_URL_SAFE}{{7}}|[0-9]{{8,10}}:AA|hooks\.slack\.com/|discord(?:app)?\.com/api/web"
)
_KEY = re.compile(
    "_?(" + "|".join(f"(?:{prefix})(?:{body})" for prefix, body in _FORMATS.items()) + rf"|\d+:AA{_URL_SAFE}{{30,}}+)"
    rf"|(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/([A-Za-z0-9/_-]{{24,}}+)"
)
_WORDS_ONLY = re.compile(r"(?:[a-z]{1,15}[_-])+(?:[a-z]{1,15}|[0-9]{1,4})|[a-z_-]{2,12}[_-](?:x+|X+)")

_HASH_SCHEME = r"(?:\$(?:2[aby]|[156y]|apr1|argon2i?d?|scrypt)|pbkdf2_sha256)\$"  # as in /etc/shadow
_PASSWORD_HASH = Locator(rf"{_HASH_SCHEME}(?:[A-Za-z0-9./+=,]{{1,64}}\$){{1,4}}[A-Za-z0-9./+]{{22,}}")

HEADER_EXTENT = "-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
_HEADER = re.compile(HEADER_EXTENT)
_FOOTER = re.compile("-----END [A-Z0-9 ]{0,40}-----")
_MAX_BLOCK = 16_384
_BLOCK = re.compile(rf"(?:[^\0-]|-(?!----)){{0,{_MAX_BLOCK}}}+")
_KEY_LINE = re.compile("[A-Za-z0-9+/]{16,}+=*|[A-Za-z0-9+/]++=+")
_CUT_OFF_BODY = re.compile(
    r"(?:\s*+(?:Proc-Type|DEK-Info|Version|Comment): [^\n\"']*+)*+(?:\s*+[A-Za-z0-9+/=]{16,}+)++"
    r"(?:\r?\n[A-Za-z0-9+/=]++(?![^\r\n\"']))?"
)


def _vendor_keys(text: str, data: bytes) -> Iterator[Span]:
    position = 0
    while prefix := _PREFIX.first(data, position):
        match = _KEY.match(text, prefix[0])
        position = match.end() if match else prefix[0] + 3
        if match:
            group = match.lastindex or 0
            if not _WORDS_ONLY.fullmatch(match[group]):
                yield Evident(*match.span(group), "credential", match[group])


def _block(text: str, header: re.Match[str]) -> tuple[int, re.Match[str] | None]:
    """Where the body after `header` ends, and the footer there."""
    body = _BLOCK.match(text, header.end())
    end = body.end() if body else header.end()
    return end, _FOOTER.match(text, end)


def _private_keys(text: str, data: bytes) -> Iterator[Span]:
    for header in _HEADER.finditer(text):
        end, footer = _block(text, header)
        body = text[header.end() : end]
        if footer and ('"' in body or "'" in body):  # a string for each line, whose quotes must stay
            for line in _KEY_LINE.finditer(text, header.end(), end):
                yield Span(*line.span(), "credential", line[0])
        elif footer and re.search("[A-Za-z0-9+/]{4}", body):
            yield Span(header.start(), footer.end(), "credential", "".join(body.split()))
        elif cut_off := _CUT_OFF_BODY.match(text, header.end(), end):
            yield Span(header.start(), cut_off.end(), "credential", "".join(cut_off[0].split()))


def outside_private_key(text: str, position: int) -> int:
    """`position`, or the start of the private key that it is in, or that may yet grow to hold it."""
    start = text.rfind("-----BEGIN ", 0, position + len("-----BEGIN"))
    header = _HEADER.match(text, start) if start >= 0 else None
    if not header:
        return position
    end, footer = _block(text, header)
    return start if position < (footer.end() if footer else end + len("-----END -----") + 40) else position


def _password_hashes(text: str, data: bytes) -> Iterator[Span]:
    for start, end in _PASSWORD_HASH.spans(data):
        digest = text[start:end].rpartition("$")[2]
        if looks_random(digest) and digest != digest.lower():  # or it is a shell's `$1$dir$name/some/path`
            yield Span(start, end, "credential", text[start:end])


FINDERS = (
    Finder(_PREFIX.pattern, _vendor_keys),
    Finder("PRIVATE KEY", _private_keys),
    Finder(_HASH_SCHEME, _password_hashes),
)
