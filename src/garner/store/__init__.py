"""Where a space is kept: files, records and the journal."""
