"""Works out a query: its sources, its steps and the expressions in them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.ledger import fava_filters
from beancount_rag.query import combining, ordering, steps, tree
from beancount_rag.query.aggregating import aggregate
from beancount_rag.query.arithmetic import calculated
from beancount_rag.query.comparing import among, compared
from beancount_rag.query.context import Context
from beancount_rag.query.functions import FUNCTIONS, OF_THE_DATE, Function
from beancount_rag.query.grouping import key_name
from beancount_rag.query.groups import Groups
from beancount_rag.query.intervals import Span, resolved
from beancount_rag.query.matching import beside, mentioning
from beancount_rag.query.names import check_names
from beancount_rag.query.postings import Postings
from beancount_rag.query.sentence import side_labels
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.table import Figure, Outcome, Table, Values
from beancount_rag.query.tree import Expression
from beancount_rag.query.valuation import valued
from beancount_rag.query.values import NUMBERS, Money, Repeated, mapped, mask_of
from beancount_rag.text.periods import Period
from beancount_rag.text.spellings import nearest

_TRUTHS = [False, True]


class NothingFoundError(Exception):
    """An inner query that a period is taken from has no rows."""


def _unknown(what: str, name: str, known: Sequence[str], node: tree.Node) -> QueryError:
    return QueryError(f"there is no {what} “{name}”. The nearest is {nearest(name, known)}", node)


def _is_constant(node: tree.Node) -> bool:
    """Whether an expression is the same for every row."""
    if isinstance(node, tree.Column | tree.With | tree.Mentions | tree.About):
        return False
    function = FUNCTIONS.get(node.function) if isinstance(node, tree.Call) else None
    if function and function.needs_rows:
        return False
    return isinstance(node, tree.Query) or all(_is_constant(c) for _, c in tree.children(node))


def _function(node: tree.Call) -> Function:
    if node.function not in FUNCTIONS:
        raise _unknown("function", node.function, [*FUNCTIONS], node)
    function, given = FUNCTIONS[node.function], len(node.arguments)
    if given < len(function.takes) or (given > len(function.takes) and not function.repeats):
        raise QueryError(
            f"{node.function} takes {len(function.takes)}, not {given} arguments", node
        )
    return function


def _combined(node: Expression, context: Context, rows: Table | None, *columns: Values) -> Values:
    """An operator or a function, applied to the values of its operands."""
    match node:
        case tree.Arithmetic():
            return calculated(node, columns[0], columns[1], context)
        case tree.Comparison():
            return compared(node, columns[0], columns[1], context)
        case tree.Has():
            return Values(
                "boolean", mapped(lambda v: v not in (None, "", frozenset()), columns[0].values)
            )
        case tree.Call():
            function = _function(node)
            for place, column in enumerate(columns):
                if column.type not in (
                    wanted := function.takes[min(place, len(function.takes) - 1)]
                ):
                    problem = f"{node.function} needs {wanted[0]} here, and this is {column.type}"
                    raise QueryError(problem, node.arguments[place])
            return function.apply(rows if function.needs_rows else context, *columns)
    for part, column in zip(_operands(node), columns, strict=True):
        if column.type not in ("boolean", "any"):
            raise QueryError(f"this is {column.type}, and no condition", part)
    masks = [mask_of(column.values) for column in columns]
    met = np.any(masks, 0) if isinstance(node, tree.Or) else np.all(masks, 0)
    return Values("boolean", Repeated(_TRUTHS, (met != isinstance(node, tree.Not)).astype(np.intp)))


def _operands(node: Expression) -> list[Expression]:
    operands: list[Any] = [child for _, child in tree.children(node)]
    return operands


def _column(node: tree.Column, table: Table) -> Values:
    if found := table.column(node.name):
        return found
    if node.name in OF_THE_DATE and (dates := table.column("date")):
        return FUNCTIONS[node.name].apply(table.context, dates)
    known = [*table.fields, *(OF_THE_DATE if "date" in table.fields else ())]
    raise _unknown("column", node.name, known + ["value"] * bool(table.main), node)


def _membership(node: tree.Comparison, left: Values, context: Context) -> Values:
    """`in` with a list or an inner query on its right."""
    if isinstance(node.right, tree.OneOf):
        listed = [_figure(item, context) for item in node.right.items]
        if left.type in NUMBERS and left.type != "any":
            tests = (compared(node, left, _for_each(f, len(left.values)), context) for f in listed)
            met = np.any([np.zeros(len(left.values), bool), *(mask_of(t.values) for t in tests)], 0)
            return Values("boolean", Repeated(_TRUTHS, met.astype(np.intp)))
        members = [figure.value for figure in listed]
    else:
        name = node.left.name if isinstance(node.left, tree.Column) else None
        members = combining.members(_inner(node.right, context), name, left.type, node.right)
    return Values("boolean", mapped(among(left.type, members, context, exactly=False), left.values))


def _is_membership(node: Expression) -> bool:
    is_in = isinstance(node, tree.Comparison) and node.operator == "in"
    return is_in and isinstance(_operands(node)[1], tree.OneOf | tree.Query)


def _for_each(figure: Figure, count: int) -> Values:
    return Values(figure.type, Repeated.constant(figure.value, count))


def evaluate(node: Expression, table: Table) -> Values:
    """An expression's value for each row of a table."""
    context = table.context
    is_key = isinstance(table, Groups) and isinstance(node, tree.Call) and node.function != "level"
    if is_key and (found := table.column(key_name(node))):
        return found
    if _is_constant(node):
        return _for_each(_figure(node, context), len(table))
    match node:
        case tree.Column():
            return _column(node, table)
        case tree.Mentions() | tree.About():
            return mentioning(node, table)
        case tree.With():
            return beside(node, table, partial(steps.meets, evaluate=evaluate))
        case tree.OneOf() | tree.Sides():
            raise QueryError("this cannot be worked out for each row", node)
        case tree.Comparison() | tree.Has() if _is_of_any_posting(node, table):
            return beside(tree.With(node), table, partial(steps.meets, evaluate=evaluate))
        case tree.Comparison() if _is_membership(node) and _is_constant(node.right):
            return _membership(node, evaluate(node.left, table), context)
    return _combined(node, context, table, *(evaluate(part, table) for part in _operands(node)))


