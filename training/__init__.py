"""Generates the data and trains every shipped weight: `python -m training`."""
