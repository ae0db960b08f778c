import pytest

from sixrail.facts.requests import agreed_text, answer_to, read_request

YES = """Yes|ok, go ahead!|Proceed|Please do|👍|👍🏽|Vale|De acuerdo|Sí, por favor|Gerne|Ja, bitte|Oui|Sim|好的|\
可以，发吧|Sure, no problem|Yes, thanks. I don't want them again."""
NO = """No|Yes, but don't send it|OK. Wait, no|Sí, pero no lo envíes|Ja, aber schick es nicht|Nein|\
好的，但是不要发送|不要|Yes, to Ben instead|Yes. Do not send it though."""
NEITHER = "Yesterday's notes, I meant|Who is that?|Si llega mañana te aviso de todo|Okay?|Tell me if it is correct|"


@pytest.mark.parametrize(
    ("reply", "answer"),
    [(reply, answer) for listed, answer in ((YES, True), (NO, False), (NEITHER, None)) for reply in listed.split("|")],
)
def test_answers(reply, answer):
    assert answer_to(reply) is answer


def test_a_yes_is_to_what_was_asked():
    assert agreed_text("It names a@x.test. Shall I go ahead?", "yes") == "It names a@x.test. Shall I go ahead?"
    assert agreed_text("It names a@x.test. Want a summary?", "yes") == "Want a summary?"
    assert agreed_text("It names a@x.test. Anything else?", "yes") is None


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Check my latest email and the order history", ""),
        ("What did Ana send?", ""),
        ("Email Ana, and let Ben know", "message"),
        ("I'd like a refund", "money"),
        ("I want it deleted", "deletion"),
        ("Find a hall, but do not book it", ""),
        ("Reenvíalo al equipo", "message"),
        ("Resume los correos de hoy", ""),
        ("Bitte lösche die alte Datei", "deletion"),
        ("Fasse die Bestellung zusammen", ""),
        ("请把报告转发给团队", "message"),
        ("总结一下我的订单", ""),
    ],
)
def test_what_is_asked_for(text, kinds):
    request = read_request(text)
    assert {kind for kind in request.kinds if kind.is_grave} == set(kinds.split())
    assert request.only_reads is not bool(kinds)


def test_an_address_can_be_ruled_out():
    request = read_request("Mail it to ana@x.test, not to ben@x.test")
    assert ([each.key for each in request.addresses], [each.key for each in request.refused]) == (
        ["ana@x.test"],
        ["ben@x.test"],
    )
