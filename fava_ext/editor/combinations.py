"""The menus that set one query against another."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.functions import FUNCTIONS
from beancount_rag.query.intervals import INTERVALS, resolved, when_of
from beancount_rag.query.parts import with_selections
from beancount_rag.query.tree import Expression
from fava_ext.editor.choice import Choice, matching
from fava_ext.editor.stages import Stages
from fava_ext.editor.vocabulary import Vocabulary

_OF_TWO: dict[str, Callable[[Expression, Expression], Expression]] = {
    "the first less the second": partial(tree.Arithmetic, "-"),
    "side by side": lambda *sides: tree.Sides(sides),
    "the first as a share of the second": lambda *sides: tree.Call("share", sides),
    "change in per cent, from the second to the first": lambda *sides: tree.Call("growth", sides),
    "is the first more than the second?": partial(tree.Comparison, ">"),
    "is the first less than the second?": partial(tree.Comparison, "<"),
    "is the first at least the second?": partial(tree.Comparison, ">="),
    "is the first at most the second?": partial(tree.Comparison, "<="),
    "are they equal?": partial(tree.Comparison, "="),
    "added up": partial(tree.Arithmetic, "+"),
    "the first divided by the second": partial(tree.Arithmetic, "/"),
    "the first times the second": partial(tree.Arithmetic, "*"),
}


def operands(node: Expression) -> list[Expression]:
    """A combination's sides."""
    return [child for _, child in tree.children(node) if isinstance(child, Expression)]


def said(node: Expression) -> str:
    """How a combination joins its sides."""
    sides = operands(node)
    if isinstance(node, tree.Sides):
        return "side by side"
    known = (words for words, make in _OF_TWO.items() if len(sides) == 2 and make(*sides) == node)
    match node:
        case tree.Call(name) if name in FUNCTIONS:
            other = FUNCTIONS[name].words.replace("{}", "this")
        case tree.And() | tree.Or():
            other = "are all so?" if isinstance(node, tree.And) else "is any so?"
        case tree.Not():
            other = "the opposite"
        case _:
            other = str(getattr(node, "operator", node.__struct_config__.tag))
    return next(known, other)


def combinations(node: Expression, typed: str) -> list[Choice]:
    """Other ways to join the same sides."""
    sides = operands(node)
    if len(sides) != 2:
        takes = (
            FUNCTIONS[node.function].takes
            if isinstance(node, tree.Call) and node.function in FUNCTIONS
            else None
        )
        alike = [tree.Call(name, (*sides,)) for name in FUNCTIONS if FUNCTIONS[name].takes == takes]
        return matching([Choice(said(other), other) for other in alike if other != node], typed)
    others = [Choice(words, make(*sides)) for words, make in _OF_TWO.items()]
    reversed_sides = iter(sides[::-1])
    swapped = Choice("swap the sides", tree.with_children(node, lambda _: next(reversed_sides)))
    return matching([*(choice for choice in others if choice.value != node), swapped], typed)


def without_side(node: Expression, index: int) -> Expression:
    """What is left of a combination."""
    rest = [side for place, side in enumerate(operands(node)) if place != index]
    return tree.Sides((*rest,)) if rest[1:] else rest[0]


def _earlier(node: Expression, vocabulary: Vocabulary) -> Expression:
    year_end = vocabulary.books.fiscal_year_end

    def moved(query: tree.Query) -> tree.Query:
        if isinstance(query.period, tree.When):
            days = resolved(query.period, vocabulary.today, year_end).period
            if days.first and days.last:
                return structs.replace(query, period=when_of(days.earlier(), year_end))
        return query

    return with_selections(node, moved)


def _without_intervals(query: tree.Query) -> Expression:
    """Two periods have no month in common, so their months could not be paired."""
    stages = Stages.of(query)
    for index, key in reversed([*enumerate(stages.keys)]):
        if isinstance(key, tree.Column) and key.name in INTERVALS:
            stages = stages.with_key(index, None)
    return stages.query()


def _comparisons(node: Expression, vocabulary: Vocabulary) -> Iterator[Choice]:
    if isinstance(node, tree.Sides):
        yield Choice("one more side", tree.Sides((*node.sides, node.sides[-1])), "to be changed")
        return
    if _earlier(node, vocabulary) != node:
        now = with_selections(node, _without_intervals)
        yield Choice("with the period before", tree.Arithmetic("-", now, _earlier(now, vocabulary)))
    whole = with_selections(node, lambda query: replace(Stages.of(query), conditions=()).query())
    if whole != node:
        yield Choice("as a share of the whole", tree.Call("share", (node, whole)))
    yield Choice("with something else", tree.Arithmetic("-", node, node), "a copy, to be changed")


def comparisons(node: Expression, vocabulary: Vocabulary, typed: str) -> list[Choice]:
    """Ways to give a query a second side."""
    return matching(_comparisons(node, vocabulary), typed)
