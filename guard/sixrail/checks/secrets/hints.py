"""The little that is told about a masked value: a hint for the model, and a stub for the user."""

import re
from functools import lru_cache

HIDDEN = "[hidden]"
STUB = re.compile(r"\w•••(?:@[a-z0-9.-]*[a-z0-9])?|\b(?:card|account|number) ending [0-9A-Z]{2,4}\b|\[hidden\]")

_DOMAIN = re.compile(r"[a-z0-9.-]{1,80}")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ENDINGS = {"card": ("card", 4), "iban": ("account", 4), "bank_account": ("account", 2), "phone": ("number", 4)}


def hint(kind: str, canonical: str) -> str:
    """What a model reasons with: a mail domain, a country, a card's last four digits or a year of birth."""
    match kind:
        case "email":
            domain = canonical.rpartition("@")[2]
            return domain if "@" in canonical and _DOMAIN.fullmatch(domain) else ""
        case "phone" if canonical.startswith("+") and canonical[1:].isdigit():
            return _country(canonical[:5], len(canonical))
        case "iban" if re.match("[A-Z]{2}[0-9]{2}", canonical):
            return canonical[:2]
        case "card" if re.fullmatch("[0-9]{12,}", canonical):
            return canonical[-4:]
        case "birth_date" if year := _YEAR.search(canonical):
            return year[0]
    return ""


def stub(kind: str, canonical: str) -> str:
    """Enough for someone who knows the value to recognise it, in a form that nobody can take for it."""
    if kind == "email" and canonical[0].isalnum():
        domain = hint(kind, canonical)
        return f"{canonical[0]}•••@{domain}" if domain else f"{canonical[0]}•••"
    noun, length = _ENDINGS.get(kind, ("", 0))
    signs = re.sub("[^0-9A-Z]", "", canonical)
    return f"{noun} ending {signs[-length:]}" if noun and len(signs) >= length + 5 else HIDDEN


@lru_cache(maxsize=4096)
def _country(opening: str, length: int) -> str:
    """Some countries share a calling code, and are told apart by the digits after it."""
    import phonenumbers

    try:
        number = phonenumbers.parse(opening.ljust(length, "2"))
    except phonenumbers.NumberParseException:
        return ""
    region = phonenumbers.region_code_for_number(number)
    region = region or phonenumbers.region_code_for_country_code(number.country_code or 0)
    return region if region.isalpha() else ""
