"""An index of the events that have left the window, by the addresses, ids and names in them.

A row is text: `hash=position` for each word and event that first mentions it in a chapter, with `!` before the position
if the user or the host wrote it. Rows are sharded by hash and closed in volumes, so neither adding nor finding reads
much, however long the session.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable

from sixrail.state.transactions import Tables

MENTIONS = "mentions"  # volume:shard -> entries

_SHARDS, _VOLUME_BYTES = 32, 256_000
_WORD = re.compile(r"[\w+-]+(?:[.@][\w+-]+)*")
_NAMES_SOMETHING = re.compile(r"[.@\d]").search
_DIGIT_GAP = re.compile(r"(?<=\d)[ ()-]{1,2}(?=\d)")
_PIECE = re.compile(r"(?s).{1,50000}\S{0,500}")  # no other thread runs during a regex, so none gets much text
_EARLIEST = 2  # of the events of others that mention a word; the latest one is given too


def add(session: Tables, texts: Iterable[tuple[int, str, bool]]) -> None:
    """Index (position, text, whether the user or host wrote it). Of others' text only what may name a party counts."""
    entries: dict[tuple[int, bool], int] = {}
    for position, text, is_own in texts:
        for word in set().union(*map(_words, _PIECE.findall(text))):
            if is_own or _is_name(word):
                entries.setdefault((_hash(word), is_own), position)
    shards = defaultdict(list)
    for (digest, is_own), position in entries.items():
        shards[digest % _SHARDS].append(f"{digest:08x}={'!' * is_own}{position} ")
    volume, size = session.get("meta", MENTIONS, (0, 0))
    if size > _VOLUME_BYTES:
        volume, size = volume + 1, 0
    stored = session.many(MENTIONS, (f"{volume}:{shard}" for shard in shards))
    for shard, added in shards.items():
        key = f"{volume}:{shard}"
        session.put(MENTIONS, key, stored.get(key, "") + "".join(added))
        size += sum(map(len, added))
    session.put("meta", MENTIONS, [volume, size])


def find(session: Tables, values: Iterable[str]) -> dict[int, str]:
    """The positions of a few events for each value, each with the word that it mentions."""
    wanted: dict[int, str] = {}
    for value in values:
        words = sorted(_words(value[:500]), key=lambda word: (-len(word), word))
        names = [word for word in words if _is_name(word)][:4]
        wanted |= {_hash(word): word for word in names or (words[:1] if len(words) <= 3 else ())}
    volumes = range(session.get("meta", MENTIONS, (0, 0))[0] + 1)
    rows = session.many(MENTIONS, {f"{volume}:{digest % _SHARDS}" for digest in wanted for volume in volumes})
    found: dict[int, str] = {}
    for digest, word in wanted.items():
        key = f"{digest:08x}="
        shard = (rows.get(f"{volume}:{digest % _SHARDS}", "") for volume in volumes)
        places = [rest[: rest.index(" ")] for row in shard for rest in row.split(key)[1:]]
        own, others = [each[1:] for each in places if each[0] == "!"], [each for each in places if each[0] != "!"]
        found |= {int(each): word for each in own[:1] + own[-1:] + others[:_EARLIEST] + others[-1:]}
    return found


def _words(text: str) -> set[str]:
    """A mail address also counts as its domain, and digits in groups as one number."""
    text = text.casefold()
    words = set(_WORD.findall(text))
    joined, gaps = _DIGIT_GAP.subn("", text)
    words.update(_WORD.findall(joined) if gaps else (), [word.rpartition("@")[2] for word in words if "@" in word])
    return {word.strip("+-").removeprefix("www.") for word in words}


def _is_name(word: str) -> bool:
    return len(word) > 3 and _NAMES_SOMETHING(word) is not None


def _hash(word: str) -> int:
    return zlib.crc32(word.encode(errors="surrogatepass"))
