"""The gateway beside a bare FastAPI pass-through, and the plain Python interface beside a bare `openai` client.

python -m benchmarks.gateway
"""

import asyncio
import http.client
import itertools
import json
import multiprocessing
import os
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import partial
from typing import Any, NamedTuple

import aiohttp
import httpx
import httpx2
import openai
import pytest
import uvicorn
from aiohttp import web
from fastapi import FastAPI, Request, Response
from fastapi.responses import StreamingResponse
from tests import wire_servers
from tests.servers import Postgres

from benchmarks.texts import KINDS, text
from benchmarks.timing import duration, interleaved, print_table
from sixrail import Guard
from sixrail_adapters.plain import guard_openai, guard_tool

SIZE = 4096
ROUNDS = 100
CLIENTS = 32
PASSPHRASE = "a passphrase for the benchmark"
ROUTE, RESPONSES, MESSAGES = "/v1/chat/completions", "/v1/responses", "/v1/messages"
JSON = {"content-type": "application/json"}
BARE, SAME_CLIENT = "pass-through on httpx", "pass-through on aiohttp"

_ANSWER = text("prose", 300, values_per_kb=0)
_HEAD = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m"}
_WHOLE = json.dumps(
    _HEAD | {"choices": [{"index": 0, "message": {"role": "assistant", "content": _ANSWER}, "finish_reason": "stop"}]}
).encode()
_DELTAS = [{"role": "assistant"}, *({"content": piece} for piece in wire_servers.cut(_ANSWER, 5))]
_CHUNKS = [_HEAD | {"choices": [{"index": 0, "delta": delta}]} for delta in _DELTAS]
_EVENTS = [f"data: {json.dumps(chunk)}\n\n".encode() for chunk in _CHUNKS] + [b"data: [DONE]\n\n"]
_RESPONSE, _MESSAGE = (
    wire_servers.response({"content": _ANSWER}, {}),
    wire_servers.anthropic_message({"content": _ANSWER}),
)
_REPLIES = {  # by route: whole, and streamed
    ROUTE: (_WHOLE, _EVENTS),
    RESPONSES: (json.dumps(_RESPONSE).encode(), [*map(wire_servers.named, wire_servers.response_events(_RESPONSE, 5))]),
    MESSAGES: (json.dumps(_MESSAGE).encode(), [*map(wire_servers.named, wire_servers.anthropic_events(_MESSAGE, 5))]),
}
_seeds = itertools.count()


class Target(NamedTuple):
    port: int
    in_session: bool = False

    def headers(self) -> dict[str, str]:
        """For a new conversation."""
        if not self.in_session:
            return JSON
        session = httpx.post(f"http://127.0.0.1:{self.port}/v1/sessions", trust_env=False).json()["id"]
        return JSON | {"x-sixrail-session": session}


def provider(port: int) -> None:
    """Answers at once, so that all of a request's time is the proxy's and the client's."""

    async def chat(request: web.Request) -> web.StreamResponse:
        whole, events = _REPLIES[request.path]
        if not (await request.json()).get("stream"):
            return web.Response(body=whole, headers=JSON)
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        for event in events:
            await response.write(event)
        return response

    app = web.Application()
    app.router.add_post("/{route:.*}", chat)
    web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None)


def pass_through(upstream: int, library: str, port: int) -> None:
    """Parses nothing and checks nothing."""
    clients = list[Any]()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with httpx.AsyncClient(trust_env=False) if library == "httpx" else aiohttp.ClientSession() as client:
            clients.append(client)
            yield

    async def pieces(url: str, body: bytes) -> AsyncIterator[bytes]:
        if library == "httpx":
            async with clients[0].stream("POST", url, content=body, headers=JSON) as reply:
                async for piece in reply.aiter_bytes():
                    yield piece
        else:
            async with clients[0].post(url, data=body, headers=JSON) as reply:
                async for piece in reply.content.iter_any():
                    yield piece

    app = FastAPI(lifespan=lifespan)

    @app.post(ROUTE)
    @app.post(RESPONSES)
    @app.post(MESSAGES)
    async def chat(request: Request) -> Response:
        url, body = f"http://127.0.0.1:{upstream}{request.scope['path']}", await request.body()
        if body.startswith(b'{"stream": true'):
            return StreamingResponse(pieces(url, body), media_type="text/event-stream")
        return Response(b"".join([piece async for piece in pieces(url, body)]), media_type="application/json")

    uvicorn.run(app, port=port, log_level="error", timeout_keep_alive=600)


