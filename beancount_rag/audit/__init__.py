"""The audit: the reflection that answers get, applied to entries. It never writes the ledger."""
