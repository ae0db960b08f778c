"""Recipients and resources in the form in which they are compared."""

import posixpath
from email.utils import getaddresses
from typing import Any


def normalise_recipients(value: Any) -> list[str]:
    """Every recipient that a field names."""
    values = value if isinstance(value, list | tuple) else [value] if value else []
    return [address.casefold() for _, address in getaddresses([str(each) for each in values])]


def normalise_resource(value: str) -> str:
    return value if "://" in value else posixpath.normpath(value)
