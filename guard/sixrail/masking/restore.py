"""Put real values into a tool's arguments, each encoded for its place."""

import re
from urllib.parse import quote, unquote

import orjson

from sixrail.masking.vault import AS_IS, IN_JSON, IN_URL, Mention, Vault
from sixrail.text.tags import PLACEHOLDER

FILE_BODY = re.compile(r"(?i)(?:^|_)(?:code|script|contents?|text|str|string|data|body|old|new|find|replace|patch)$")

_URL_FIELD = re.compile(r"(?i)(?:ur[il]|path|endpoint|(query_?string))$")
_URL_SO_FAR = re.compile(  # a comma or a tag ends a URL in a table or a page
    rf"(?:://(?:{PLACEHOLDER.pattern}|[^\s\"'`<>|)\\])*+(?<![,;])"
    r"|(?:\?|(?<!&)&|\s(?:-d|--data|--data-raw) [\"']?)[\w.\[\]-]{1,60}=(?:\w+:)?)\Z"
)
_ADDRESS_FIELDS = ("to", "cc", "bcc")
_NAME_BEFORE = re.compile(r'\b[A-Z]\w{0,40}"? \Z')
_URL_SAFE = re.compile(r"[A-Za-z0-9_.~@-]*")
_REACH = 500  # characters of a URL before a value


def needs_url_encoding(key: str, text: str, start: int, spelling: str) -> bool:
    """Whether a value that stands here is part of a URL or a form's data, and holds signs that mean something there."""
    is_apart = not start or text[start - 1] in " \n\t\"'"
    if (is_apart and not (start and key)) or _URL_SAFE.fullmatch(spelling):
        return False
    earliest = max(0, start - _REACH)
    if (field := key and _URL_FIELD.search(key)) and ("=" if field[1] else "?") in text[earliest:start]:
        return True
    if is_apart:
        return False
    return _URL_SO_FAR.search(text, max(earliest, text.rfind(" ", earliest, start) - 12), start) is not None


def restore_argument(vault: Vault, key: str, text: str) -> str:
    """A value that goes back where it was read keeps every byte, and so does one that an editor is to match."""

    def write(mention: Mention) -> str | None:
        if (value := mention.value) is None:
            return None
        spelling = value.spelling
        if mention.end - mention.start == len(text):
            if FILE_BODY.search(key):
                return spelling
            if "\\" in spelling and (value.place == IN_JSON or value.kind != "credential") and is_json(f'"{spelling}"'):
                return str(orjson.loads(f'"{spelling}"'))
            return unquote(spelling) if value.place == IN_URL else spelling
        if value.place == AS_IS:
            return spelling
        if value.place != IN_URL and value.kind != "ip" and needs_url_encoding(key, text, mention.start, spelling):
            return quote(spelling, safe="", errors="surrogatepass")
        if value.kind == "email" and key in _ADDRESS_FIELDS and _NAME_BEFORE.search(text[: mention.start][-50:]):
            return f"<{spelling}>"  # the model took the tag's brackets for the address's own
        is_raw = not is_json(f'"{spelling}"') or ("\\" in spelling and not value.place and not FILE_BODY.search(key))
        if is_raw and text.lstrip().startswith(("{", "[")) and is_json(text):
            return orjson.dumps(spelling).decode()[1:-1]
        return spelling

    if key in _ADDRESS_FIELDS and text.startswith("<<") and PLACEHOLDER.fullmatch(text[1:-1]):
        text = text[1:-1]
    return vault.replace(text, write)


def is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except ValueError:
        return False
    return True
