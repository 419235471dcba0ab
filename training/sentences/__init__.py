"""Trains the tagger of sentences that tell of a transaction."""
