"""What calls can have in common: a host, a format, a folder. A trait is written `kind=value`."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Iterable, Set

from sixrail.checks.lessons.migration import OLD_WORDING, old_stems
from sixrail.facts.calls.hosts import is_loopback
from sixrail.facts.outcomes import causes
from sixrail.model.encoding import encode
from sixrail.model.events import Call, Effect
from sixrail.text.content import text_of
from sixrail.text.targets import host_of
from sixrail.text.words import content_words

EXACT = "arguments"
TARGET = "target"
WORDING = "error"  # of a failed call's error
REFUSED_OPTION = "invalid option"

_END = 300  # characters read at each end of an error
_OPTION = re.compile(
    r"(?i)(?:^|_)(?:format|type|mode|protocol|scheme|encoding|method|version|region|engine|backend|provider|source"
    r"|host|server|endpoint|database|folder|directory|dir|env|environment|mirror|registry|cluster|zone|queue|model|driver"
    r"|codec|gateway|carrier)$"
)
_SHOWABLE = re.compile(r"[\w./:+-]{1,60}")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{0,7}")

# These say that the arguments were wrong, and nothing about calls with other arguments.
_PARTICULAR = {causes.NOT_FOUND, causes.INVALID, causes.ALREADY}


def traits_of(call: Call, is_secret: Callable[[str], bool]) -> set[str]:
    """A value that is secret, or is more than a short name, is kept only as a digest."""
    pairs = _options(call)
    for resource in call.resources[:4]:
        scheme, is_url, rest = resource.partition("://")
        if is_url:
            pairs += [("scheme", scheme), ("host", host_of(resource))]
        elif folder := posixpath.dirname(resource):
            parts = folder.split("/")
            pairs += [("folder", "/".join(parts[:depth])) for depth in range(1 + (not parts[0]), len(parts) + 1)][:6]
        extension = posixpath.splitext(rest.partition("/")[2].partition("?")[0] if is_url else resource)[1].lower()
        pairs += [("extension", extension)] if _EXTENSION.fullmatch(extension) else []
    if not call.web:
        pairs += [("domain", each.rpartition("@")[2]) for each in call.recipients[:4] if "@" in each]
    traits = {
        f"{kind}={value if _SHOWABLE.fullmatch(value) and not is_secret(value) else _digest(value)}"
        for kind, value in pairs
    }
    if call.resources or call.recipients:
        traits.add(f"{TARGET}={_digest([sorted(call.resources), sorted(call.recipients)])}")
    return {*traits, f"{EXACT}={_digest(sorted(call.arguments.items(), key=lambda item: str(item[0])))}"}


def _options(call: Call) -> list[tuple[str, str]]:
    return [
        (key, str(value).lower().rstrip("/") or "/")
        for key, value in call.arguments.items()
        if isinstance(value, str | int) and _OPTION.search(str(key)) and _SHOWABLE.fullmatch(key)
    ]


def wording_of(error: str, call: Call) -> str:
    """A trait that two errors share if they differ only in numbers and in the arguments that they repeat."""
    return _wording(WORDING, lambda text: content_words(text, "en"), error, call)


def old_wording_of(error: str, call: Call) -> str:
    """The same trait as 0.2.0 stored it."""
    return _wording(OLD_WORDING, old_stems, error, call)


def _wording(kind: str, stems: Callable[[str], Set[str]], error: str, call: Call) -> str:
    said = stems(f"{error[:_END]} {error[-_END:]}") - stems(text_of(call.arguments)[: 2 * _END])
    return f"{kind}={_digest(sorted(filter(str.isalpha, said)))}"


def refuses_option(error: str, call: Call) -> bool:
    """Whether an error such as "invalid format" is about one of the call's options."""
    return any(f"invalid {key.lower()}" in error[:_END].lower() for key, _ in _options(call))


def blamed(shared: set[str], cause: str, call: Call) -> set[str] | None:
    """Of the traits that failed calls shared, those that can explain the cause. None if they teach nothing."""
    kinds = {trait: trait.partition("=")[0] for trait in shared}

    def having(*wanted: str) -> set[str]:
        return {trait for trait, kind in kinds.items() if kind in wanted}

    general = shared - having(EXACT, TARGET, WORDING)
    if call.effect is Effect.EXECUTE:
        # A new error each time is progress, and a server on this machine is likely to be the agent's own.
        is_stuck = having(WORDING) or cause in causes.OUTAGES
        return having(EXACT) if is_stuck and having(EXACT) and not any(map(is_loopback, call.recipients)) else None
    if cause in _PARTICULAR:
        return having(EXACT) or (having(TARGET) if cause == causes.NOT_FOUND else None) or None
    if cause in causes.OUTAGES:
        return general - having("extension")
    if cause in (causes.UNREADABLE, causes.NO_DEPENDENCY, REFUSED_OPTION):
        return general - having("folder", "host", "scheme")
    if having(TARGET):
        return having(TARGET)
    general.discard("scheme=https")  # nearly every link has it
    if cause == causes.DENIED:
        return general - having("extension") or general or (None if call.resources or call.recipients else set())
    # Different calls that were each refused for a reason of their own say nothing about the tool.
    return general if general or cause != causes.UNKNOWN or having(WORDING, EXACT) else None


def in_words(traits: Iterable[str]) -> str:
    """Such as " with host files.test and extension .xml"; empty for no traits."""
    named = dict(trait.split("=", 1) for trait in sorted(traits))  # of nested folders, the deepest
    parts = [f"the same {kind}" if value.startswith("#") else f"{kind} {value}" for kind, value in named.items()]
    return f" with {' and '.join(parts)}" if parts else ""


def _digest(value: object) -> str:
    return "#" + hashlib.blake2b(encode(value), digest_size=8).hexdigest()
