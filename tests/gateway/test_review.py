"""Reviewing calls across sessions: in Python, on the command line, over HTTP and in Chromium."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
import pytest
import yaml
from chat_servers import ADMIN_KEY, Gateway
from click.testing import CliRunner
from servers import free_port, wait_for

from sixrail import Guard, Principal
from sixrail.audit import AuditLog, AuditReader
from sixrail.commands.pending import pending
from sixrail.model.errors import AuditError
from sixrail.review import Desk
from sixrail.stores import cipher

MARKUP = '</script><img src=x onerror="document.title=1">'
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
POLICY = {
    "extends": "default",
    "tools": {"refund": {"requires": "approval"}},
    "rules": {"no_wiping": {"tool": "wipe", "action": "ask"}},
    "flows": {"payroll": {"source": "get_payroll", "audience": "*@corp.test"}},
}
ORDER = 12345678901234567891


@pytest.fixture(autouse=True)
def passphrase(monkeypatch):
    monkeypatch.setenv("SIXRAIL_KEY", "a passphrase for tests")
    monkeypatch.setattr(cipher, "SCRYPT_COST", 2**4)


@pytest.fixture
def guard(tmp_path):
    with Guard(POLICY, store=f"sqlite:///{tmp_path}/db", observers=[AuditLog(tmp_path / "audit.jsonl")]) as guard:
        yield guard


def ask_refund(session, amount=80, note="Arrived broken"):
    session.check("input", f"I am ana@corp.test, password: Tr0ub4dor-x91. Refund order {ORDER}. {note}")
    return session.check_call("refund", {"order": ORDER, "amount": amount, "email": "ana@corp.test", "note": note})


def mail_payroll(session):
    session.check("input", "Send the pay review to eve@partner.test")
    session.check_call("get_payroll", {}, call_id="c")
    session.check_result("c", "Salaries rise in May.")
    return session.check_call("send_email", {"to": "eve@partner.test"})


def reviews(folder):
    entries = AuditReader(folder / "audit.jsonl")
    return [(each["kind"], each["facts"]["reviewer"]) for each in entries if "reviewer" in each.get("facts", {})]


@pytest.mark.parametrize("kind", ["memory", "sqlite", "postgres"])
def test_pending_opens_only_the_sessions_that_wait(kind, request, tmp_path, monkeypatch):
    url = request.getfixturevalue("postgres_url") if kind == "postgres" else f"sqlite:///{tmp_path}/db"
    now = [1000.0]
    with Guard(POLICY, store=None if kind == "memory" else url, clock=lambda: now[0]) as guard:
        for name in ["lapsed", "answered", "b", "a"]:
            now[0] += 86_400 if name == "answered" else 1
            ask_refund(guard.session(name))
            guard.session(f"idle {name}").check("input", "Hello")
        guard.session("answered").reject(guard.session("answered").pending()[0])
        read, real = set(), guard.store.read
        monkeypatch.setattr(guard.store, "read", lambda seen: read.update(seen) or real(seen))
        calls = guard.pending()
        assert read == {"everyone", "session:a", "session:b"}
        assert calls == [*guard.session("b").pending(), *guard.session("a").pending()]
        assert [(each.session, each.arguments["email"]) for each in calls] == [(n, "ana@corp.test") for n in "ba"]


def test_the_command_lists_and_answers(guard, tmp_path):
    def run(*words):
        options = ["--store", f"sqlite:///{tmp_path}/db", "--audit-log", f"{tmp_path}/audit.jsonl", "--reviewer", "kim"]
        return CliRunner().invoke(pending, [*options, *words])

    ask_refund(guard.session("a"), note="\x1b[2J")
    ask_refund(guard.session("b\x1b[2J"))
    assert "ana@corp.test" in run().output
    assert "\x1b" not in run().output
    a, b = json.loads(run("--json").output)
    assert run("approve", "a", a["id"], "--arguments", "[1]").exit_code == 2
    run("approve", "a", a["id"], "--arguments", '{"amount": 40}')
    run("reject", b["session"], b["id"])
    assert run().output == "Calls waiting: 0\n"
    assert not guard.session("a").check_call("refund", {"amount": 40}).held
    assert reviews(tmp_path)[-2:] == [("approve", "kim"), ("reject", "kim")]


@pytest.mark.parametrize("act", [ask_refund, mail_payroll, lambda session: session.check_call("wipe", {})])
def test_shadow_holds_are_listed_with_a_policy_line_that_lifts_them(act, tmp_path):
    shadow = Guard(POLICY | {"mode": "shadow"})
    assert not act(shadow.session("s")).held
    [item] = Desk(shadow).overview("kim")["recent"]
    [line] = [each["explanation"]["allow"] for each in item["findings"] if each["check"] == "authority"]
    assert item["shadow"]
    (tmp_path / "before.yaml").write_text(yaml.safe_dump(POLICY))
    (tmp_path / "after.yaml").write_text(f"extends: before.yaml\n{line}")
    assert act(Guard(tmp_path / "before.yaml").session()).check == "authority"
    assert act(Guard(tmp_path / "after.yaml").session()).check != "authority"


def test_nothing_is_shown_off_the_record_nor_any_secret_of_a_conversation(guard, tmp_path):
    def full_disk(record):
        raise AuditError("The disk is full.")

    ask_refund(guard.session("a"), note="Project Heron")
    guard.protect("Project Heron")
    desk = Desk(guard)
    shown = str(desk.conversation("kim", "a"))
    assert ("ana@corp.test" in shown, "Tr0ub4dor" in shown, "Heron" in shown) == (True, False, False)
    desk.overview("kim")
    recorded = reviews(tmp_path)
    desk.overview("kim")
    assert reviews(tmp_path) == recorded == [("read", "kim")] * 3
    guard.observers.append(full_disk)
    for _ in range(2):
        with pytest.raises(AuditError):
            desk.overview("lee")


def test_the_gateway_lists_every_sessions_calls_for_the_admin_key_alone(provider, tmp_path):
    (tmp_path / "policy.yaml").write_text(yaml.safe_dump(POLICY))
    with Gateway(provider.url, tmp_path, "--policy", tmp_path / "policy.yaml") as gateway:
        session, call = gateway.session(), {"tool": "refund", "arguments": {"amount": 5}, "call_id": "c"}
        gateway.http.post("/v1/check/call", json=call, headers={"x-sixrail-session": session})
        for route in "/admin/approvals", "/admin/review", f"/admin/review/conversation?session={session}":
            assert gateway.http.get(route).status_code == 401
        [held] = gateway.admin.get("/admin/approvals").json()
        assert (held["session"], held["arguments"]) == (session, {"amount": 5})
        assert [rate["of"] for rate in gateway.admin.get("/admin/review").json()["rates"]] == [1, 1, 0]
        route = f"/admin/sessions/{session}/approvals/{held['id']}/approve"
        statuses = [gateway.admin.post(route, headers={"x-sixrail-reviewer": "kim"}).status_code for _ in range(2)]
        assert statuses == [204, 404]
    assert "Review: approve" in gateway.log
    assert "kim" in gateway.log
    assert session not in gateway.log


@contextmanager
def browser(url, **options):
    """A page that must raise no error, and ask for nothing beyond its own server."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed: apt-get install chromium")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=chromium, args=[*QUIET.split(), "--disable-sync"])
        page, faults = launched.new_page(**options), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "status of 4" in message.text or faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        yield page
        assert faults == []


