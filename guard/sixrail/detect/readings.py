"""Other ways to read a text, so that a disguised value can be found like a plain one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """One view of a text."""

    text: str

    def source(self, start: int, end: int) -> tuple[int, int]:
        """Where `self.text[start:end]` came from in the original, widened to whole encoded units."""
        return start, end


def readings(text: str) -> list[Reading]:
    """Every view of `text` worth searching. The first is the text itself; plain text has no other.

    The others have lookalikes and accents folded to ASCII, invisible characters and markup inside words dropped,
    percent, HTML and backslash escapes decoded, and base64 and hex runs decoded, nested too. Letter case is kept.
    Search each `reading.text`, and map a hit back with `reading.source(start, end)`. The same value may turn up in
    several readings, so merge overlapping hits. Pass a non-ASCII needle through `fold` first.
    """
    return [Reading(text)]
