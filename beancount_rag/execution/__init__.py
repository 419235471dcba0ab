"""Carrying out a plan, in exact arithmetic."""
