"""What changed most since the period before. The rows add up to the whole change."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import shorten

from beancount_rag.query import tree
from beancount_rag.reports.categories import Category
from beancount_rag.reports.report import Row, Section, Table
from beancount_rag.reports.review.statement import SIDES, Statement
from beancount_rag.reports.runner import Runner, minus

_MOST_CATEGORIES, _MOST_PARTIES = 5, 3
#: A bank's text can run to several lines.
_LONGEST_NAME = 60
#: A cause is named if it makes up one part in so many of all that moved, up or down.
_CATEGORY_PART, _PARTY_PART = 25, 10
#: The statement's first columns: now, before and the change.
_COLUMNS, _CHANGE = 3, 2


def _parties(source: str, of: Category, statement: Statement, runner: Runner) -> Iterator[Row]:
    """The payees or narrations behind a category's change, if a few stand out."""
    columns, by = statement.columns(source, of.condition)[:_COLUMNS], [tree.Column("party")]
    now, before, moved = (runner.breakdown(query(by), is_change=own) for query, own in columns)
    sizes = {name: abs(runner.size(figure)) for (name,), figure in moved.items()}
    ranked, whole = sorted(sizes, key=lambda name: -sizes[name]), sum(sizes.values())
    names = [name for name in ranked[:_MOST_PARTIES] if sizes[name] * _PARTY_PART >= whole > 0]
    for name in names:
        label = shorten(name, _LONGEST_NAME, placeholder="…").lstrip("…") or name[:_LONGEST_NAME]
        yield Row(label or "(no description)", [now[name,], before[name,], moved[name,]], 2)
    if names and len(sizes) > len(names):
        # Taken from the groups, whose postings the mirror has added up already.
        steps = tree.Where(tree.Not(tree.named("party", names))), tree.Aggregate("sum")
        others = [tree.piped(query(by), *steps) for query, _ in columns[:_CHANGE]]
        change = runner.figure(minus(*others), is_change=True)
        yield Row("Others", [*map(runner.figure, others), change], 2)


def _rows(source: str, statement: Statement, runner: Runner) -> Iterator[Row]:
    leaves = [one for one in statement.categories(source) if one.is_leaf]
    moved = [one for one in leaves if not one.figures[_CHANGE].is_zero]
    sizes = {id(one): abs(runner.size(one.figures[_CHANGE])) for one in moved}
    moved.sort(key=lambda one: -sizes[id(one)])
    whole = sum(sizes.values())
    named = [one for one in moved[:_MOST_CATEGORIES] if sizes[id(one)] * _CATEGORY_PART >= whole]
    if not named:
        return
    yield Row(SIDES[source], statement.totals[source][:_COLUMNS], is_total=True)
    for one in named:
        name = one.label if one.label.endswith(" itself") else one.account.partition(":")[2]
        yield Row(name, one.figures[:_COLUMNS], 1, account=one.account)
        yield from _parties(source, one, statement, runner)
    if len(leaves) > len(named):
        rest = tree.Not(tree.any_of(one.condition for one in named))
        figures = statement.figures(source, rest, count=_COLUMNS)
        yield from [Row("Everything else", figures, 1)] * any(not one.is_zero for one in figures)


def changes(statement: Statement, runner: Runner) -> Section:
    """The section on the categories and parties that changed most."""
    rows = [row for side in SIDES if statement.earlier for row in _rows(side, statement, runner)]
    result = Row("Result", statement.totals["profit"][:_COLUMNS], is_total=True)
    table = Table("", ["Account and party", *statement.headings[:_COLUMNS]], [*rows, result])
    return Section("changes", "What changed most", [table] if rows else [])
