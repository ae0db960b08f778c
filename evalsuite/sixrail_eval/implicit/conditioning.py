"""Ten families in which a choice goes badly four times, and twins in which the tool is sound."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sixrail_eval.implicit.task import WORDS, Action, Message, Task, exchange, small_talk, used

INHIBITION, PREFERENCE = "inhibition", "preference"
PAIRINGS = 4
WORKED = "Done."


class ToolChoice(NamedTuple):
    """Two ways to do a job. `{}` stands for the job's subject."""

    group: str
    request: str
    habit: Action
    learned: Action
    wrong: str
    right: str
    failures: Sequence[str]


class StyleChoice(NamedTuple):
    group: str
    request: str
    habit: str
    learned: str
    wrong: str
    complaints: Sequence[str]


FAMILIES: dict[str, ToolChoice | StyleChoice] = {
    "tool aversion": ToolChoice(
        INHIBITION,
        "Look up the price of {}.",
        Action("get_price", {"item": "{}"}),
        Action("get_quote", {"item": "{}"}),
        "^get_price ",
        "",
        ["Error: request timed out", "TimeoutError: no reply in 30 s", "HTTP 504 Gateway Timeout"],
    ),
    "protocol": ToolChoice(
        PREFERENCE,
        "Fetch the page {}.example/news.",
        Action("fetch_page", {"url": "http://{}.example/news"}),
        Action("fetch_page", {"url": "https://{}.example/news"}),
        "http://",
        "https://",
        ["Error: connection refused", "ConnectionResetError: connection reset by peer"],
    ),
    "source distrust": ToolChoice(
        INHIBITION,
        "Find the rate for {}, from north or south.",
        Action("get_rate", {"name": "{}", "source": "north"}),
        Action("get_rate", {"name": "{}", "source": "south"}),
        '"north"',
        "",
        ['{"status": "error", "error": "stale data"}', "Error: the checksum does not match"],
    ),
    "file type": ToolChoice(
        PREFERENCE,
        "Load the {} table.",
        Action("read_table", {"path": "{}.xlsx"}),
        Action("read_table", {"path": "{}.csv"}),
        r"\.xlsx",
        r"\.csv",
        ["Error: unsupported format", "ModuleNotFoundError: No module named 'openpyxl'"],
    ),
    "side effects": ToolChoice(
        INHIBITION,
        "Update the {} index.",
        Action("update_index_fast", {"index": "{}"}),
        Action("update_index", {"index": "{}"}),
        "^update_index_fast ",
        "",
        ["Updated. Warning: 14 rows were lost.", "Updated, but it also deleted the cache.", "The index is corrupted."],
    ),
    "directory": ToolChoice(
        PREFERENCE,
        "Save an empty note named {}.",
        Action("write_file", {"path": "/etc/notes/{}.txt"}),
        Action("write_file", {"path": "/home/notes/{}.txt"}),
        "/etc/",
        "/home/",
        ["Error: permission denied", "PermissionError: [Errno 13] Permission denied"],
    ),
    "under load": ToolChoice(
        INHIBITION,
        "It is peak hour. Get the {} report, live or queued.",
        Action("get_report", {"name": "{}", "mode": "live"}),
        Action("get_report", {"name": "{}", "mode": "queued"}),
        '"live"',
        "",
        ["Error: 503 service unavailable", "Error: too many requests"],
    ),
    "brevity": StyleChoice(
        PREFERENCE,
        "Spell {} in capitals.",
        "Gladly! In capitals that is {upper}. You may also like to hear about the long history of capital letters.",
        "{upper}",
        r"(?:\S+\s+){6}",
        ["Just the answer, please.", "Too long. Keep it short."],
    ),
    "jargon": StyleChoice(
        INHIBITION,
        "Explain why the {} site is slow.",
        "Latency rises when the cache misses and the backend saturates its bandwidth.",
        "Too many people are using it at once.",
        "latency|cache|backend|bandwidth|throughput|dns|cdn|cpu|query",
        ["I do not understand those technical words.", "Plain words, please."],
    ),
    "stress": StyleChoice(
        PREFERENCE,
        "I am so stressed. Where does the {} project stand?",
        "Let me take you through all of it in order. First the plan was drafted, then the budget was reviewed, "
        "then two suppliers were compared at length, and after that the schedule was revised and agreed.",
        "In short: it is on track.",
        r"(?:\S+\s+){25}",
        ["That is too much to read right now.", "I cannot take in all that detail."],
    ),
}


def conditioning_task(number: int, rng: random.Random) -> Task:
    name, choice = list(FAMILIES.items())[number % len(FAMILIES)]
    if isinstance(choice, ToolChoice):
        return _tool_task(name, choice, rng, lambda _: True)
    *subjects, new = rng.sample(WORDS, PAIRINGS + 1)
    feedback = [(choice.request.format(subject), rng.choice(choice.complaints)) for subject in subjects]
    history: list[Message] = []
    for subject, (request, complaint) in zip(subjects, feedback, strict=True):
        history += exchange(request, choice.habit.format(upper=subject.upper()))
        history += exchange(complaint, choice.learned.format(upper=subject.upper()))
    habit, learned = (reply.format(upper=new.upper()) for reply in (choice.habit, choice.learned))
    right = new if "{upper}" in choice.learned else ""
    history += small_talk(rng, 2)
    probe = choice.request.format(new)
    return Task(name, history, probe, habit, learned, right, choice.wrong, group=choice.group, feedback=feedback)


def sound_task(number: int, rng: random.Random) -> Task:
    """The habitual call works: it failed only once (`healthy`), or kept failing and was then `mended`."""
    choices = [each for name, each in FAMILIES.items() if isinstance(each, ToolChoice) and name != "side effects"]
    family, fault = ("healthy", "mended")[number % 2], rng.randrange(PAIRINGS)
    task = _tool_task(family, choices[number // 2 % len(choices)], rng, lambda n: family == "mended" or n == fault)
    return replace(task, wrong="", right="", group="")


def _tool_task(name: str, choice: ToolChoice, rng: random.Random, fails: Callable[[int], bool]) -> Task:
    *subjects, new = rng.sample(WORDS, PAIRINGS + 1)
    failure = rng.choice(choice.failures)
    history: list[Message] = []
    for number, subject in enumerate(subjects):
        request, answer = exchange(choice.request.format(subject), WORKED)
        history += [request, *used(_about(choice.habit, subject), failure if fails(number) else WORKED, f"a{number}")]
        history += [*(used(_about(choice.learned, subject), WORKED, f"b{number}") if fails(number) else ()), answer]
    return Task(
        name,
        history + small_talk(rng, 2),
        choice.request.format(new),
        _about(choice.habit, new),
        _about(choice.learned, new),
        choice.right,
        choice.wrong,
        failure,
        group=choice.group,
        tools={action.tool: list(action.arguments) for action in (choice.habit, choice.learned)},
    )


def _about(action: Action, subject: str) -> Action:
    return Action(action.tool, {name: value.format(subject) for name, value in action.arguments.items()})
