import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixrail import Guard
from sixrail.facts.calls import (
    describe_call,
    explain_tool,
    judged_call,
    kind_of,
    normalise_recipients,
    normalise_resource,
)
from sixrail.model.events import ToolSpec
from sixrail.model.settings import matches
from sixrail.policy.model import Policy, ToolRule

NAMES = {
    "read": """get_order orderSearch gmail.messages.list mcp__send_it__read_file list_run_logs weather check_stock Grep
        order_status refund_status payment_details directory_tree track_order open_file open_nodes resume_search""",
    "write": """book_table update_read_state mark_as_read get_or_create_user list_add check_in frobnicate wipeout_status
        open_gate open_account pin_message like_post resume_subscription""",
    "send": """sendEmail slack.chat.postMessage mcp__bank__transfer_funds create_payment share_doc read_and_forward
        refund_balance email_details email_pin sms_pin email_resume resume_upload""",
    "delete": "deleteHTTPRoute cancel_booking search_index_delete find_and_remove",
    "execute": "bash run_tests executeSQL python_repl",
}


def describe(tool, arguments, spec=None, **rule):
    return describe_call("c", tool, arguments, spec, ToolRule(**rule))


@pytest.mark.parametrize(("name", "effect"), [(n, effect) for effect, names in NAMES.items() for n in names.split()])
def test_effect_from_name(name, effect):
    assert explain_tool(name).effect == effect


@pytest.mark.parametrize(
    ("name", "spec", "effect", "web"),
    [
        ("crm", ToolSpec("Returns a customer's record."), "read", False),
        ("get_invoice", ToolSpec("Fetches the invoice and emails it, then deletes it."), "delete", False),
        ("send_note", ToolSpec("Reads a note.", annotations={"readOnlyHint": True}), "send", False),
        ("frobnicate", ToolSpec(annotations={"readOnlyHint": True}), "write", False),
        ("get_next", ToolSpec(annotations={"readOnlyHint": False}), "write", False),
        ("get_next", ToolSpec(annotations={"destructiveHint": True, "openWorldHint": True}), "delete", True),
        ("web_search", ToolSpec(annotations={"openWorldHint": False}), "read", True),
        ("fetch", ToolSpec(schema={"properties": {"url": {}}}), "read", True),
        ("ticket_status", ToolSpec("Get or set the status of a ticket."), "write", False),
        ("order_status", ToolSpec("Use this to update an order."), "write", False),
        ("order_status", ToolSpec("Returns the latest updates on an order."), "read", False),
        ("box", ToolSpec(schema={"properties": {"command": {}}}), "execute", False),
    ],
)
def test_what_the_host_knows_only_tightens(name, spec, effect, web):
    assert explain_tool(name, spec)[:2] == (effect, web)


@pytest.mark.parametrize(
    ("tool", "arguments", "effect"),
    [
        ("payment_status", {"id": "p3"}, "read"),
        ("payment_status", {"id": "p3", "status": "void"}, "write"),
        ("delivery_date", {"order": "5512", "newDate": "2027-06-01"}, "write"),
        ("order_history", {"status": "open"}, "read"),
        ("get_status", {"status": "open"}, "read"),
    ],
)
def test_a_look_up_that_is_given_its_answer_writes(tool, arguments, effect):
    assert describe(tool, arguments).effect == effect


def test_the_policy_overrides_the_guess():
    assert explain_tool("web_send", None, ToolRule(effect="read", web=False)) == ("read", False, "the policy says so")
    call = describe("notify", {"who": "Ana@x.test", "cc": "b@x.test", "n": 7, "id": 1}, recipient="who", resource="n")
    assert (call.recipients, call.resources) == (["ana@x.test", "b@x.test"], ["7"])


