"""Tenants, their people, and the credentials by which those are known."""
