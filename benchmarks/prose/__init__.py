"""Open questions: the generator beside its base model and the plain list of entries."""
