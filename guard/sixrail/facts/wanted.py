"""A value that is being looked for, and how to know it in another spelling."""

from sixrail.facts.requests import Request
from sixrail.facts.sources import Place
from sixrail.facts.wording import fold
from sixrail.text.addresses import Address, find_addresses
from sixrail.text.words import tokens

_LONGEST_ADDRESS = 2000  # characters


class Wanted:
    """An address is compared whole, so that a lookalike is another address. Anything else is compared by its words."""

    def __init__(self, value: str) -> None:
        self._folded = fold(value).strip()
        self._words = " ".join(tokens(self._folded))
        found = find_addresses(value) if len(value) < _LONGEST_ADDRESS else []
        is_address = len(found) == 1 and (" " not in self._folded or not any(map(str.isalpha, value[4:])))
        self.address = address = found[0] if is_address else None
        self.host = address.host if address and address.kind == "link" else ""
        # The needle is a piece that every spelling has, which a quick search can look for.
        if address and address.kind == "number":
            is_unspaced = len(address.key) < 10 and self._folded == address.key
            self.needle = address.key[-2:] if address.key.isdigit() and not is_unspaced else address.key[:4]
        else:
            parts = tokens(fold(address.key.partition("?")[0])) if address else self._words.split()
            is_encoded = address is not None and "xn--" in address.key
            self._end = parts[-1] if parts and parts[-1].isascii() and "%" not in value else ""
            self.needle = "." if is_encoded else max(parts, key=len, default=self._folded or "\1")

    def is_in(self, request: Request) -> bool:
        return any(map(self._is, request.addresses)) if self.address else self._stands_in(request.text)

    def is_at(self, place: Place) -> bool:
        reach = 2 * len(self._folded) + (100 if self.host else 30)
        near = place.value.text[max(place.offset - reach, 0) : place.offset + reach]
        if not self.address:
            return self._stands_in(fold(near))
        if self.address.kind != "number" and self.needle != ".":  # only its own word need be read
            near = " ".join(each for each in near.split() if self._end in (word := fold(each)) and self.needle in word)
        return any(map(self._is, find_addresses(near)))

    def is_written_in(self, folded: str) -> bool:
        if not self.address:
            return self._stands_in(folded)
        lines = (line for line in folded.split("\n") if self.needle in line) if self.needle in folded else ()
        return any(
            self._is(each) or each.key == fold(self.address.key) for line in lines for each in find_addresses(line)
        )

    def _is(self, found: Address) -> bool:
        is_bare_host = self.address is not None and self.host == self.address.key
        return found == self.address or (is_bare_host and found.kind == "link" and found.host == self.host)

    def _stands_in(self, text: str) -> bool:
        """As whole words, however the lines are wrapped."""
        if not self._folded.isascii() and self._folded in text:
            return True
        return self.needle in text and f" {self._words} " in f" {' '.join(tokens(text))} "
