"""Seeded mistakes for the audit benchmark. Nothing here uses the audit's own code."""
