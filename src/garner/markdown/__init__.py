"""Reading and editing Markdown as people and their tools write it. Nothing here does I/O."""
