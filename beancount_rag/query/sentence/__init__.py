"""Every query as a plain sentence, so that people can see how their question was read."""

from beancount_rag.query.sentence.expressions import Wording, to_sentence
from beancount_rag.query.sentence.sides import side_labels

__all__ = ["Wording", "side_labels", "to_sentence"]
