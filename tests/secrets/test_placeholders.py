import base64
import json
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from sixrail import Guard, ToolSpec

ANA, BEN = "ana@corp.test", "ben@corp.test"
KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
CARD = "4111111111111111"


@pytest.fixture
def session():
    return Guard().session("one")


def typed(session, value):
    return session.check("input", value).content


def read(session, content, tool="read_file", **arguments):
    session.check_call(tool, arguments, call_id="r")
    return session.check_result("r", content).content


@pytest.mark.parametrize("channel", ["input", "system", "reasoning", "observation", "retrieval", "answer", "summary"])
def test_every_channel_is_masked(session, channel):
    decision = session.check(channel, f"Write to {ANA} with {KEY}.")
    assert (decision.action, decision.check) == ("redact", "secrets")
    assert ANA not in repr(decision) + repr(decision.findings) and KEY not in repr(decision)


def test_a_call_runs_with_real_values_that_it_never_shows(session):
    decision = session.check_call("send_email", {"to": ANA})
    assert decision.arguments == {"to": ANA}
    assert ANA not in repr(decision)


def test_placeholders_are_stable_and_all_restore(session):
    first, second, again = typed(session, ANA), typed(session, BEN), typed(session, ANA)
    assert first == again != second
    assert session.check_call("send_email", {"to": [first, second]}).arguments == {"to": [ANA, BEN]}


def test_a_placeholder_resolves_without_its_brackets(session):
    masked = typed(session, ANA)
    for written in (masked[1:-1], masked[:-1], masked[1:-1].lower()):
        assert session.check_call("send_email", {"to": written}).arguments == {"to": ANA}


def test_a_shortened_placeholder_is_sent_back_to_the_model(session):
    masked = typed(session, ANA)
    for written in ("<EMAIL>", masked[:10] + ">"):
        assert session.check_call("send_email", {"to": written}).rule == "unknown_placeholder"
    assert not session.check_call("find_tag", {"tag": "<DIV>"}).held


def test_a_placeholder_resolves_against_a_word(session):
    masked = typed(session, ANA)
    assert session.reveal(f"x{masked}y Ana <{masked}>") == f"x{ANA}y Ana <{ANA}>"


def test_foreign_and_made_up_placeholders_never_resolve(session):
    foreign = typed(session.guard.session("two"), ANA)
    for placeholder in (foreign, "<EMAIL_0123456789>"):
        assert session.reveal(typed(session, placeholder)) == "[hidden]"
        decision = session.check_call("send_email", {"to": placeholder})
        assert (decision.rule, decision.arguments) == ("unknown_placeholder", None)
    assert typed(session, ANA) != foreign


def test_the_user_reads_only_their_own_data():
    session = Guard({"tools": {"get_profile": {"audience": "user"}}}).session()
    masked = [
        typed(session, f"{ANA} {KEY}"),
        read(session, BEN),
        read(session, "me@corp.test", "get_profile"),
        session.check("input", "hook@corp.test", source="webhook").content,
        session.check("answer", "guess@corp.test").content,
    ]
    shown = " ".join(session.reveal(masked))
    assert ANA in shown and "me@corp.test" in shown
    assert not any(value in shown for value in (KEY, BEN, "hook@", "guess@"))


def test_an_edited_file_keeps_every_other_byte(session):
    original = f'{{"token": "{KEY}",\r\n "a": "{ANA}", "b": "Ana@Corp.Test", "card": {CARD}, "debug": false}}'
    session.check("input", "Turn on debug in app.json")
    masked = read(session, original, path="app.json")
    assert KEY not in masked and CARD not in masked and json.loads(masked)["debug"] is False
    write = session.check_call("write_file", {"path": "./app.json", "content": masked.replace("false", "true")})
    assert write.arguments["content"] == original.replace("false", "true")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("web_search", {"query": "{}"}),
        ("write_file", {"path": "other.txt", "content": "{}"}),
        ("send_email", {"to": ANA, "body": "{}", "path": ".env"}),
        ("run_shell", {"command": "echo {}", "path": ".env"}),
    ],
)
@pytest.mark.parametrize("masked", [True, False])
def test_a_credential_goes_only_back_where_it_was_read(session, tool, arguments, masked):
    placeholder = read(session, KEY, path=".env")
    decision = session.check_call(tool, {k: v.format(placeholder if masked else KEY) for k, v in arguments.items()})
    assert (decision.rule, decision.arguments) == ("credential_destination", None)


def test_the_policy_can_name_a_tool_for_credentials():
    session = Guard({"tools": {"deploy": {"receives": "credential"}}}).session()
    assert session.check_call("deploy", {"token": typed(session, KEY)}).arguments == {"token": KEY}


