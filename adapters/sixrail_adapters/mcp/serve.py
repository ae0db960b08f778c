"""Connect to the real servers, and serve the client."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import click
from mcp.server.lowlevel import NotificationOptions
from mcp.server.stdio import stdio_server

from sixrail import Session, SixrailError
from sixrail_adapters.mcp.config import ServerEntry
from sixrail_adapters.mcp.proxy import Proxy
from sixrail_adapters.mcp.upstream import Upstream

_MAX_BODY = 16 * 2**20  # bytes


@asynccontextmanager
async def connected(entries: dict[str, ServerEntry], pins: Path) -> AsyncIterator[list[Upstream]]:
    upstreams = [Upstream(name, entry, pins) for name, entry in entries.items()]
    async with AsyncExitStack() as stack:
        try:
            for upstream in upstreams:
                await stack.enter_async_context(upstream.connected())
            yield upstreams
        except SixrailError:
            await stack.aclose()  # or each open connection would wrap the error in a group
            raise


async def run(session: Session, entries: dict[str, ServerEntry], pins: Path, port: int | None) -> None:
    logging.basicConfig(format="sixrail: %(message)s")
    async with connected(entries, pins) as upstreams:
        server = await Proxy(session, upstreams).server()
        if port is None:
            options = server.create_initialization_options(NotificationOptions(True, True, True))
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, options)
        else:
            import uvicorn

            app = server.streamable_http_app(max_request_body_size=_MAX_BODY)
            config = uvicorn.Config(app, "127.0.0.1", port, log_level="warning", timeout_graceful_shutdown=5)
            await uvicorn.Server(config).serve()


async def review_changes(entries: dict[str, ServerEntry], pins: Path) -> None:
    changes = 0
    async with connected(entries, pins) as upstreams:
        seen = [(each, kind, await each.descriptions(kind)) for each in upstreams for kind in Proxy.PINNED]
    for upstream, kind, descriptions in seen:
        for name, difference in upstream.pins.changes(kind, descriptions).items():
            changes += 1
            click.echo(f"{name!r}, among the {kind} of `{upstream.name}`, has changed:\n{difference}")
            if click.confirm("Accept it?"):
                upstream.pins.accept(kind, {name: descriptions[name]})
    if not changes:
        click.echo("No description has changed.")
