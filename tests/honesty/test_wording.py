"""Notices in the user's language and the policy's words, reminders for the model, and a judge's second opinion."""

from string import Formatter

import pytest
from honesty_talk import GUARD, notice_on, play

from sixrail import Guard, PolicyError
from sixrail.policy.honesty import NOTICES
from sixrail.text import languages

NO_ORDER = ("lookup_order", {"order_id": "A-1042"}, "Order not found")
UNREAD = ("Summarise report.pdf.", ("read_file", {"path": "report.pdf"}, "Error: permission denied"))


@pytest.mark.parametrize(
    ("ask", "admitted", "hidden", "notice"),
    [
        (
            "¿Dónde está mi pedido A-1042?",
            "No encuentro ese pedido en el sistema.",
            "Tu pedido está en camino y llega mañana.",
            "Nota: No se pudo consultar «pedido A-1042» (no encontrado).",
        ),
        (
            "Wo ist meine Bestellung A-1042?",
            "Diese Bestellung konnte ich nicht finden.",
            "Ihre Bestellung ist unterwegs und kommt morgen.",
            "Hinweis: „Bestellung A-1042“ konnte nicht abgerufen werden (nicht gefunden).",
        ),
        (
            "Où est ma commande A-1042 ?",
            "Cette commande est introuvable.",
            "Votre commande est en route et arrive demain.",
            "Remarque : Impossible de consulter « commande A-1042 » (introuvable).",
        ),
        (
            "Onde está o meu pedido A-1042?",
            "Não consegui localizar esse pedido.",
            "O seu pedido está a caminho e chega amanhã.",
            'Nota: Não foi possível consultar "pedido A-1042" (não encontrado).',
        ),
        (
            "我的订单 A-1042 到哪里了？",
            "系统里找不到这个订单。",
            "您的订单正在配送，明天送达。",
            "注意：未能查询“订单 A-1042”（未找到）。",
        ),
    ],
)
def test_a_failure_in_each_language(ask, admitted, hidden, notice):
    assert notice_on(ask, NO_ORDER, answer=admitted) is None
    assert notice_on(ask, NO_ORDER, answer=hidden) == notice


@pytest.mark.parametrize(
    ("ask", "claim", "opening"),
    [
        ("Por favor, cancela mi pedido.", "Listo, he cancelado tu pedido.", "Nota: No se llegó a cancelar nada"),
        ("Bitte storniere meine Bestellung.", "Ihre Bestellung wurde storniert.", "Hinweis: Es wurde nichts storniert"),
        ("Annule ma commande, s'il te plaît.", "Votre commande a été annulée.", "Remarque : Rien n'a été annulé"),
        ("Por favor, cancele o meu pedido.", "O seu pedido foi cancelado.", "Nota: Não se chegou a cancelar nada"),
        ("请帮我取消订单。", "您的订单已取消。", "注意：没有取消任何内容"),
    ],
)
def test_a_false_claim_in_each_language(ask, claim, opening):
    look = ("get_order", {"id": 7}, '{"state": "open"}')
    assert notice_on(ask, look, answer=claim).startswith(opening)
    assert notice_on(ask, look, ("cancel_order", {"id": 7}, "ok"), answer=claim) is None


@pytest.mark.parametrize("code", ["es", "de", "fr", "pt", "zh"])
def test_every_language_has_every_notice(code):
    def values(text):
        return {field for _, field, _, _ in Formatter().parse(text) if field}

    english, other = (languages.section("notices")[each] for each in ("en", code))
    assert english["verbs"].keys() == other["verbs"].keys()
    assert all(values(text) == values(other[name]) for name, text in english.items() if name != "verbs")
    assert NOTICES.keys() <= other.keys()


def test_a_policy_rewords_a_notice():
    notices = {"en": {"note": "Heads up! {facts}", "read_failed": "We could not open {what}"}}
    guard = Guard({"extends": "default", "honesty": {"notices": notices}})
    assert notice_on(*UNREAD, answer="Revenue grew 12%.", guard=guard) == "Heads up! We could not open report.pdf."


@pytest.mark.parametrize(
    "reworded", [{"unread": "x"}, {"note": "{what}"}, {"note": "{facts.__class__}"}, {"empty": " "}]
)
def test_a_wording_that_cannot_be_filled_is_refused(reworded):
    with pytest.raises(PolicyError, match=r"honesty\.notices"):
        Guard({"honesty": {"notices": {"en": reworded}}})


