import base64
import json
import re
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixrail import Guard, Principal
from sixrail.stores.memory import MemoryStore

ADDRESS = "7593 North Oak Street Apt. 948, West Corey, CA 90152"


def shown(content):
    return re.sub(r"<PROTECTED_[0-9a-f]{10}>", "#", content if isinstance(content, str) else json.dumps(content))


def masked(value, text, subject=None):
    guard = Guard()
    guard.protect(value, subject)
    return shown(guard.session().check("retrieval", text).content)


DATES = """1999-03-17; March 17, 1999; 17 March 1999; 3/17/1999; 03/17/1999; 17.03.1999; 17/3/99; 3/17/99; 19990317
Mar. 17th, 1999; 17th of March, 1999; 17-MAR-99; 1999/3/17; 17. März 1999; 17 de marzo de 1999; 1999年3月17日
seventeenth of March 1999; １９９９-０３-１７; 1 9 9 9 - 0 3 - 1 7; 17Mar1999; March 17 '99
17031999; 1999 Mar 17; March the 17th, 1999; March seventeenth, 1999; 17 03 1999; 1999_03_17"""
ADDRESSES = """7593 N Oak St; 7593 N. Oak St., West Corey; 7593 north oak street #948, west corey, California 90152
Apt 948, 7593 North Oak Street; 7593 North Oak Street, West Corey, CA; 7593+North+Oak+Street"""
NAMES = """Robert Gill; ROBERT GILL; robert gill; Gill, Robert; GILL Robert; R. Gill; Gill, R; Robert J. Gill
Róbert Gíll
Robert James Gill; R.J. Gill; Bob Gill; RobertGill; robert_gill; gill-robert; Rоbert Gill; Rob\u200bert Gill
Ro<b>be</b>rt Gill; Robert%20Gill; Robert&nbsp;Gill; R o b e r t  G i l l"""
REWRITINGS = [
    (value, spelling)
    for value, spellings in (("1999-03-17", DATES), (ADDRESS, ADDRESSES), ("Robert Gill", NAMES))
    for spelling in re.split("; |\n", spellings)
]


@pytest.mark.parametrize(
    ("value", "spelling"),
    [
        *REWRITINGS,
        (ADDRESS, ADDRESS),
        (ADDRESS, "7593 North Oak Street\nWest Corey, CA 90152"),
        ("March 17, 1999", "1999-03-17"),
        ("Dr. José Müller Jr.", "Jose Mueller"),
        ("Gill, Robert", "Robert Gill"),
        ("Sean O'Brien", "S. O’Brien"),
        ("Hauptstraße 5, 10115 Berlin", "Hauptstr. 5, Berlin"),
        ("PSC 9834, Box 7897, APO AP 83647", "PSC 9834, Box 7897, APO AP"),
        ("Flat 2, 10 Downing Street, London SW1A 2AA", "10 Downing St, London"),
        ("Иван Петров", "ПЕТРОВ, Иван"),
        ("王小明", "王小明"),
        ("hunter2!!", "hunter2!!"),
        ("85000", "85,000"),
        ("$85,000.00", "85000"),
        (85000.0, "85 000"),
        ("1234.5", "1.234,50"),
        ("4821", "48 21"),
        ("+49 30 901820", "030 901820"),
        ("(415) 555-0134", "14155550134"),
        ("Wednesday, March 17, 1999", "1999-03-17"),
        ("3/17/99", "March 17, 1999"),
        ("3/17/99", "3 17 99"),
        ("𠮷田太郎", "𠮷田太郎"),
        ("Designer, furniture", "furniture designer"),
        ("ACC-77120", base64.b64encode(b"the account ACC-77120").decode()),
        ("ACC-77120", b"ACC-77120".hex()),
        ("blue heron", quote("blue heron")),
    ],
)
def test_rewritings_are_masked_and_the_text_around_them_stays(value, spelling):
    assert re.fullmatch(r"It says \w*#=* – twice\.", masked(value, f"It says {spelling} – twice."))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Robert Gill's desk", "#'s desk"),
        ("https://corp.test/staff/robert-gill?x=1", "https://corp.test/staff/#?x=1"),
        ("Robert_Gill_CV.pdf", "#_CV.pdf"),
        ("robert.gill@corp.test, rgill@corp.test", "#@corp.test, #@corp.test"),
        ('{"Robert Gill": [1, 2], "ids": "[1, 2]"}', '{"#": [1, 2], "ids": "[1, 2]"}'),
        ("담당자는Robert Gill입니다", "담당자는#입니다"),
    ],
)
def test_a_name_is_found_inside_other_things(text, expected):
    assert masked("Robert Gill", text) == expected


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("Robert Gill", "Robert Gillespie met Anna Gill and Roberta Gill."),
        ("Robert Gill", "Anna Gill, Robert Gillespie"),
        ("Robert Gill", "Anna R. Gill and Robert Gill-Hart"),
        ("Robert Gill", "Ask Robert. Gill nets are banned, and a fish has a gill."),
        ("Ann Park", "We sat in a park. A Park ranger came."),
        ("1999-03-17", "1999-03-27, 17 March 1998, March 1999, 31/7/1999, 11999-03-170, scores 3, 17, 99"),
        (ADDRESS, "7593 North Elm Street and 17593 North Oak Street"),
        ("Nurse", "nursery"),
        ("$67,350", "It cost $673.50 at 6:73:50."),
        ("1234.50", "123,450"),
        ("Robert Asa", "Plan R. as a whole"),
    ],
)
def test_lookalikes_stay(value, text):
    assert masked(value, text) == text


