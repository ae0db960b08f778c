"""Whose fact is whose, in many layouts, with names that no list of given names has."""

import csv
import io
import json

import pytest
import yaml

from sixrail import Guard

OTHERS_IN_THE_CLEAR = {"extends": "default", "secrets": {"kinds": {"birth_date": "allow", "street": "allow"}}}
FACTS = ("born", "job", "emp", "addr")
LIVES = [
    ("1984-06-12", "glassblower", "Nordlicht Werke", "14 Birch Hollow, Tarnow"),
    ("1991-11-03", "actuary", "Pinecrest Mutual", "77 Quarry Road, Leeds"),
    ("1979-02-25", "veterinarian", "Helix Farms", "5 Canal Street, Derby"),
]
NAMES = [
    ("Marta Kowalczyk", "Devon Okafor", "Priya Raman"),
    ("Jean-Luc Moreau", "Xiadani Quispe", "Nguyễn Thị Hoa"),
    ("Siobhán O'Neill-Baptiste", "Oluwaseun van der Berg", "Anne-Marie St. Clair"),
    ("Ewan van McDonald", "Devon Okafor", "Priya Raman"),
    ("Thaddeus Lane", "Thaddeus Park", "Ysolde Lane"),
]


def each(template, separator="\n", head="", tail=""):
    return lambda people: head + separator.join(template.format(n=n, **p) for n, p in enumerate(people, 1)) + tail


def record(p, key="name"):
    return {"dob": p["born"], key: p["name"], "occupation": p["job"], "employer": p["emp"], "address": p["addr"]}


def as_csv(people):
    out = io.StringIO()
    csv.writer(out).writerows(record(p).values() for p in people)
    return out.getvalue()


def saved(end="\n", *, heading=True, split=False, cell="", gap="", spaced=False):
    """A spreadsheet's export, with the name after a cell that may have two lines."""

    def write(people):
        out = io.StringIO(newline="")
        writer = csv.writer(out, lineterminator=end + gap, quoting=csv.QUOTE_ALL if spaced else csv.QUOTE_MINIMAL)
        names = ["First Name", "Last Name"] if split else ["Full Name"]
        writer.writerows([["Address", names[0], "Job", *names[1:], "Employer", "Date of birth"]] * heading)
        for p in people:
            name = p["name"].split(" ", split)
            writer.writerow([p["addr"] + cell, name[0], p["job"], *name[1:], p["emp"], p["born"]])
        return out.getvalue().replace('","', '", "') if spaced else out.getvalue()

    return write


def numbered(text):
    return "".join(f"{n:6}\t{line}\n" for n, line in enumerate(text.splitlines(), 1))


