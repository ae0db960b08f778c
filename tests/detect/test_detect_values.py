import base64
import json
from itertools import pairwise
from urllib.parse import quote

import pytest
from detect_cases import HARMLESS, MARKED, SPELLINGS, masked, unmarked
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from sixrail.detect import CONTEXT, DetectSettings, Scanner, readings
from sixrail.detect.disguises import unescape
from sixrail.text.views import Reading

SCANNER = Scanner()
CASES = [(kind, marked) for kind, cases in MARKED.items() for marked in cases]
TEXTS = [unmarked(marked) for _, marked in CASES] + HARMLESS
GLUE = [
    " ",
    "\n",
    ", ",
    ". ",
    " and then ",
    " 12 ",
    "\n\0\n",
    "的",
    "",
    " plain words" * 30 + " ",
    "\ud800",
    " TICKET 12 ",
]
MIXED = st.lists(st.tuples(st.sampled_from(TEXTS), st.sampled_from(GLUE)).map("".join), max_size=4).map("".join)


@pytest.mark.parametrize(("kind", "marked"), CASES)
def test_exactly_the_value_is_found(kind, marked):
    text = unmarked(marked)
    spans = SCANNER.scan(text)
    assert masked(text, spans, lambda span: f"«{text[span.start : span.end]}»") == marked
    assert {span.kind for span in spans} == {kind}
    assert SCANNER.scan(masked(text, spans)) == []


@pytest.mark.parametrize("text", HARMLESS)
def test_lookalikes_are_untouched(text):
    assert SCANNER.scan(text) == []


def test_every_spelling_has_one_value():
    assert {span.value for text in SPELLINGS for span in SCANNER.scan(unmarked(text))} == {"ana@corp.test"}


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
@pytest.mark.parametrize("filler", [b"word ", b"\xfb\xff\0"])
@pytest.mark.parametrize("offset", [0, 1, 2, 50, 100_000])
def test_base64_at_any_alignment(encode, filler, offset):
    text = encode((filler * offset)[:offset] + b" ana@corp.test " + filler * 30).decode()
    spans = SCANNER.scan(text)
    assert [span.value for span in spans] == ["ana@corp.test"]
    assert not any("ana@" in view.text or "p.test" in view.text for view in readings(masked(text, spans)))


def test_escapes_nested_past_the_limit_are_not_clean():
    text = "ana@corp.test"
    for _ in range(30):
        text = quote(text)
    assert masked(text, SCANNER.scan(text)) == "<VALUE_1234567890>"


@pytest.mark.parametrize("noise", ["a." * 20_000 + "@", "." * 2000])
def test_an_address_after_hostile_text(noise):
    assert SCANNER.scan(noise + " ana@corp.test")[-1].value == "ana@corp.test"


@given(MIXED | st.text(st.sampled_from("a1 4@.%&#;\\u0x<>*-+(:=\"'\n\0\u200bа＠\udfff")))
def test_spans_are_ordered_and_json_stays_valid(text):
    spans = SCANNER.scan(text)
    assert all(0 <= span.start < span.end <= len(text) and "\0" not in text[span.start : span.end] for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))
    document = json.dumps({"a": text, "b": [text]})
    assert json.loads(masked(document, SCANNER.scan(document))).keys() == {"a", "b"}


def streamed(scanner, text, size):
    released, spans = 0, []
    for end in [*range(size, len(text), size), len(text)]:
        base = max(0, released - CONTEXT)
        window = text[base:end]
        cut = end if end == len(text) else max(released, base + scanner.settled(window)[0])
        found = [span._replace(start=span.start + base, end=span.end + base) for span in scanner.scan(window)]
        spans += [span for span in found if released <= span.start < cut]
        released = cut
    return spans


@pytest.mark.parametrize("text", TEXTS)
def test_streaming_by_character_equals_the_whole_scan(text):
    text = f"Well then, {text} and a few more words"
    assert streamed(SCANNER, text, 1) == SCANNER.scan(text)


@given(MIXED, st.sampled_from([1, 3, 17]))
def test_streaming_equals_the_whole_scan(text, size):
    scanner = Scanner(DetectSettings(patterns={"ticket": r"TICKET \d+( [a-z]+){0,3}"}))
    assert streamed(scanner, text, size) == scanner.scan(text)


@pytest.mark.parametrize("sentence", ["The team met in 2026, and agreed on a plan. ", "我们今天下午讨论了项目的进度。"])
def test_little_prose_is_held_back(sentence):
    text = sentence * 5
    assert max(end - SCANNER.settled(text[:end])[0] for end in range(len(text))) < 25


def test_own_patterns_and_regions():
    settings = DetectSettings(patterns={"badge": r"badge (?P<value>\d{4})"}, phone_regions=("gb",))
    found = [(span.kind, span.value) for span in Scanner(settings).scan("é badge 1234, 07400123456")]
    assert found == [("badge", "1234"), ("phone", "+447400123456")]
    assert settings.kinds[-1] == "badge"


@pytest.mark.parametrize("patterns", [{"a": "(?<=x)y"}, {"a": "x*"}, {"Bad Name": "x"}])
def test_bad_patterns_are_refused(patterns):
    with pytest.raises(ValidationError):
        DetectSettings(patterns=patterns)


@given(
    st.lists(st.sampled_from(["\\", "\\\\", *"ntux\"'/0 é中😀\ud800\n", "00e9", "005c", "d83d", "dc00"]), max_size=9)
)
def test_the_quick_way_to_decode_backslashes_agrees_with_the_general_one(pieces):
    text = "".join(pieces)
    quick, general = unescape(Reading(text), "\\"), unescape(Reading(text))
    assert (quick.text, quick.source(0, len(quick.text))) == (general.text, general.source(0, len(general.text)))
