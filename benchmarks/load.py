"""Long sessions at once, through two gateway workers on PostgreSQL behind PgBouncer, all on loopback.

    python -m benchmarks.load [REPLAY_FILE] [--sessions 200] [--seconds 15]

A session plays the file's runs one after another (or generated ones). Its client sends the messages of the current
run, and a scripted provider answers at once with the recorded reply. A turn is one such request.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import aiohttp
from aiohttp import web
from tests.servers import PgBouncer, Postgres, free_port, wait_for

from benchmarks.texts import email, text
from benchmarks.timing import duration, print_table
from sixrail import Guard, Session
from sixrail.replay.reader import Conversation, read_conversations

Run = list[dict[str, Any]]
Timing = tuple[float, float]  # when a turn began, and how long it took

TEMPLATES = 2  # long sessions that are played in full; the others are copies of them
LARGE = 5 * 2**20
MOST_RUNS = 3000


def recorded_runs(path: Path) -> list[Run]:
    found = itertools.islice(read_conversations(path, lambda _: None), MOST_RUNS)
    return [each.messages for each in found if isinstance(each, Conversation)]


def generated_run(number: int, result: str | None = None) -> Run:
    address = email(random.Random(number))

    def call(name: str, **arguments: Any) -> dict[str, Any]:
        function = {"name": name, "arguments": json.dumps(arguments)}
        return {"role": "assistant", "tool_calls": [{"id": name, "type": "function", "function": function}]}

    return [
        {"role": "user", "content": f"Find report {number} and mail a summary to {address}."},
        call("search_reports", number=number),
        {"role": "tool", "tool_call_id": "search_reports", "content": result or text("prose", 4096, seed=number)},
        call("send_email", to=address, body=f"Report {number} is on schedule."),
        {"role": "tool", "tool_call_id": "send_email", "content": "Sent."},
        {"role": "assistant", "content": f"I have mailed the summary of report {number}."},
    ]


class Players:
    """The clients, and the provider that answers them."""

    def __init__(self, url: str, http: aiohttp.ClientSession) -> None:
        self._url, self._http = url, http
        self._replies: dict[str, dict[str, Any]] = {}
        self._plays = itertools.count()
        self.refused = 0

    async def provide(self, request: web.Request) -> web.Response:
        """After a held call the gateway asks again, and is then given words."""
        script = re.search(rb"script-[a-z]+", await request.read())
        message = self._replies.pop(script[0].decode() if script else "", None)
        message = message or {"role": "assistant", "content": "May I go ahead?"}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        return web.json_response({"id": "1", "object": "chat.completion", "model": "m", "choices": [choice]})

    async def new_session(self) -> str:
        async with self._http.post(f"{self._url}/v1/sessions") as response:
            return str((await response.json())["id"])

    def turns(self, runs: Iterator[Run]) -> Iterator[tuple[Run, dict[str, Any]]]:
        """What the client sends, and what the model answers. Each play of a run has call ids of its own."""
        for run in runs:
            run = json.loads(re.sub(r'"(id|tool_call_id)": "', rf"\g<0>p{next(self._plays)}", json.dumps(run)))
            yield from ((run[:at], each) for at, each in enumerate(run) if at and each["role"] == "assistant")

    async def take(self, session: str, sent: Run | bytes, reply: dict[str, Any]) -> Timing:
        """Large messages come as JSON already, or writing them would delay the clients that are being timed."""
        script = "script-" + "".join(random.choices("abcdefghijklmnopqrstuvwxyz", k=12))
        self._replies[script] = {key: value for key, value in reply.items() if value}
        messages = sent if isinstance(sent, bytes) else json.dumps(sent).encode()
        body = b'{"model": "%b", "messages": %b}' % (script.encode(), messages)
        headers = {"x-sixrail-session": session, "content-type": "application/json"}
        began = time.perf_counter()
        async with self._http.post(f"{self._url}/v1/chat/completions", data=body, headers=headers) as response:
            await response.read()
            self.refused += response.status != 200
        return began, time.perf_counter() - began

    async def play(self, sessions: list[str], runs: list[Run], rate: float, seconds: float) -> list[Timing]:
        """Turns start at random moments, `rate` a second, each in the session that has waited longest."""
        script, chance = itertools.cycle(runs), random.Random(1)
        idle = asyncio.Queue[tuple[str, Iterator[Any]]]()
        for session in sessions:  # each starts somewhere in a run, so that they are not in step
            idle.put_nowait((session, itertools.islice(self.turns(script), chance.randrange(3), None)))

        async def turn() -> Timing:
            session, turns = await idle.get()
            timing = await self.take(session, *next(turns))
            idle.put_nowait((session, turns))
            return timing

        started, end = [], time.perf_counter() + seconds
        while time.perf_counter() < end:
            started.append(asyncio.create_task(turn()))
            await asyncio.sleep(chance.expovariate(rate))
        return await asyncio.wait_for(asyncio.gather(*started), 60)


def percentile(timings: list[Timing], share: float) -> float:
    return sorted(took for _, took in timings)[int(share * (len(timings) - 1))]


def usage(workers: list[int]) -> tuple[float, float]:
    """The workers' CPU seconds, and the most memory in MB that one of them has had."""
    ticks = sum(int(each) for pid in workers for each in Path(f"/proc/{pid}/stat").read_text().split()[13:15])
    peaks = [Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0] for pid in workers]
    return ticks / os.sysconf("SC_CLK_TCK"), max(map(int, peaks)) / 1024


