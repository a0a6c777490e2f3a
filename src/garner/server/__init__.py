"""The team server: identity, and many spaces in PostgreSQL. This needs the `server` extra."""
