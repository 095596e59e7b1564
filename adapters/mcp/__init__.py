"""An MCP server: a client of the HTTP API, which agents drive."""