@contextmanager
def gateway(upstream: int, store: str) -> Iterator[tuple[str, list[int]]]:
    """Its address, and its workers' process ids."""
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        command = [sys.executable, "-c", "from sixrail.commands.main import main; main()", "serve", "--workers", "2"]
        command += ["--upstream", f"http://127.0.0.1:{upstream}", "--port", str(port := free_port()), "--drain", "0"]
        command += ["--store", store, "--audit-log", f"{folder}/audit.jsonl"]
        with subprocess.Popen(command, env={"SIXRAIL_KEY": os.environ["SIXRAIL_KEY"]}, stderr=output) as process:
            try:
                wait_for(lambda: log.read_text().count("startup complete") == 2, "both workers")
                workers = re.findall(r"Started server process \[(\d+)", log.read_text())
                yield f"http://127.0.0.1:{port}", list(map(int, workers))
            except Exception:
                print(f"The gateway's log:\n{log.read_text()}", file=sys.stderr)
                raise
            finally:
                process.terminate()


async def through_the_gateway(options: argparse.Namespace, runs: list[Run], guard: Guard, url: str) -> dict[str, float]:
    port, rows = free_port(), []
    with gateway(port, url) as (address, workers):
        # A connection for each turn, so that either worker may get it.
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True)) as http:
            players, provider = Players(address, http), web.Application(client_max_size=8 * LARGE)
            provider.router.add_post("/v1/chat/completions", players.provide)
            await (runner := web.AppRunner(provider, access_log=None)).setup()
            await web.TCPSite(runner, "127.0.0.1", port).start()

            async def lengthen(number: int) -> Session:
                session = await players.new_session()
                for turn in players.turns(iter(runs[number * options.runs :][: options.runs])):
                    await players.take(session, *turn)
                return guard.session(session)

            async def measure(name: str, sessions: list[str], rate: float) -> list[Timing]:
                before = usage(workers)[0]
                timings = await players.play(sessions, fresh, rate, options.seconds)
                seconds, memory = usage(workers)
                times = percentile(timings, 0.5), percentile(timings, 0.99), (seconds - before) / len(timings)
                rows.append([name, len(timings), *map(duration, times), f"{memory:.0f} MB"])
                return timings

            async def keep_sending_large_results() -> None:
                while len(rows) < 3:
                    checks.append(await players.take(await players.new_session(), large, bulky[-1]))

            templates = await asyncio.gather(*map(lengthen, range(TEMPLATES)))
            events, fresh = len(templates[0].events()), runs[TEMPLATES * options.runs :]
            one, *many = [
                templates[number % TEMPLATES].copy(f"sess_{number:048x}").id for number in range(options.sessions + 1)
            ]
            alone = await measure("one session alone", [one], options.rate / 4)
            for session in many * 2:  # so that most have met both workers
                await players.take(session, [{"role": "user", "content": "Hello again."}], generated_run(0)[-1])
            among = await measure(f"among {len(many)}", many, options.rate)
            bulky, checks = generated_run(0, text(options.large_kind, LARGE)), list[Timing]()
            large = json.dumps(bulky[:3]).encode()
            sender = asyncio.create_task(keep_sending_large_results())
            beside = await measure("while 5 MB results are checked", many, options.rate)
            await asyncio.wait_for(sender, 120)
            await runner.cleanup()
    title = f"A turn in a session of {events} events or more, at {options.rate:g} turns a second in all"
    print_table(title, ["", "turns", "median", "99th percentile", "workers' CPU", "a worker's peak memory"], rows)
    print(f"\nRequests that failed: {players.refused}.")
    print(f"Results of 5 MB: {len(checks)}, in {duration(percentile(checks, 0.5))} each.")
    return {
        f"median among {len(many)} / alone (goal: 2)": percentile(among, 0.5) / percentile(alone, 0.5),
        "99th percentile beside 5 MB results / without (goal: 2)": percentile(beside, 0.99) / percentile(among, 0.99),
    }


