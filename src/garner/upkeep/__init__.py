"""Finding and mending what has gone wrong."""
