"""Matches a bank's rows with the ledger's postings, for reconciling and for imports."""
