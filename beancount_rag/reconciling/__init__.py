"""Reconciling as users meet it: the comparison, with drafts for what the books lack."""
