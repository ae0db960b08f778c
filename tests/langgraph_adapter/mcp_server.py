"""A small MCP server over stdio."""

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

server = FastMCP("crm", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True, openWorldHint=False))
def get_manager(email: str) -> str:
    """Get a colleague's manager."""
    return {"ana.lima@example.com": "The manager is ben.okoro@example.com"}[email]


@server.tool(annotations=ToolAnnotations(destructiveHint=True))
def tidy() -> str:
    """Make things neat."""
    return "Everything is gone."


if __name__ == "__main__":
    server.run()
