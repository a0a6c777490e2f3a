"""Dreaming: reading what is new, and putting the little that is worth keeping to the owner as cards."""
