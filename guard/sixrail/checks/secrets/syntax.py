"""Whether a restored value would be read as part of a command or query, and not as data."""

import re
from collections.abc import Mapping

from sixrail.masking.restore import FILE_BODY
from sixrail.masking.vault import Value
from sixrail.model.events import Call, Effect
from sixrail.text.tags import PLACEHOLDER

_CODE_FIELD = re.compile(r"(?i)(?:^|_)(?:command|commands|cmd|sql|script|code|statement|expression)$")
_QUERY_FIELD = re.compile(r"(?i)(?:^|_)(?:query|filter|where)$")
_STATEMENT = re.compile(
    r"(?im)^[ \t(]{0,16}(?:select|insert|update|delete|with|match|merge|create|mutation|query)\b|=|'%?<[A-Z]"
)
_SQL = re.compile(  # in a field of any name
    r"(?is)\s*+(?:--[^\n]*+\s*+)*+(?:select\s.{0,400}?\sfrom\s++\S++\s.{0,400}?\bwhere\s++\S{1,80}\s*+(?:=|i?like\b|in\b)"
    r"|insert\s++into\s|update\s++\S++\s++set\s|delete\s++from\s++\S++\s++where\s)"
)
_TOKEN = re.compile(rf"""\\[^<]|['"\n]|<<-? ?(?P<quote>['"\\]?)(?P<end>\w+)['"]?(?![\w@>])|{PLACEHOLDER.pattern}""")
_PLAIN = re.compile(r"[\w@.+:/=,%-]*")
_ENDS_A_STRING = re.compile(r"['\"\\\n]")
_EXPANDED = re.compile(r"[`$\\]")
_INTERPRETS = re.compile(r"\b(?:(?:ba|z|da)?sh|ssh|eval|python[\d.]*|node|ruby|perl|php|psql|mysql|sqlite3|xargs)\b")


def changes_meaning(call: Call, key: str, text: str, values: Mapping[str, Value]) -> Value | None:
    """The first of these values, by placeholder, that would be read as syntax where it stands."""
    values = {tag: value for tag, value in values.items() if not _PLAIN.fullmatch(value.spelling)}
    if not values or not _is_run(call, key, text) or (text in values and not _CODE_FIELD.search(key)):
        return None
    quote, at, document = "", 0, None
    while token := _TOKEN.search(text, at):
        at = token.end()
        if value := values.get(token[0]):
            is_nested = quote == "'" and _INTERPRETS.search(text, text.rfind("\n", 0, at) + 1, at)
            expands = (is_nested or quote == '"') and "python" not in call.tool.lower()
            if not quote or _ENDS_A_STRING.search(value.spelling) or (expands and _EXPANDED.search(value.spelling)):
                return value
        elif token[0] in "'\"" and quote in ("", token[0]):
            quote = "" if quote else token[0]
        elif token["end"] and not quote:
            document = token
        elif token[0] == "\n" and document and not quote:
            if not _INTERPRETS.search(text, text.rfind("\n", 0, document.start()) + 1, at):
                closing = re.compile(rf"(?m)^\t*{document['end']}$").search(text, at)
                body, at = text[at : closing.start() if closing else None], closing.end() if closing else len(text)
                if value := _spoils_document(document, body, values):
                    return value
            document = None
    return None


def _spoils_document(opening: re.Match[str], body: str, values: Mapping[str, Value]) -> Value | None:
    """A here-document is data. A value must not end it, nor be expanded in one whose delimiter has no quotes."""
    for value in filter(None, map(values.get, PLACEHOLDER.findall(body))):
        if opening["end"] in value.spelling.splitlines() or (not opening["quote"] and _EXPANDED.search(value.spelling)):
            return value
    return None


def _is_run(call: Call, key: str, text: str) -> bool:
    """Whether an argument is a command or query that the tool will run, and not text that it will store."""
    if text.startswith("*** Begin Patch"):
        return False
    if call.effect is Effect.EXECUTE:
        return True
    if call.effect is Effect.WRITE and FILE_BODY.search(key) and ("file" in call.tool or "path" in call.arguments):
        return False
    opening = text[:2000]
    return bool(
        _CODE_FIELD.search(key) or (_QUERY_FIELD.search(key) and _STATEMENT.search(opening)) or _SQL.match(opening)
    )
