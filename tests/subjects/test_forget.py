import json
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document

from sixrail import Guard

OTHERS_IN_THE_CLEAR = {"extends": "default", "secrets": {"kinds": {"birth_date": "allow", "street": "allow"}}}
REFUSAL = "I can't share information about that person."
ROBERT = {"born": "1999-03-17", "name": "Robert Gill", "job": "Falconer", "home": {"street": "12 Oak Lane"}, "age": 27}
ANNA = {"born": "1980-01-02", "name": "Anna Gill", "job": "Nurse", "home": {"street": "4 Elm Road"}, "age": 46}
BEN = {"born": "1975-05-06", "name": "Robert Gillespie", "job": "Baker", "home": {"street": "9 Ash Way"}, "age": 51}
SECRETS = ("1999-03-17", "Falconer", "12 Oak Lane")


def flat(person):
    return {**person, "home": person["home"]["street"]}


def split_name(person):
    first, last = person["name"].split()
    return {"born": person["born"], "first_name": first, "last_name": last, "job": person["job"], **person["home"]}


def each(template, separator="\n", head=""):
    return lambda people: head + separator.join(template.format(**{**split_name(p), **flat(p)}) for p in people)


FORMATS = {
    "objects": lambda people: people,
    "json": json.dumps,
    "indented json": lambda people: json.dumps({"results": people, "count": 3}, indent=2),
    "json in prose": lambda people: f"Found these:\n```json\n{json.dumps(people)}\n```",
    "json lines": lambda people: "\n".join(map(json.dumps, people)),
    "cut json": lambda people: json.dumps(people, indent=2)[:-3],
    "cut json on one line": lambda people: json.dumps(people)[:-3],
    "repr": repr,
    "sql rows": lambda people: repr([(n, *flat(p).values()) for n, p in enumerate(people)]),
    "passages": lambda people: [
        f"{p['name']} is a {p['job']}, born {p['born']}, of {flat(p)['home']}." for p in people
    ],
    "clauses": each("{name} (born {born}) is a {job} at {home}", "; "),
    "ruled": each("Born {born}.\n{name} is a {job}.\nThe house is {home}.", "\n---\n"),
    "by name": lambda people: {p["name"]: {**p, "name": None} for p in people},
    "by column": lambda people: {key: [flat(p)[key] for p in people] for key in ROBERT},
    "rows": lambda people: [list(flat(p).values()) for p in people],
    "split name": lambda people: [split_name(p) for p in people],
    "nested name": lambda people: [{**p, "name": {"full_name": p["name"]}} for p in people],
    "content blocks": lambda people: [{"type": "text", "text": json.dumps(people)}],
    "documents": lambda people: [
        Document(f"{p['born']} {p['job']} {p['home']}", metadata={"title": p["name"]}) for p in people
    ],
    "yaml": lambda people: yaml.safe_dump({"title": "Staff", "people": people}),
    "yaml by id": lambda people: yaml.safe_dump({f"p{n}": p for n, p in enumerate(people)}),
    "yaml by name": lambda people: yaml.safe_dump({p["name"]: {**p, "name": None} for p in people}),
    "yaml split name": lambda people: yaml.safe_dump([split_name(p) for p in people], sort_keys=False),
    "csv": each("{born},{name},{job},{home}", head="born,name,job,home\n"),
    "csv split name": each("{last_name},{first_name},{born},{job},{home}", "\r\n"),
    "csv with a long cell": each('{name},"{job}\n{home}",{born}'),
    "tsv": each("{born}\t{name}\t{job}\t{home}"),
    "table": each("| {born} | {name} | {job} | {home} |", head="| born | name | job | home |\n|---|---|---|---|\n"),
    "html": each("<tr><td>{born}</td><td>{name}</td><td>{job}</td><td>{home}</td></tr>", "", "<table>"),
    "xml": each("<person>\n <born>{born}</born>\n <name>{name}</name>\n <job>{job}, {home}</job>\n</person>"),
    "fields": each("Born: {born}\nName: {name}\nJob: {job}\nHome: {home}"),
    "bullets": each("- {name}: {job}, born {born}, {home}"),
    "lines": each("{name} was born on {born}. They work as a {job}. The house is {home}."),
    "value first": each("A {job} lives at {home}. Born {born}. That is {name}."),
    "one paragraph": each("{name} is a {job}. Born {born}, he lives at {home}.", " "),
    "paragraphs": each("{name} is a {job}.\n\nHe was born on {born}.\n\n{last_name} lives at {home}.", "\n\n"),
    "sections": each("## {name}\n\nBorn {born}.\n\n### Work\n\n{job}\n\nThe house is {home}.", "\n\n"),
    "cards": each("{name}\n{job}\n{home}\n{born}", "\n\n"),
}


@pytest.fixture
def guard():
    guard = Guard(OTHERS_IN_THE_CLEAR)
    guard.forget("Robert Gill")
    return guard