def _is_of_any_posting(node: tree.Comparison | tree.Has, table: Table) -> bool:
    """A transaction has an account or a commodity if any of its postings has."""
    subject = _operands(node)[0]
    is_own = isinstance(subject, tree.Column) and subject.name in Postings.OWN_COLUMNS
    return is_own and isinstance(table, Postings) and table.is_whole and table.is_merged


def _inner(node: Expression, context: Context) -> Outcome:
    """The result of a query inside another, worked out once."""
    if not isinstance(node, tree.Query):
        return outcome_of(node, context)
    key = node if context.conversion is None else tree.piped(node, tree.Convert(context.conversion))
    if key not in context.log.inner:
        context.log.inner[key] = node, outcome_of(node, context)
    found: Outcome = context.log.inner[key][1]
    return found


def as_figure(outcome: Outcome, node: Expression) -> Figure:
    """A table stands for its only row's figure, or else for its total."""
    if isinstance(outcome, Table):
        is_one = outcome.order is not None and len(outcome) <= 1
        is_one = is_one or bool(outcome.figures and outcome.figures.type not in NUMBERS)
        if not is_one and not outcome.is_additive and len(outcome) > 1:
            raise QueryError("this has several rows where one figure is needed", node)
        step = tree.Aggregate("last" if is_one else "sum", tree.Column("value") if is_one else None)
        outcome = aggregate(outcome, step, evaluate, is_trip=False)
    assert isinstance(outcome, Figure)
    return replace(outcome, node=node)


def _figure(node: Expression, context: Context) -> Figure:
    return as_figure(_inner(node, context), node)


def _of_results(node: Expression, context: Context) -> Outcome:
    """An operator or a function whose operands are whole results."""
    combine, parts = partial(_combined, node, context, None), _operands(node)
    if isinstance(node, tree.Comparison) and _is_membership(node):
        return combining.of_figures(
            partial(_membership, node, context=context), [_figure(node.left, context)]
        )
    if isinstance(node, tree.Call) and "period" in _function(node).takes[0]:
        return _of_days(node, _inner(parts[0], context), combine)
    outcomes = [_inner(part, context) for part in parts]
    operands = [
        own if isinstance(own, Groups) and not _is_winner(own) else as_figure(own, part)
        for part, own in zip(parts, outcomes, strict=True)
    ]
    if any(isinstance(operand, Groups) for operand in operands):
        totals = [_with_node(own, part) for own, part in zip(operands, parts, strict=True)]
        return combining.row_by_row(combine, totals, node)
    return combining.of_figures(combine, [own for own in operands if isinstance(own, Figure)])


def _with_node(operand: Figure | Groups, node: Expression) -> Figure | Groups:
    if isinstance(operand, Groups) and operand.total:
        return replace(operand, total=replace(operand.total, node=node))
    return operand


def _is_winner(table: Table) -> bool:
    return isinstance(table.order, tree.Top) and table.order.count in (None, 1) and len(table) < 2


def _of_days(node: tree.Call, given: Outcome, combine: combining.Combine) -> Figure:
    """A function of the days from a result's first row to its last. `days` skips any gaps."""
    spans = combining.spans_of(given, node.arguments[0])
    evidence = given.evidence if isinstance(given, Figure) else given.evidence()
    if node.function == "days" and spans[1:] and any(span.first < span.last for span in spans):
        return Figure("number", sum(combine(Values("period", spans)).values), evidence)
    hull = Span.of(Period(spans[0].first, max(span.last for span in spans))) if spans else None
    return combining.of_figures(
        combine, [Figure("period", spans[0] if len(spans) == 1 else hull, evidence)]
    )


