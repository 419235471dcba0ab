"""Compares an account with its bank's statement."""
