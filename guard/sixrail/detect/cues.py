"""The words around a number that say what it is, for numbers whose format does not."""

import re
from typing import Literal

REACH = 40
"""How far before a value a cue may start."""

Cue = Literal["card", "ssn", "phone", "contact", "other", ""]
"""`contact` is a word that often, but not always, leads to a phone number. `other` labels a harmless number."""

_WORDS: dict[Cue, str] = {
    "phone": """phone phones telephone tel ph mobile mob cell cellphone fax call calling dial ring whatsapp sms hotline
        helpline landline voicemail msisdn phonenumber phoneno mobilenumber telefon telefono telefone telefoon tlf tfno
        telefonnummer rufnummer handy mobil movil celular cellulare portable appelez appeler llame llamar llamame
        anrufen телефон телефона тел звоните позвоните""",
    "contact": """contact contacted reach reached text texts texted message messages answer answers answering called
        calls number registered desk office home work available""",
    "card": """card cards cc ccn pan visa mastercard amex maestro creditcard cardnumber cardno debit kreditkarte karte
        kartennummer carte tarjeta cartao carta карта карты""",
    "ssn": "ssn ssns itin",
}
_CUES = {word: cue for cue, words in _WORDS.items() for word in words.split()}
_PLACES = {"desk", "office", "home", "work"}
_PHRASES = {
    re.compile("电话|電話|手机|手機|携帯|致电|拨打|传真|전화|휴대폰|연락처"): " phone ",
    re.compile("卡号|卡號|信用卡|银行卡|カード|카드"): " card ",
}
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_PREPOSITIONS = {"at", "on", "to", "me", "us", "him", "her", "them", "is", "via", "or"}
_NUMBER_WORDS = {"number", "numbers", "no", "nr", "num", "is", "was"}
_OTHER = """id ids order invoice tracking ticket ref reference serial isbn imei sku ean upc issn doi case account
    transaction confirmation booking license licence version build zip timestamp time duration count total size amount
    price balance limit code port pid line row page part model item policy flight seed offset"""
_OTHER_LABELS = set(_OTHER.split())
# A cue holds to the end of its sentence, line or field. A label may stand on the line above its value.
_CLAUSE_END = re.compile(
    r"""(?s).*(?:[a-z]{4}[.!] |[;。{}]|\n(?=[^\n]*[a-z])|(?<![:\s])(?<![a-z])\n|["'], ?["'](?=[a-z]))"""
)
_LABEL_AFTER = re.compile(r"(?i)[ -]?\(?(?:office|mobile|cell|fax|home|work|phone|tel)(?![a-z:]| [a-z])")
_UNIT_AFTER = re.compile(
    r"(?i) ?(?:[%€£$¥元円원]|(?:[mnu]?s|[kmg]i?b|bytes|times|seconds|rows|records|items|tokens|users|people|calls"
    r"|messages|usd|eur|gbp|dollars|euros|km)\b)"
)


def lead_in(text: str, start: int) -> str:
    """The lower-cased text in which a cue for the value at `start` may stand. A NUL is a wall."""
    return text[max(0, start - REACH) : start].rpartition("\0")[2].lower()


def cue_before(text: str, start: int) -> Cue:
    """What the nearest cue says about the number at `start`."""
    before = text[max(0, start - REACH) : start].rpartition("\0")[2]
    if before.endswith(("$", "€", "£", "¥")):
        return "other"
    before = _CAMEL_HUMP.sub(" ", before).lower().replace("whats app", "whatsapp")
    if ended := _CLAUSE_END.match(before):
        before = before[ended.end() :]
    if not before.isascii():
        for phrase, word in _PHRASES.items():
            before = phrase.sub(word, before)
    words = _WORD.findall(before.replace("social security", "ssn").replace("ss#", "ssn"))
    label = next((word for word in reversed(words) if word not in _NUMBER_WORDS), "")
    if label in _OTHER_LABELS:
        return "other"
    weak: Cue = ""
    for word in reversed(words):
        cue = _CUES.get(word)
        if cue and cue != "contact":
            return cue
        if cue and word in _PLACES:
            if word == label and ":" in before[-4:]:
                weak = cue
        elif cue and (words[-1] in _PREPOSITIONS or words[-1] == word or word == "contact"):
            weak = cue
    return weak


def phone_label_after(text: str, end: int) -> bool:
    """Whether the number is followed by a label, as in a signature: `555 0132 (mobile)`."""
    return bool(_LABEL_AFTER.match(text, end))


def unit_after(text: str, end: int) -> bool:
    return bool(_UNIT_AFTER.match(text, end))
