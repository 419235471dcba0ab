"""Search by meaning (FAISS) and by words."""
