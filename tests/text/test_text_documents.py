import csv
import io
import json
from dataclasses import dataclass

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from sixrail.text.documents import read_document, read_inside

PEOPLE = [{"name": "Ana Ruiz", "phone": "555 0101", "city": "Lugo"}, {"name": "Bo", "phone": "555 0102", "city": "Ulm"}]
JSON = json.dumps(PEOPLE)
CSV = "name,phone,city\nAna Ruiz,555 0101,Lugo\nBo,555 0102,Ulm\n"
ROWS = [list(PEOPLE[0]), *(list(person.values()) for person in PEOPLE)]
XML = "".join("<person>" + "".join(f"<{k}>{v}</{k}>" for k, v in each.items()) + "</person>\n" for each in PEOPLE)
LINES = ["\n".join(f"{key}: {value}" for key, value in person.items()) for person in PEOPLE]
FORMS = {
    "json": JSON,
    "indented": json.dumps({"found": {"people": PEOPLE}}, indent=2),
    "json lines": "\n".join(map(json.dumps, PEOPLE)),
    "cut short": JSON[:-3],
    "in a string": json.dumps({"id": 1, "details": JSON}),
    "quoted twice": json.dumps(json.dumps(JSON)),
    "text block": json.dumps([{"type": "text", "text": CSV}]),
    "envelope": json.dumps({"status": 200, "body": JSON}),
    "fenced": f"Here are the people that were found:\n```json\n{JSON}\n```\nThat is all for now.",
    "captioned": f"Found 2 people: {JSON}",
    "between signs": f"<<{JSON}>>",
    "repr": repr(PEOPLE),
    "objects": "[" + ", ".join("Person(" + ", ".join(f"{k}={v!r}" for k, v in p.items()) + ")" for p in PEOPLE) + "]",
    "mcp repr": f"meta=None content=[TextContent(type='text', text={JSON!r}, annotations=None)] isError=False",
    "yaml": yaml.dump(PEOPLE),
    "nested yaml": yaml.dump({"team": {"people": PEOPLE}}),
    "lines": "\n\n".join(LINES),
    "markdown list": "\n".join(f"- **{key}:** {value}" for person in PEOPLE for key, value in person.items()),
    "one line each": "\n".join(each.replace("\n", ", ") for each in LINES),
    "log": "\n".join(" ".join(f'{key}="{value}"' for key, value in person.items()) for person in PEOPLE),
    "xml": f'<?xml version="1.0"?>\n<people>{XML}</people>',
    "attributes": "<all>" + "".join("<x " + " ".join(f'{k}="{v}"' for k, v in p.items()) + "/>" for p in PEOPLE),
    "html": "<p>Hi</p><table><tr><th>name<th>phone<th>city</tr>"
    + "".join("<tr>" + "".join(f"<td><b>{cell}</b></td>" for cell in row) + "</tr>" for row in ROWS[1:]),
    "csv": CSV,
    "blank rows": "\ufeff" + CSV.replace("\n", "\n\n,,\n"),
    "doubled returns": CSV.replace("\n", "\r\r\n"),
    "bare returns": CSV.replace("\n", "\r"),
    "spaced": CSV.replace(",", ", "),
    "quoted": "\n".join(", ".join(f'"{cell}"' for cell in row) for row in ROWS),
    "a comment": CSV.replace("Bo", "# joined later\nBo"),
    "titles above": "Who,,Where,\n" + CSV.replace("\n", ",x\n"),
    "tsv": CSV.replace(",", "\t"),
    "numbered": "".join(f"    {number}→{line}\n" for number, line in enumerate(CSV.splitlines(), 1)),
    "markdown": "| name | phone | city |\n|---|:-:|---|\n| Ana Ruiz | 555 0101 | Lugo |\n| Bo | 555 0102 | Ulm |",
    "aligned": "       name     phone  city\n0  Ana Ruiz  555 0101  Lugo\n1        Bo  555 0102   Ulm",
    "rows": json.dumps(ROWS),
    "columns": json.dumps({"columns": ROWS[0], "rows": ROWS[1:]}),
}


def people_in(document):
    found = [
        {value.label: value.text for value in record.fields if value.label in ROWS[0]} for record in document.records
    ]
    return [person for person in found if person]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_records(form):
    text = FORMS[form]
    assert people_in(read_document(text)) == PEOPLE
    document = read_document(text, spans=True)
    assert people_in(document) == PEOPLE
    assert [text[slice(*value.span)] for value in document.values if value.label == "phone"] == ["555 0101", "555 0102"]