def gateway(upstream: int, store: str | None, port: int) -> None:
    command = [sys.executable, "-c", "from sixrail.commands.main import main; main()", "serve", "--port", str(port)]
    command += ["--upstream", f"http://127.0.0.1:{upstream}", *(["--store", store] if store else [])]
    quiet = os.open(os.devnull, os.O_WRONLY)
    os.dup2(quiet, sys.stderr.fileno())
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SIXRAIL_")}
    os.execve(sys.executable, command, environment | {"SIXRAIL_KEY": PASSPHRASE})


@contextmanager
def running(server: Callable[[int], None]) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = multiprocessing.get_context("spawn").Process(target=server, args=(port,))
    process.start()
    try:
        while process.is_alive():
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield port
    finally:
        process.terminate()
        process.join()


def body(kind: str = "prose", route: str = ROUTE, *, stream: bool = False) -> bytes:
    messages = [{"role": "user", "content": text(kind, SIZE, next(_seeds))}]
    return json.dumps(
        {"stream": stream, "model": "m", "input" if route == RESPONSES else "messages": messages}
    ).encode()


def post(connection: http.client.HTTPConnection, route: str, headers: dict[str, str], data: bytes) -> None:
    connection.request("POST", route, data, headers)
    reply = connection.getresponse()
    if b'"assistant"' not in reply.read() or reply.status != 200:
        raise RuntimeError(f"port {connection.port} answered {reply.status}")


def clients(targets: dict[str, Target], route: str = ROUTE) -> dict[str, Callable[[bytes], None]]:
    """Each has one connection and one conversation."""
    return {
        name: partial(post, http.client.HTTPConnection("127.0.0.1", target.port), route, target.headers())
        for name, target in targets.items()
    }


def latencies(
    targets: dict[str, Target], kind: str = "prose", route: str = ROUTE, *, stream: bool = False
) -> dict[str, float]:
    """Wall time, one request at a time."""
    return interleaved(
        clients(targets, route), ([body(kind, route, stream=stream)] for _ in range(ROUNDS)), time.perf_counter
    )


