"""Works out a query, and the queries inside it."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from functools import partial

from beancount_rag.errors import QueryError
from beancount_rag.query import combining, piping, steps, tree
from beancount_rag.query.aggregating import aggregate
from beancount_rag.query.context import Context
from beancount_rag.query.expressions import Evaluator, is_membership
from beancount_rag.query.groups import Groups
from beancount_rag.query.intervals import Span, united
from beancount_rag.query.joining import row_by_row
from beancount_rag.query.operators import (
    applied,
    function_of,
    is_constant,
    literal,
    operands,
    unknown,
)
from beancount_rag.query.parts import shared_conversion
from beancount_rag.query.sentence import side_labels
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.table import Figure, Outcome, Table, Values
from beancount_rag.query.tree import Expression
from beancount_rag.query.values import NUMBERS
from beancount_rag.text.periods import Period


class NothingFoundError(Exception):
    """An inner query that a period is taken from has no rows."""


def _inner(node: Expression, context: Context) -> Outcome:
    """The result of a query inside another, worked out once."""
    if not isinstance(node, tree.Query):
        return outcome_of(node, context)
    key = node, context.conversion
    if key not in context.log.inner:
        context.log.inner[key] = node, outcome_of(node, context)
    outcome: Outcome = context.log.inner[key][1]
    return outcome


def _figure(node: Expression, context: Context) -> Figure:
    return as_figure(_inner(node, context), node)


evaluate = Evaluator(_inner, _figure)


def _one_figure(table: Table, node: Expression) -> Outcome:
    is_one, figures = table.order is not None and len(table) <= 1, table.figures
    if isinstance(table, Groups) and table.total and not is_one:
        return table.total
    if figures and figures.type not in NUMBERS:
        is_one = len({value for value in figures.values if value is not None}) <= 1
        table = replace(table, is_additive=False)
    if not is_one and not table.is_additive and len(table) > 1:
        raise QueryError("this has several rows where one figure is needed", node)
    step = tree.Aggregate("last", tree.Column("value")) if is_one else tree.Aggregate("sum")
    if table.main is None:
        raise QueryError(f"{table.source.row}s have no figure. Count them, or name a column", node)
    return aggregate(table, step, evaluate, is_trip=False)


def as_figure(outcome: Outcome, node: Expression) -> Figure:
    """A table stands for its only row's figure, or else for its total."""
    figure = _one_figure(outcome, node) if isinstance(outcome, Table) else outcome
    assert isinstance(figure, Figure)
    return replace(figure, node=node)


def _operand(node: Expression, context: Context) -> Figure | Groups:
    """Groups are combined row by row, unless they are a ranking's one winner."""
    outcome = _inner(node, context)
    if not isinstance(outcome, Groups):
        return as_figure(outcome, node)
    order = outcome.order
    if isinstance(order, tree.Top) and order.count in (None, 1) and len(outcome) < 2:
        return as_figure(outcome, node)
    return replace(outcome, total=outcome.total and replace(outcome.total, node=node))


def _spans(node: Expression, context: Context) -> list[Span]:
    parts = node.items if isinstance(node, tree.OneOf) else (node,)
    return sorted({s for part in parts for s in combining.spans_of(_inner(part, context), part)})


def _of_days(node: tree.Call, context: Context, combine: combining.Combine) -> Figure:
    """A function of the days from a result's first row to its last. `days` skips any gaps."""
    given, spans = _inner(node.arguments[0], context), _spans(node.arguments[0], context)
    evidence = given.evidence if isinstance(given, Figure) else given.evidence()
    if node.function == "days" and spans[1:] and any(span.first < span.last for span in spans):
        days = combine(Values("period", united(spans))).values
        return Figure("number", sum(days, Decimal(0)), evidence)
    hull = next(iter(spans), None)
    if spans[1:]:
        hull = Span.of(Period(spans[0].first, max(span.last for span in spans)))
    return combining.of_figures(combine, [Figure("period", hull, evidence)])


def _of_results(node: Expression, context: Context) -> Outcome:
    """An operator or a function whose operands are whole results."""
    if conversion := shared_conversion(node):
        context = context.converting(conversion)
    combine = partial(applied, node, context, None)
    match node:
        case tree.Sides(sides):
            figures = [_figure(side, context) for side in sides]
            return combining.side_by_side(figures, side_labels(sides), context, node)
        case tree.Comparison() if is_membership(node):
            test = partial(evaluate.membership, node, context)
            return combining.of_figures(test, [_figure(node.left, context)])
        case tree.Call() if "period" in function_of(node).takes[0] and not node.arguments[1:]:
            return _of_days(node, context, combine)
    parts = [_operand(part, context) for part in operands(node)]
    figures = [part for part in parts if isinstance(part, Figure)]
    if len(figures) == len(parts):
        return combining.of_figures(combine, figures)
    return row_by_row(combine, parts, node)


def _source(name: str, query: tree.Query, context: Context) -> Table:
    if name not in SOURCES:
        raise unknown("source", name, [*SOURCES], query)
    source = SOURCES[name]
    if query.period is None:
        return source.open(source, context)
    if not (spans := _spans(query.period, context)):
        raise NothingFoundError
    context = piping.during(spans, context)
    table = source.open(source, context)
    if source.is_state or not context.stretches:
        return table
    return steps.where(table, tree.Comparison("in", tree.Column("date"), query.period), evaluate)


def _query(query: tree.Query, outer: Context) -> Outcome:
    context = piping.context_for(query, outer)
    if isinstance(query.source, str):
        return piping.through_steps(_source(query.source, query, context), query, evaluate)
    if query.period is not None or context.passing is not None:
        raise QueryError("only a source takes a period or Fava's filters", query)
    return piping.through_steps(outcome_of(query.source, context), query, evaluate)


def _without_rows(node: Expression) -> QueryError:
    """The error for a condition or a column where there are no rows: often a misspelt source."""
    parts = [*tree.walk(node)]
    column = next((part for part in parts if isinstance(part, tree.Column)), None)
    if column is not None and not any(isinstance(part, tree.Query) for part in parts):
        return unknown("source", column.name, [*SOURCES], column)
    return QueryError("this needs rows. Begin with a source, such as spending", node)


def outcome_of(node: Expression, context: Context) -> Outcome:
    """A query's figure or table. Raises QueryError, whose `node` is the part at fault."""
    match node:
        case tree.Query():
            return _query(node, context)
        case tree.Text() | tree.Number() | tree.When():
            return literal(node, context)
        case tree.Cannot(words):
            raise QueryError(f"the language cannot say “{words}”", node)
    if isinstance(node, tree.OneOf) or not is_constant(node):
        raise _without_rows(node)
    return _of_results(node, context)
