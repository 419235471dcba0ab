"""Training for open questions: the opener, the annotated corpus and the generator."""
