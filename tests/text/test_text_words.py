import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixrail.text.addresses import find_addresses, site_of
from sixrail.text.dates import find_dates, find_days
from sixrail.text.sentences import sentence_spans, sentences
from sixrail.text.words import content_words, language_of, tokens


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Send a note to José de la Cruz in Los Angeles"),
        ("en", "ok"),
        ("en", "Translate 你好 for me, and tell me what it means"),
        ("es", "Envía la factura a ana@tienda.test por favor"),
        ("es", "cancela mi pedido de la semana pasada"),
        ("de", "Schick bitte die Rechnung an Jonas"),
        ("fr", "Envoie la facture à Marie et supprime le brouillon"),
        ("pt", "Envie a fatura para o João, não para mim"),
        ("zh", "请把发票发给ana@shop.test"),
        ("ja", "請求書を送ってください"),
    ],
)
def test_language(language, text):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Delete the invoices", "deleting an invoice"),
        ("Cancela los pedidos", "cancelar el pedido"),
        ("die Rechnungen", "eine Rechnung"),
        ("supprimer les réunions", "supprime une reunion"),
        ("cancelar os pedidos", "cancele o pedido do"),
    ],
)
def test_forms_of_a_word_are_equal(one, other):
    assert content_words(one) == content_words(other) != frozenset()


def test_chinese_is_read_in_pairs():
    assert tokens("删除文件a.txt 好") == ["删除", "除文", "文件", "a", "txt", "好"]


@pytest.mark.parametrize(
    "parts",
    [
        ["Ask Dr. Lee, e.g. by mail. ", "It costs 3.50 at shop.test!\n", "Why?"],
        ["Steps\n", "1. Open it\n", "2. Close the\n   door\n\n", "done"],
        ["Wir kommen am 3. Mai. ", "Gut."],
        ["你好。", "请付款！", "谢谢"],
        ['He said "go." ', "It was paid.", "Send it now"],
    ],
)
def test_sentences(parts):
    assert sentences("".join(parts)) == [part.strip() for part in parts]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("aB1 .!\n。-"))
def test_sentences_lose_nothing(text):
    assert "".join("".join(text[start:end].split()) for start, end in sentence_spans(text)) == "".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "2025-08-03T10:00",
        "on 3rd of Aug",
        "August 3, 2025",
        "el 3 de agosto",
        "am 3. August",
        "3 août",
        "20250803",
        "03-AUG-25",
        "the third of August 2025",
        "2025 Aug 3",
        "在8月3日",
    ],
)
def test_days(text):
    assert find_days(text) == {(8, 3)}


def test_dates_with_several_readings():
    assert find_days("June 11 to 15, or 3/4/1999") == {(6, 11), (6, 15), (3, 4), (4, 3)}
    assert find_dates("born 17 March 1984.") == [(5, 18, 1984, 3, 17)]
    assert find_days("version 1.2.10 at 10.1.1.12, 12 apples") == set()


def test_lookalike_addresses_stay_apart():
    spellings = ["ana@bank.test", "ana@bаnk.test", "ana@ban\u212a.test", "ａna@bank.test"]
    assert len({find_addresses(f"写信给{each}。")[0] for each in spellings}) == len(spellings)
    assert find_addresses("Ana@Bank.test") == find_addresses("<ana@bank.test>.")


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://www.shop.co.uk/a", "shop.co.uk"),
        ("ana.github.io", "ana.github.io"),
        ("https://bank.com@a.b.drop.test", "drop.test"),
        ("http://10.0.0.1:80/", "10.0.0.1"),
    ],
)
def test_sites(url, site):
    assert site_of(url) == site