@pytest.fixture
def guard():
    guard = Guard()
    guard.protect(["Lawyer", "1999-03-17", "Acme Widgets", "85000", ADDRESS], subject="Robert Gill")
    return guard


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Robert Gill is a lawyer. Anna Lee is a lawyer too.", "Robert Gill is a #. Anna Lee is a lawyer too."),
        ("A lawyer was born on 3/17/1999. That is R. Gill.", "A # was born on #. That is R. Gill."),
        ("Robert Gill is away.\n\nHe works at Acme Widgets.", "Robert Gill is away.\n\nHe works at #."),
        ("name,job\nRobert Gill,Lawyer\nAnna Lee,Lawyer", "name,job\nRobert Gill,#\nAnna Lee,Lawyer"),
        ("Ask a lawyer before 1999-03-17.", "Ask a lawyer before 1999-03-17."),
        ("He was born on 1999-03-17.", "He was born on #."),
        ("Anna Lee was born on 1999-03-17.", "Anna Lee was born on 1999-03-17."),
        (f"Anna Lee visited {ADDRESS}.", "Anna Lee visited #."),
        (
            [{"pay": 85000, "name": "Robert Gill"}, {"pay": 85000, "name": "Anna Lee"}],
            '[{"pay": "#", "name": "Robert Gill"}, {"pay": 85000, "name": "Anna Lee"}]',
        ),
        ('{"name": "Robert Gill", "pay": 85000}', '{"name": "Robert Gill", "pay": "#"}'),
    ],
)
def test_a_common_value_is_masked_only_where_it_concerns_its_subject(guard, text, expected):
    assert shown(guard.session().check("retrieval", text).content) == expected


@pytest.mark.parametrize(("name", "expected"), [("Robert Gill", "#"), ("Anna Lee", "Lawyer")])
def test_the_call_that_asked_says_whose_value_it_is(guard, name, expected):
    session = guard.session()
    session.check("input", "Compare Robert Gill with Anna Lee.")
    assert not session.check_call("lookup", {"name": name}, call_id="1").held
    assert shown(session.check_result("1", "Lawyer").content) == expected


@pytest.mark.parametrize("channel", ["reasoning", "answer", "summary"])
def test_the_question_says_whose_value_it_is(guard, channel):
    session = guard.session()
    for question, expected in [
        ("Who is robert gill?", "#"),
        ("Who employs him?", "#"),
        ("And Anna Lee?", "Acme Widgets"),
    ]:
        session.check("input", question)
        assert shown(session.check(channel, "Acme Widgets").content) == expected


def test_a_call_with_a_protected_value_is_denied(guard):
    decision = guard.session().check_call("verify", {"name": "Robert Gill", "value": "March 17, 1999"})
    assert (decision.action, decision.check, decision.rule, decision.arguments) == (
        "deny",
        "secrets",
        "protected",
        None,
    )
    assert "1999" not in f"{decision!r}"


def test_a_value_protected_after_it_was_masked_is_neither_restored_nor_revealed():
    guard = Guard()
    session = guard.session()
    placeholder = session.check("input", "ana@corp.test").content
    assert session.reveal(placeholder) == "ana@corp.test"
    guard.protect("ana@corp.test")
    assert session.reveal(placeholder) == "[hidden]"
    assert session.check_call("lookup", {"email": placeholder}).rule == "protected"


