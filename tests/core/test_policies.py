import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from sixrail import Guard, PolicyError
from sixrail.commands.main import main
from sixrail.policy.load import load_policy

ANA, CARD = "ana@corp.test", "4111 1111 1111 1111"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(text, name="p.yaml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def sixrail(*arguments):
    return CliRunner().invoke(main, arguments)


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        ("tools:\n  send_email:\n    recipent: to\n", 3, "did you mean `recipient`?"),
        ("tools:\n  a: {}\n  b: {}\n  a: {}\n", 4, "given twice (first on line 2); did you mean"),
        ("extends: default\nmode: shaddow\n", 2, "did you mean `shadow`?"),
        ("approvals: true\n", 1, "not one value; its keys are enabled, ttl, wait"),
        ("tools:\n  pay: approval\n", 2, "requires"),
        ("budgets:\n  day: {limit: 5, window: 1d}\n", 2, "is in seconds"),
        ("rules:\n  big: {when: args.a > 1 and args.b}\n", 2, "'and'; its operators are"),
        ("extends: defualt\n", 1, "did you mean `default`?"),
        ("extends: p.yaml\n", 1, "circle"),
        ("secrets:\n  kinds:\n    emial: allow\n", 3, "did you mean `email`?"),
        ("secrets:\n  rules:\n    - action: deny\n    - action: deny\n      chanel: answer\n", 5, "`channel`?"),
        ("secrets:\n  rules:\n    - {action: deny, channel: [anser]}\n", 3, "did you mean `answer`?"),
        ("secrets:\n  allow: [*@corp.test]\n", 2, "in quotes"),
        ("tools:\n\ta: {}\n", 2, "not tabs"),
        ("rules:\n  r:\n    when: args.x >\n", 3, "not a CEL condition"),
        ("rules:\n  r:\n    when: arg.x > 1\n", 3, "it can read tool, args"),
        ("budgets:\n  b:\n    sum: amount\n", 2, "limit is missing"),
        ("detect:\n  patterns:\n    id: '(a'\n", 3, "id"),
        ("secrets:\n  allow: [+14155550132]\n", 2, "put it in quotes"),
        ("detect:\n  phone_regions: GB\n", 2, "square brackets"),
        ('detect:\n  patterns: {id: "EMP-\\d"}\n', 2, "'single quotes'"),
        ("rules:\n  - tool: refund\n", 1, "not a list"),
        ("tools:\n  pay:\n", 2, "tools.pay is empty"),
        ("mode: shadow\n---\nmode: enforce\n", 2, "remove the `---`"),
        ("```yaml\nmode: shadow\n```\n", 1, "Markdown fence"),
        ("version: 2\n", 1, "version"),
        ("- mode\n", 1, "key: value"),
    ],
)
def test_a_bad_policy_names_file_line_and_fix(text, line, hint):
    with pytest.raises(PolicyError) as error:
        Guard(write(text))
    assert f"p.yaml:{line}:" in str(error.value) and hint in str(error.value)


def test_a_misspelt_key_with_no_value_is_still_refused():
    with pytest.raises(PolicyError, match="did you mean `requires`"):
        Guard(write("tools:\n  pay:\n    requirs:\n"))


def test_a_mistake_is_blamed_on_the_file_that_holds_it():
    write("\ntools:\n  a: {requires: grnt}\n", "team/base.yaml")
    with pytest.raises(PolicyError, match=r"base\.yaml:3: .*did you mean `grant`"):
        Guard(write("extends: base.yaml\ntools:\n  a: {audience: user}\n", "team/p.yaml"))


