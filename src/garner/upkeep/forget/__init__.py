"""Forgetting: what an id means, what holds it, and the change that erases it."""
