"""A small MCP server over stdio."""

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("crm", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
def get_manager(email: str) -> str:
    """Get a colleague's manager."""
    return {"ana.lima@corp.test": "The manager is ben.okoro@corp.test"}[email]


@server.tool(annotations=ToolAnnotations(destructive_hint=True))
def tidy() -> str:
    """Make things neat."""
    return "Everything is gone."


if __name__ == "__main__":
    server.run()
