"""Drive an exchange over any HTTP client. The first piece that comes out settles the reply's status and headers."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, TypeVar

from sixrail import SixrailError
from sixrail_adapters.wires.exchange import Exchange

T = TypeVar("T")

Send = Callable[[bytes], AbstractContextManager[tuple[int, Mapping[str, str], Iterable[bytes]]]]
AsyncSend = Callable[[bytes], AbstractAsyncContextManager[tuple[int, Mapping[str, str], AsyncIterable[bytes]]]]

_LARGE = 64_000  # bytes; checking more would stall an event loop


def relay(exchange: Exchange, send: Send) -> Generator[bytes, None, None]:
    try:
        last = exchange.open()
        while last is None:
            with send(exchange.outgoing) as (status, headers, pieces):
                exchange.begin(status, headers)
                for piece in pieces:
                    if passed := exchange.feed(piece):
                        yield passed
                    if exchange.done:
                        break
            last = exchange.end()
    except SixrailError as error:
        last = exchange.fail(error)
    yield last


async def arelay(exchange: Exchange, send: AsyncSend) -> AsyncGenerator[bytes, None]:
    async def run(size: int, step: Callable[..., T], *arguments: Any) -> T:
        if size > _LARGE:
            return await asyncio.to_thread(step, *arguments)
        return await exchange.session.run(step, *arguments)

    try:
        last = await run(len(exchange.outgoing), exchange.open)
        while last is None:
            async with send(exchange.outgoing) as (status, headers, pieces):
                exchange.begin(status, headers)
                async for piece in pieces:
                    passed = exchange.feed(piece) if exchange.is_quick else await run(len(piece), exchange.feed, piece)
                    if passed:
                        yield passed
                    if exchange.done:
                        break
            last = await run(exchange.size + len(exchange.outgoing), exchange.end)
    except SixrailError as error:
        last = exchange.fail(error)
    yield last
