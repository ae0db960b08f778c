"""The ways to write one amount, or one phone number."""

import re
from functools import cache

# 1234 | 1,234.5 | 1.234,50 | 1 234,50
_NUMBER = re.compile(r"([1-9]\d{0,2}(?:([,.' ])\d{3}(?:\2\d{3})*)|[1-9]\d*|0)(?:[.,](\d\d?))?", re.ASCII)
_AROUND_AN_AMOUNT = " $€£¥₹₩"
_LONGEST_BARE = 6  # digits; more without a separator are an identifier
_PHONE = re.compile(r"\+?[\d ().-]{10,}", re.ASCII)
_NOT_DIGIT = re.compile(r"\D")


def amount_keys(value: str) -> dict[str, str]:
    """Each key of an amount, with its digits. The key tells 673.50 from 67,350. Any other value has none."""
    number = _NUMBER.fullmatch(value.strip(_AROUND_AN_AMOUNT))
    if not number or " " in number[0] or (value.isdigit() and len(value) > _LONGEST_BARE):
        return {}
    whole, cents = _NOT_DIGIT.sub("", number[1]), (number[3] or "").rstrip("0")
    forms = {number[3] or "", cents, cents.ljust(2, "0") if cents else ""}
    return {f"{whole}.{each}": whole + each for each in forms if len(whole + each) > 1}


def amounts_in(span: str, digits: str) -> list[str]:
    """The keys that some digits may stand for. Only a time, or a number as it is usually written, rules any out."""
    if span != digits and (number := _NUMBER.fullmatch(span)):
        places = [len(number[3] or "")]
    else:
        places = [] if ":" in span else [0, 1, 2]
    return [f"{digits[: len(digits) - each]}.{digits[len(digits) - each :]}" for each in places]


def phone_forms(value: str) -> set[str]:
    """A phone number with and without its country's code, as far as that can be told."""
    digits = _NOT_DIGIT.sub("", value) if _PHONE.fullmatch(value) else ""
    if len(digits) < 10:
        return set()
    if value[0] == "+":
        code = next((digits[:size] for size in (1, 2, 3) if digits[:size] in _country_codes()), "")
        return {trunk + national for trunk in ("", "0") for national in (digits[len(code) :], digits[-10:])}
    if value.isdigit():
        return set()
    return {digits[1:]} if digits[0] == "0" else {f"1{digits}"} if len(digits) == 10 else set()


@cache
def _country_codes() -> frozenset[str]:
    import phonenumbers

    return frozenset(map(str, phonenumbers.COUNTRY_CODE_TO_REGION_CODE))
