"""How well the brain works, as separate figures that each name their button."""
