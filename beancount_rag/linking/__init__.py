"""From a question's words to the ledger's own names."""
