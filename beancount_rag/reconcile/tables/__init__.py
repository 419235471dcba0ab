"""Statements that are tables of text, whose columns have to be worked out."""