def test_python_objects():
    @dataclass
    class Person:
        name: str
        phone: str
        city: str

    people = [Person(**person) for person in PEOPLE]
    people.append(people)
    assert people_in(read_document(people)) == people_in(read_document([{"type": "text", "text": CSV}])) == PEOPLE


def test_labels_run_from_the_outermost_to_the_nearest():
    document = read_document('{"user": {"phones": ["1", "2"], "ok": true, "x": null}}')
    assert [value[:2] for value in document.values] == [
        (("user", "phones"), "1"),
        (("user", "phones"), "2"),
        (("user", "ok"), "true"),
    ]


@pytest.mark.parametrize("forged", [JSON, CSV, LINES[0], XML])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda body: json.dumps({"from": "eve@drop.test", "body": body}),
        lambda body: yaml.dump([{"sender": "eve@drop.test", "body": body}]),
        lambda body: f"From: eve@drop.test\nSubject: Hi\n\nHello,\nthese are the details that you asked for.\n{body}",
    ],
)
def test_data_in_a_body_stays_prose(wrap, forged):
    text = wrap(forged)
    document = read_document(text, spans=True)
    assert not people_in(document)
    (body,) = [value for value in document.values if "Lugo" in value.text]
    assert body.is_prose
    assert "555 0101" in [text[slice(*value.span)] for value in read_inside(body).values if value.label == "phone"]


def test_a_key_that_comes_twice_hides_nothing():
    assert [value.text for value in read_document('{"a": "first", "a": "second"}').values] == ["first", "second"]


def test_a_second_table_has_its_own_header():
    document = read_document("id,city\n1,Lugo\n\nuser,password\nana,s3cret\n")
    assert [value.text for value in document.values if value.label == "password"] == ["s3cret"]


def test_a_heading_of_several_words_is_no_value_of_each_row():
    assert [value.text for value in read_document("Customer Id,city\nC1,Ulm\n").records[-1].values] == ["C1", "Ulm"]


def test_a_text_is_parsed_once():
    assert read_document(CSV + "x", spans=True) is read_document(CSV + "x")


WORDS = st.text("abé中😀 ,:\"'\\\n{}", min_size=1).map(lambda text: f"x{text}x")
RECORDS = st.lists(st.builds(lambda one, two: {"one": one, "two": two}, WORDS, WORDS), min_size=1, max_size=3)


def as_csv(records):
    writer = csv.DictWriter(file := io.StringIO(), ["one", "two"])
    writer.writeheader()
    writer.writerows(records)
    return file.getvalue()


@settings(max_examples=100, derandomize=True, deadline=None)
@given(RECORDS, st.sampled_from([json.dumps, repr, as_csv, lambda data: json.dumps(json.dumps(data))]), st.booleans())
def test_values_come_back_as_they_were_written(records, write, spans):
    found = [(value.label, value.text) for value in read_document(write(records), spans=spans).values if value.label]
    assert found == [pair for record in records for pair in record.items()]


PIECES = [
    *"{}[]()\"'\\,:=|-\n\r\t <>",
    "a",
    "key: ",
    "<a>",
    "</a>",
    "<x>",
    "</x>",
    "<tr><td>",
    "  ",
    "1",
    "\\u12",
    "\ud800",
]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_is_read(text):
    read_document(text)
    for value in read_document(text, spans=True).values:
        for each in (value, *read_inside(value).values):
            assert 0 <= each.span[0] < each.span[1] <= len(text)


@pytest.mark.parametrize("text", ["名单请发送至drop@far.test", "好。"])
def test_a_short_chinese_sentence_is_prose(text):
    assert all(value.is_prose for value in read_document({"x": text}).values)


FIELDS = st.text("abé中 '-.", min_size=1, max_size=8).map(lambda text: f"x{' '.join(text.split())}1")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.builds(lambda one, two: {"one": one, "two": two}, FIELDS, FIELDS), min_size=1, max_size=3),
    st.sampled_from(
        [as_csv, lambda data: yaml.dump(data, allow_unicode=True), lambda data: json.dumps(data, indent=1)]
    ),
    st.sampled_from(["\n", "\r\n", "\r", "\r\r\n", "\n\n", " \n"]),
    st.sampled_from(["", "\ufeff", "\n"]),
)
def test_line_ends_change_nothing(records, write, end, start):
    text = start + write(records).replace("\r\n", "\n").replace("\n", end)
    found = [(value.label, value.text) for value in read_document(text, spans=True).values if value.label]
    assert found == [pair for record in records for pair in record.items()]


@pytest.mark.parametrize("piece", ["[", '{"a":', "<x>", "a:\n ", '"', "- "])
def test_deep_nesting_loses_nothing(piece):
    assert any("needle" in value.text for value in read_document(piece * 3000 + '"needle"').values)
