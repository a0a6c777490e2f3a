"""Keeping the Markdown of a git main branch as evidence."""
