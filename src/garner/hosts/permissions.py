"""Which of Garner's commands a host should ask about before its agent runs them."""

# These vet, approve or erase; or show what isn't vetted; or change what may leave the machine, or these rules.
GUARDED = (
    "feedback", "gaps",
    "adopt", "approve", "check", "confirm", "connect", "demote", "dream", "export", "forget", "harvest", "init",
    "merge", "model", "nightly", "promote", "reject", "remember", "review", "rollback", "tend", "trust", "undo",
    "skills",
    "eval", "health",
    "report", "mirror",
    "login", "logout", "share",
    "digest", "notify", "serve", "server",
)  # fmt: skip
# These do so only with an option.
GUARDED_WITH = {
    "doctor": ("--write-off",),
    "ingest": ("--trust",),
    "lint": ("--mute",),
    "log": ("--asked",),
    "mcp": ("--curator",),
    "search": ("--unvetted",),
    "sources": ("--remove",),
    "spend": ("--daily", "--monthly"),
}


def patterns() -> list[str]:
    """They also match `/path/garner`, `garner.exe`, `python -m garner` and `uv run garner`."""
    with_options = (f"{command} *{option}" for command, options in GUARDED_WITH.items() for option in options)
    return [f"*garner* {words}*" for words in (*GUARDED, *with_options)]