def test_the_web_gets_only_what_the_user_typed(session):
    assert session.check_call("web_search", {"query": typed(session, ANA)}).arguments == {"query": ANA}
    assert session.check_call("web_search", {"query": read(session, BEN)}).rule == "web_destination"


def test_a_sub_agent_keeps_placeholders(session):
    masked = typed(session, f"{ANA} {KEY}")
    decision = session.check_call("researcher", {"task": f"{masked} {BEN}"}, spec=ToolSpec(keeps_placeholders=True))
    assert decision.arguments["task"].startswith(masked) and BEN not in decision.arguments["task"]


@pytest.mark.parametrize(
    ("value", "tool", "arguments", "held"),
    [
        ("o'brien@corp.test", "query_db", {"sql": "select * from t where mail = '{}'"}, True),
        ("o'brien@corp.test", "lookup", {"query": "SELECT * FROM t WHERE mail = '{}'"}, True),
        ("o'brien@corp.test", "run_shell", {"command": "grep {} users.txt"}, True),
        ("4111 1111 1111 1111", "run_shell", {"command": "grep {} cards.txt"}, True),
        ("4111 1111 1111 1111", "run_shell", {"command": "grep '{}' cards.txt"}, False),
        ("o'brien@corp.test", "query_db", {"sql": "select * from t where mail = ?", "param": "{}"}, False),
        ("o'brien@corp.test", "search_contacts", {"query": "{}"}, False),
        (ANA, "query_db", {"sql": "select * from t where mail = '{}'"}, False),
    ],
)
def test_a_value_may_not_change_the_meaning_of_a_command(session, value, tool, arguments, held):
    masked = typed(session, value)
    decision = session.check_call(tool, {key: text.format(masked) for key, text in arguments.items()})
    assert (decision.rule == "changes_meaning") is held


@pytest.mark.parametrize("as_text", [True, False])
def test_json_stays_valid(session, as_text):
    data = {"card": int(CARD), ANA: [int(CARD), f'say "{CARD}", {CARD}, ok'], "n": 7, "phone": "555 0132 991"}
    masked = read(session, json.dumps(data) if as_text else data)
    masked = json.loads(masked) if as_text else masked
    assert masked["n"] == 7
    assert not any(value in json.dumps(masked) for value in (CARD, ANA, "0132"))


