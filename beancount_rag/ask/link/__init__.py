"""From a question's phrases to the ledger's names and entries."""
