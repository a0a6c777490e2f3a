"""What was said to agents: an adapter for each kind of log, and staging it as unvetted evidence."""
