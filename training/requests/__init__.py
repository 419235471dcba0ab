"""Trains the tagger that tells a request for a report from a question."""
