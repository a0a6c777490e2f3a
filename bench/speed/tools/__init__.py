"""The programs that are timed, a module each."""
