"""Mending one note. Each pass ends in a card, and only its approval writes to the note."""
