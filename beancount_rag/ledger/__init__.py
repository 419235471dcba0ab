"""The loaded ledger: its entries, prices and files."""
