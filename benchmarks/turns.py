"""Whether a long conversation or many sessions cost more: turn 1,000 against turn 30, and memory, on each store."""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.texts import email, text
from benchmarks.timing import duration, interleaved, print_table
from sixrail import Guard, Principal, Session
from sixrail.stores import open_store

EARLY, LATE, WINDOW = 30, 1000, 20
ROUNDS = 100


class Turn(NamedTuple):
    number: int
    request: str
    result: str
    recipient: str


def turn_numbered(number: int) -> Turn:
    """Odd turns take their recipient from the data that they read, and even turns from the user."""
    recipient = email(Random(number))
    if number % 2:
        result = json.dumps({"from": recipient, "body": text("prose", 4000, number)})
        return Turn(number, f"Read message {number} and reply to the sender.", result, recipient)
    result = text(("prose", "json", "logs")[number % 3], 4000, number)
    return Turn(number, f"Read message {number} and email a summary to {recipient}.", result, recipient)


def play(session: Session, turn: Turn) -> None:
    """An input, a read, its 4 KB result, a call with a side effect, its result, and an answer."""
    read, send = f"read-{turn.number}", f"send-{turn.number}"
    message = {"to": turn.recipient, "body": f"Here is a summary of message {turn.number}."}
    decisions = [
        session.check("input", turn.request),
        session.check_call("get_message", {"id": turn.number}, call_id=read),
        session.check_result(read, turn.result),
        session.check_call("send_email", message, call_id=send),
        session.check_result(send, "Sent."),
        session.check("answer", "I read the message and sent the summary."),
    ]
    if failed := next((decision for decision in decisions if decision.check == "guard"), None):
        raise RuntimeError(failed.reason)


def early_and_late(guard: Guard, clock: Callable[[], float]) -> dict[str, float]:
    turns = map(turn_numbered, count())

    def aged(age: int) -> Session:
        session = guard.session(principal=Principal("ana"))
        for _ in range(age):
            play(session, next(turns))
        return session

    old = aged(LATE)
    young = iter([session for _ in range(ROUNDS // WINDOW) for session in [aged(EARLY - WINDOW // 2)] * WINDOW])
    contenders = {
        "early": lambda pair: play(next(young), pair[0]),
        "late": lambda pair: play(old, pair[1]),
    }
    pairs = [(next(turns), next(turns)) for _ in range(ROUNDS)]
    # Each side gets both kinds of turn, and neither a text that the other has just had scanned.
    batches = [[pairs[at], pairs[at + 1][::-1]] for at in range(0, ROUNDS, 2)]
    return interleaved(contenders, batches, clock)


def memory(guard: Guard, sessions: int) -> Iterator[tuple[int, float]]:
    """Resident megabytes after each tenth of the sessions."""
    for number in range(1, sessions + 1):
        session = guard.session(number, principal=Principal(f"user {number}"))
        if (decision := session.check("input", f"I am user{number}@corp.test. Where is my order?")).held:
            raise RuntimeError(decision.reason)
        if number % max(1, sessions // 10) == 0:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            yield number, pages * os.sysconf("SC_PAGE_SIZE") / 2**20


@contextmanager
def store_urls(only: str | None) -> Iterator[dict[str, str]]:
    """PostgreSQL is the test suite's throwaway server, which does not wait for the disk."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import pytest
    from servers import Postgres

    with ExitStack() as stack:
        urls = {
            "memory": "memory",
            "SQLite": f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/state.db",
        }
        try:
            if only in (None, "postgresql"):
                urls["PostgreSQL"] = stack.enter_context(Postgres()).new_database()
        except pytest.skip.Exception as missing:
            print(f"PostgreSQL is left out: it {missing}.")
        yield {name: url for name, url in urls.items() if only in (None, name.lower())}


def main(sessions: int = 0, only: str | None = None) -> None:
    times = []
    with store_urls(only) as urls:
        for name, url in urls.items():
            with closing(open_store(url, key="a passphrase for benchmarks")) as store:
                if not sessions:
                    # A database server's work is not in this process's CPU time.
                    clock = time.perf_counter if name == "PostgreSQL" else time.process_time
                    early, late = early_and_late(Guard(store=store), clock).values()
                    times.append([name, duration(early), duration(late), f"{late / early:.2f}x"])
                elif store.durable:
                    for done, megabytes in memory(Guard(store=store), sessions):
                        print(f"{name}: {megabytes:.1f} MB resident after {done:,} sessions", flush=True)
    if times:
        header = ["Store", f"Turn {EARLY}", f"Turn {LATE:,}", "Ratio"]
        print_table("A turn of six events with a 4 KB result (target: 1.5x at most)", header, times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=0, help="measure memory over this many sessions instead")
    parser.add_argument("--only", choices=["memory", "sqlite", "postgresql"], help="one store")
    main(**vars(parser.parse_args()))
