"""Garner."""