def long_history(targets: dict[str, Target], turns: int) -> dict[str, float]:
    """A conversation that goes on from `turns` turns of 500 characters. Its first request is not counted."""
    messages: list[dict[str, str]] = []

    def requests() -> Iterator[list[bytes]]:
        for turn in range(turns + ROUNDS // 5):
            messages.append({"role": "user", "content": text("prose", 200, next(_seeds))})
            if turn >= turns:
                yield [json.dumps({"model": "m", "messages": messages}).encode()]
            messages.append({"role": "assistant", "content": _ANSWER})

    return interleaved(clients(targets), requests(), time.perf_counter)


def throughputs(targets: dict[str, Target]) -> dict[str, float]:
    """Requests a second, with `CLIENTS` conversations at once."""

    async def load(port: int, conversations: list[dict[str, str]], bodies: Iterator[bytes]) -> None:
        async def converse(headers: dict[str, str]) -> None:
            for data in bodies:
                async with client.post(f"http://127.0.0.1:{port}{ROUTE}", data=data, headers=headers) as reply:
                    await reply.read()

        async with aiohttp.ClientSession(raise_for_status=True) as client:
            await asyncio.gather(*map(converse, conversations))

    def contender(target: Target) -> Callable[[list[bytes]], None]:
        conversations = [target.headers() for _ in range(CLIENTS)]
        return lambda bodies: asyncio.run(load(target.port, conversations, iter(bodies)))

    batches = ([[body() for _ in range(ROUNDS)]] for _ in range(4))
    seconds = interleaved({name: contender(target) for name, target in targets.items()}, batches, time.perf_counter)
    return {name: ROUNDS / each for name, each in seconds.items()}


def time_gateway(stores: dict[str, str | None]) -> None:
    with ExitStack() as stack:
        upstream = stack.enter_context(running(provider))
        targets = {"no proxy": Target(upstream)}
        for name, library in ((BARE, "httpx"), (SAME_CLIENT, "aiohttp")):
            targets[name] = Target(stack.enter_context(running(partial(pass_through, upstream, library))))
        for name, store in stores.items():
            port = stack.enter_context(running(partial(gateway, upstream, store)))
            targets[f"gateway, {name}, no session"] = Target(port)
            targets[f"gateway, {name}, session"] = Target(port, in_session=True)

        whole, streamed, rates = latencies(targets), latencies(targets, stream=True), throughputs(targets)
        print_table(
            f"A {SIZE // 1024} KB request of prose and a 300-character reply (median wall time)",
            ["", "whole", "added", "x httpx", "x aiohttp", "streamed, 60 chunks", f"requests/s, {CLIENTS} clients"],
            (
                [
                    *(name, duration(seconds), duration(seconds - whole["no proxy"])),
                    *(f"{seconds / whole[peer]:.2f}" for peer in (BARE, SAME_CLIENT)),
                    *(duration(streamed[name]), f"{rates[name]:.0f}"),
                ]
                for name, seconds in whole.items()
            ),
        )
        few = {name: target for name, target in targets.items() if name in (BARE, SAME_CLIENT) or "memory" in name}
        rows = []
        for route, stream in itertools.product(_REPLIES, (False, True)):
            bare, same_client, *guarded = latencies(few, route=route, stream=stream).values()
            ratios = [f"{duration(each)}, {each / bare:.2f}, {each / same_client:.2f}" for each in guarded]
            rows.append([route + ", streamed" * stream, duration(bare), *ratios])
        print_table("By API, in memory (time, x httpx, x aiohttp)", ["", BARE, "no session", "session"], rows)
        early, late = long_history(few, 30), long_history(few, 1000)
        by_turn = ([name, duration(early[name]), duration(late[name])] for name in few)
        print_table("A request that resends its history", ["", "turn 30", "turn 1,000"], by_turn)
        few = {name: targets[name] for name in (BARE, SAME_CLIENT, "gateway, memory, no session")}
        rows = []
        for kind in KINDS:
            bare, same_client, guarded = latencies(few, kind).values()
            rows.append([kind, duration(guarded), f"{guarded / bare:.2f}", f"{guarded / same_client:.2f}"])
        print_table("By kind of text (memory, no session)", ["", "gateway", "x httpx", "x aiohttp"], rows)


def time_plain(stores: dict[str, str | None]) -> None:
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, content=_WHOLE, headers=JSON))
    client = openai.OpenAI(
        api_key="none", base_url="http://127.0.0.1/v1", http_client=httpx2.Client(transport=transport)
    )

    def complete(client: openai.OpenAI, content: str) -> None:
        client.chat.completions.create(model="m", messages=[{"role": "user", "content": content}])

    def tool_on(guard: Guard) -> Callable[[str], object]:
        session, page = guard.session(), [""]
        read_page = guard_tool(lambda path: page.pop(), session=session, name="read_page")
        return lambda content: page.append(content) or read_page("notes.txt")  # type: ignore[func-returns-value]

    contenders: dict[str, Callable[[str], object]] = {"bare openai client": partial(complete, client)}
    contenders["guard_openai, no session"] = partial(complete, guard_openai(client, Guard()))
    with ExitStack() as stack:
        for name, store in stores.items():
            guard = stack.enter_context(Guard(store=store))
            contenders[f"guard_openai, {name}"] = partial(complete, guard_openai(client, guard.session()))
            contenders[f"guard_tool, {name}"] = tool_on(guard)
        batches = ([text("prose", SIZE, next(_seeds)) for _ in range(10)] for _ in range(ROUNDS // 10))
        rows = [[name, duration(seconds)] for name, seconds in interleaved(contenders, batches).items()]
    print_table(f"Plain Python on {SIZE // 1024} KB of prose (median CPU time of this process)", ["", "a call"], rows)


def main() -> None:
    with ExitStack() as stack:
        stores = {"memory": None, "SQLite": f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/state.db"}
        try:
            stores["PostgreSQL"] = stack.enter_context(Postgres()).new_database()
        except pytest.skip.Exception as missing:
            print(f"PostgreSQL is left out: it {missing}.")
        os.environ["SIXRAIL_KEY"] = PASSPHRASE
        time_gateway(stores)
        time_plain(stores)


if __name__ == "__main__":
    main()
