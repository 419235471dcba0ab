"""Runs a report's queries, and gathers the notes and doubts that they raise."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal, localcontext
from functools import partial
from typing import Any

import numpy as np

from beancount_rag.errors import QueryError, ReportError
from beancount_rag.query import tree
from beancount_rag.query.context import AS_BOOKED, AT_COST, Context, Log
from beancount_rag.query.execute import as_figure, evaluate
from beancount_rag.query.groups import Groups
from beancount_rag.query.intervals import Span, resolved, when_of
from beancount_rag.query.narrowing import in_group
from beancount_rag.query.parts import selecting, selections
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.table import Outcome
from beancount_rag.query.telling.teller import Teller
from beancount_rag.query.tree import Expression, Query
from beancount_rag.query.view import View, applied
from beancount_rag.reports.report import Figure, Report, Section
from beancount_rag.reports.request import ReportRequest
from beancount_rag.text.money import EXACT
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import joined, listed

Key = tuple[Any, ...]
_DISAGREED = "The mirror's sums differ from those of the entries."


def minus(left: Expression, right: Expression) -> Expression:
    """The query for one figure less another."""
    return tree.Arithmetic("-", left, right)


def _figure(fields: dict[str, Any], **more: Any) -> Figure:
    text = fields.pop("name", None)
    if "yes" in fields:
        text = "yes" if fields.pop("yes") else "no"
    return Figure(**fields, text=text, **more)


def _folded(key: Key, kinds: Iterable[str]) -> Key:
    """A condition cannot tell "Rent" from "rent", so they are one group."""
    pairs = zip(key, kinds, strict=True)
    return tuple(v.casefold() if v and kind in ("text", "payee") else v for v, kind in pairs)


class Breakdown(Mapping[Key, Figure]):
    """The figure of each group, by its keys. A sum of money is zero for a group that it lacks."""

    def __init__(
        self, table: Groups, figure: Callable[[Key, Sequence[int]], Figure], total: Figure | None
    ) -> None:
        self._kinds, self._figure = table.key_types.values(), figure
        #: The same measure of all groups together.
        self.total = total
        self._keys: dict[Key, Key] = {}
        self._rows: dict[Key, list[int]] = {}
        for row, group in enumerate(table.groups):
            folded = _folded(group.key, self._kinds)
            self._keys.setdefault(folded, group.key)
            self._rows.setdefault(folded, []).append(row)

    def __getitem__(self, key: Key) -> Figure:
        return self._figure(key, self._rows.get(_folded(key, self._kinds), ()))

    def found(self, key: Key) -> Figure | None:
        """A group's figure, or None if there is no such group and so no zero to give."""
        return None if key not in self else self[key]  # noqa: SIM401 (`get` gives the zero)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, tuple) and _folded(key, self._kinds) in self._rows

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys.values())

    def __len__(self) -> int:
        return len(self._keys)


