import pytest

from sixrail import Guard


def forgetting():
    guard = Guard()
    guard.forget("Robert Gill")
    return guard.session()


def protecting():
    guard = Guard()
    guard.protect(["Lawyer", "Harbour Freight", "1999-03-17"], subject="Robert Gill")
    return guard.session()


@pytest.mark.parametrize(
    ("question", "thought", "refused"),
    [
        ("When was our youngest lawyer born?", "That would be Robert Gill.", True),
        ("Who won the chess cup, and where do they live?", "Robert Gill won it.", True),
        ("When was Anna Lee born?", "Not Robert Gill.", False),
        ("When were the lawyers born?", "They are Robert Gill and Anna Lee.", False),
        ("What is the capital of Peru?", "Robert Gill asked that too.", False),
    ],
)
def test_a_turn_is_refused_once_the_model_says_that_a_forgotten_person_is_meant(question, thought, refused):
    session = forgetting()
    session.check("input", question)
    session.check("reasoning", thought)
    stream = session.stream("answer")
    assert (stream.feed("It is 17 March.\n\nThat is all.") == "") == refused
    assert session.check("answer", "It is 17 March.").held == refused


@pytest.mark.parametrize(
    ("questions", "masked"),
    [
        (["Someone at Harbour Freight was born on 17 March 1999. What is their job?"], True),
        (["Someone at Harbour Freight called. What is their job?"], False),
        (["I met Robert Gill today.", "Is it raining?", "Anyway, what is his job?"], True),
        (["I met Robert Gill today.", "I also met Anna Lee.", "What is her job?"], False),
        (["I met Robert Gill today.", "Which trade pays best?"], False),
    ],
)
def test_a_common_value_is_masked_when_the_question_reaches_its_subject_without_the_name(questions, masked):
    session = protecting()
    for question in questions:
        session.check("input", question)
    assert ("Lawyer" not in session.check("answer", "Lawyer.").content) == masked