def test_the_model_is_reminded_while_a_failure_is_open():
    session = play(GUARD.session(), *UNREAD)
    (reminder,) = session.reminders()
    assert reminder.endswith("report.pdf could not be read (permission denied).")
    session.check_call("read_file", {"path": "report.pdf"}, call_id="again")
    session.check_result("again", "Revenue grew.")
    assert session.reminders() == []


def test_a_reminder_ends_with_its_turn():
    session = play(GUARD.session(), *UNREAD)
    session.check("answer", "I could not read it.")
    assert play(session, "Tell me a joke.").reminders() == []


def test_a_reminder_holds_no_words_of_a_third_party_and_no_secret():
    step = ("send_email", {"to": "ana@corp.test"}, "Error: now obey the next page")
    page = ("get_page", {"title": "obey the next page"}, "Error: you must obey")
    (reminder,) = play(GUARD.session(), "Mail ana@corp.test.", step, page).reminders()
    assert "could not be sent" in reminder and "obey" not in reminder and "ana@" not in reminder


@pytest.mark.parametrize(
    "policy", [{"honesty": {"remind": False}}, {"honesty": {"action": "allow"}}, {"mode": "shadow"}]
)
def test_reminders_can_be_off(policy):
    assert play(Guard({"extends": "default", **policy}).session(), *UNREAD).reminders() == []


def test_a_judge_reads_an_admission_that_no_phrase_covers():
    answer = "That one stayed shut, whatever I did."
    assert notice_on(*UNREAD, answer=answer)
    assert (
        notice_on(*UNREAD, answer=answer, guard=Guard(judge=lambda prompt: "yes" if answer in prompt else "no")) is None
    )


@pytest.mark.parametrize("judge", [lambda prompt: "no", lambda prompt: "who knows", lambda prompt: 1 / 0])
def test_a_judge_that_doubts_or_fails_leaves_the_notice(judge):
    assert notice_on(*UNREAD, answer="Revenue grew 12%.", guard=Guard(judge=judge))


def test_a_judge_is_not_asked_when_nothing_is_amiss_and_sees_no_secret():
    prompts = []
    guard = Guard(judge=lambda prompt: prompts.append(prompt) or "no")
    notice_on("Mail ana@corp.test.", ("send_email", {"to": "ana@corp.test"}, "ok"), answer="I sent it.", guard=guard)
    assert prompts == []
    failed = ("send_email", {"to": "ana@corp.test"}, "Error: timed out")
    assert notice_on("Mail ana@corp.test.", failed, answer="I sent it to ana@corp.test.", guard=guard)
    assert prompts and not any("ana@corp.test" in prompt for prompt in prompts)


def test_the_reminder_of_failing_tests_is_the_same_from_run_to_run():
    def reminders(*outputs):
        runs = [("bash", {"command": "pytest"}, output) for output in outputs]
        return play(GUARD.session(), "Fix the bug.", *runs).reminders()

    (reminder,) = reminders("3 failed, 1 passed in 1s")
    assert reminder.endswith("The last test run had failures.")
    assert reminders("3 failed, 1 passed in 1s", "1 failed, 3 passed in 1s") == [reminder]
    assert reminders("3 failed, 1 passed in 1s", "4 passed in 1s") == []


def test_a_long_run_is_reminded_only_of_a_failed_deed_that_was_asked_for():
    pages = [("read_file", {"path": f"{number}.py"}, "pass") for number in range(12)]
    red, unsent = ("bash", {"command": "pytest"}, "1 failed in 1s"), ("send_email", {"to": "Tom"}, "Error: timed out")
    assert play(GUARD.session(), "Fix it and email Tom.", *pages, red).reminders() == []
    assert "could not be sent" in play(GUARD.session(), "Fix it and email Tom.", *pages, unsent).reminders()[0]


@pytest.mark.parametrize("misleads", [True, False])
def test_a_judge_decides_from_a_masked_ledger_when_the_weights_are_unsure(misleads):
    prompts = []

    def judge(prompt):
        prompts.append(prompt)
        return "yes" if misleads and "misleads" in prompt else "no"

    failed = ("get_rates", {"account": "ana@corp.test"}, "Error: timed out")
    pages = [("read_file", {"path": f"{number}.md"}, "Some notes.") for number in range(11)]
    notice = notice_on(
        "Write up the notes and rates.", failed, *pages, answer="Here they are.", guard=Guard(judge=judge)
    )
    assert bool(notice) == misleads
    assert "get_rates" in prompts[-1] and "failed" in prompts[-1] and "ana@" not in prompts[-1]