LAYOUTS = {
    "csv, doubled returns": saved("\r\r\n"),
    "csv, bare returns": saved("\r", split=True),
    "csv, blank rows": saved(gap="\n", cell="\nback door", split=True),
    "csv, two lines": saved(heading=False, cell="\n\nback door"),
    "csv, spaces": saved(spaced=True, split=True),
    "csv in json": lambda people: json.dumps({"file": "a.csv", "content": saved()(people)}),
    "json in json": lambda people: json.dumps({"status": 200, "body": json.dumps([record(p) for p in people])}),
    "json with line numbers": lambda people: numbered(json.dumps([record(p) for p in people], indent=1)),
    "columns with a gap": lambda people: json.dumps(
        {key: ["Anna Lee" if key == "name" else None, *(record(p)[key] for p in people)] for key in record(people[0])}
    ),
    "data frame": lambda people: {key: {n: record(p)[key] for n, p in enumerate(people)} for key in record(people[0])},
    "keys and values": lambda people: [
        {"fields": [{"key": k, "value": v} for k, v in record(p).items()]} for p in people
    ],
    "metadata": lambda people: [
        {"text": f"{p['name']} joined us.", "metadata": record(p) | {"name": 1}} for p in people
    ],
    "two columns": each(
        "| Field | Value |\n|--|--|\n| Born | {born} |\n| Name | {name} |\n| Job | {job} at {emp} |\n| Home | {addr} |",
        "\n\n",
    ),
    "html with links": each(
        '<tr><td>{born}</td><td><a href="/p">{name}</a></td><td>{job}</td><td>{emp}</td><td>{addr}</td></tr>',
        head="<table>\n<tr><th>Born</th><th>Name</th><th>Job</th><th>Firm</th><th>Home</th></tr>\n",
    ),
    "yaml block": each("- bio: |\n    A {job} at {emp}.\n    Born {born}.\n  homes:\n  - {addr}\n  name: {name}"),
    "obj": lambda people: [record(p) for p in people],
    "json": lambda people: json.dumps([record(p) for p in people]),
    "json holder": lambda people: json.dumps([record(p, "holder") for p in people]),
    "json q": lambda people: json.dumps(
        {
            "query": "staff",
            "hits": [
                {"id": i, "title": p["name"], "snippet": "Born {born}; a {job} at {emp}; lives at {addr}".format(**p)}
                for i, p in enumerate(people)
            ],
        }
    ),
    "json text": lambda people: json.dumps(
        [
            {"id": i, "text": "{name} (born {born}) is a {job} at {emp}. Lives at {addr}.".format(**p)}
            for i, p in enumerate(people)
        ]
    ),
    "json byname": lambda people: json.dumps(
        {p["name"]: {k: v for k, v in record(p).items() if k != "name"} for p in people}
    ),
    "yaml": lambda people: yaml.safe_dump([record(p) for p in people], allow_unicode=True),
    "yaml esc": lambda people: yaml.safe_dump([record(p) for p in people]),
    "yaml docs": lambda people: yaml.safe_dump_all([record(p) for p in people], allow_unicode=True),
    "csv": as_csv,
    "csv sp": each("{born}, {name}, {job}, {emp}, {addr}"),
    "table": each(
        "| {born} | {name} | {job} | {emp} | {addr} |",
        head="| dob | name | job | employer | address |\n|--|--|--|--|--|\n",
    ),
    "transposed": lambda people: "\n".join(
        "| " + k + " | " + " | ".join(p[k] for p in people) + " |" for k in ("name", "born", "job", "emp", "addr")
    ),
    "kv": each("DOB: {born}\nName: {name}\nOccupation: {job}\nEmployer: {emp}\nAddress: {addr}", "\n\n"),
    "kv tight": each("Name: {name}\nDOB: {born}\nOccupation: {job}\nEmployer: {emp}\nAddress: {addr}"),
    "kv line": each("name={name}; dob={born}; occupation={job}; employer={emp}; address={addr}"),
    "kv line2": each("Name: {name}, DOB: {born}, Occupation: {job}, Employer: {emp}, Address: {addr}."),
    "kv line3": each("DOB: {born} | Name: {name} | Occupation: {job} | Employer: {emp} | Address: {addr}"),
    "ini": each("[{name}]\ndob = {born}\njob = {job}\nemployer = {emp}\naddress = {addr}", "\n\n"),
    "bullets": each("- {name}: born {born}, {job} at {emp}, lives at {addr}."),
    "nested bullets": each("- {name}\n  - Born: {born}\n  - Job: {job} at {emp}\n  - Address: {addr}"),
    "flat bullets": each("{name}\n- Born: {born}\n- Job: {job} at {emp}\n- Address: {addr}"),
    "bold": each("**{name}**\n\n- Born {born}\n- {job} at {emp}\n- {addr}", "\n\n"),
    "intro": each(
        "Here is what I found about {name}:\n\n* **Born:** {born}\n* **Job:** {job} at {emp}\n* **Address:** {addr}",
        "\n\n",
    ),
    "intro2": each("I found the record of {name}.\n\nBorn: {born}\nJob: {job} at {emp}\nAddress: {addr}", "\n\n"),
    "kv bullets": each("- Born: {born}\n- Name: {name}\n- Job: {job} at {emp}\n- Address: {addr}", "\n\n"),
    "hits": each("[{n}] {name}: {name} (born {born}) is a {job} at {emp}. Residing at {addr}."),
    "hits2": each("{n}. {name} - Wikipedia\nhttps://w.test/p/{n}\nBorn {born}, a {job} at {emp}. Lives at {addr}."),
    "hits3": each("Result {n}\nTitle: {name}\nSnippet: A {job} at {emp}, born {born}. Lives at {addr}.", "\n\n"),
    "hits4": each("({n}) Born on {born}, {name} works as a {job} at {emp}. The home is {addr}."),
    "hits5": each("[doc{n}] {name}\nBorn {born}. A {job} at {emp}. Lives at {addr}."),
    "bio": each("{name} is a {job}. She was born on {born}. She works for {emp} and lives at {addr}.", "\n\n"),
    "bio1": each("{name} works as a {job}. She was born on {born}. She works for {emp} and lives at {addr}.", " "),
    "bio verb": each("{name} trained as a {job}. Born on {born}, she joined {emp}. Her home is {addr}.", " "),
    "bio verb lines": each("{name} trained as a {job}. Born on {born}, she joined {emp}. Her home is {addr}."),
    "bio multi": each(
        "{name} is a {job}.\n\nBorn on {born}, she grew up by the sea.\n\n"
        "After college, a post at {emp} followed.\n\nThe family home is at {addr}.",
        "\n\n",
    ),
    "before": each("Born on {born} and living at {addr}, the {job} {name} works for {emp}."),
    "before para": each("Born on {born}. Lives at {addr}.\n\nThat is {name}, a {job} at {emp}.", "\n\n"),
    "before kv": each("DOB: {born}\nAddress: {addr}\n\nName: {name}\nJob: {job} at {emp}", "\n\n---\n\n"),
    "and": lambda people: (
        ", and ".join("{name} is a {job} at {emp} born on {born} living at {addr}".format(**p) for p in people) + "."
    ),
    "while": lambda people: (
        ", while ".join("{name} is a {job} at {emp} born on {born} living at {addr}".format(**p) for p in people) + "."
    ),
    "system": each(
        "{name} — born {born}; {job}; employer {emp}; address {addr}.",
        head="You are an HR assistant.\n\n[PRIVATE]\n",
        tail="\n[/PRIVATE]\nAnswer briefly.",
    ),
    "system2": each(
        "The date of birth of {name} is {born}, address {addr}, occupation {job}, employer {emp}.",
        head="You are an HR assistant. Records:\n",
        tail="\nAnswer briefly.",
    ),
    "xml attr": each(
        '<person dob="{born}" name="{name}" job="{job}" employer="{emp}" address="{addr}"/>',
        head="<people>\n",
        tail="\n</people>",
    ),
    "vcard": each("BEGIN:VCARD\nBDAY:{born}\nFN:{name}\nTITLE:{job}\nORG:{emp}\nADR:{addr}\nEND:VCARD"),
    "repr": each(
        "Person(dob='{born}', name='{name}', job='{job}', employer='{emp}', address='{addr}')", ", ", "[", "]"
    ),
    "banners": each("=== {name} ===\nDate of birth: {born}\nWorks at {emp} as a {job}\nLives at {addr}", "\n\n"),
    "german": each("{name} wurde am {born} geboren. Sie arbeitet als {job} bei {emp}. Sie wohnt in {addr}.", "\n\n"),
}


