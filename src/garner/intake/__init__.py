"""Getting text in. Nothing here makes anything citable."""
