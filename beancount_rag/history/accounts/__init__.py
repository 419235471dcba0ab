"""Which account an entry belongs in."""
