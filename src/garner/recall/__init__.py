"""Getting vetted text out: search, ask and read, each with its receipt."""