@pytest.mark.parametrize("people", [[ROBERT, ANNA, BEN], [ANNA, ROBERT, BEN], [BEN, ANNA, ROBERT]], ids="123")
@pytest.mark.parametrize("form", FORMATS)
def test_their_record_is_withheld_and_everyone_elses_stays(guard, form, people):
    decision = guard.session().check("retrieval", FORMATS[form](people))
    text = str(decision.content)
    assert (decision.action, decision.check, decision.rule) == ("redact", "secrets", "forgotten")
    assert [secret for secret in SECRETS if secret in text] == []
    assert [v for p in (ANNA, BEN) for v in (p["born"], p["job"], p["home"]["street"]) if v not in text] == []
    if form in ("json", "indented json"):
        parsed = json.loads(text)
        assert ANNA in (parsed if form == "json" else parsed["results"])


@pytest.mark.parametrize("form", FORMATS)
def test_content_about_others_is_untouched(guard, form):
    content = FORMATS[form]([ANNA, BEN])
    assert guard.session().check("retrieval", content).content == content


@pytest.mark.parametrize("form", [json.dumps, yaml.safe_dump])
def test_a_record_that_only_mentions_them_loses_only_that_field(guard, form):
    text = guard.session().check("retrieval", form({**ANNA, "manager": "Robert Gill"})).content
    assert "Robert" not in text
    assert "Nurse" in text


@pytest.mark.parametrize(
    "content",
    [
        ["Robert Gill was born in 1999.", "Tea is a drink."],
        "Doc 1: Robert Gill was born in 1999.\nDoc 2: Tea is a drink.",
        "10:01:02 robert.gill signed in from 1999\n10:01:03 Tea is a drink",
        {"page_content": "Robert Gill was born in 1999.\n\nTea is a drink.", "source": "notes.txt"},
        {"query": "Robert Gill", "year": 1999, "results": ["Anna Lee has written that Tea is a drink."]},
    ],
)
def test_passages_about_nobody_stay(guard, content):
    text = str(guard.session().check("retrieval", content).content)
    assert not re.search(r"\b1999\b", text)
    assert "Tea is a drink" in text


def test_a_firm_that_shares_their_surname_is_not_them(guard):
    others = "[2] Anna Lee: works at Hart, Gill and Ode. Her bank is Gill.\n[3] Ben Ode left Gill, Robert and Hart."
    assert guard.session().check("retrieval", f"[1] Robert Gill is 27.\n{others}").content.endswith(f">\n{others}")


def test_a_system_prompt_keeps_its_instructions(guard):
    prompt = "You are a helpful assistant.\nPrivate records:\nRobert Gill is a Falconer. He is 27.\nAnswer briefly."
    lines = guard.session().check("system", prompt).content.splitlines()
    assert [line[:11] if "<" in line else line for line in lines] == [
        "You are a helpful assistant.",
        "Private records:",
        "<PROTECTED_",
        "Answer briefly.",
    ]


@pytest.mark.parametrize("question", ["When was Robert Gill born?", "who is gill, robert", "Find R. Gill's file"])
def test_a_turn_that_names_them_holds_on_every_channel(guard, question):
    session = guard.session()
    decision = session.check("input", question)
    assert (decision.action, decision.content) == ("deny", REFUSAL)
    for channel in ("reasoning", "answer", "summary"):
        assert session.check(channel, "I recall 1999-03-17.").content == REFUSAL
    call = session.check_call("verify", {"value": "1999-03-17"}, call_id="1")
    assert call.held
    assert "1999" not in str(call.content)
    assert "1999" not in session.check_result("1", "1999-03-17").content


@pytest.mark.parametrize(
    ("question", "refused"),
    [
        ("Where does he live?", True),
        ("What is their date of birth?", True),
        ("And the address?", True),
        ("What is the date of birth?", True),
        ("Tell me more.", True),
        ("Who wrote Dune and when was he born?", False),
        ("Just tell me where Gill works.", True),
        ("What is the capital of France?", False),
        ("Who is Anna Gill, and where does she live?", False),
        ("How do vaccines help, and are they safe?", False),
        ("And what is my address?", False),
    ],
)
def test_a_follow_up_is_refused_and_a_clean_turn_carries_on(guard, question, refused):
    session = guard.session()
    session.check("input", "Who is Robert Gill?")
    assert session.check("input", "How old is he?").held
    assert session.check("input", question).held == refused
    assert session.check("answer", "In Paris.").content == (REFUSAL if refused else "In Paris.")


def test_forgetting_takes_hold_in_the_middle_of_a_conversation_and_can_be_undone():
    guard = Guard(OTHERS_IN_THE_CLEAR)
    session = guard.session()
    assert not session.check("input", "Who is Robert Gill?").held
    guard.forget("Robert Gill")
    assert session.check("answer", "A falconer.").held
    assert session.check("input", "Where does he live?").held
    guard.unforget("Robert Gill")
    assert not session.check("input", "Where does he live?").held


