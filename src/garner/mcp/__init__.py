"""The MCP server: what an agent can reach. No tool here vets anything."""
