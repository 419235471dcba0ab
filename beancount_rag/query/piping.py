"""Takes a source's rows, or another result, through a query's steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from beancount_rag.errors import QueryError
from beancount_rag.query import ordering, steps, tree
from beancount_rag.query.aggregating import aggregate
from beancount_rag.query.context import Context
from beancount_rag.query.intervals import Span, united
from beancount_rag.query.names import check_names
from beancount_rag.query.postings import Postings
from beancount_rag.query.table import Evaluate, Figure, Outcome, Table
from beancount_rag.text.periods import Period


def context_for(query: tree.Query, outer: Context) -> Context:
    """A query's context: its currency and Fava filters hold wherever their steps stand."""
    context = replace(outer, period=None, stretches=(), passing=None)
    for step in query.steps:
        if isinstance(step, tree.Convert):
            context = context.converting(step.to)
        elif isinstance(step, tree.FavaFilter):
            from beancount_rag.ledger import fava_filters  # Fava is slow to import

            passing = fava_filters.passing(context.books, step.account, step.filter)
            both = passing if context.passing is None else passing & context.passing
            context = replace(context, passing=both)
    return context


def during(spans: Sequence[Span], context: Context) -> Context:
    """The context of a source whose period is one or more runs of days."""
    runs = united(spans)
    period = Period(runs[0].period.first, runs[-1].period.last)
    return replace(context, period=period, stretches=tuple(runs) if runs[1:] else ())


def _is_trip(query: tree.Query) -> bool:
    """Whether the rows are chosen by a tag, and no period is named."""
    conditions = (step.condition for step in query.steps if isinstance(step, tree.Where))
    parts = (part for condition in conditions for part in tree.conjuncts(condition))
    return query.period is None and any(tree.names_in(part, "tag") for part in parts)


def _stepped(table: Table, step: tree.Step, query: tree.Query, evaluate: Evaluate) -> Outcome:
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


def through_steps(outcome: Outcome, query: tree.Query, evaluate: Evaluate) -> Outcome:
    """What the steps of a query make of its source."""
    for step in query.steps:
        if isinstance(step, tree.Convert | tree.FavaFilter):
            continue
        if isinstance(outcome, Figure):
            raise QueryError("this needs rows, and the step before gives one figure", step)
        check_names(step, outcome)
        if not isinstance(step, tree.Where):
            _keep_selection(query, outcome)
        outcome = _stepped(outcome, step, query, evaluate)
    _keep_selection(query, outcome)
    return outcome
