"""Finding entries by meaning and by words: the gate, the index and IsRel."""
