"""Trains a word tagger from a corpus in an inline markup."""
