"""Spaces kept in PostgreSQL. This needs the `server` extra."""
