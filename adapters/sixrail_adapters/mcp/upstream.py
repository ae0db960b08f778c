"""A connection to one real server, and what it offers."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost

from sixrail import SixrailError
from sixrail.conversation import Pins
from sixrail_adapters.mcp.config import ServerEntry
from sixrail_adapters.mcp.questions import Asker

Json = dict[str, Any]

log = logging.getLogger("sixrail.mcp")

_MOST_PAGES = 200
_CHANGES = (
    types.ToolListChangedNotification | types.PromptListChangedNotification | types.ResourceListChangedNotification
)


def dump(model: Any) -> Json:
    data: Json = model.model_dump(by_alias=True, mode="json", exclude_unset=True)
    return data


class Upstream:
    def __init__(self, name: str, entry: ServerEntry, pins: Path) -> None:
        self.name = name
        self.entry = entry
        self.pins = Pins(pins, entry.identity)
        self.askers: list[Asker] = []  # one for each request that is under way here
        self.on_change: Callable[[], Awaitable[None]] | None = None
        self.client: Client

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            try:
                self.client = Client(
                    await self._transport(stack),
                    elicitation_callback=self._ask,
                    message_handler=self._hear,
                    validate_tool_results=False,  # the client does
                    cache=None,
                )
                await stack.enter_async_context(self.client)
            except Exception as error:
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                raise SixrailError(f"The MCP server `{self.name}` could not be reached: {error}") from None
            stack.callback(asyncio.create_task(self._listen()).cancel)
            yield

    async def listed(self, kind: str) -> list[Json]:
        """All of its `tools`, `prompts`, `resources` or `resource_templates`."""
        if getattr(self.client.server_capabilities, kind.replace("resource_templates", "resources")) is None:
            return []
        items, cursor = list[Json](), None
        for _ in range(_MOST_PAGES):
            try:
                page = await getattr(self.client, f"list_{kind}")(cursor=cursor)
            except MCPError as error:  # one server's fault must not hide the others
                if error.code != types.METHOD_NOT_FOUND:
                    log.warning("`%s` did not list its %s (error %s).", self.name, kind, error.code)
                return []
            items += map(dump, getattr(page, kind))
            if not (cursor := page.next_cursor):
                return items
        raise MCPError(types.INTERNAL_ERROR, f"`{self.name}` lists over {_MOST_PAGES} pages of {kind}.")

    async def descriptions(self, kind: str) -> dict[str, Json]:
        """Its `tools`, `prompts` or `instructions`, by name."""
        if kind == "instructions":
            return {self.name: {"description": text}} if (text := self.client.instructions) else {}
        return {item["name"]: item for item in await self.listed(kind)}

    async def _transport(self, stack: AsyncExitStack) -> Any:
        entry = self.entry
        if entry.command:
            return StdioServerParameters(command=entry.command, args=entry.args, env=entry.env, cwd=entry.cwd)
        http = httpx2.AsyncClient(headers=entry.headers, timeout=httpx2.Timeout(30, read=None))
        return streamable_http_client(entry.url or "", http_client=await stack.enter_async_context(http))

    async def _ask(self, context: Any, params: types.ElicitRequestParams) -> types.ElicitResult:
        """The protocol does not say which request a server's question belongs to, so the newest carries it."""
        return await self.askers[-1](params) if self.askers else types.ElicitResult(action="cancel")

    async def _hear(self, message: Any) -> None:
        if isinstance(message, _CHANGES) and self.on_change:
            await self.on_change()

    async def _listen(self) -> None:
        """Newer servers report changes only to a client that listens. The reports reach `_hear` all the same."""
        with suppress(ListenNotSupportedError, SubscriptionLost, MCPError):
            lists = {f"{kind}_list_changed": True for kind in ("tools", "prompts", "resources")}
            async with self.client.listen(**lists) as changes:  # type: ignore[arg-type]
                async for _ in changes:
                    pass
