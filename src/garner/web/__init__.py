"""The web app: server-rendered pages, a JSON API and MCP over HTTP, all over the facade."""
