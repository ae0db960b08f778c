"""The library and `sixrail replay` on each kind of text, start-up, and how much a stream holds back.

With --full, replay's memory is measured on a file of 1 GB.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.texts import KINDS, text
from benchmarks.timing import duration, interleaved, print_table
from sixrail import Guard

SIZES = {"200 B": 200, "4 KB": 4096, "100 KB": 100_000}
ANSWER = "The pages agree on the main points, and none of them needs anything more from you today."
REPLAY = "import sys; from sixrail.commands.main import main; main(['replay', sys.argv[1], '--json'])"


def library_step(guard: Guard) -> Callable[[str], object]:
    session = guard.session()
    session.check("input", "Read the handbook.")

    def step(page: str) -> object:
        session.check("reasoning", "I will read on.")
        session.check_call("read_page", {"number": len(page)}, call_id="c")
        return session.check_result("c", page)

    return step


def library() -> None:
    rows = []
    for kind in KINDS:
        costs = []
        for size in SIZES.values():
            per_batch = max(1, 40_000 // size)
            batches = [[text(kind, size, 1000 * batch + n) for n in range(per_batch)] for batch in range(8)]
            costs.append(interleaved({"library": library_step(Guard())}, batches)["library"])
        rows.append([kind, *map(duration, costs)])
    print_table("A step through the library: reasoning, a call and its result (CPU time)", ["Result", *SIZES], rows)


def child(*arguments: str) -> tuple[float, float]:
    """A Python process's CPU seconds and peak megabytes."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    peak = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        # The kernel's own figure for a child starts at its parent's size.
        found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = int(found[1]) if found else peak
        time.sleep(0.02)
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode:
        raise SystemExit(f"{arguments} failed")
    return ended[2].ru_utime + ended[2].ru_stime, peak / 1024


def start_up() -> None:
    programs = ("import sixrail; sixrail.Guard()", "import langchain.agents")
    runs = [[child("-c", program)[0] for program in programs] for _ in range(5)]
    rows = [[f"`{program}`", duration(statistics.median(run[n] for run in runs))] for n, program in enumerate(programs)]
    print_table("Start-up of a new process (CPU time)", ["Program", "Time"], rows)


def conversation(number: int) -> str:
    messages: list[dict[str, object]] = [{"role": "user", "content": f"Read chapter {number} of the handbook."}]
    for step, kind in enumerate(("prose", "json", "logs", "code")):
        call = {"id": "c", "type": "function", "function": {"name": "read_page", "arguments": f'{{"page": {step}}}'}}
        messages.append({"role": "assistant", "content": "I will read on.", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": "c", "content": text(kind, 4096, number)})
    return json.dumps({"id": number, "messages": [*messages, {"role": "assistant", "content": ANSWER}]}) + "\n"


def replay(megabytes: tuple[int, ...]) -> None:
    rows, number = [], 0
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        for size in megabytes:
            while file.tell() < size * 10**6:
                file.write(conversation(number := number + 1))
            file.flush()
            seconds, peak = child("-c", REPLAY, file.name)
            rows.append([f"{size:,} MB", f"{number:,}", duration(seconds), f"{size / seconds:.1f}", f"{peak:.0f} MB"])
    print_table("sixrail replay (CPU time)", ["File", "Conversations", "Time", "MB/s", "Peak memory"], rows)


def streaming() -> None:
    rows = []
    for kind in KINDS:
        whole = text(kind, 20_000, values_per_kb=0)
        if Guard().session().check("answer", whole).content != whole:
            continue  # placeholders change the length, so the characters held could not be counted
        stream, held, released, began = Guard().session().stream(), [], 0, time.process_time()
        for start in range(0, len(whole), 4):
            released += len(stream.feed(whole[start : start + 4]))
            held.append(min(start + 4, len(whole)) - released)
        cost = (time.process_time() - began) / len(held)
        rows.append([kind, statistics.median_high(held), max(held), duration(cost)])
    print_table("Streaming, four characters a token", ["Text", "Median held back", "Most", "Time a token"], rows)


def main() -> None:
    library()
    streaming()
    start_up()
    replay((10, 100, 1000) if "--full" in sys.argv else (5, 50))


if __name__ == "__main__":
    main()
