"""Translate between MCP's requests and a `Bridge`."""

import os
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple

import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared.subscriptions import PromptsListChanged, ResourcesListChanged, ToolsListChanged
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from sixrail import Session, SixrailError, ToolSpec
from sixrail.conversation import Bridge
from sixrail_adapters.mcp.questions import Asker, Questions
from sixrail_adapters.mcp.shapes import admitting_tags, with_blobs_as_text, with_text_as_blobs
from sixrail_adapters.mcp.upstream import Json, Upstream, dump, log

Context = ServerRequestContext[Any]

_UNREADABLE = "The server's reply could not be read. The request may have taken effect."
_NO_FORM = {"type": "object", "properties": {}}


class Listed(NamedTuple):
    """A tool or a prompt, as its server describes it."""

    upstream: Upstream
    item: Json
    withheld: bool


def _with_causes(handler: Callable[[Context, Any], Awaitable[Any]]) -> Callable[[Context, Any], Awaitable[Any]]:
    """The SDK would answer "Internal server error", which tells neither the model nor its user what to do."""

    async def handle(context: Context, params: Any) -> Any:
        try:
            return await handler(context, params)
        except SixrailError as error:
            raise MCPError(types.INVALID_REQUEST, str(error)) from None

    return handle


class Proxy:
    PINNED = ("instructions", "tools", "prompts")

    def __init__(self, session: Session, upstreams: list[Upstream]) -> None:
        self._session, self._bridge = session, Bridge(session)
        self._upstreams = upstreams
        self._offers: dict[str, dict[str, Listed]] = {}  # by kind, and by the name that the client knows
        self._homes: dict[str, Upstream] = {}  # how a resource's address starts -> its server
        self._questions = Questions()
        self._bus = InMemorySubscriptionBus()
        self._older_client: ServerSession | None = None

    async def server(self) -> Server[Any]:
        for upstream in self._upstreams:
            upstream.on_change = self._changed
        texts = [self._bridge.instructions, *(each["description"] for each in await self._listed("instructions"))]
        return Server(
            "sixrail",
            version=version("sixrail"),
            instructions="\n\n".join(filter(None, texts)) or None,
            on_list_tools=_with_causes(self._list_tools),
            on_call_tool=self._call_tool,
            on_list_prompts=_with_causes(self._list_prompts),
            on_get_prompt=_with_causes(self._get_prompt),
            on_list_resources=_with_causes(self._list_resources),
            on_list_resource_templates=_with_causes(self._list_templates),
            on_read_resource=_with_causes(self._read_resource),
            on_subscriptions_listen=ListenHandler(self._bus),
        )

    async def _list_tools(self, context: Context, params: Any) -> types.ListToolsResult:
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            self._older_client = context.session
        tools = await self._listed("tools")
        return types.ListToolsResult.model_validate({"tools": tools if self._bridge.shadow else admitting_tags(tools)})

    async def _list_prompts(self, context: Context, params: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult.model_validate({"prompts": await self._listed("prompts")})

    async def _list_resources(self, context: Context | None, params: Any) -> types.ListResourcesResult:
        return types.ListResourcesResult.model_validate({"resources": await self._resources("resources", "uri")})

    async def _list_templates(self, context: Context | None, params: Any) -> types.ListResourceTemplatesResult:
        templates = await self._resources("resource_templates", "uriTemplate")
        return types.ListResourceTemplatesResult.model_validate({"resourceTemplates": templates})

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> Any:
        async def report(progress: float, total: float | None, message: str | None) -> None:
            await context.session.report_progress(progress, total, await self._session.run(self._session.mask, message))

        try:
            upstream, tool, _ = await self._find("tools", params.name)
            spec = ToolSpec(tool.get("description") or "", tool["inputSchema"], tool.get("annotations") or {})
            send = partial(upstream.client.call_tool, tool["name"], progress_callback=report)
            work = partial(self._forward, upstream, tool["name"], params.arguments or {}, spec, send)
            return await self._questions.run(context, params, work)
        except SixrailError as refusal:
            return types.CallToolResult(content=[types.TextContent(text=str(refusal))], is_error=True)

    async def _get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> Any:
        upstream, prompt, _ = await self._find("prompts", params.name)
        send = partial(upstream.client.get_prompt, prompt["name"])
        work = partial(self._forward, upstream, "get_prompt", params.arguments or {}, None, send)
        return await self._questions.run(context, params, work)

    async def _read_resource(self, context: Context, params: types.ReadResourceRequestParams) -> Any:
        def send(arguments: Json) -> Awaitable[Any]:
            return upstream.client.read_resource(arguments["resource"])

        upstream = await self._home(params.uri)
        work = partial(self._forward, upstream, "read_resource", {"resource": params.uri}, None, send)
        return await self._questions.run(context, params, work)

    async def _forward(
        self,
        upstream: Upstream,
        tool: str,
        arguments: Json,
        spec: ToolSpec | None,
        send: Callable[[Json], Awaitable[Any]],
        ask: Asker,
    ) -> Any:
        """The one path of a tool's call, a resource's reading and a prompt."""
        session, call = self._session, self._bridge.call(os.urandom(8).hex(), tool, arguments, spec)
        if question := await session.run(lambda _: call.check(), arguments):
            answer = await ask(types.ElicitRequestFormParams(message=question, requested_schema=_NO_FORM))
            if answer.action != "cancel":
                await session.run(lambda _: call.answer(answer.action == "accept"), arguments)
        if call.refusal:
            raise SixrailError(call.refusal)
        upstream.askers.append(ask)
        try:
            result = await send(call.arguments)
        except Exception as raised:  # any other error may quote a reply that could not be read, and so not checked
            error = raised if isinstance(raised, MCPError) else MCPError(types.INTERNAL_ERROR, _UNREADABLE)
            failure = {"message": error.message, "data": error.data}
            shown = await session.run(call.finish, failure, error=True)
            raise MCPError(error.code, **(shown or {"message": call.refusal})) from None
        finally:
            upstream.askers.remove(ask)
        content = dump(result)
        content.get("_meta", {}).pop(types.SERVER_INFO_META_KEY, None)
        content = with_blobs_as_text({key: value for key, value in content.items() if value != {} or key != "_meta"})
        shown = await session.run(call.finish, content, error=content.get("isError") or None)
        if shown is None:
            raise SixrailError(call.refusal)
        return type(result).model_validate(with_text_as_blobs(shown))

    async def _listed(self, kind: str) -> list[Json]:
        """What the servers offer, less what has changed. A name that two of them use gets each one's name before it."""
        found = []
        for upstream in self._upstreams:
            described = await upstream.descriptions(kind)
            changed = upstream.pins.changes(kind, described)
            for name in changed:
                log.warning("%r of `%s` has changed: see `sixrail mcp --accept`.", name, upstream.name)
            withheld = () if self._bridge.shadow else changed
            found += [Listed(upstream, {"name": name} | item, name in withheld) for name, item in described.items()]
        uses = Counter(offer.item["name"] for offer in found)
        offers = self._offers[kind] = {}
        for offer in found:
            name = offer.item["name"]
            offers.setdefault(name if uses[name] == 1 else f"{offer.upstream.name}__{name}", offer)
        items = [offer.item | {"name": name} for name, offer in offers.items() if not offer.withheld]
        return await self._session.run(self._bridge.described, items)

    async def _find(self, kind: str, name: str) -> Listed:
        if name not in self._offers.get(kind, ()):
            await self._listed(kind)
        if (offer := self._offers[kind].get(name)) is None:
            raise MCPError(types.INVALID_PARAMS, f"None of the {kind} has that name.")
        if offer.withheld:
            raise SixrailError(
                "Its description has changed, so it is withheld until someone runs `sixrail mcp --accept`."
            )
        return offer

    async def _resources(self, kind: str, address: str) -> list[Json]:
        shown: list[Json] = []
        for upstream in self._upstreams:
            items = await upstream.listed(kind)
            items = await self._session.run(self._bridge.listed, items, upstream.name)
            for item in items:
                self._homes.setdefault(item[address].partition("{")[0], upstream)
            shown += items
        return shown

    async def _home(self, uri: str) -> Upstream:
        """The server that lists the most similar address. No other is told what was asked for."""
        serving = [each for each in self._upstreams if each.client.server_capabilities.resources is not None]
        if len(serving) == 1:
            return serving[0]
        if uri not in self._homes:
            await self._list_resources(None, None)
            await self._list_templates(None, None)
        shared = {start: os.path.commonprefix([start, uri]) for start in self._homes}  # noqa: RUF071
        closest = max(shared, key=lambda start: len(shared[start]), default="")
        if ":" not in shared.get(closest, ""):
            raise MCPError(types.INVALID_PARAMS, "No server lists a resource like that.")
        return self._homes[closest]

    async def _changed(self) -> None:
        self._offers = {kind: {} for kind in self._offers}
        for event in (ToolsListChanged(), PromptsListChanged(), ResourcesListChanged()):
            await self._bus.publish(event)
        if client := self._older_client:
            with suppress(MCPError):
                await client.send_tool_list_changed()
                await client.send_prompt_list_changed()
                await client.send_resource_list_changed()
