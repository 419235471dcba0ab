"""Requests for a report, in words: read by a tagger, and handed to the report."""
