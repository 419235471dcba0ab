"""Names for the sides of a comparison."""

from __future__ import annotations

from collections.abc import Sequence

from beancount_rag.query import tree
from beancount_rag.query.parts import leading_conditions, selections
from beancount_rag.query.sentence.conditions import Conditions, as_names
from beancount_rag.query.sentence.expressions import Wording
from beancount_rag.query.sources import SOURCES
from beancount_rag.text.phrasing import series

_WORDS = Wording(most=4)


def condition_label(node: tree.Expression) -> str:
    """The names that a condition selects, or else the condition in a few words."""
    if found := as_names(node):
        return series(found[1], "and", _WORDS.most)
    if isinstance(node, tree.Mentions | tree.About):
        return node.words
    return Conditions(_WORDS).clause(node).after_noun


def _period(node: tree.Expression | None) -> str:
    """A named period is spelled as the rows of a trend are."""
    if isinstance(node, tree.When) and ".." not in node.value:
        return node.value.replace("_", " ")
    return "all time" if node is None else _WORDS.phrase(node)


def _label(query: tree.Query, every: Sequence[tree.Query]) -> str:
    shared = set.intersection(*(set(leading_conditions(other)[0]) for other in every))
    parts = [condition_label(own) for own in leading_conditions(query)[0] if own not in shared]
    if not parts and len({other.source for other in every}) > 1:
        parts.append(SOURCES[str(query.source)].noun)
    if len({other.period for other in every}) > 1:
        parts.append(_period(query.period))
    return ", ".join(parts)


def side_labels(sides: Sequence[tree.Expression]) -> list[str]:
    """Names each side by what sets it apart from the others."""
    mains = [next(selections(side), None) for side in sides]
    known = [query for query in mains if query]
    labels = [(query and _label(query, known)) or "" for query in mains]
    is_clear = len(set(labels)) == len(labels)
    return [
        label if label and is_clear else _WORDS.total(side)
        for label, side in zip(labels, sides, strict=True)
    ]