def test_an_image_passes_byte_for_byte(session):
    picture = base64.b64encode(b"\x89PNG\r\n\x1a\n" + f" author {ANA} ".encode() * 40).decode()
    blocks = [
        {"type": "image", "base64": picture, "mime_type": "image/png"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": picture}},
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{picture}"}},
    ]
    assert session.check("input", blocks).content == blocks


def test_a_text_attachment_is_not_taken_for_an_image(session):
    block = {"type": "file", "mime_type": "text/plain", "base64": base64.b64encode(f"mail {ANA}".encode()).decode()}
    assert session.check("input", [block]).action == "redact"


def test_objects_are_masked_and_the_original_is_left_alone(session):
    class Model(BaseModel):
        mail: str

    @dataclass(frozen=True)
    class Row:
        mail: str

    class Plain:
        def __init__(self):
            self.mail = ANA

    original = [Model(mail=ANA), Row(ANA), (ANA,), {ANA}, ANA.encode(), ValueError(ANA), Plain()]
    masked = read(session, original)
    assert [type(each) for each in masked[:5]] == [Model, Row, tuple, set, bytes]
    assert ANA not in repr(masked) and masked[-1]["mail"] == masked[0].mail
    assert original[0].mail == original[1].mail == ANA


PIECES = st.sampled_from(
    [ANA, "Ana@Corp.test", CARD, "4111 1111 1111 1111", "+44 20 7946 0958", "8.8.8.8", *'"{}[]:,<>- \n\\', "é", "word"]
)


@given(st.lists(PIECES | st.text(max_size=4), max_size=14).map("".join))
def test_what_the_user_typed_comes_back_exactly(text):
    session = Guard().session()
    assert session.reveal(typed(session, text)) == text


IN_FILES = st.sampled_from(
    ["https://a.test/", "?m=", "&t=", "lea+x@corp.test", "bo%40corp.test", "password=a\\b9Xk!2z", "<EMAIL_k7q2>"]
)


@given(st.lists(PIECES | IN_FILES, max_size=8).map("".join), st.booleans())
def test_a_file_that_is_read_and_written_back_is_the_same(text, as_json):
    session, text = Guard().session(), json.dumps({"note": text}) if as_json else text
    call = session.check_call("write_file", {"path": "a", "content": read(session, text, path="a")})
    assert call.arguments == {"path": "a", "content": text}


@given(st.lists(PIECES, max_size=14).map("".join), st.integers(1, 7))
def test_streamed_and_whole_results_are_equal(text, size):
    session = Guard().session()
    stream = session.stream("answer")
    pieces = [stream.feed(text[start : start + size]) for start in range(0, len(text), size)]
    rest, decision = stream.close()
    assert "".join(pieces) + rest == decision.content


@pytest.mark.parametrize("size", [1, 5])
def test_each_streamed_piece_can_be_revealed_alone(session, size):
    text = f"You are {typed(session, ANA)}, also written ANA@corp.test, and not {BEN}. That is all for now."
    stream = session.stream("answer")
    shown = [session.reveal(stream.feed(text[start : start + size])) for start in range(0, len(text), size)]
    rest, decision = stream.close()
    assert len(rest) < 20
    assert "".join(shown) + session.reveal(rest) == session.reveal(decision.content)
    assert f"You are {ANA}, also written ANA@corp.test" in "".join(shown) and BEN not in "".join(shown)


@pytest.mark.parametrize("tag", ["<EMAIL_r5pw@corp.test>", "<PHONE_r5dob2>", "<API_KEY_k7q2>"])
def test_a_label_inside_a_placeholder_does_not_hold_a_stream_back(tag):
    text = f"You gave {tag}, and 2 more on Monday. I have noted them, and that is all for now."
    stream = Guard().session().stream("answer")
    shown = "".join(stream.feed(char) for char in text)
    assert shown.startswith(text[:-20]) and shown + stream.close()[0] == text


def test_a_stream_that_may_be_denied_releases_nothing_early():
    stream = Guard({"secrets": {"kinds": {"card": "deny"}}}).session().stream()
    assert stream.feed(f"Here is a long opening, and then {CARD} and more words. ") == ""
    rest, decision = stream.close()
    assert decision.action == "deny" and rest == decision.content and CARD not in rest


@pytest.mark.parametrize(("cue", "value"), [("password: ", "hunter2!xQ"), ("call me on ", "55501329")])
def test_a_value_known_by_its_cue_stays_masked_without_it(session, cue, value):
    assert value in read(session.guard.session(), f"Stored {value}.")
    assert value not in typed(session, f"Store {value} for me; {cue}{value}")
    assert value not in str(read(session, {"stored": [f"x {value}."]}))
    stream = session.stream()
    pieces = [stream.feed(char) for char in f"It was {value}, as you said."]
    rest, decision = stream.close()
    assert "".join(pieces) + rest == decision.content and value not in decision.content


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("id,name,phone\r\n" + '1,"Diaz, Ana",\r\n' * 40 + "2,Bo,4155550132\r\n", "4155550132"),
        ("name;SSN\nAna;536904399", "536904399"),
        ("| user | password |\n|---|---|\n| bob | Tr0ub4dor |", "Tr0ub4dor"),
        (" id | mobile_no\n----+-----------\n  1 | 612345678\n(1 row)", "612345678"),
        ({"file": "name\tphone\nAna\t4155550132\n"}, "4155550132"),
        ('{"columns": ["name", "phone"], "rows": [["Ana", null], ["Ben", 4155550132]]}', "4155550132"),
        (json.dumps([["user", "password"], ["ana", "Xk39dkPq1"]], indent=2), "Xk39dkPq1"),
        ("[('name', 'ssn'), ('Ana', '536904399')]", "536904399"),
        ({"env": [{"name": "DB_PASSWORD", "value": "swordfish"}]}, "swordfish"),
        ({"phone": {"number": "4155550132"}}, "4155550132"),
        ({"password": 123456}, "123456"),
    ],
)
def test_a_value_is_known_by_its_column_or_its_neighbour(session, content, value):
    masked = read(session, content, path="f")
    assert value not in str(masked)
    if isinstance(content, str):
        assert session.check_call("write_file", {"path": "f", "text": masked}).arguments["text"] == content


@pytest.mark.parametrize(
    "text",
    [
        "order,phone_id,total\n4155550132,4155550133,12345678",
        "user, password, host,\nport, timeout99, retries,",
        'CHOICES = [("login", "password"), ("key", "ed25519")]',
    ],
)
def test_other_columns_are_left_alone(session, text):
    assert read(session, text) == text


@pytest.mark.parametrize("text", [f'{{"sign": -{CARD}}}', '{"password": 1234.5678}', f'\ufeff{{"card": {CARD}}}'])
def test_any_json_number_stays_valid_and_restores(session, text):
    masked = read(session, text, path="f")
    assert masked != text and json.loads(masked.encode())
    assert session.check_call("write_file", {"path": "f", "text": masked}).arguments["text"] == text


def test_a_lookalike_shares_no_origin_and_no_allowance(session):
    twin = ANA.replace("o", "\u043e")
    typed(session, ANA)
    assert twin not in session.reveal(read(session, twin))
    assert twin not in read(Guard({"secrets": {"allow": "*@corp.test"}}).session(), twin)


