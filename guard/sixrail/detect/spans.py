"""What detection returns."""

from typing import NamedTuple

KINDS = ("email", "phone", "card", "iban", "ssn", "ip", "credential")


class Span(NamedTuple):
    """One value in a text. `value` is canonical: the same for every spelling of that value."""

    start: int
    end: int
    kind: str
    value: str