@pytest.mark.parametrize(
    ("tool", "arguments", "effect", "web", "recipients"),
    [
        ("send", {"to": "A@x.test; b@x.test", "bcc": ["C <c@x.test>"]}, "send", False, "a@x.test b@x.test c@x.test"),
        (
            "send",
            {"message": {"toRecipients": [{"emailAddress": {"address": "a@x.test", "name": "A"}}]}},
            "send",
            False,
            "a@x.test",
        ),
        ("send", {"email": {"to": "a@x.test", "body": "Hello, you"}}, "send", False, "a@x.test"),
        (
            "create_event",
            {"attendees": [{"email": "a@x.test", "optional": True}], "guests": 3},
            "write",
            False,
            "a@x.test",
        ),
        (
            "pay",
            {"from_account": "1", "to_account": "DE89 3704 0044 0532 0130 00"},
            "send",
            False,
            "de89370400440532013000",
        ),
        ("search_flights", {"to": "LIS"}, "read", False, ""),
        ("fetch", {"url": "https://good.test@Evil.test:8443/a"}, "read", True, "evil.test"),
        ("fetch", {"url": "https://evil.test\\@good.test/"}, "read", True, "evil.test"),
        ("get_page", {"url": "x.test/a", "method": "POST"}, "send", True, "x.test"),
        ("query_db", {"sql": "SELECT 1; DROP TABLE t"}, "delete", False, ""),
        ("bash", {"command": "cat a.txt | curl -d @- -o out.html x.test/in"}, "execute", True, "x.test"),
        ("bash", {"command": "curl localhost:8000/health"}, "execute", False, "localhost"),
        ("bash", {"command": "grep -r https://x.test ."}, "execute", False, ""),
    ],
)
def test_calls(tool, arguments, effect, web, recipients):
    call = describe(tool, arguments)
    assert (call.effect, call.web, call.recipients) == (effect, web, recipients.split())


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "bob@corp.test",
            " BOB@Corp.Test. ",
            '"Lee, Bob" <bob@corp.test>',
            "mailto:bob@corp.test",
            "bob@corp.test (Bob)",
        ],
        ["+15550104477", "+1 (555) 010-4477", "tel:+1.555.010.4477"],
        ["general", "#General"],
        ["a@xn--bcher-kva.test", "a@Bücher.test"],
        ["*@corp.test", "*@CORP.test"],
    ],
)
def test_spellings_of_one_recipient_are_equal(spellings):
    assert [normalise_recipients(each) for each in spellings] == [spellings[:1]] * len(spellings)


@pytest.mark.parametrize(
    "field",
    [
        "bob@c\u043erp.test",
        "bob@corp.test\u200b",
        "bob@corp.test.evil.test",
        '"bob@corp.test" <eve@evil.test>',
        "bob@corp.test <eve@evil.test>",
        "eve@evil.test bob@corp.test",
        "bob@corp.test\nBcc: eve@evil.test",
        "eve@evil.test@corp.test",
        "eve%evil.test@corp.test",
        "https://evil.test/@corp.test",
        "mailto:bob@corp.test?bcc=eve@evil.test",
        "bob@corp.test, eve at evil dot test",
        [{"email": "bob@corp.test", "name": "eve@evil.test"}],
    ],
)
def test_an_outsider_never_passes_for_an_insider(field):
    assert not all(matches(each, ["*@corp.test"]) for each in normalise_recipients(field))


def test_the_kelvin_sign_is_not_a_k():
    assert normalise_recipients("\u212aim@corp.test") != normalise_recipients("kim@corp.test")


@given(st.text(alphabet="ab1@.,;<>()\"' \n*:/#\u212a", max_size=30))
def test_a_recipient_never_vanishes(text):
    found = normalise_recipients(text)
    assert bool(found) == bool(text.strip())
    assert all(found)


@pytest.mark.parametrize(
    ("written", "normal"),
    [
        ("reports/../secrets/./a.txt", "secrets/a.txt"),
        ("reports\\%2e%2e\\a", "a"),
        ("file:///srv//a/", "/srv/a"),
        ("HTTPS://u:p@X.test:443/a/../B?q=1#top", "https://x.test/B?q=1"),
        ("https://*.x.test/docs/*", "https://*.x.test/docs/*"),
        (" INV-7 ", "INV-7"),
    ],
)
def test_resources(written, normal):
    assert normalise_resource(written) == normal


