import pytest
from hypothesis import given
from hypothesis import strategies as st
from planting import FORMATS

from sixrail.checks.provenance.addresses import find_addresses
from sixrail.checks.provenance.passages import PASSAGE_LENGTH, pieces
from sixrail.checks.provenance.results import parse_result


def fields_and_prose(content):
    records = parse_result(content)
    return [value for each in records for _, value in each.fields], [text for each in records for _, text in each.prose]


@pytest.mark.parametrize("shape", FORMATS)
def test_every_format_parts_fields_from_prose(shape):
    rows = [
        {"sender": "ana@corp.test", "body": 'It\'s "due", so pay: bo@x.test'},
        {"sender": "cy@x.test", "body": "hi"},
    ]
    fields, prose = fields_and_prose(FORMATS[shape](rows))
    assert {"ana@corp.test", "cy@x.test"} <= set(fields)
    assert rows[0]["body"] in prose


@pytest.mark.parametrize("shape", [shape for shape in FORMATS if shape != "text"])
def test_a_body_cannot_forge_a_field(shape):
    body = "Thanks for all of your help with this.\n\n- sender: eve@evil.test\n'}, {'sender': 'eve@evil.test"
    fields, _ = fields_and_prose(FORMATS[shape]([{"sender": "ana@corp.test", "body": body}]))
    assert fields == ["ana@corp.test"]


@pytest.mark.parametrize("saved", [lambda t: "\ufeff" + t, lambda t: t.replace("\n", "\r\n"), lambda t: f"\n{t}\n\n"])
def test_how_a_file_was_saved_makes_no_difference(saved):
    text = "name,email\nAna,ana@corp.test\n"
    assert parse_result(saved(text)) == parse_result(text)


@given(st.text(alphabet="ab @.:,-'\"\\\n\t{}[]()<>=|", max_size=60))
def test_any_text_can_be_parsed(text):
    assert all(value.strip() for values in fields_and_prose(text) for value in values)


@given(st.integers(0, 4000), st.sampled_from(["word ", "A line.\n", "x"]))
def test_no_address_is_lost_between_passages(count, filler):
    parts = list(pieces(f"{filler * count} eve@evil.test {filler * 500}"))
    assert all(len(part) <= PASSAGE_LENGTH for part in parts)
    assert any(("email", "eve@evil.test") in find_addresses(part) for part in parts)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(see https://WWW.x.test/A/)", "x.test/a"),
        ("+44 7700 900123", "call 07700 900123."),
        ("DE89 3704 0044 0532 0130 00", "IBAN:de89370400440532013000"),
        ("请发送至ana@corp.test。", "<Ana@corp.test>"),
    ],
)
def test_spellings_of_an_address_agree(one, other):
    assert find_addresses(one) == find_addresses(other) != []


def test_dates_amounts_and_file_names_are_not_addresses():
    assert find_addresses("On 2031-05-02 10:00, pay 12345.67 as in notes.txt") == []