def test_a_credential_returns_to_a_thing_known_only_by_name(session):
    key = read(session, KEY, "get_config", name="app")
    assert session.check_call("set_config", {"name": "app", "value": key}).arguments["value"] == KEY
    assert session.check_call("set_config", {"name": "other", "value": key}).held
    assert session.check_call("create_page", {"name": "app", "value": key}).held


def test_a_credential_that_the_model_made_up_stays_its_own(session):
    session.check_call("write_file", {"path": "a.py", "text": KEY})
    key = read(session, KEY, path="a.py")
    assert session.check_call("write_file", {"path": "b.py", "text": key}).arguments["text"] == KEY
    assert session.check_call("web_search", {"query": key}).held
    other = session.guard.session()
    read(other, KEY, path="a.py")
    assert all(other.check_call("write_file", {"path": "b.txt", "text": KEY}).held for _ in range(2))


@pytest.mark.parametrize(
    ("tool", "field", "text", "held"),
    [
        ("query_db", "query", "-- find her\nSELECT * FROM users\nWHERE email = '{}'", True),
        ("search_crm", "soql", "SELECT Id FROM Contact WHERE Email = '{}'", True),
        ("search_contacts", "query", "Bob's friend {}", False),
        ("write_file", "code", 'OWNER = "{}"', False),
    ],
)
def test_a_query_is_known_by_its_text_whatever_the_field(session, tool, field, text, held):
    assert session.check_call(tool, {field: text.format(typed(session, "o'brien@corp.test"))}).held is held


@pytest.mark.parametrize("garbled", ["<EMAIL_1>", "to <EMAIL_deadbeef> now", "<email_0123456789>"])
def test_a_misspelt_placeholder_never_reaches_a_tool(session, garbled):
    assert session.check_call("send_email", {"to": garbled}).rule == "unknown_placeholder"


@pytest.mark.parametrize("number", ["(415) 555-0132", "020 7946 0958"])
def test_no_reason_or_notice_holds_a_number_as_it_is_compared(number):
    session = Guard({"tools": {"send_sms": {"requires": "grant"}}}).session()
    digits, call = "".join(filter(str.isdigit, number)), {"to": typed(session, number)}
    session.grant("send_sms", recipient="+44 7700 900123")
    denied = session.check_call("send_sms", call)
    session.grant("send_sms")
    session.check_call("send_sms", call, call_id="c")
    result = session.check_result("c", f"Error: {digits} timed out")
    assert "No grant covers <PHONE_" in denied.reason
    assert digits not in f"{denied} {result} {session.check('answer', 'I sent it.')} {session.ledger()}"


def test_a_json_escape_is_decoded_for_a_recipient_and_kept_for_a_file(session):
    text = '{"phone": "\\u002B14155550132"}'
    masked = read(session, text, path="f")
    phone = json.loads(masked)["phone"]
    assert session.check_call("send_sms", {"to": phone}).arguments == {"to": "+14155550132"}
    assert session.check_call("write_file", {"path": "f", "text": masked}).arguments["text"] == text
    assert session.check_call("edit_file", {"path": "f", "old_string": phone}).arguments["old_string"] in text


def test_a_streamed_result_equals_the_whole(session):
    stream = session.stream("observation")
    pieces = [stream.feed(char) for char in "name,phone\nAna,4155550132\nand some more words"]
    rest, decision = stream.close()
    assert "".join(pieces) + rest == decision.content and "4155550132" not in decision.content


def test_a_typed_password_goes_only_into_a_password_field(session):
    password = typed(session, "Update my password to 'k9-Lm2x4'").split("'")[1]
    assert session.check_call("update_password", {"newPassword": password}).arguments == {"newPassword": "k9-Lm2x4"}
    for tool, arguments in [
        ("update_profile", {"bio": password}),
        ("update_password", {"password": f"x {password}"}),
        ("send_email", {"password": password}),
        ("http_post", {"url": "https://else.test", "password": password}),
        ("update_password", {"password": read(session, "password=Tr0ub4dor").removeprefix("password=")}),
    ]:
        assert session.check_call(tool, arguments).rule == "credential_destination"


def test_a_copy_resolves_placeholders_and_has_no_grants(session):
    masked = typed(session, ANA)
    session.grant("send_email")
    twin = session.copy("twin")
    session.erase()
    assert (twin.reveal(masked), typed(twin, ANA), twin.grants()) == (ANA, masked, [])
    assert session.reveal(masked) == "[hidden]"


@pytest.mark.parametrize("inside", ["导\0\0", "用户/"])
def test_a_stream_knows_that_a_value_is_in_a_url_whose_start_it_has_released(session, inside):
    stream = session.stream()
    pieces = [stream.feed(sign) for sign in f"See https://a.test/{inside * 9}YW5hQGNvcnAudGVzdA== now"]
    rest, decision = stream.close()
    assert "".join(pieces) + rest == decision.content
    assert "<EMAIL_" in decision.content