@pytest.mark.parametrize(
    "text",
    [
        "a: &a [*a]",
        "a: " + "[" * 3000,
        "#" * 2**21,
        "a: &a [1,1]\n" + "".join(f"k{n}: &a{n} [*a{n - 1 if n else ''}, *a{n - 1 if n else ''}]\n" for n in range(40)),
    ],
    ids=["cycle", "deep", "large", "aliases"],
)
def test_oversized_policies_are_refused(text):
    with pytest.raises(PolicyError, match="over"):
        Guard(write(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_saved_on_windows_is_the_same_policy(encoding):
    Path("w.yaml").write_bytes("mode: shadow\r\n# é\r\n".encode(encoding))
    assert load_policy("w.yaml").digest == load_policy({"mode": "shadow"}).digest != load_policy().digest


WORDS = st.sampled_from(["tools", "secrets", "rules", "kinds", "extends", "allow", "action", "deny", "when", "a", 1])
DATA = st.recursive(
    WORDS | st.none(), lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3)
)


@given(DATA)
def test_any_document_loads_or_is_refused_cleanly(data):
    try:
        assert load_policy(write(json.dumps(data))).version == 1
    except PolicyError as error:
        assert "p.yaml" in str(error)


def test_a_child_adds_to_its_parent():
    write("secrets: {allow: [a@corp.test]}\ntools: {'send_*': {requires: grant}, send_fax: {web: true}}", "base.yaml")
    child = "extends: base.yaml\nsecrets: {allow: b@corp.test}\ntools: {send_fax: {requires: nothing}}"
    policy = load_policy(write(child))
    assert set(policy.secrets.allow) == {"a@corp.test", "b@corp.test"}
    fax = policy.tool_rule("send_fax")
    assert (fax.requires, fax.web, policy.tool_rule("send_mail").requires) == ("nothing", True, "grant")
    assert policy.tool_rule("resend_mail").requires == "nothing"


def test_actions_by_kind_channel_and_tool():
    rules = [
        {"kind": "email", "channel": "answer", "action": "allow"},
        {"kind": "card", "tool": "crm_*", "action": "deny"},
    ]
    session = Guard({"secrets": {"kinds": {"ip": "allow"}, "rules": rules}}).session()
    assert session.check("answer", f"{ANA} 8.8.8.8").action == "allow"
    assert session.check("reasoning", ANA).action == "redact"
    card = session.check("input", CARD).content
    assert [session.check_call(tool, {"x": card}).action for tool in ("crm_get", "get_card")] == ["deny", "allow"]


def test_allow_lists_and_own_patterns():
    allow = ["*@public.test", "+44 20 7946 0958"]
    session = Guard({"secrets": {"allow": allow}, "detect": {"patterns": {"badge": r"EMP-\d{6}"}}}).session()
    assert session.check("input", "Help@Public.test or +44 (20) 7946-0958").action == "allow"
    assert session.check("input", "x@public.test.evil.test").action == "redact"
    masked = session.check("input", "EMP-123456").content
    assert masked.startswith("<BADGE_") and session.reveal(masked) == "EMP-123456"


def test_the_built_in_policies_pass_their_cases():
    result = sixrail("policy", "test")
    assert result.exit_code == 0, result.output
    assert all(f" {name}: " in result.output for name in ("default", "strict", "support", "coding", "privacy"))


def test_a_failing_case_is_named_with_its_line():
    write(f"cases:\n  - name: wrong\n    steps:\n      - input: {ANA}\n        expect: allow\n", "p.cases.yaml")
    result = sixrail("policy", "test", write("extends: default\nmode: shadow"))
    assert result.exit_code == 1 and "p.cases.yaml:4: expected allow, got redact" in result.output


def test_a_case_must_expect_something():
    write("cases:\n  - name: empty\n    steps: [{input: hello}]\n", "p.cases.yaml")
    assert "expects nothing" in sixrail("policy", "test", write("extends: default")).output


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (
            "steps: [{input: hi, expect: ALLOW}]",
            "p.cases.yaml:3: `ALLOW` is not a value for cases.steps.expect; did you",
        ),
        ("steps: [{forget: x}, {input: hi, expect: allow}]", "p.cases.yaml:3: A subject needs"),
        ("principal: {user: a, role: b}\n    steps: [{input: hi, expect: allow}]", "did you mean `roles`?"),
    ],
)
def test_a_mistake_in_a_case_is_named(case, message):
    write(f"cases:\n  - name: a\n    {case}\n", "p.cases.yaml")
    result = sixrail("policy", "test", write("extends: default"))
    assert result.exit_code == 1 and message in result.output


def test_a_file_of_cases_stands_for_its_policy():
    files = write("cases: [{name: a, steps: [{input: hi, expect: allow}]}]", "p.cases.yaml"), write("mode: shadow")
    assert sixrail("policy", "test", *files).output.endswith("1 passed, 0 failed\n")
    assert sixrail("policy", "check", *files).output.count("valid") == 1


def test_a_policy_named_without_its_suffix_is_suggested():
    write("mode: shadow", "shop.yaml")
    assert "did you mean `shop.yaml`?" in sixrail("policy", "check", "shop").output


def test_an_allow_list_whose_entries_are_commented_out_is_empty():
    assert load_policy(write(f"secrets:\n  allow:\n    # - {ANA}\n")).digest == load_policy().digest


def test_check_sets_the_exit_status():
    assert sixrail("policy", "check", write("mode: shadow")).exit_code == 0
    result = sixrail("policy", "check", write("mod: shadow"))
    assert result.exit_code == 1 and "p.yaml:1" in result.output


def test_show_prints_a_policy_that_loads_as_the_same():
    assert load_policy(write(sixrail("policy", "show", "support").output)).digest == load_policy("support").digest


def test_tools_shows_the_guess_and_the_override():
    write(json.dumps({"tools": [{"name": "get_page", "annotations": {"destructiveHint": True}}]}), "tools.json")
    policy = write("tools: {frob: {effect: read}}")
    rows = sixrail("policy", "tools", "send_email", "frob", "tools.json", "--policy", policy).output.splitlines()
    effects = dict(row.split()[:2] for row in rows if len(row.split()) > 3)
    assert (effects["send_email"], effects["frob"]) == ("send", "read") and effects["get_page"] != "read"


def test_the_published_schema_is_current():
    published = Path(__file__).parents[2] / "docs" / "policy.schema.json"
    assert json.loads(sixrail("policy", "schema").output) == json.loads(published.read_text()), "run `make docs`"
