"""Serving one vault to its owner, on this machine."""
