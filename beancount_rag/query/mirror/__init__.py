"""The ledger as tables, and the queries on them."""
