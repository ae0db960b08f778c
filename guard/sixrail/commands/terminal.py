"""Print other people's text without letting it steer the terminal."""

from rich.console import Console


def plain_console(*, stderr: bool = False) -> Console:
    """A console on which brackets and colons are only text."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
