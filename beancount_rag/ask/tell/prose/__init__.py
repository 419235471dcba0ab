"""Open questions answered in prose: facts from the entries, and the generator that words them."""
