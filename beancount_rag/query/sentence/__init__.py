"""Every query as a plain sentence, so that people can see how their question was read."""

from beancount_rag.query.sentence.expressions import Wording, to_sentence
from beancount_rag.query.sentence.sides import condition_label, side_labels

__all__ = ["Wording", "condition_label", "side_labels", "to_sentence"]
