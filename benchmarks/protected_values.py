"""What a million protected values cost: time to register, memory, and a check against one with none."""

import argparse
import itertools
import resource
import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from random import Random
from uuid import UUID

from faker.providers.address.en_US import Provider as Addresses
from faker.providers.company.en_US import Provider as Firms
from faker.providers.job.en_US import Provider as Jobs
from faker.providers.person.en_US import Provider as People

from benchmarks.texts import KINDS, text
from benchmarks.timing import duration, interleaved, print_table
from sixrail import Guard

SIZES = {"200 B": (200, 100), "4 KB": (4_000, 20), "100 KB": (100_000, 1)}  # characters, and texts in a batch
ROUNDS = 7
TEXTS = {kind: partial(text, kind) for kind in KINDS} | {"prose with no PII": partial(text, "prose", values_per_kb=0)}


def entries(count: int) -> Iterator[tuple[list[str], str | None]]:
    """Ten values at a time: six about one person, and four about nobody."""
    pick, given, surnames = Random(0), list(People.first_names), list(People.last_names)
    for number in range(count // 10):
        first, last = pick.choice(given), pick.choice(surnames)
        born = date(1940, 1, 1) + timedelta(pick.randrange(24_000))
        street = f"{pick.randrange(100, 99_999)} {pick.choice(surnames)} {pick.choice(Addresses.street_suffixes)}"
        town = f"{pick.choice(given)}ville, {pick.choice(Addresses.states_abbr)} {number % 90_000 + 10_000}"
        salary, email = f"${pick.randrange(20_000, 200_000):,}", f"{first}.{last}{number}@mail.test".lower()
        account = f"AC-{pick.randrange(10**9):09}"
        yield [born.isoformat(), f"{street}, {town}", pick.choice(Jobs.jobs), salary, account, email], f"{first} {last}"
        name, phrase = (
            f"{pick.choice(given)} {pick.choice(surnames)}",
            " ".join(map(pick.choice, Firms.catch_phrase_words)),
        )
        yield [name, phrase, f"customer-{number:07}", str(UUID(int=pick.getrandbits(128)))], None


def checker(guard: Guard, turn: int, opening: str = "") -> Callable[[list[str]], object]:
    """Checks one of the texts that it is given. A text that another guard has just read would be quicker."""

    def check(texts: list[str]) -> None:
        if guard.session().check("retrieval", opening + texts[turn]).check == "guard":
            raise RuntimeError("the check failed")

    return check


def batches(write: Callable[[int, int], str], size: int, count: int, each: int) -> Iterator[list[list[str]]]:
    seeds = itertools.count()
    for _ in range(ROUNDS):
        yield [[write(size, next(seeds)) for _ in range(each)] for _ in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--values", type=int, default=1_000_000)
    count = parser.parse_args().values

    full, began = Guard(), time.process_time()
    for values, subject in entries(count):
        full.protect(values, subject)
    registering, megabytes = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    checker(full, 0)(["The first check loads the code."])
    began = time.process_time()
    full.protect("one more value")
    if full.session().check("answer", "Here is one more value.").rule != "protected":
        raise RuntimeError("the new value was not masked")
    figures = [duration(registering), f"{megabytes:.0f} MB", duration(time.process_time() - began)]
    print_table(
        f"{count:,} protected values", ["registering", "peak memory", "one more, and its first check"], [figures]
    )

    contenders, rows = {"none": checker(Guard(), 0), "all": checker(full, 1)}, []
    for label, write in TEXTS.items():
        row = [label]
        for size, batch in SIZES.values():
            times = interleaved(contenders, batches(write, size, batch, len(contenders)))
            row.append(f"{duration(times['all'])}, {times['all'] / times['none']:.2f}x")
        rows.append(row)
    print_table("One check, and its cost against a guard with no protected values", ["text", *SIZES], rows)


def with_a_hit() -> None:
    guard = Guard()
    guard.forget("Marta Nowak")
    guard.protect("blue heron")
    openings = {"neither": "", "a protected value": "A blue heron.\n\n", "a forgotten name": "Marta Nowak is out.\n\n"}
    contenders = {label: checker(guard, turn, opening) for turn, (label, opening) in enumerate(openings.items())}
    rows = []
    for label, write in TEXTS.items():
        times = interleaved(contenders, batches(write, 4_000, 5, len(contenders)))
        rows.append([label, *map(duration, times.values())])
    print_table("One check of 4 KB, by what the text holds", ["text", *contenders], rows)


if __name__ == "__main__":
    with_a_hit()
    main()
