"""Speed and memory from 1,000 to 100,000 transactions, each beside its baseline."""