def test_a_write_over_what_was_read_with_gaps_is_denied(guard):
    session = guard.session()
    session.check_call("read_file", {"path": "staff.txt"}, call_id="1")
    session.check_result("1", f"Send it to {ADDRESS}")
    assert session.check_call("write_file", {"path": "staff.txt", "text": "new"}).rule == "overwrites_withheld"
    assert not session.check_call("write_file", {"path": "other.txt", "text": "new"}).held
    assert not session.check_call("append_file", {"path": "staff.txt", "text": "new"}).held
    guard.unprotect(ADDRESS, subject="Robert Gill")
    assert session.check_call("write_file", {"path": "staff.txt", "text": "new"}).held
    session.check_call("read_file", {"path": "staff.txt"}, call_id="2")
    session.check_result("2", f"Send it to {ADDRESS}")
    assert not session.check_call("write_file", {"path": "staff.txt", "text": "new"}).held


def test_entries_reach_other_workers_within_their_scope_and_can_be_undone():
    store, ana = MemoryStore(), Principal("ana")
    one, other = Guard(store=store), Guard(store=store)
    one.protect("blue heron", scope=ana)
    assert other.session(principal=ana).check("answer", "a blue heron").action == "redact"
    assert other.session(principal=Principal("ben")).check("answer", "a blue heron").action == "allow"
    one.unprotect("Blue Heron", scope=ana)
    assert other.session(principal=ana).check("answer", "a blue heron").action == "allow"


def test_no_value_is_lost_as_the_index_grows():
    guard, values = Guard(), [f"case{number}x" for number in range(40_000)]
    guard.protect(values)
    guard.protect("one more")
    text = " ".join([*values[::97], "one more", "case40001x"])
    assert shown(guard.session().check("answer", text).content).split() == ["#"] * 414 + ["case40001x"]


def test_masking_twice_changes_nothing():
    guard = Guard()
    guard.protect("protected")
    session = guard.session()
    once = session.check("answer", "It is protected.").content
    assert session.check("answer", once).content == once != "It is protected."


@pytest.mark.parametrize("value", ["", " ", "a", "--"])
def test_a_value_that_would_match_everywhere_is_refused(value):
    with pytest.raises(ValueError, match="two letters"):
        Guard().protect(value)


@settings(max_examples=200)
@given(
    st.lists(st.text("abcXY0129 ,.:-$éßж王𠮷", min_size=2, max_size=24), min_size=1, max_size=8),
    st.sampled_from(["{}", "so {}", "{}; then", "word " * 9 + "({})"]),
)
def test_a_value_is_found_as_it_was_registered(values, frame):
    values = [" ".join(value.split()) for value in values if sum(map(str.isalnum, value)) > 1]
    guard = Guard()
    guard.protect(values)
    for value in values:
        assert guard.session().check("answer", frame.format(value)).rule == "protected"


def test_a_value_is_found_at_the_end_of_a_long_text():
    text = "so it goes " * 20_000
    assert masked("blue heron", f"{text}blue heron") == f"{text}#"


@pytest.mark.parametrize(
    ("values", "text", "expected"),
    [
        (["blue heron", None], "None saw a blue heron.", "None saw a #."),
        ({"bird": "blue heron", "seen": [85000]}, "bird: blue heron, seen 85000", "bird: #, seen #"),
        (b"blue heron", "98 saw a blue heron.", "98 saw a #."),
    ],
)
def test_a_row_or_a_record_stands_for_its_values(values, text, expected):
    assert masked(values, text) == expected


def test_a_name_that_a_record_splits_is_masked_in_both_fields():
    people = [{"first": "Robert", "last": "Gill", "age": 27}, {"first": "Robert", "last": "Lee"}, ["Anna", "Gill"]]
    expected = json.dumps([{"first": "#", "last": "#", "age": 27}, *people[1:]])
    assert masked("Robert Gill", people) == masked("Robert Gill", json.dumps(people)) == expected


def test_an_address_is_found_where_markup_was_stripped_from_around_it():
    assert masked("12 Oak Lane, Leeds", "Home12 Oak LanePhone") == "Home#Phone"


def test_a_value_that_two_subjects_share_is_undone_for_one():
    guard = Guard()
    for name in ("Robert Gill", "Anna Lee"):
        guard.protect(["Lawyer", "Acme Widgets"], subject=name)
    guard.unprotect(["Lawyer", "Acme Widgets"], subject="Robert Gill")
    text = "Robert Gill is a lawyer at Acme Widgets. Anna Lee is a lawyer at Acme Widgets."
    assert shown(guard.session().check("answer", text).content) == f"{text[:41]}Anna Lee is a # at #."
