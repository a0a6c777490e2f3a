"""The programs that run agents: connecting Garner to them, and their hooks."""
