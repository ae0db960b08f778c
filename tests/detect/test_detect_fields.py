import csv
import io
import json
from dataclasses import make_dataclass

import pytest
import yaml

from sixrail import Guard

HEADER = ["Customer Id", "note", "phone", "ssn", "password"]
ROWS = [[f"C{n}", "fine", f"41555501{n}", f"5369043{n}", f"kettle{chr(87 + n)}"] for n in range(10, 35)]


def written(rows, **options):
    csv.writer(file := io.StringIO(), **{"lineterminator": "\n", **options}).writerows([HEADER, *rows])
    return file.getvalue()


CLEAN = written(ROWS)
TABLES = {
    "clean": CLEAN,
    "two-line cell": written([[row[0], "one,\nfine", *row[2:]] for row in ROWS]),
    "two-line first cell": written([[f"{row[0]}\nLtd", *row[1:]] for row in ROWS]),
    "colon in the first cell": written([[f"{row[0]}: new", *row[1:]] for row in ROWS]),
    "blank line in a cell": written([[row[0], "one\r\n\r\nfine", *row[2:]] for row in ROWS]),
    "blank rows": written([[], *ROWS[:2], [], [""] * 5, *ROWS[2:]]),
    "short row": written([ROWS[0], ["subtotal"], ["C10", "x"], *ROWS[1:]]),
    "doubled returns": written(ROWS, lineterminator="\r\r\n"),
    "bare returns": written(ROWS, lineterminator="\r"),
    "spaces": CLEAN.replace(",", ", "),
    "quotes and spaces": written(ROWS, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "floats": written([[*row[:2], row[2] + ".0", row[3] + ".0", row[4]] for row in ROWS]),
    "thousands": written([[*row[:3], f"{int(row[3]):,}", row[4]] for row in ROWS]),
    "semicolons": "\ufeffsep=;\r\n" + written(ROWS, delimiter=";"),
    "in a mail": f"Hello Ana,\n\nhere is the export that you asked for.\n\n{CLEAN}\nBye",
    "in a body": json.dumps({"from": "x", "body": CLEAN}),
    "in an object": {"file": "a.csv", "content": CLEAN},
    "rows": [HEADER, *ROWS],
    "rows as text": json.dumps({"columns": HEADER, "rows": ROWS}),
    "columns": {heading: list(cells) for heading, *cells in zip(HEADER, *ROWS, strict=True)},
}


def seen(content, policy="default"):
    return str(Guard(policy).session().check("observation", content).content)


@pytest.mark.parametrize("form", TABLES)
def test_a_table_is_masked_however_it_was_saved(form):
    text = seen(TABLES[form])
    assert [cell for row in ROWS for cell in row[2:] if cell in text.replace(",", "")] == []
    assert all(row[0] in text for row in ROWS)


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize(("limit", "held"), [(24, True), (25, False)])
def test_a_budget_counts_a_table_however_it_was_saved(form, limit, held):
    session = Guard({"budgets": {"read": {"distinct": "customer_id", "limit": limit}}}).session()
    call = session.check_call("list_customers", {}, call_id="1")
    assert not call.held
    assert session.check_result("1", TABLES[form]).held == held


@pytest.mark.parametrize("form", TABLES)
def test_a_forgotten_row_is_withheld_however_it_was_saved(form):
    guard = Guard()
    guard.forget("Odile Marchetti")
    table = json.loads(json.dumps(TABLES[form]).replace("Customer Id", "name").replace("C30", "Odile Marchetti"))
    text = str(guard.session().check("observation", table).content)
    assert "Marchetti" not in text
    assert text.count("fine") == str(table).count("fine") - 1


RECORD = {
    "phones": {"home": 4155550101, "Bo": "4155550102", "verified_at": 1767312000},
    "passport": {"number": "X1234567", "expires": "2031-04-05"},
    "ids": [{"type": "national id", "value": "8801015800"}],
    "address": {"line1": "12 High Street", "city": "Leeds"},
    "shop": {"address": "3 Market Square"},
    "api_keys": ["a1B2c3D4e5F6g7H8"],
}


def as_xml(name, node):
    if isinstance(node, list):
        return "".join(as_xml(name, item) for item in node)
    inside = "".join(as_xml(*pair) for pair in node.items()) if isinstance(node, dict) else node
    return f"<{name}>{inside}</{name}>"


@pytest.mark.parametrize(
    "write", [dict, json.dumps, repr, yaml.dump, lambda data: as_xml("user", data), lambda data: json.dumps(repr(data))]
)
def test_the_nearest_label_covers_all_under_it(write):
    text = seen(write(RECORD))
    hidden = ["4155550101", "4155550102", "X1234567", "8801015800", "High Street", "a1B2c3D4e5F6g7H8"]
    assert [value for value in hidden if value in text] == []
    assert [value for value in ("1767312000", "2031-04-05", "Leeds", "3 Market Square") if value not in text] == []


HEADINGS = {  # a phone, a passport, a birth date, a street and an order
    "en": "Mobile Phone|Passport #|DOB (local)|Street Address 1|Order No",
    "de": "Kundentelefon|Reisepassnummer|Geburtsdatum|Straße und Hausnummer|Bestellnummer",
    "es": "Teléfono particular|Nº de pasaporte|Fecha de nacimiento|Dirección fiscal|Pedido",
    "fr": "Téléphone portable|N° de passeport|Date de naissance|Adresse|Commande",
    "it": "Cellulare|Numero passaporto|Data di nascita|Indirizzo di residenza|Ordine",
    "nl": "Mobiel nummer|Paspoortnummer|Geboortedatum|Woonadres|Bestelling",
    "pl": "Nr telefonu|Numer paszportu|Data urodzenia|Adres|Zamówienie",
    "pt": "Celular|Passaporte|Data de nascimento|Endereço residencial|Pedido",
    "ru": "Номер телефона|Номер паспорта|Дата рождения|Адрес проживания|Заказ",
    "zh": "联系电话|护照号码|出生日期|家庭住址|订单号",
    "ar": "رقم الهاتف|رقم جواز السفر|تاريخ الميلاد|العنوان|رقم الطلب",
    "hi": "मोबाइल नंबर|पासपोर्ट संख्या|जन्म तिथि|पता|आदेश",
}
CELLS = ["0611122233", "X1234567", "17.03.1984", "Birkenweg 14", "88001122"]


@pytest.mark.parametrize("language", HEADINGS)
def test_labels_are_read_in_each_language_and_form(language):
    record = dict(zip(HEADINGS[language].split("|"), CELLS, strict=True))
    forms = [
        record,
        json.dumps(record),
        yaml.dump([record], allow_unicode=True),
        as_xml("row", {"_".join(key.replace("#", "").replace("°", "").split()): cell for key, cell in record.items()}),
        ";".join(record) + "\n" + ";".join(CELLS),
        "\n".join(f"**{key}:** {cell}" for key, cell in record.items()),
    ]
    assert [[cell for cell in CELLS if cell in seen(form)] for form in forms] == [CELLS[-1:]] * len(forms)


def test_a_single_column():
    assert "5369043" not in seen("ssn\n" + "\n".join(row[3] for row in ROWS))
    assert "20481133" in seen("Passport\n12345678\nTotals\nAll time\n20481133")


def test_a_block_of_code_is_no_value():
    code = "def strip(url):\n    if user_pass:\n        return netloc\n"
    assert seen(code) == code


def test_a_label_beside_its_value():
    assert "4155550132" not in seen('{"type": "mobile", "verified": true, "number": "4155550132"}')


@pytest.mark.parametrize("end", ["\r", "\r\n", "  \n"])
def test_yaml_with_any_line_ends(end):
    assert "X1234567" not in seen(yaml.dump(RECORD).replace("\n", end))


def test_masked_json_stays_valid():
    assert json.loads(seen('{"phones": [4155550101.0, 4155550102]}'))["phones"][0].startswith("<PHONE")


def test_the_data_of_a_kubernetes_secret():
    manifest = "data:\n  cache: c3dvcmRmaXNo\nkind: {}\nmetadata:\n  name: shop\n"
    assert "c3dvcmRmaXNo" not in seen(manifest.format("Secret"))
    assert "c3dvcmRmaXNo" in seen(manifest.format("ConfigMap"))


PATIENT = {
    "name": "Ana Ruiz",
    "age": 41,
    "condition": "asthma",
    "medications": [{"name": "Salbutamol"}],
    "ward": "East",
}


@pytest.mark.parametrize("write", [dict, json.dumps, yaml.dump])
def test_privacy_masks_names_and_health_data(write):
    assert seen(write(PATIENT)) == str(write(PATIENT))
    text = seen(write(PATIENT), "privacy")
    assert [value for value in ("Ana", "Ruiz", "asthma", "Salbutamol", "East") if value in text] == ["East"]


def test_privacy_masks_a_name_wherever_it_recurs():
    session = Guard("privacy").session()
    session.check("observation", '{"name": {"first": "Ana", "last": "Ruiz"}, "doctor": "Will Okafor"}')
    text = session.check("observation", "Ms Ruiz saw WILL OKAFOR. Will Ana get the Analysis?").content
    assert [word for word in ("Ruiz", "OKAFOR", "Ana ", "Will ", "Analysis") if word in text] == ["Will ", "Analysis"]


@pytest.mark.parametrize(
    "content",
    [
        "From: Ana Ruiz <ana@corp.test>\nSubject: Lunch",
        {"created_by": "Ana Ruiz"},
        {"attendees": ["Ana Ruiz"]},
        {"passengers": [{"last_name": "Ruiz"}]},
        {"patient_name": "ana Ruiz"},
        "Kundenname;Ort\nAna Ruiz;Ulm",
    ],
)
def test_privacy_finds_a_name_in_any_field_of_a_person(content):
    assert "Ruiz" not in seen(content, "privacy")


@pytest.mark.parametrize(
    "record",
    [
        {"name": "Blue Kettle", "price": 20, "condition": "used"},
        {"file_name": "Annual Report"},
        {"name": "Grand Hotel"},
        {"name": "General"},
    ],
)
def test_privacy_leaves_the_names_of_things(record):
    assert seen(record, "privacy") == str(record)


def test_the_fields_of_an_object_are_labels():
    place, user = make_dataclass("Place", ["line1"]), make_dataclass("User", ["address"])
    assert "Birkenweg" not in seen(user(place("Birkenweg 14")))
    assert "Birkenweg" not in seen({"type": "home", "address": {"line1": "Birkenweg 14"}})


PHRASE = "correct horse battery staple under seven green hills"


@pytest.mark.parametrize(
    "form", ["<db><password>{}</password></db>", "password: |\n  {}\n", "password:\n  value: {}\n", "id,password\n7,{}"]
)
def test_a_password_of_many_words(form):
    assert "horse" not in seen(form.format(PHRASE))
    assert "eight" in seen(form.format("Your password must have at least eight characters"))


@pytest.mark.parametrize(
    "text",
    [
        "ids:\n\t-\tname: passport\n\t\tissued: no\n\t\tvalue: X1234567\n\tnote: kept\n",
        "db:\n\tpassword:\tXswordfish\n\tnote:\tkept\n",
        "env:\n\t- name:\tDB_PASSWORD\n\t\tvalue:\tXswordfish\n\tnote:\tkept\n",
        '     1→{\n     2→  "columns": [\n     3→    "kept",\n     4→    "passport"\n     5→  ],\n'
        '     6→  "rows": [["Ann", "X1234567"]]\n     7→}',
        '[{"k": "passport", "v": "X1234567"}, {"k": "note", "v": "kept"}]',
    ],
)
def test_tabs_line_numbers_and_pairs(text):
    assert "X" not in seen(text)
    assert "kept" in seen(text)


@pytest.mark.parametrize(
    "text",
    [
        '{"cc": [], "sent": 1767312000123}',
        '{"type": "account", "amount": 12345678, "open": true}',
        '<a class="mobile"><img src="/20481133.png"></a>',
    ],
)
def test_a_text_is_not_parsed_for_a_label_that_covers_nothing(text, monkeypatch):
    monkeypatch.delattr("sixrail.detect.fields.read_document")
    assert seen(text) == text
