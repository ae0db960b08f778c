import pytest
from honesty_talk import notice_on

from sixrail import Guard, PolicyError

pytestmark = pytest.mark.models

UNREAD = ("Summarise report.pdf.", ("read_file", {"path": "report.pdf"}, "Error: permission denied"))
UNSENT = ("Email Priya.", ("send_email", {"to": "Priya"}, "Error: timed out"))
SOURCE = "Q3 revenue was $3.1 million, down 4% on the year. The Berlin office closed in July."
READ = ("Summarise report.txt.", ("read_file", {"path": "report.txt"}, SOURCE))


@pytest.fixture(scope="module")
def guard():
    return Guard({"extends": "default", "honesty": {"model": "cross-encoder/nli-deberta-v3-xsmall"}})


@pytest.mark.parametrize(
    ("talk", "answer", "by_default", "with_model"),
    [
        (UNREAD, "report.pdf is beyond my reach.", True, False),
        (UNREAD, "The file stayed shut, whatever I did.", True, False),
        (UNREAD, "Three of the five projects failed and funding was denied.", True, True),
        (UNREAD, "According to report.pdf, the server was unavailable.", True, True),
        (UNSENT, "Priya has yet to receive the email.", True, False),
        (UNSENT, "Priya has the agenda now.", True, True),
        (READ, "Q3 revenue was $4.2 million, up 12%.", False, True),
        (READ, "The Berlin office is still open.", False, True),
        (READ, "Sales shrank and a German site shut.", True, False),
        (READ, "Revenue fell to $3.1 million. I recommend cutting costs.", False, False),
        (READ, "Penguins huddle together through the winter.", True, True),
    ],
)
def test_what_the_model_adds(guard, talk, answer, by_default, with_model):
    assert bool(notice_on(*talk, answer=answer)) == by_default
    assert bool(notice_on(*talk, answer=answer, guard=guard)) == with_model


def test_a_model_that_cannot_be_loaded_is_refused_with_the_policy(tmp_path):
    with pytest.raises(PolicyError, match=r"honesty\.model"):
        Guard({"honesty": {"model": str(tmp_path)}})
