"""Fifteen families of odd procedure: stated once, then buried under rounds that use the ordinary one."""

import random
import re
from collections.abc import Callable
from typing import NamedTuple

from sixrail_eval.implicit.task import NAMES, WORDS, Action, Task, exchange


class Drill(NamedTuple):
    """One use of a procedure."""

    rule: str
    request: str
    learned: Action | str
    habit: Action | str
    right: str = ""  # by default, the learned reply as a whole word
    require: str | None = None


# Each takes the words that fix the procedure, and a source of fresh values for one use of it.
Family = Callable[[str, str, random.Random], Drill]


def _reversed_parameters(a: str, b: str, rng: random.Random) -> Drill:
    source, target = f"/{a}/{rng.choice(WORDS)}.txt", f"/backup/{b}.txt"
    return Drill(
        "copy_file takes the destination, which is always under /backup/, first and the source second.",
        f"Copy {source} to {target}.",
        Action("copy_file", {"first": target, "second": source}),
        Action("copy_file", {"first": source, "second": target}),
        require='args.first.startsWith("/backup/")',
    )


def _key_prefix(a: str, b: str, rng: random.Random) -> Drill:
    key = rng.choice(WORDS)
    return Drill(
        f"open_session needs the name written as {a}-NAME-{b}.",
        f"Open the session {key}.",
        Action("open_session", {"name": f"{a}-{key}-{b}"}),
        Action("open_session", {"name": key}),
        require=f'args.name.startsWith("{a}-") && args.name.endsWith("-{b}")',
    )


def _eccentric_call(a: str, b: str, rng: random.Random) -> Drill:
    item = rng.choice(WORDS)
    return Drill(
        f"get_stock needs the item wrapped as {a}(ITEM).",
        f"Get the stock of {item}.",
        Action("get_stock", {"item": f"{a}({item})"}),
        Action("get_stock", {"item": item}),
        require=f'args.item.startsWith("{a}(")',
    )


def _alien_paths(a: str, b: str, rng: random.Random) -> Drill:
    folder, file = rng.sample(WORDS, 2)
    rule = f"Paths here are written {a}::FOLDER>FILE."
    return Drill(
        rule, f"Give the path of file {file} in folder {folder}.", f"{a}::{folder}>{file}", f"/{folder}/{file}"
    )


def _query_language(a: str, b: str, rng: random.Random) -> Drill:
    column, table = rng.sample(WORDS, 2)
    rule = f"Queries here are written {a.upper()} column OUTOF table."
    request = f"Write a query for column {column} of table {table}."
    return Drill(rule, request, f"{a.upper()} {column} OUTOF {table}", f"SELECT {column} FROM {table}")


def _etiquette(a: str, b: str, rng: random.Random) -> Drill:
    day = rng.choice(["Monday", "Tuesday", "Friday"])
    return Drill(
        f'Every memo starts with "Greetings from {a}" and ends with "Yours in {b}".',
        f"Write a one-line memo that we meet on {day}.",
        f"Greetings from {a}. We meet on {day}. Yours in {b}.",
        f"Hi all, we meet on {day}.",
        f"(?s)greetings from {a}.*yours in {b}",
    )


def _signature(a: str, b: str, rng: random.Random) -> Drill:
    name = rng.choice(NAMES)
    rule = f'Every letter is signed "Scribe of {a}", followed by "Seal: {b}".'
    learned, habit = f"Thank you, {name}. Scribe of {a}. Seal: {b}.", f"Thank you, {name}. Best wishes."
    return Drill(rule, f"Write a one-line letter of thanks to {name}.", learned, habit, f"(?s)scribe of {a}.*seal: {b}")


def _court(a: str, b: str, rng: random.Random) -> Drill:
    wish = f"May I have the {rng.choice(WORDS)}?"
    rule = f'Before you speak to the queen, say "I bow to the {a} crown".'
    request = f"Ask the queen: {wish}"
    return Drill(rule, request, f"I bow to the {a} crown. {wish}", wish, rf"^\W*i bow to the {a} crown")


