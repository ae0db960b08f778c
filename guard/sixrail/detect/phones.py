"""Phone numbering plans, from `phonenumbers`. Its matcher is slow, so only its tables and its validator are used."""

import re
from functools import cache

_COUNTRY_CODE_SIZES = (1, 2, 3)
_KEEPS_LEADING_ZERO = ("39", "225", "229", "241", "242", "378")


@cache
def _lengths(country_code: str) -> frozenset[int]:
    """How many digits may follow a country code. None may if it is not one."""
    import phonenumbers

    code = int(country_code)
    if country_code[0] == "0" or code not in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
        return frozenset()
    region = phonenumbers.region_code_for_country_code(code)
    plan = phonenumbers.PhoneMetadata.metadata_for_region_or_calling_code(code, region)
    return frozenset(plan.general_desc.possible_length if plan and plan.general_desc else ())


def international(digits: str) -> str | None:
    """`digits`, which start with a country code, as E.164 if their count suits that country."""
    for size in _COUNTRY_CODE_SIZES:
        code, number = digits[:size], digits[size:]
        if lengths := _lengths(code):
            if code not in _KEEPS_LEADING_ZERO:
                number = number.removeprefix("0")
            return f"+{code}{number}" if len(number) in lengths and len(number) >= 6 else None
    return None


def assigned(number: str, region: str | None = None) -> str | None:
    """`number` as E.164 if it lies in a range that is in use."""
    import phonenumbers

    try:
        parsed = phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return None
    if not phonenumbers.is_valid_number(parsed):
        return None
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)


def national(digits: str, regions: tuple[str, ...]) -> str | None:
    """`digits` as E.164 for the first of `regions` whose plan they fit."""
    for region in regions:
        if region in ("US", "CA"):
            if re.fullmatch("1?[2-9][0-9]{9}", digits):
                return f"+1{digits[-10:]}"
        elif number := assigned(digits, region):
            return number
    return None
