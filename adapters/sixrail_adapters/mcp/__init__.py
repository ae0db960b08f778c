"""An MCP server that stands between a client and its servers."""
