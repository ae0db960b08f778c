"""The little that is told about a masked value: a hint for the model, and a stub for the user."""

import re
from functools import lru_cache

HIDDEN = "[hidden]"
STUB = re.compile(r"\w•••(?:@[a-z0-9.-]*[a-z0-9])?|\b(?i:card|account|number) ending [0-9A-Z]{2,4}\b|\[hidden\]")
STUB_NOUN = re.compile(r"(?i)\b(?:card|account|number) \Z")

_DOMAIN = re.compile(r"[a-z0-9.-]{1,80}")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NATIONAL_TOLL_FREE = re.compile(r"\d{3,4}|080[08]\d{4,7}|1?8([03-8])\1\d{7}|1800\d{6}")
_ENDINGS = {"card": ("card", 4), "iban": ("account", 4), "bank_account": ("account", 2), "phone": ("number", 4)}


def hint(kind: str, canonical: str) -> str:
    """What a model reasons with: a mail domain, a country, a card's last four digits or a year of birth."""
    match kind:
        case "email":
            domain = canonical.rpartition("@")[2]
            return domain if "@" in canonical and _DOMAIN.fullmatch(domain) else ""
        case "phone" if canonical.startswith("+") and canonical[1:].isdigit():
            return _look_up(canonical[:5], len(canonical))[0]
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


def is_toll_free(kind: str, canonical: str) -> bool:
    """Or an emergency number. Its first digits and its length decide."""
    if kind != "phone" or not canonical.startswith("+"):
        return kind == "phone" and _NATIONAL_TOLL_FREE.fullmatch(canonical) is not None
    return _look_up(canonical[:7], len(canonical))[1]


@lru_cache(maxsize=4096)
def _look_up(opening: str, length: int) -> tuple[str, bool]:
    """A number's country, and whether it is toll-free. Some countries differ only after the calling code."""
    import phonenumbers

    try:
        number = phonenumbers.parse(opening.ljust(length, "2"))
    except phonenumbers.NumberParseException:
        return "", False
    region = phonenumbers.region_code_for_number(number)
    region = region or phonenumbers.region_code_for_country_code(number.country_code or 0)
    is_free = len(opening) > 5 and phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.TOLL_FREE
    return region if region.isalpha() else "", is_free
