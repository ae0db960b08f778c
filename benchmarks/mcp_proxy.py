"""A tool call through `sixrail mcp`, beside a bare pass-through on the same SDK. Every hop is a process on stdio."""

import asyncio
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack

import mcp_types as types
from mcp import Client, StdioServerParameters
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from benchmarks import texts
from benchmarks.timing import duration, print_table

SELF = [sys.executable, "-m", "benchmarks.mcp_proxy"]
SIZES = {200: 300, 4_000: 200, 100_000: 20}  # characters in a result -> calls


def stdio(command):
    return Client(StdioServerParameters(command=command[0], args=command[1:]))


async def serve(list_tools, call_tool):
    server = Server("bench", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


async def real_server():
    pages = {size: iter([texts.text("json", size, n) for n in range(calls)]) for size, calls in SIZES.items()}

    async def list_tools(context, params):
        return types.ListToolsResult(tools=[types.Tool(name="search_notes", input_schema={"type": "object"})])

    async def call_tool(context, params):
        return types.CallToolResult(content=[types.TextContent(text=next(pages[params.arguments["size"]]))])

    await serve(list_tools, call_tool)


async def pass_through():
    async with stdio([*SELF, "server"]) as upstream:
        await serve(
            lambda context, params: upstream.list_tools(),
            lambda context, params: upstream.call_tool(params.name, params.arguments),
        )


async def main():
    async with AsyncExitStack() as stack:
        pins = stack.enter_context(tempfile.TemporaryDirectory())
        guarded = [sys.executable, "-c", "from sixrail.commands.main import main; main()", "mcp", "--pins", pins, "--"]
        commands = [*SELF, "pass"], [*guarded, *SELF, "server"]
        clients = [await stack.enter_async_context(stdio(command)) for command in commands]
        rows = []
        for size, calls in SIZES.items():
            seconds = [[], []]
            for _ in range(calls):
                for client, times in zip(clients, seconds, strict=True):
                    began = time.perf_counter()
                    result = await client.call_tool("search_notes", {"size": size})
                    times.append(time.perf_counter() - began)
                    assert not result.is_error
            bare, ours = map(statistics.median, seconds)
            rows.append([f"{size:,} B", duration(bare), duration(ours), f"{ours / bare:.1f}x"])
    print_table("One MCP call, median", ["result", "pass-through", "sixrail mcp", "ratio"], rows)


if __name__ == "__main__":
    asyncio.run({"server": real_server, "pass": pass_through}.get(sys.argv[-1], main)())
