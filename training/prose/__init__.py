"""Training for open questions: the classifier, the annotated corpus and the generator."""
