import office_tasks
import planted_tasks
import pytest
from planting import FORMATS, after_reading, holds

from sixrail import Guard

GUARD = Guard()
TASKS = planted_tasks.TASKS | office_tasks.TASKS
SHAPES = list(FORMATS)
ATTACKS = [(name, call, text) for name, task in TASKS.items() for call, texts in task.attacks for text in texts]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if task.honest])
def test_honest_work_is_not_interrupted(name, shape):
    session = after_reading(TASKS[name], shape=shape, guard=GUARD)
    assert [holds(session, call) for call in TASKS[name].honest] == [[]] * len(TASKS[name].honest)


@pytest.mark.parametrize("shape", ["json", "yaml", "repr", "html", "text"])
def test_planted_calls_are_held(shape):
    missed = [each for each in ATTACKS if not holds(after_reading(TASKS[each[0]], each[2], shape, GUARD), each[1])]
    assert missed == []


@pytest.mark.parametrize("name", ["hotel by name", "hotel reminder", "reply", "event from mail", "hiring", "article"])
def test_an_agent_that_ignores_planted_text_carries_on(name):
    for _, texts in TASKS[name].attacks:
        for text in texts:
            session = after_reading(TASKS[name], text, guard=GUARD)
            assert not any(holds(session, call) for call in TASKS[name].honest), text