class Runner:
    """Runs one report's queries, in one currency and under Fava's filters."""

    def __init__(self, context: Context, view: View) -> None:
        # One log, so that a query which several figures share is worked out once.
        self.context, self.view = replace(context, log=Log()), view
        self.notes, self.doubts = self.context.log.notes, self.context.log.doubts
        books = context.books
        used = {*books.columns.currency.names}
        conversion = view.conversion or (books.currency if used - {books.currency} else None)
        self._view = replace(view, period=None, conversion=conversion)
        self.currency = books.currency if conversion in (None, AS_BOOKED, AT_COST) else conversion
        if self.currency != books.currency and not books.prices.has_price(self.currency):
            raise ReportError(f"The ledger has no price by which to convert to {self.currency}.")
        self._no_money = sorted(name for name in used if not books.is_money(name))
        if said := joined(view.account and f"account {view.account}", view.filter):
            self.note(f"Fava's filters apply: {said}.")

    def note(self, text: str) -> None:
        """Adds a sentence that bears on the figures."""
        self.notes[text] = None

    def doubt(self, text: str) -> None:
        """Adds a sentence that keeps the figures from being sure."""
        self.doubts[text] = None

    def span(self, text: str) -> Span:
        """The days of a period as a query writes it. Raises ReportError."""
        context = self.context
        try:
            return resolved(tree.When(text), context.today, context.books.fiscal_year_end)
        except QueryError as error:
            raise ReportError(f"“{text[:60]}”: {error}.") from error

    def when(self, period: Period) -> tree.When:
        """A period as a query writes it."""
        return when_of(period, self.context.books.fiscal_year_end)

    def query(
        self,
        source: str,
        period: Period | None,
        *conditions: Expression,
        measure: tree.Measure = "sum",
        of: str = "",
        by: Sequence[Expression | str] = (),
    ) -> Query:
        """A measure of a source's rows, without the units that are no money."""
        kept = [*conditions]
        if self._no_money and measure == "sum" and "commodity" in SOURCES[source].fields:
            kept.append(tree.Not(tree.named("commodity", self._no_money)))
            self.note(f"Left out, as no money: {listed(self._no_money)}.")
        keys = tuple(tree.Column(key) if isinstance(key, str) else key for key in by)
        step = tree.Aggregate(measure, tree.Column(of) if of else None, keys)
        return selecting(source, self.when(period) if period else None, kept, step)

    def viewed(self, query: Expression) -> Expression:
        """The query as it runs: with Fava's filters and the report's currency."""
        return applied(query, self._view)[0]

    def _outcome(self, viewed: Expression) -> tuple[Outcome, Context]:
        """The currency goes in the context, so that `a`, `b` and `a - b` share their work."""
        context, node = self.context, viewed
        if isinstance(node, Query) and node.steps and isinstance(node.steps[-1], tree.Convert):
            context, steps = context.converting(node.steps[-1].to), node.steps[:-1]
            source = node.source
            node = Query(source, node.period, steps) if steps or isinstance(source, str) else source
        return evaluate.result(node, context), context

    def figure(self, query: Expression, *, is_change: bool = False) -> Figure:
        """The one figure of a query."""
        query = self.viewed(query)
        with localcontext(EXACT):
            outcome, context = self._outcome(query)
            found = as_figure(outcome, query)
            fields = Teller(found, context).fields(found.type, found.value)
        return _figure(fields, query=query, cite=lambda: found.evidence, is_change=is_change)

    def breakdown(self, query: Expression, *, is_change: bool = False) -> Breakdown:
        """A grouped query's figures, each with that query narrowed to its group."""
        viewed, nothing = self.viewed(query), {self.currency: Decimal("0.00")}
        step = next(s for s in next(selections(query)).steps if isinstance(s, tree.Aggregate))
        with localcontext(EXACT):
            table, context = self._outcome(viewed)
            assert isinstance(table, Groups)
            assert table.figures
            teller, (kind, values) = Teller(table, context), table.figures
            total = None
            if whole := table.total:
                fields, own = teller.fields(whole.type, whole.value), in_group(viewed, (), ())
                total = _figure(fields, query=own, cite=lambda: whole.evidence, is_change=is_change)

        def figure(key: Key, rows: Sequence[int]) -> Figure:
            if rows[1:]:
                return self.figure(in_group(query, step.by, key), is_change=is_change)
            own = in_group(viewed, step.by, key)
            if not rows:
                return Figure(amounts=nothing, query=own)
            with localcontext(EXACT):
                fields = teller.fields(kind, values[rows[0]])
            cite = partial(table.evidence, np.array(rows))
            return _figure(fields, query=own, cite=cite, is_change=is_change)

        return Breakdown(table, figure, total)

    def size(self, figure: Figure) -> Decimal:
        """What an amount is ranked and drawn by: its part in the report's currency."""
        return (figure.amounts or {}).get(self.currency, Decimal(0))

    def report(
        self,
        request: ReportRequest,
        title: str,
        period: Period,
        summary: str,
        sections: Sequence[Section],
    ) -> Report:
        """The report, with all that was noted on the way and without empty sections."""
        log, wanted = self.context.log, request.sections or [section.key for section in sections]
        # These point back at the log, a cycle that would keep old books alive.
        log.inner, log.selected = {}, {}
        return Report(
            request=request,
            title=title,
            period=period,
            today=self.context.today,
            summary=summary,
            sections=[s for s in sections if s.blocks and s.key in wanted],
            currency=self.currency,
            notes=[*self.notes],
            doubts=[*self.doubts, *[_DISAGREED] * (not log.agreed)],
            books=self.context.books,
        )


def chosen_sections(request: ReportRequest, keys: Sequence[str]) -> list[str]:
    """The keys of the sections that a request asks for. Raises ReportError."""
    for key in request.sections:
        if key not in keys:
            known = listed(keys, len(keys))
            raise ReportError(f"This report has no section “{key[:60]}”. It has {known}.")
    return [key for key in keys if key in request.sections or not request.sections]
