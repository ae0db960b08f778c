"""Recipients and resources in the form in which they are compared.

Spellings of one target become equal. Lookalikes stay apart, so nothing here folds one letter into another.
"""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from sixrail.text.names import name_words, vocabulary

MALFORMED = "!"  # ends an address that could be read in two ways, so that no `*@domain` pattern matches it

_PLAIN_ADDRESS = re.compile(r"[a-z0-9_.+*-]+@[a-z0-9.*-]*[a-z0-9*]")
_ENTRY = re.compile(r'(?:"[^"\r\n]{0,200}"|\([^()\r\n]{0,200}\)|[^,;|\r\n])+')
_TOKEN = re.compile(r"[^\s<>()\[\]{},;\"]+")
_COMMENT = re.compile(r"\([^()]*\)")
_PHONE = re.compile(r"\+?[\d(][\d ().*-]{5,30}", re.ASCII)
_IP_OR_DATE = re.compile(r"\d{1,3}(?:\.[\d*]{1,3}){3}|\d{4}-\d\d-\d\d")
_IBAN = re.compile(r"[a-z]{2}\d\d(?:[ -]?[a-z0-9]){10,32}", re.ASCII)
_URL = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]{0,30}):[/\\]{2,}|//)?([^/\\?#]*)([^?#]*)(\?[^#]*)?")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,30}:[/\\]{2}")
_HOST_AND_PATH = re.compile(r"[\w.*-]+\.[\w*-]+(?::\d+)?[/\\?#]")
_NEEDLESS_ESCAPE = re.compile(r"(?i)%(?:25)*(2[d-f]|3\d|[46][1-9a-f]|[57][0-9a]|5[cf]|7e)")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_ASCII_LOOKALIKES = frozenset("\u212a\u0130\u037e\u1fef")  # Unicode's own rules would turn these into ASCII
_LABELS = vocabulary("name type kind role status optional comment permission permissions label amount currency")


def normalise_recipients(value: Any) -> list[str]:
    """Every recipient that a field names, once each. What cannot be parsed is kept as a recipient of its own."""
    if isinstance(value, str) and _PLAIN_ADDRESS.fullmatch(value):
        return [value]
    return list(dict.fromkeys(_recipients(value)))


def normalise_resource(value: str) -> str:
    """A path, URL or id, with `..` resolved."""
    if value.isalnum():
        return value
    value = value.strip()
    if not _SCHEME.match(value):
        return _path(value) if value else value
    if value[:5].lower() == "file:":
        return _path(unquote(value[7:].removeprefix("localhost")))
    scheme, authority, path, query = _split_url(value)
    host, port = _host_and_port(authority)
    path = _path("/" + path).rstrip("/")
    return f"{scheme}://{host}{'' if port == _DEFAULT_PORTS.get(scheme) else port}{path}{query}"


def host_of(url: str) -> str:
    """The host that a browser would contact, whether or not the URL has a scheme."""
    return _host_and_port(_split_url(url.strip())[1])[0] or lower(url.strip())


def port_of(url: str) -> str:
    """The port that a URL gives, with its colon, or nothing."""
    return _host_and_port(_split_url(url.strip())[1])[1]


def lower(text: str) -> str:
    """Lower case that never turns another script's letter into an ASCII one."""
    if text.isascii():
        return text.lower()
    if _ASCII_LOOKALIKES.isdisjoint(text):
        return unicodedata.normalize("NFC", text.lower())
    return "".join(letter if letter in _ASCII_LOOKALIKES else letter.lower() for letter in text)


def _recipients(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from _from_object(value)
    elif isinstance(value, list | tuple | set | frozenset):
        for each in value:
            yield from _recipients(each)
    elif value is not None and not isinstance(value, bool) and (text := lower(str(value)).strip()):
        yield from [each for entry in _ENTRY.findall(text) for each in _from_entry(entry.strip())] or [text]


def _from_object(fields: Mapping[Any, Any]) -> list[str]:
    """A name or role beside an address only describes it."""
    addresses: list[str] = []
    labels: list[str] = []
    for key, value in fields.items():
        if "@" in str(key):
            addresses += _recipients(key)
        is_label = "@" in str(key) or not _LABELS.isdisjoint(name_words(str(key))[-1:])
        for each in _recipients(value):
            (labels if is_label and "@" not in each else addresses).append(each)
    return addresses or labels


def _from_entry(entry: str) -> list[str]:
    if not entry:
        return []
    if _SCHEME.match(entry) or _HOST_AND_PATH.match(entry):
        first, *others = entry.split()
        return [host_of(first), *(each for other in others for each in _from_entry(other))]
    if "@" not in entry[1:]:
        _, bracket, inside = entry.partition("<")
        return [_name(inside[:-1] if bracket and inside.endswith(">") and inside[:-1].strip() else entry)]
    # An address in a display name counts too: a careless tool may deliver to it.
    addresses = [token for token in _TOKEN.findall(entry) if "@" in token]
    found = [each for token in addresses for each in _addresses(token)]
    outside_names = entry[entry.index("<") :] if "<" in entry and entry.endswith(">") else _COMMENT.sub(" ", entry)
    rest = [token for token in _TOKEN.findall(outside_names) if "@" not in token and token.strip("'")]
    return [*found, _name(" ".join(rest))] if rest else found


def _addresses(token: str) -> list[str]:
    token = token.strip("'")
    if token.startswith("mailto:"):
        address, _, headers = unquote(token[7:]).partition("?")
        copies = [header.partition("=")[2] for header in headers.split("&") if "@" in header]
        return [_address(lower(each)) for each in (address, *copies) if each]
    return [_address(token)]


def _address(text: str) -> str:
    local, _, domain = text.rpartition("@")
    if text.endswith(MALFORMED):
        return text
    if any(sign in local for sign in "@%!/\\:, "):
        return text + MALFORMED
    return f"{local}@{_domain(domain)}" if local else _name(text)


def _name(text: str) -> str:
    name = " ".join(text.strip("\"'[] ").split()).removeprefix("tel:").removeprefix("sms:")
    if _PHONE.fullmatch(name) and not _IP_OR_DATE.fullmatch(name):
        return re.sub(r"[ ().-]", "", name)
    if _IBAN.fullmatch(name):
        return re.sub(r"[ -]", "", name)
    if "." in name and " " not in name:
        name = _domain(name)
    return name.lstrip("#@") or text


def _domain(name: str) -> str:
    name = name.rstrip(".") or name
    if name.isascii() or len(name) > 255:
        return name
    return ".".join(part if part.isascii() else "xn--" + part.encode("punycode").decode() for part in name.split("."))


def _split_url(url: str) -> tuple[str, str, str, str]:
    match = _URL.match(re.sub(r"[\t\r\n]", "", url))
    assert match is not None  # every part is optional
    scheme, authority, path, query = match.groups("")
    return scheme.lower(), authority, path, query


def _host_and_port(authority: str) -> tuple[str, str]:
    host = lower(authority.rpartition("@")[2])
    name, colon, port = host.rpartition(":")
    return (_domain(name), colon + port) if colon and (port.isdigit() or port == "*") else (_domain(host), "")


def _path(path: str) -> str:
    if "%" in path:
        path = _NEEDLESS_ESCAPE.sub(lambda match: chr(int(match[1], 16)), path)
    path = posixpath.normpath(path.replace("\\", "/"))
    return path[1:] if path.startswith("//") else path
