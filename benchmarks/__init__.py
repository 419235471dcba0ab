"""Measurements of accuracy and speed. docs/contributing/ has the figures."""