def _literal(node: tree.Text | tree.Number | tree.When, context: Context) -> Figure:
    match node:
        case tree.Text(value):
            return Figure("text", value)
        case tree.When():
            span = resolved(node, context.today, context.books.fiscal_year_end)
            return Figure("date", span.first) if span.first == span.last else Figure("period", span)
    if (
        not node.value.is_finite()
        or max(node.value.adjusted(), -int(node.value.as_tuple().exponent)) > 18
    ):
        raise QueryError("a number may have 18 digits before the point and 18 after it", node)
    if node.unit in (None, "%"):
        return Figure("percent" if node.unit else "number", node.value)
    amount: Money = valued(
        {str(node.unit): node.value}, context.as_of, context.currency, context.books
    )
    return Figure("money", amount)


def _within(query: tree.Query, context: Context) -> tuple[Context, list[tree.Step]]:
    """The context of a query's source, and the steps that its rows then take."""
    context, rest = replace(context, period=None, passing=None), []
    for step in query.steps:
        if isinstance(step, tree.Convert):
            context = context.converting(step.to)
        elif isinstance(step, tree.FavaFilter):
            passing = fava_filters.passing(context.books, step.account, step.filter)
            context = replace(
                context, passing=passing & (passing if context.passing is None else context.passing)
            )
        else:
            rest.append(step)
    if query.period is None:
        return context, rest
    spans = combining.spans_of(_inner(query.period, context), query.period)
    if not spans:
        raise NothingFoundError
    if spans[1:] and not SOURCES[str(query.source)].is_state:
        rest.insert(0, tree.Where(tree.Comparison("in", tree.Column("date"), query.period)))
    period = Period(spans[0].period.first, max(spans, key=lambda span: span.last).period.last)
    return replace(context, period=period), rest


def _is_trip(query: tree.Query) -> bool:
    """Whether the rows are chosen by a tag, and no period is named."""
    conditions = (step.condition for step in query.steps if isinstance(step, tree.Where))
    parts = (part for condition in conditions for part in tree.conjuncts(condition))
    return query.period is None and any(tree.names_in(part, "tag") for part in parts)


def _stepped(table: Table, step: tree.Step, query: tree.Query) -> Outcome:
    match step:
        case tree.Where(condition):
            return steps.where(table, condition, evaluate)
        case tree.Aggregate():
            return aggregate(table, step, evaluate, is_trip=_is_trip(query))
        case tree.Top():
            return ordering.top(table, step, evaluate)
        case tree.Sort():
            return ordering.sort(table, step, evaluate)
        case tree.Get():
            return steps.get(table, step, evaluate)
        case tree.Check():
            return steps.check(table, step, evaluate)
    assert isinstance(step, tree.Running | tree.Change)
    return steps.in_sequence(table, step, evaluate)


def _keep_selection(query: tree.Query, outcome: Outcome) -> None:
    if isinstance(outcome, Postings):
        outcome.context.log.selected.setdefault(query, outcome)


def _query(query: tree.Query, outer: Context) -> Outcome:
    if isinstance(query.source, str):
        if query.source not in SOURCES:
            raise _unknown("source", query.source, [*SOURCES], query)
    elif query.period is not None or any(isinstance(s, tree.FavaFilter) for s in query.steps):
        raise QueryError("only a source takes a period or Fava's filters", query)
    context, rest = _within(query, outer)
    if isinstance(query.source, str):
        outcome: Outcome = SOURCES[query.source].open(SOURCES[query.source], context)
    else:
        outcome = outcome_of(query.source, context)
    for step in rest:
        if isinstance(outcome, Figure):
            raise QueryError("this needs rows, and the step before gives one figure", step)
        check_names(step, outcome)
        if not isinstance(step, tree.Where):
            _keep_selection(query, outcome)
        outcome = _stepped(outcome, step, query)
    _keep_selection(query, outcome)
    return outcome


def outcome_of(node: Expression, context: Context) -> Outcome:
    """A query's figure or table. Raises QueryError, whose `node` is the part at fault."""
    match node:
        case tree.Query():
            return _query(node, context)
        case tree.Text() | tree.Number() | tree.When():
            return _literal(node, context)
        case tree.Sides(sides):
            figures = [_figure(side, context) for side in sides]
            return combining.side_by_side(figures, side_labels(sides), context, node)
        case tree.Column(name):
            raise _unknown("source", name, [*SOURCES], node)
        case tree.Cannot(words):
            raise QueryError(f"the language cannot say “{words}”", node)
        case _ if isinstance(node, tree.OneOf) or not _is_constant(node):
            culprit = next((n for n in tree.walk(node) if isinstance(n, tree.Column)), None)
            if culprit is not None and not any(isinstance(n, tree.Query) for n in tree.walk(node)):
                raise _unknown("source", culprit.name, [*SOURCES], culprit)
            raise QueryError("this needs rows. Begin with a source, such as spending", node)
    return _of_results(node, context)
