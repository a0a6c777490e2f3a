"""Signals about the brain itself. Each has a writer, a reader and a button."""