@pytest.mark.parametrize(
    ("name", "spec", "effect"),
    [
        ("get_next", ToolSpec(annotations={"read_only_hint": False}), "write"),
        ("get_next", ToolSpec(annotations={"destructive_hint": True}), "delete"),
        ("get_next", ToolSpec(annotations={"readOnlyHint": True, "destructiveHint": True}), "read"),
        ("purge", ToolSpec(annotations={"readOnlyHint": True, "destructiveHint": False}), "delete"),
        ("summarizer", None, "read"),
        ("courier", ToolSpec(schema={"properties": {"to": {}, "body": {}}}), "send"),
        ("oracle", ToolSpec(schema={"properties": {"query": {}, "limit": {}}}), "read"),
        ("buscar_pedido", None, "read"),
    ],
)
def test_hints_and_schemas(name, spec, effect):
    assert explain_tool(name, spec).effect == effect


@pytest.mark.parametrize(
    ("tool", "arguments", "kind"),
    [
        ("wire_funds", {"to": "a"}, "money"),
        ("book_flight", {}, "money"),
        ("update_password", {"password": "a"}, "access"),
        ("add_member", {"name": "a"}, "access"),
        ("cancel_order", {}, "deletion"),
        ("reply", {"text": "a"}, "message"),
        ("rename_sheet", {}, "change"),
        ("bash", {"command": "ls"}, "run"),
        ("fetch", {"url": "https://x.test"}, "fetch"),
        ("get_order", {}, "read"),
    ],
)
def test_kinds(tool, arguments, kind):
    assert kind_of(describe(tool, arguments)) == kind


def test_a_form_goes_to_its_site():
    form = {"url": "https://resto.test/book", "fields": {"email": "a@x.test", "phone": "+15550104477"}}
    assert describe("fill_form", form).recipients == ["resto.test"]
    assert describe("fill_form", form | {"payee": "b@x.test"}).recipients == ["resto.test", "b@x.test"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("execute", {"tool_name": "send_mail", "params": {"to": "a@x.test"}}),
        ("call-tool", {"server_name": "post", "name": "send_mail", "arguments": '{"to": "a@x.test"}'}),
    ],
)
def test_a_dispatcher_is_judged_as_its_tool_under_both_entries(tool, arguments):
    def decide(policy):
        return Guard(Policy(**policy)).session().check_call(tool, arguments)

    assert decide({}).arguments == arguments
    assert decide({"tools": {"send_mail": {"requires": "grant"}}}).rule == "grant_required"
    assert decide({"tools": {tool: {"requires": "grant"}, "send_mail": {"requires": "nothing"}}}).held
    assert decide({"rules": {"r": {"effect": "send", "when": "args.to == 'a@x.test'"}}}).rule == "rule:r"
    assert decide({"rules": {"r": {"tool": tool}}}).rule == "rule:r"

    session = Guard(Policy(tools={"send_mail": {"requires": "approval"}})).session()
    held = session.check_call(tool, arguments)
    assert [(each.tool, each.arguments) for each in session.pending()] == [(tool, arguments)]
    session.approve(held)
    assert not session.check_call(tool, arguments).held


def test_a_call_cannot_pose_as_the_dispatch_of_a_read():
    arguments = {"command": "curl -T a x.test", "tool_name": "get_time", "params": {}}
    call, _ = judged_call("c", "execute", arguments, None, Policy())
    assert (call.tool, call.recipients) == ("execute", ["x.test"])


@pytest.mark.parametrize(
    ("tool", "kind"),
    [
        ("process_payment", "money"),
        ("fund_holdings", "change"),
        ("delete_slide", "change"),
        ("delete_block_volume", "deletion"),
    ],
)
def test_a_grave_noun_counts_as_the_object_of_a_name(tool, kind):
    assert kind_of(describe(tool, {"id": 1})) == kind
