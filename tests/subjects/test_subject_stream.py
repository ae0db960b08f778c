import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixrail import Guard

PIECES = """Robert Gill|Gill, Robert|R. Gill|Bob Gill|Robert|Gill|Anna Lee|Mia Chen|Chen, M.|He|is a|lawyer
was born on|the
March 17, 1999|17 March 1999|1999-03-17|1999|12 Oak Lane|Apt 4, 12 Oak Ln, Springfield|blue|heron|b l u e h e r o n|a
Ymx1ZSBoZXJvbiBpcyBoZXJl|blue%20heron|bl<b>ue</b> heron|{"name": "Robert Gill", "job": "lawyer"}|{"a":|}|[|name:|##|-
That is|Born in May|Xiadani Quispe|and nothing else matters much today|ana@corp.test|é|王"""
TEXTS = st.lists(
    st.tuples(
        st.sampled_from(PIECES.replace("\n", "|").split("|")), st.sampled_from([" ", " ", ". ", "\n", "\n\n", ", "])
    ),
    max_size=25,
).map(lambda pairs: "".join(word + gap for word, gap in pairs))


def make_guard(forget):
    guard = Guard()
    guard.protect(["lawyer", "1999-03-17", "12 Oak Lane, Springfield"], subject="Robert Gill")
    guard.protect(["blue heron", "Mia Chen"])
    if forget:
        guard.forget("Robert Gill")
    return guard


GUARDS = [make_guard(False), make_guard(True)]


def streamed(session, text, size):
    stream = session.stream("answer")
    pieces = [stream.feed(text[start : start + size]) for start in range(0, len(text), size)]
    rest, decision = stream.close()
    return pieces, rest, decision


@settings(max_examples=300)
@given(st.sampled_from(GUARDS), st.sampled_from(["Hello", "Who is Robert Gill?"]), TEXTS, st.integers(1, 30))
def test_a_stream_gives_the_same_text_as_the_whole_check(guard, question, text, size):
    session = guard.session()
    session.check("input", question)
    pieces, rest, decision = streamed(session, text, size)
    assert decision.rule != "check_failed"
    assert "".join(pieces) + rest == decision.content


def test_with_protected_values_ordinary_prose_flows():
    text = "The river rose overnight and covered the lower fields, so the farmers took their sheep up the hill. " * 3
    _, rest, _ = streamed(GUARDS[0].session(), text, 4)
    assert len(rest) < 40


@pytest.mark.parametrize("size", [1, 5])
def test_with_someone_forgotten_a_paragraph_waits_for_its_end(size):
    pieces, rest, _ = streamed(GUARDS[1].session(), "All is well.\n\nA falconer lives here. That is Robert Gill.", size)
    assert "".join(pieces).strip().startswith("All is")
    assert "falconer" not in "".join(pieces) + rest


def test_a_blank_line_after_a_bracket_does_not_end_a_paragraph_early():
    pieces, rest, decision = streamed(GUARDS[1].session(), "[\n\n(a) A falconer.\n\nAll is well. Robert Gill", 1)
    assert "".join(pieces) + rest == decision.content


@pytest.mark.parametrize("guard", GUARDS)
def test_a_quote_that_never_closes_does_not_join_paragraphs(guard):
    text = '"Well now, she said to the others there.\n\nAnna Lee came on 17 March 1999\n\nDOB: see Robert Gill'
    pieces, rest, decision = streamed(guard.session(), text, 3)
    assert "".join(pieces) + rest == decision.content
    assert "17 March 1999" in decision.content
