"""Words, dates and amounts."""
