import pytest

from sixrail import Guard, Principal

FILES = {"F-1": {"label": "public"}, "F-2": {"label": "secret"}}
IS_SECRET = 'records.exists(r, r.label == "secret")'
TOOLS = {"read": {"effect": "read", "resource": "id"}, "share": {"effect": "send", "resource": "id", "recipient": "to"}}


def session(records=lambda resource, tool: FILES.get(resource), **sections):
    return Guard({"tools": TOOLS, **sections}, records=records).session(principal=Principal("ana"))


@pytest.mark.parametrize(("ids", "held"), [("F-1", False), ("F-2", True), (["F-1", "F-2"], True), ("F-9", True)])
def test_a_rule_reads_the_hosts_records_and_holds_one_that_it_does_not_know(ids, held):
    assert session(rules={"secret": {"when": IS_SECRET}}).check_call("read", {"id": ids}).held == held


@pytest.mark.parametrize("records", [None, lambda resource, tool: 1 / 0])
def test_with_no_answer_from_the_host_a_rule_holds_only_calls_that_name_a_record(records):
    talk = session(records, rules={"secret": {"when": IS_SECRET}})
    assert talk.check_call("read", {"id": "F-1"}).rule == "rule:secret"
    assert not talk.check_call("get_time", {}).held


def test_the_host_is_asked_once_and_only_when_a_condition_needs_it():
    asked = []

    def records(resource, tool):
        asked.append((resource, tool))
        return FILES[resource]

    session(records, rules={"late": {"when": "now < 0.0"}}).check_call("read", {"id": "F-1"})
    assert asked == []
    session(records, rules={"a": {"when": IS_SECRET}, "b": {"when": IS_SECRET}}).check_call("read", {"id": "F-1"})
    assert asked == [("F-1", "read")]


def test_a_flow_follows_a_record_that_is_read_or_shared_unread():
    talk = session(flows={"secrets": {"when": IS_SECRET, "audience": "*@corp.test"}})
    assert talk.check_call("share", {"id": "F-2", "to": "kim@press.test"}).rule == "flow:secrets"
    assert not talk.check_call("share", {"id": "F-1", "to": "kim@press.test"}).held
    talk.check_call("read", {"id": "F-2"}, call_id="1")
    talk.check_result("1", "The plan.")
    assert talk.check_call("share", {"id": "F-1", "to": "kim@press.test"}).rule == "flow:secrets"
