"""The user's own language model as a second parser. It writes a query, and never a figure."""
