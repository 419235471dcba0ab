"""What a ledger's past shows: parties, account roles, rhythms, duplicates and precedents."""
