"""Measurements of accuracy and speed. docs/accuracy.md has the figures."""
