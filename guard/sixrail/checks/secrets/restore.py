"""Put real values into a tool's arguments, each encoded for its place."""

import re
from urllib.parse import quote, unquote

import orjson

from sixrail.checks.secrets.vault import IN_URL, Mention, Vault

FILE_BODY = re.compile(r"(?i)(?:^|_)(?:code|script|contents?|text|str|string|data|body|old|new|find|replace|patch)$")

_URL_SO_FAR = re.compile(r"(?:://[^\s\"'`]*|[?&][\w.\[\]-]{1,60}=)\Z")
_URL_SAFE = re.compile(r"[A-Za-z0-9_.~@-]*")
_JSON_ESCAPE = re.compile(r"\\u([0-9A-Ca-c][0-9A-Fa-f]{3})")
_REACH = 2000  # characters of a URL before a value


def needs_url_encoding(text: str, start: int, spelling: str) -> bool:
    """Whether a value that stands here is part of a URL, and holds signs that mean something there."""
    if not start or text[start - 1] in " \n\t\"'" or _URL_SAFE.fullmatch(spelling):
        return False
    earliest = max(0, start - _REACH)
    word = max(earliest, text.rfind(" ", earliest, start), text.rfind("\n", earliest, start))
    return text.find("://", word, start) + text.find("=", word, start) > -2 and bool(
        _URL_SO_FAR.search(text, word, start)
    )


def restore_argument(vault: Vault, key: str, text: str) -> str:
    """A value that goes back where it was read keeps every byte, and so does one that an editor is to match."""

    def write(mention: Mention) -> str | None:
        if (value := mention.value) is None:
            return None
        spelling = value.spelling
        if mention.end - mention.start == len(text):
            if FILE_BODY.search(key):
                return spelling
            spelling = unquote(spelling) if value.place == IN_URL else spelling
            return spelling if value.kind == "credential" else _JSON_ESCAPE.sub(lambda m: chr(int(m[1], 16)), spelling)
        if value.place != IN_URL and value.kind != "ip" and needs_url_encoding(text, mention.start, spelling):
            return quote(spelling, safe="", errors="surrogatepass")
        if text.lstrip().startswith(("{", "[")) and not _is_json(f'"{spelling}"') and _is_json(text):
            return orjson.dumps(spelling).decode()[1:-1]
        return spelling

    return vault.replace(text, write)


def _is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except ValueError:
        return False
    return True
