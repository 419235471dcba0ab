"""Drafts of journal entries, made from the ledger's own precedents."""
