import socket
import sys

import pytest

from sixrail.detect import DetectSettings, Scanner, Span
from sixrail.detect.ner import whole_addresses
from sixrail.model.errors import LimitError, MissingExtra, PolicyError


def badge_recognizer():
    from presidio_analyzer import Pattern, PatternRecognizer

    return PatternRecognizer("BADGE", patterns=[Pattern("badge", r"B-\d{4}", 0.9), Pattern("slow", r"(z|zz)+$", 0.9)])


def found(scanner, text):
    return [(span.kind, text[span.start : span.end]) for span in scanner.scan(text)]


@pytest.mark.parametrize(
    ("module", "section", "extra"),
    [("presidio_analyzer", {"presidio": {"entities": ["UK_NHS"]}}, "presidio"), ("torch", {"ner": {}}, "models")],
)
def test_a_missing_extra_names_the_install_command(monkeypatch, module, section, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtra, match=rf"sixrail\[{extra}\]"):
        Scanner(DetectSettings(**section))


@pytest.mark.models
def test_presidio_works_offline_and_fails_closed(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("opened a connection"))
    monkeypatch.setattr(sys.modules[__name__], "BADGES", badge_recognizer(), raising=False)
    entities = ["ES_NIF", "EMAIL_ADDRESS", "BADGE"]
    scanner = Scanner(DetectSettings(presidio={"entities": entities, "recognizers": [f"{__name__}:BADGES"]}))
    text = "a." * 5000 + "@ see 55555555K, B-1234, ana@corp.test"
    assert found(scanner, text) == [("es_nif", "55555555K"), ("badge", "B-1234"), ("email", "ana@corp.test")]
    with pytest.raises(LimitError):
        scanner.scan("z" * 80 + "!")
    with pytest.raises(PolicyError, match="UK_NHS"):
        Scanner(DetectSettings(presidio={"entities": ["UK_NSH"]}))
    with pytest.raises(PolicyError, match="neither a recogniser"):
        Scanner(DetectSettings(presidio={"entities": ["BADGE"], "recognizers": [f"{__name__}:badge_recognizer"]}))


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("Ship it to 14 Birch Lane\nApt. 2\nLeeds 40021 by noon.", ["14 Birch Lane\nApt. 2\nLeeds 40021"]),
        ("we moved to Kalevankatu 7, Leeds last year", ["Kalevankatu 7, Leeds"]),
        ("the games in Leeds 2024 and Windows 11 Pro", []),
    ],
)
def test_a_place_grows_to_its_whole_address(text, addresses):
    place = Span(text.index("Leeds"), text.index("Leeds") + 5, "location", "leeds")
    assert [text[span.start : span.end] for span in whole_addresses(text, [place])] == addresses


@pytest.mark.models
def test_the_name_model_reads_past_its_token_limit():
    scanner = Scanner(DetectSettings(ner={}))
    text = "and so on " * 200 + "until Robert Gill moved to Lisbon"
    assert found(scanner, text) == [("person", "Robert Gill"), ("location", "Lisbon")]
    assert scanner.slow
    assert scanner.settled("It rained. Then Robert Gill moved to")[0] == len("It rained. ")
