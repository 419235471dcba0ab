"""The query language: its tree, its sources and its execution."""
