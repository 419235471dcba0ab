"""What the router is shown of a question and a ledger."""