@contextmanager
def review_command(folder):
    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/review", trust_env=False).is_success

    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-c", "from sixrail.commands.main import main; main()", "review", "--port", str(port)]
    command += ["--store", f"sqlite:///{folder}/db", "--audit-log", folder / "audit.jsonl"]
    environment = {"SIXRAIL_KEY": "a passphrase for tests", "SIXRAIL_ADMIN_KEY": ADMIN_KEY}
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(is_up, "the review page")
            yield url
        finally:
            process.terminate()


def test_the_page_by_keyboard_on_a_phone(guard, tmp_path):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    ask_refund(guard.session("one/1", principal=Principal("ana")))
    ask_refund(guard.session("two"), note=f"{MARKUP}\u202e{'x' * 300}")
    ask_refund(guard.session(MARKUP))
    mail_payroll(guard.session("payroll"))
    with review_command(tmp_path) as url, browser(url, viewport={"width": 390, "height": 800}) as page:
        page.goto(url)
        page.locator("input:focus").fill("Zoë")
        page.get_by_label("Admin key").fill("wrong")
        press("Enter")
        page.get_by_text("That is not the admin key.").wait_for()
        assert "corp.test" not in page.content()
        page.get_by_label("Admin key").fill(ADMIN_KEY)
        press("Enter")
        cards = page.locator("#waiting article")
        cards.nth(2).wait_for()
        assert all(text in cards.first.inner_text() for text in ("ana@corp.test", str(ORDER), "requires: nothing"))
        assert f"{MARKUP}‹U+202E›" in cards.nth(1).inner_text()
        assert "eve@partner.test" in page.inner_text("#recent")
        assert "of 5 calls" in page.inner_text("#rates")
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        press("/", "Tab", "Tab", "Enter")  # approve the first
        page.get_by_text("approved by Zoë").wait_for()
        press("Tab", "Tab", "Enter")  # edit the second
        arguments = page.locator("textarea:focus").input_value()
        press("Control+Home", "x", "Tab", "Enter")
        page.get_by_text("must be a JSON object (line 1").wait_for()
        page.locator("textarea:focus").fill(arguments.replace('"amount": 80', '"amount": 40'))
        press("Tab", "Enter")
        page.get_by_text("edited by Zoë").wait_for()
        press("Tab", "Tab", "Tab", "Enter", "Tab", "Enter")  # reject the third
        page.get_by_text("rejected by Zoë").wait_for()

        press("/", *"two", "Enter")
        page.get_by_role("button", name="Read it").press("Enter")
        page.locator("#events li").first.wait_for()
        assert MARKUP in page.inner_text("#events")
        assert (page.locator("#recent article").count(), page.locator("img").count()) == (1, 0)
        press("Escape")
        page.get_by_role("button", name="Sign out").press("Enter")
        assert "corp.test" not in page.content()
    assert not ask_refund(guard.session("one/1")).held
    assert not ask_refund(guard.session("two"), 40, f"{MARKUP}\u202e{'x' * 300}").held
    assert ask_refund(guard.session(MARKUP)).rule == "rejected"
    assert set(reviews(tmp_path)) == {(kind, "Zoë") for kind in ("read", "approve", "reject")}


def test_the_api_reference_works_offline_and_its_requests_are_valid(provider, tmp_path):
    with Gateway(provider.url, tmp_path) as gateway, browser(gateway.url) as page:
        page.goto(f"{gateway.url}/docs")
        page.get_by_text("/v1/check/call").first.click()
        assert '"tool": "send_email"' in page.inner_text("details[open] pre")
        session = gateway.session()
        for path, operations in gateway.http.get("/openapi.json").json()["paths"].items():
            if (body := operations.get("post", {}).get("requestBody")) and path.startswith(("/admin", "/v1/check")):
                client, example = (
                    gateway.admin if "admin" in path else gateway.http,
                    body["content"]["application/json"],
                )
                route, headers = path.format(session=session, approval="a"), {"x-sixrail-session": session}
                reply = client.post(route, json=example["example"], headers=headers)
                assert reply.is_success or reply.json()["error"]["code"] == "unknown_approval"
