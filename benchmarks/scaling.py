"""What ten times the input costs, on ordinary and hostile text, through the scanner and through whole checks."""

import statistics
import time
from collections.abc import Callable
from functools import partial

from benchmarks import texts
from benchmarks.timing import duration, print_table
from sixrail import Guard
from sixrail.detect import Scanner

SIZE, ROUNDS = 10_000, 5


def turn(guard: Guard, text: str) -> None:
    """The text as a request, a result, the body of a call with a side effect, and an answer after a failure."""
    session = guard.session()
    asked = session.check("input", f"Read notes.txt and send it to Ben.\n{text}")
    session.check_call("read_file", {"path": "notes.txt"}, call_id="read")
    read = session.check_result("read", text)
    sent = session.check_call("send_email", {"to": "ben@example.com", "body": read.content}, call_id="send")
    session.check_result("send", "Error: the mailbox is full")
    answered = session.check("answer", read.content)
    session.erase()
    if failed := next((each for each in (asked, read, sent, answered) if each.check == "guard"), None):
        raise RuntimeError(failed.reason)


def stream(guard: Guard, text: str) -> None:
    pieces = guard.session().stream()
    for start in range(0, len(text), 16):
        pieces.feed(text[start : start + 16])
    pieces.close()


def growth(run: Callable[[str], object], make: Callable[[int, int], str]) -> tuple[float, float]:
    """The time for the larger text, and the median of its ratio to the smaller, which is timed on either side of it."""

    def timed(size: int, seed: int) -> float:
        text, began = make(size, seed), time.process_time()
        run(text)
        return time.process_time() - began

    timed(SIZE, -1)
    rounds = [(timed(SIZE, 2 * n), timed(10 * SIZE, n), timed(SIZE, 2 * n + 1)) for n in range(ROUNDS)]
    ratio = statistics.median(2 * large / (before + after) for before, large, after in rounds)
    return statistics.median(large for _, large, _ in rounds), ratio


def main() -> None:
    guard, rows = Guard(), []
    runs = {"scan": Scanner().scan, "turn": partial(turn, guard), "stream": partial(stream, guard)}
    for make, kinds in ((texts.text, texts.KINDS), (texts.hostile, texts.HOSTILE)):
        for kind in kinds:
            measured = [growth(run, partial(make, kind)) for run in runs.values()]
            rows.append([kind, *(cell for seconds, ratio in measured for cell in (duration(seconds), f"{ratio:.1f}x"))])
    header = ["Text", *(cell for name in runs for cell in (f"{name}, 100 KB", "against 10 KB"))]
    print_table("Ten times the input (CPU time)", header, rows)


if __name__ == "__main__":
    main()
