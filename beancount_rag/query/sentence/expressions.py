"""Whole queries, and the expressions in them, in words."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.functions import FUNCTIONS
from beancount_rag.query.parts import leading_conditions, selections
from beancount_rag.query.sentence.conditions import Conditions
from beancount_rag.query.sentence.periods import period_name
from beancount_rag.query.sentence.selections import selection_of
from beancount_rag.query.sentence.steps import Said, checked, stepped
from beancount_rag.query.sentence.vocabulary import noun
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.tree import Expression
from beancount_rag.text.phrasing import joined, sentence, series

SIGNS = {"+": "plus", "-": "less", "*": "times", "/": "divided by"}
_VERDICTS = {
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
    "=": "equals",
    "is": "is exactly",
    "in": "is found in",
    "contains": "contains",
}
_SETTINGS = (tree.Convert, tree.FavaFilter)


def ungrouped(node: Expression) -> tuple[Expression, tuple[Expression, ...]]:
    """An expression without the keys by which its results are grouped, and those keys."""
    if isinstance(node, tree.Arithmetic | tree.Call):
        keys = {by for _, part in tree.children(node) if (by := _keys(part))}
        whole = tree.with_children(node, lambda part: ungrouped(part)[0])
        return (whole, keys.pop()) if len(keys) == 1 else (node, ())
    if isinstance(node, tree.Query):
        own = [step for step in node.steps if not isinstance(step, _SETTINGS)]
        if own and isinstance(last := own[-1], tree.Aggregate) and last.by:
            steps = (structs.replace(last, by=()) if s is last else s for s in node.steps)
            return structs.replace(node, steps=tuple(steps)), last.by
    return node, ()


def _keys(node: tree.Node) -> tuple[Expression, ...]:
    return ungrouped(node)[1] if isinstance(node, tree.Query | tree.Arithmetic | tree.Call) else ()


def _summed(node: Expression) -> Expression:
    """A source's rows as their total."""
    if isinstance(node, tree.Query) and node.source in SOURCES and SOURCES[str(node.source)].main:
        is_plain = all(isinstance(step, (tree.Where, *_SETTINGS)) for step in node.steps)
        return tree.piped(node, tree.Aggregate("sum")) if is_plain else node
    return node


@dataclass(frozen=True)
class Wording:
    """Puts a query into words, without a capital or a full stop."""

    #: How many names of a list are spelled out. None for all.
    most: int | None = None

    def phrase(self, node: Expression) -> str:
        """Any expression in words."""
        match node:
            case tree.Query():
                return self.said(node).text
            case tree.Column(name):
                return noun(name)
            case tree.Text(value):
                return f"“{value}”"
            case tree.Number(value, unit):
                return f"{value:f}{unit}" if unit == "%" else joined(f"{value:f}", unit or "")
            case tree.When(value):
                return period_name(value)
            case tree.OneOf(items):
                return series([*map(self.phrase, items)], "or", self.most) or "nothing"
            case tree.Sides((first, *others)):
                return f"{self.total(first)} against {series([*map(self.total, others)], 'and')}"
            case tree.Arithmetic() | tree.Call():
                return self.said(node).text
            case tree.Cannot(words):
                return f"“{words}”, which cannot be said as a query"
        return self._truth(node)

    def total(self, node: Expression) -> str:
        """An expression in a place where rows stand for their total."""
        return self.phrase(_summed(node))

    def denial(self, rows: Expression, condition: Expression) -> str:
        """The statement that none of some rows meets a condition."""
        return checked(self.said(rows), "no", condition)

    def said(self, node: Expression, *, is_dated: bool = True) -> Said:
        """A result in each of its forms."""
        if not isinstance(node, tree.Query):
            whole, by = ungrouped(node)
            is_worked_out = isinstance(whole, tree.Arithmetic | tree.Call)
            figure = self._worked_out(whole) if is_worked_out else self.phrase(whole)
            return Said.grouped(figure, by, self, comma=True)
        if not isinstance(node.source, str):
            return reduce(stepped, node.steps, self.said(node.source))
        start = Said.selected(selection_of(node, self, is_dated=is_dated))
        return reduce(stepped, leading_conditions(node)[1], start)

    def _operand(self, node: Expression) -> str:
        is_bracketed = isinstance(node, tree.Arithmetic)
        return f"({self.phrase(node)})" if is_bracketed else self.total(node)

    def _leading(self, node: Expression) -> str:
        """An operand that more words follow. Conditions that a comma opened, a comma closes."""
        is_open = isinstance(node, tree.Query) and self.said(node).has_clauses
        return self._operand(node) + "," * is_open

    def _over_time(self, now: Expression, before: Expression) -> str | None:
        """Two queries that differ only in their periods, as "spending from 2024 to 2025"."""
        if not isinstance(now, tree.Query) or not isinstance(before, tree.Query):
            return None
        periods = [own.value for own in (before.period, now.period) if isinstance(own, tree.When)]
        if len(periods) < 2 or any(".." in period for period in periods):
            return None
        if structs.replace(now, period=before.period) != before:
            return None
        said = self.said(_summed(now), is_dated=False)
        return f"{said.text} from {period_name(periods[0])} to {period_name(periods[1])}"

    def _worked_out(self, node: Expression) -> str:
        match node:
            case tree.Arithmetic("-", left, right) if text := self._over_time(left, right):
                return f"change in {text}"
            case tree.Arithmetic("*", tree.Number(_, "%") as share, whole):
                return f"{self.phrase(share)} of {self._operand(whole)}"
            case tree.Arithmetic(sign, left, right):
                return f"{self._leading(left)} {SIGNS[sign]} {self._operand(right)}"
            case tree.Call("growth", (now, before)) if text := self._over_time(now, before):
                return f"percentage change in {text}"
            case tree.Call("share", (part, whole)):
                return FUNCTIONS["share"].words.format(self._leading(part), self._operand(whole))
        assert isinstance(node, tree.Call)
        function = FUNCTIONS.get(node.function)
        is_of_time = function and "period" in function.takes[0]
        said = [*map(self.phrase if is_of_time else self._operand, node.arguments)]
        if function is None or len(said) < len(function.takes):
            return f"{node.function} of {series(said, 'and')}"
        last = len(function.takes) - 1
        return function.words.format(*said[:last], series(said[last:], "and"))

    def _truth(self, node: Expression) -> str:
        if next(selections(node), None) is None:
            return f"whether it {Conditions(self).clause(node).with_verb}"
        match node:
            case tree.Comparison(sign, left, right):
                other = self.phrase(right) if sign == "in" else self._operand(right)
                return f"whether {self._leading(left)} {_VERDICTS[sign]} {other}"
            case tree.Not(inner):
                return f"the opposite of ({self.phrase(inner)})"
            case tree.And(parts) | tree.Or(parts):
                each = (f"({self.phrase(part)})" for part in parts)
                return (" and " if isinstance(node, tree.And) else " or ").join(each)
        return f"whether it {Conditions(self).clause(node).with_verb}"


def to_sentence(node: Expression) -> str:
    """A whole query in words, without a full stop."""
    return sentence(Wording().phrase(node))