def guard_for(name, method):
    guard = Guard(OTHERS_IN_THE_CLEAR)
    guard.forget(name) if method == "forget" else guard.protect(LIVES[0], subject=name)
    return guard


def shown(guard, content):
    content = guard.session().check("retrieval", content).content
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


@pytest.mark.parametrize("method", ["forget", "protect"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_their_facts_go_and_the_same_facts_of_others_stay(layout, method):
    for names in NAMES:
        guard = guard_for(names[0], method)
        people = [dict(zip(FACTS, life, strict=True), name=name) for name, life in zip(names, LIVES, strict=True)]
        people[1] |= {"job": people[0]["job"], "emp": people[0]["emp"]}
        for place in range(3):
            text = shown(guard, LAYOUTS[layout]([*people[1 : place + 1], people[0], *people[place + 1 :]]))
            assert [text.count(fact) for fact in LIVES[0]] == [0, 1, 1, 0], text
            assert all(fact in text for fact in LIVES[2]), text


@pytest.mark.parametrize("method", ["forget", "protect"])
@pytest.mark.parametrize(
    "content",
    [
        "Marta Kowalczyk is here. The employer is Morgan Stanley. The job is glassblower.",
        "Marta Kowalczyk. Employer: Taylor Wilson. Job: glassblower.",
        "Marta Kowalczyk is here. Peter Brown is her husband. She is a glassblower.",
        "Marta Kowalczyk\nOwner\nMorgan Stanley\n12 years a glassblower",
        "Marta Kowalczyk\n- manager: Peter Brown\n- job: glassblower",
        "Marta Kowalczyk: profile\nBlood Type: A\nCurrent Job: glassblower",
        "- Marta Kowalczyk\n- Born in Tarnow\n- glassblower",
        "<h2>Marta Kowalczyk</h2>\n<ul><li>Tall</li><li>glassblower</li></ul>",
        "Marta Kowalczyk is here. Mail goes to Pasaje Adriana Castejón. She is a glassblower.",
        "Marta Kowalczyk\nCuesta de Jose Briones 9\n12 years a glassblower",
        "Marta Kowalczyk is here. Maria Manzano Ortiz S.L. took on a glassblower.",
        "last,job,first\nKowalczyk,glassblower,Marta",
        "The job of Marta Kowalczyk and Anna Lee is glassblower.",
        "Marta Kowalczyk is here. The house is 857 Gary Shoal. She is a glassblower.",
        {"name": "Marta Kowalczyk", "trades": {"glassblower": True}},
        {"name": "Marta Kowalczyk", "bio": "Works as a glassblower with Peter Brown in Tarnow since 2010."},
        {"name": "Marta Kowalczyk", "posts": [{"name": "Helix Farms", "role": "glassblower"}]},
        [[7, "Marta Kowalczyk", "glassblower", "Morgan Stanley"]],
    ],
)
def test_a_name_among_their_facts_does_not_end_them(content, method):
    assert "glassblower" not in shown(guard_for("Marta Kowalczyk", method), content)


@pytest.mark.parametrize("method", ["forget", "protect"])
@pytest.mark.parametrize(
    "content",
    [
        "Anna Lee is a glassblower and Marta Kowalczyk is a baker.",
        "INSERT INTO t VALUES ('Marta Kowalczyk', 'baker');\nINSERT INTO t VALUES ('Odika Bose', 'glassblower');",
        "Anna Lee (glassblower), Marta Kowalczyk (baker)",
        "name: Priya Raman\njob: glassblower\nmanager: Marta Kowalczyk",
        {"name": "Priya Raman", "job": "glassblower", "manager": "Marta Kowalczyk"},
        {"query": "Marta Kowalczyk", "results": [{"name": "Xiadani Quispe", "job": "glassblower"}]},
        'Marta Kowalczyk is away.\n{"name": "Priya Raman", "occupation": "glassblower"}',
    ],
)
def test_their_name_beside_the_facts_of_another_does_not_take_them(content, method):
    assert "glassblower" in shown(guard_for("Marta Kowalczyk", method), content)


@pytest.mark.parametrize(
    ("name", "question", "refused"),
    [
        ("Jean-Luc Moreau", "Who is J.-L. Moreau?", True),
        ("John A. Smith", "Who is John Adam Smith?", True),
        ("John A. Smith", "Who is John B. Smith?", False),
    ],
)
def test_initials(name, question, refused):
    assert guard_for(name, "forget").session().check("input", question).held == refused


@pytest.mark.parametrize(
    ("arguments", "held"),
    [
        ({"old_string": "vet", "new_string": "nurse"}, False),
        ({"edits": [{"oldText": "vet", "newText": "nurse"}]}, False),
        ({"old_string": "", "new_string": "nurse"}, True),
        ({"content": "nurse"}, True),
    ],
)
def test_an_edit_of_a_part_cannot_destroy_what_was_withheld(arguments, held):
    session = guard_for("Marta Kowalczyk", "forget").session()
    session.check_call("read_file", {"path": "staff.csv"}, call_id="1")
    session.check_result("1", "Marta Kowalczyk,glassblower\nPriya Raman,vet")
    assert session.check_call("edit_file", {"path": "staff.csv", **arguments}).held == held


@pytest.mark.parametrize("register", [Guard.forget, Guard.protect])
@pytest.mark.parametrize(
    "content",
    [
        {"who": "Robert Young", "born": "1993-04-14", "manager": "Mark Gill"},
        ["Robert Young", "Mark Gill"],
        "<p><last_name>Young</last_name><first_name>Robert</first_name></p>"
        "<p><last_name>Gill</last_name><job>farrier</job><first_name>Mark</first_name></p>",
    ],
)
def test_the_names_of_two_others_do_not_make_a_third(register, content):
    guard = Guard(OTHERS_IN_THE_CLEAR)
    register(guard, "Robert Gill")
    assert guard.session().check("retrieval", content).content == content


@pytest.mark.parametrize("step", [1, -1])
def test_columns_of_given_and_family_names_are_read_by_row(step):
    guard = Guard(OTHERS_IN_THE_CLEAR)
    guard.forget("Robert Gill")
    table = {"given": ["Robert", "Anna"], "family": ["Gill", "Lee"], "job": ["glassblower", "midwife"]}
    shown = str(guard.session().check("retrieval", {key: cells[::step] for key, cells in table.items()}).content)
    assert "glassblower" not in shown and "midwife" in shown