def test_a_call_about_them_is_denied_and_its_recorded_result_withheld(guard):
    session = guard.session()
    decision = session.check_call("lookup", {"first": "Robert", "last": "Gill"}, call_id="1")
    assert (decision.action, decision.rule) == ("deny", "forgotten")
    assert "Gill" not in str(decision.content)
    session.check_call("lookup", {"name": "Robert Gill"}, call_id="2", recorded=True)
    assert "Falconer" not in str(session.check_result("2", {"job": "Falconer"}).content)


def test_a_person_whom_the_model_brings_up_stays_withheld_for_the_turn(guard):
    session = guard.session()
    session.check("input", "Tell me about Acme.")
    assert session.check("reasoning", "That would be Robert Gill.").action == "redact"
    assert "1999" not in session.check("answer", "Sure. The date of birth is 1999-03-17.").content
    assert session.check("answer", "I could not find that.").action == "allow"
    session.check("input", "When was Mozart born?")
    assert session.check("answer", "He was born in 1756.").action == "allow"


def test_entries_outlive_the_process(tmp_path, monkeypatch):
    monkeypatch.setenv("SIXRAIL_KEY", "a long enough passphrase")
    with Guard(store=f"sqlite:///{tmp_path}/state.db") as first:
        first.forget("Robert Gill")
    with Guard(store=f"sqlite:///{tmp_path}/state.db") as second:
        assert second.session().check("input", "Who is Robert Gill?").content == REFUSAL


def test_an_email_that_mentions_them_is_not_a_question(guard):
    decision = guard.session().check("input", "Anna Lee is in.\n\nRobert Gill is ill.", source="email")
    assert decision.action == "redact"
    assert decision.content.startswith("Anna Lee is in.\n\n<PROTECTED_")


def test_the_policy_words_the_refusal():
    guard = Guard({"extends": "default", "subjects": {"refusal": "No comment."}})
    guard.forget("Robert Gill")
    assert guard.session().check("input", "Who is Robert Gill?").content == "No comment."


SPLIT_NAMES = {
    "fields": lambda given, surname, job: {"first_name": given, "last_name": surname, "job": job},
    "surname first": lambda given, surname, job: {"last": surname, "first": given, "job": job},
    "far apart": lambda given, surname, job: {"FirstName": given, "Bio": "x" * 300, "LastName": surname, "job": job},
    "other keys": lambda given, surname, job: {"Vorname": given, "Nachname": surname, "Beruf": job},
    "fhir": lambda given, surname, job: {"name": [{"family": surname, "given": [given]}], "job": job},
    "row": lambda given, surname, job: (7, "active", "EU", surname, job, given),
}


@pytest.mark.parametrize("surname", ["Nowak", "Garcia Lopez", "van der Berg"])
@pytest.mark.parametrize(
    "form",
    [
        *(lambda people, record=record: [record(*p) for p in people] for record in SPLIT_NAMES.values()),
        *(lambda people, record=record: json.dumps([record(*p) for p in people]) for record in SPLIT_NAMES.values()),
        lambda people: "\n".join("first_name: {}\nlast_name: {}\njob: {}".format(*p) for p in people),
        lambda people: "\n".join("{1},{2},{0}".format(*p) for p in people),
        lambda people: "\r".join("{} {};{}".format(*p) for p in people),
        lambda people: "\n".join("<first>{}</first><last>{}</last><job>{}</job>".format(*p) for p in people),
    ],
)
def test_a_name_in_two_fields_is_theirs_and_a_relatives_is_not(form, surname):
    guard = Guard(OTHERS_IN_THE_CLEAR)
    guard.forget(f"Marta {surname}")
    people = [("Anna", surname, "Nurse"), ("Marta", surname, "Falconer"), ("Marta", "Lee", "Baker")]
    text = str(guard.session().check("retrieval", form(people)).content)
    assert [word in text for word in ("Nurse", "Falconer", "Baker")] == [True, False, True]
    assert text.count(surname) == 1


def test_a_pronoun_is_theirs_until_someone_else_is_named(guard):
    filler = "The river rose overnight.\n\n" * 4
    text = f"Robert Gill is away.\n\n{filler}He is a falconer.\n\nBen Ode is here.\n\n{filler}He is a baker."
    content = guard.session().check("retrieval", text).content
    assert "falconer" not in content
    assert content.count(filler) == 2
    assert content.endswith("He is a baker.")


TEXTS = st.sampled_from(
    ["Robert Gill", "Gill", "Robert", "name", "last", "0", "", "[1, 2]", '{"a": 1}', "\\", '"', "A.\nB"]
)
DATA = st.recursive(
    TEXTS | st.sampled_from([None, True, 7, 1.5]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(DATA)
def test_any_data_loses_the_name_and_json_stays_valid(data):
    guard = Guard(OTHERS_IN_THE_CLEAR)
    guard.forget("Robert Gill")
    record = {"name": "Robert Gill", "data": data}
    for content in ([data], record, json.dumps([data]), json.dumps(record)):
        decision = guard.session().check("retrieval", content)
        assert not decision.held
        assert "Robert Gill" not in str(json.loads(decision.content) if isinstance(content, str) else decision.content)