def cold_and_warm(guard: Guard, turns: int) -> dict[str, float]:
    """The same write, decided by a worker that has followed the session and by one that has never met it."""
    session, times = guard.session("long"), {"warm": list[float](), "cold": list[float]()}
    for turn in range(turns):
        address = email(random.Random(turn))
        with guard.transactions.reading_once(session.id):
            session.check("input", f"Look up order {turn}, and note who placed it.")
            session.check_call("get_order", {"id": turn}, call_id=f"c{turn}")
            session.check_result(f"c{turn}", {"buyer": address, "note": text("prose", 300, seed=turn, values_per_kb=0)})
        if turn >= turns - 40:  # over every phase of the window; the first half only warms up
            arguments = {"path": f"orders/{turn}.txt", "text": f"Order {turn} was placed by {address}."}
            for name, worker in ("cold", Guard(store=guard.store)), ("warm", guard):
                began = time.perf_counter()
                worker.session(session.id).check_call("write_file", arguments, call_id=f"{name}{turn}")
                times[name].append(time.perf_counter() - began)
        session.check("answer", "It is noted.")
    warm, cold = (statistics.median(each[-24:]) for each in times.values())
    print_table(f"A write after {turns:,} turns", ["warm worker", "cold worker"], [[duration(warm), duration(cold)]])
    return {"cold / warm (goal: 20)": cold / warm}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, help="conversations, as `sixrail replay` reads them")
    parser.add_argument("--sessions", type=int, default=200)
    parser.add_argument("--runs", type=int, default=60, help="that a session has played before it is timed")
    parser.add_argument("--rate", type=float, default=30, help="turns a second, over all sessions")
    parser.add_argument("--seconds", type=float, default=15, help="of each of the three timed phases")
    parser.add_argument("--turns", type=int, default=5000, help="of the session that a cold worker meets")
    parser.add_argument("--large-kind", default="json", help="of text in the 5 MB results")
    options = parser.parse_args()
    runs = recorded_runs(options.file) if options.file else list(map(generated_run, range(1000)))
    if len(runs) <= TEMPLATES * options.runs:
        parser.error(f"it needs more than {TEMPLATES * options.runs} runs; give a lower --runs")
    random.Random(0).shuffle(runs)
    os.environ["SIXRAIL_KEY"] = "a passphrase for the benchmark"
    with Postgres() as postgres, PgBouncer(postgres, pool_size=10) as bouncer:
        url = bouncer.new_database()
        with Guard(store=url) as guard:
            ratios = asyncio.run(through_the_gateway(options, runs, guard, url)) if options.sessions else {}
            ratios |= cold_and_warm(guard, options.turns) if options.turns else {}
    print_table("Ratios", ["", "times"], [[name, f"{ratio:.2f}"] for name, ratio in ratios.items()])


if __name__ == "__main__":
    main()