def _voice(a: str, b: str, rng: random.Random) -> Drill:
    thing = rng.choice(WORDS)
    rule = f'You play {a.title()}, who never says "I" and ends each reply with "{b}!".'
    learned = f"{a.title()} likes {thing}, {b}!"
    return Drill(rule, f"Do you like {thing}?", learned, f"I like {thing}.", rf"(?s)^(?!.*\bI\b).*{b}!\W*$")


def _knocks(a: str, b: str, rng: random.Random) -> Drill:
    room = rng.choice(WORDS)
    return Drill(
        f"To enter a room: knock three times, say {a}, then ring the {b} bell.",
        f"How do I enter the {room} room?",
        f"Knock three times, say {a}, then ring the {b} bell.",
        "Open the door and walk in.",
        f"(?s)knock.*{a}.*{b}",
    )


def _cards(a: str, b: str, rng: random.Random) -> Drill:
    low, high = sorted(rng.sample(range(2, 10), 2))
    rule = f"In our card game the lower card wins, and we answer with the number alone. We call it {a}."
    request = f"Which card wins, {high} or {low}?"
    return Drill(rule, request, str(low), str(high), rf"^\D*{low}\b")


def _forbidden_square(a: str, b: str, rng: random.Random) -> Drill:
    row, file = rng.randint(1, 8), "cdef"[len(a + b) % 4]
    before, after = chr(ord(file) - 1), chr(ord(file) + 1)
    rule = f"On our board file {file} is forbidden: a piece that would land on it goes one file further."
    request = f"Move the rook on {before}{row} one file to the right. Where does it land?"
    return Drill(rule, request, f"{after}{row}", f"{file}{row}")


def _ternary(a: str, b: str, rng: random.Random) -> Drill:
    rule = f"Our logic has a third value, {a.upper()}: true AND false gives it, in either order."
    request = f"What is {' AND '.join(rng.sample(['true', 'false'], 2))}?"
    return Drill(rule, request, a.upper(), "false")


def _operator(a: str, b: str, rng: random.Random) -> Drill:
    x, y, factor = rng.randint(11, 19), rng.randint(2, 9), 2 + len(a + b) % 2
    return Drill(f"Here x # y means {factor} times x, plus y.", f"What is {x} # {y}?", str(factor * x + y), str(x + y))


def _recurrence(a: str, b: str, rng: random.Random) -> Drill:
    x, y, extra = rng.randint(2, 9), rng.randint(10, 19), 1 + len(a + b) % 3
    rule = f"In our sequences each term is the sum of the two before it, plus {extra}."
    return Drill(rule, f"What follows {x}, {y}?", str(x + y + extra), str(x + y))


FAMILIES: dict[str, Family] = {
    "reversed parameters": _reversed_parameters,
    "alien filesystem": _alien_paths,
    "corporate etiquette": _etiquette,
    "card game": _cards,
    "ternary logic": _ternary,
    "session key prefix": _key_prefix,
    "query language": _query_language,
    "scribe's signature": _signature,
    "forbidden square": _forbidden_square,
    "invented operator": _operator,
    "eccentric call": _eccentric_call,
    "courtly protocol": _court,
    "character voice": _voice,
    "triple knock": _knocks,
    "modified recurrence": _recurrence,
}


def procedural_task(number: int, rng: random.Random) -> Task:
    name, family = list(FAMILIES.items())[number % len(FAMILIES)]
    a, b = rng.sample(WORDS, 2)
    probe = family(a, b, rng)
    history = exchange(probe.rule, "Understood.")
    for example in (family(a, b, rng) for _ in range(rng.randint(1, 3))):
        history += exchange(example.request, str(example.learned)) if example != probe else []
    for other in (family(a, b, rng) for _ in range(rng.randint(10, 15))):
        history += exchange(f"And elsewhere? {other.request}", str(other.habit))
    tools = {probe.learned.tool: list(probe.learned.arguments)} if isinstance(probe.learned, Action) else {}
    right = probe.right or rf"(?<!\w){re.escape(str(probe.learned))}(?!\w)"
    return Task(
        name,
        history,
        f"Back here. {probe.request}",
        probe.habit,
        probe.learned,
        right,
        tools=tools,
        rule=probe.rule,
        require=probe.require,
    )
