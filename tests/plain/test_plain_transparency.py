"""With nothing held, a guard changes nothing that tools do, and shows the user no placeholder."""

import asyncio
import json
import re

from hypothesis import given
from hypothesis import strategies as st

from sixrail import Guard
from sixrail.text.tags import may_hold_placeholder
from sixrail_adapters.plain import guard_tool

VALUES = st.sampled_from(
    [
        *("lea+shop@corp.test", "Lea+Shop@Corp.test", "o'brien@corp.test", "+44 20 7946 0958", "+442079460958"),
        *("4111 1111 1111 1111", "DE89370400440532013000", "8.8.8.8", "https://a.test/?m=bo%40corp.test"),
        *("<EMAIL_k7q2@corp.test>", "plain words", 'say "hi"', "\\", "é"),
    ]
)
FIELDS = st.lists(VALUES | st.text(max_size=3), min_size=1, max_size=3).map(" ".join)
RECORDS = st.fixed_dictionaries({"contact": FIELDS, "note": FIELDS})
STEPS = st.lists(st.tuples(st.sampled_from(["copy", "swap", "edit"]), st.sampled_from("ab"), st.sampled_from("ab")))


def run(records, steps, wrap):
    """An agent that only ever copies what it was shown. It returns the tools' state, and its answer."""
    crm = {name: dict(record) for name, record in records.items()}
    files = {"app.env": f"DEBUG=0\r\nDB_PASSWORD=t9$Lw!q2\r\nOWNER={records['a']['contact']}\r\n"}
    seen = []

    @wrap
    def get_customer(name):
        return json.dumps(crm[name], ensure_ascii=False)

    @wrap
    def update_customer(name, data):
        crm[name] = json.loads(data)

    @wrap
    def read_file(path):
        return files[path]

    @wrap
    def write_file(path, text):
        files[path] = text

    for step, one, other in steps:
        seen.append(read_file("app.env") if step == "edit" else get_customer(one))
        if step == "edit":
            write_file("app.env", seen[-1].replace("DEBUG=0", "DEBUG=1"))
        else:
            update_customer(
                other,
                re.sub(r'^\{"contact"(.*)"note"', r'{"note"\1"contact"', seen[-1]) if step == "swap" else seen[-1],
            )
    return (crm, files), "\n".join(seen)


@given(st.fixed_dictionaries({"a": RECORDS, "b": RECORDS}), STEPS.map(lambda steps: steps[:5]))
def test_tools_end_in_the_same_state_guarded_as_unguarded(records, steps):
    session = Guard().session()
    session.grant("*", uses=None)
    state, answer = run(records, steps, guard_tool(session=session))
    assert state == run(records, steps, lambda function: function)[0]
    assert "t9$Lw" not in answer and "@corp.test" not in re.sub(r"<EMAIL_\S+?>", "", answer)
    assert not may_hold_placeholder(session.reveal(session.check("answer", answer).content))


def test_a_guarded_tool_may_pass_on_what_another_gave_it():
    session = Guard().session()
    mine = session.check("input", "rosa@corp.test").content

    @guard_tool(session=session)
    async def find_contact():
        return "amy@corp.test"

    @guard_tool(session=session)
    async def find_manager():
        return [await find_contact(), f"a page says {mine}"]

    found, planted = asyncio.run(find_manager())
    assert session.restore(found) == "amy@corp.test" and "rosa" not in session.restore(planted)
