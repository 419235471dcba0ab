"""Runs a report's queries, and gathers the notes and doubts that they raise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import localcontext
from functools import partial
from typing import Any

import numpy as np

from beancount_rag.errors import QueryError, ReportError
from beancount_rag.query import tree
from beancount_rag.query.context import AS_BOOKED, AT_COST, Context
from beancount_rag.query.execute import as_figure, outcome_of
from beancount_rag.query.groups import Groups
from beancount_rag.query.intervals import Span, resolved, when_of
from beancount_rag.query.narrowing import in_group
from beancount_rag.query.parts import selections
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


def _figure(fields: dict[str, Any], **more: Any) -> Figure:
    text = fields.pop("name", None)
    if "yes" in fields:
        text = "yes" if fields.pop("yes") else "no"
    return Figure(**fields, text=text, **more)


class Runner:
    """All its figures are in one currency, and see only what passes Fava's filters."""

    def __init__(self, context: Context, view: View) -> None:
        self.context, self.view = context, view
        self.notes: dict[str, None] = {}
        self.doubts: dict[str, None] = {}
        books = context.books
        is_mixed = bool({*books.columns.currency.names} - {books.currency})
        conversion = view.conversion or (books.currency if is_mixed else None)
        self._view = replace(view, period=None, conversion=conversion)
        self.currency = books.currency if conversion in (None, AS_BOOKED, AT_COST) else conversion
        if said := joined(view.account and f"account {view.account}", view.filter):
            self.note(f"Fava's filters apply: {said}.")

    def note(self, text: str) -> None:
        self.notes[text] = None

    def doubt(self, text: str) -> None:
        self.doubts[text] = None

    def span(self, text: str) -> Span:
        """The days of a period as a query writes it. Raises ReportError."""
        context = self.context
        try:
            return resolved(tree.When(text), context.today, context.books.fiscal_year_end)
        except QueryError as error:
            raise ReportError(f"“{text[:60]}”: {error}.") from error

    def when(self, period: Period) -> tree.When:
        return when_of(period, self.context.books.fiscal_year_end)

    def viewed(self, query: Expression) -> Expression:
        """With Fava's filters and the report's currency, as it runs."""
        return applied(query, self._view)[0]

    @contextmanager
    def _running(self, query: Expression) -> Iterator[Context]:
        steps = query.steps if isinstance(query, Query) else ()
        named = [step.to for step in steps if isinstance(step, tree.Convert)]
        with self.context.with_new_log() as context, localcontext(EXACT):
            yield context.converting(named[-1]) if named else context
            self.notes |= context.log.notes
            self.doubts |= context.log.doubts | ({} if context.log.agreed else {_DISAGREED: None})

    def figure(self, query: Expression) -> Figure:
        """The one figure of a query."""
        query = self.viewed(query)
        with self._running(query) as context:
            found = as_figure(outcome_of(query, context), query)
            fields = Teller(found, context).fields(found.type, found.value)
        return _figure(fields, query=query, cite=lambda: found.evidence)

    def breakdown(self, query: Expression) -> dict[Key, Figure]:
        """The figure of each group of a query, by its keys and in its order.

        Each figure's own query is the given one, narrowed to that group.
        """
        viewed = self.viewed(query)
        step = next(s for s in next(selections(query)).steps if isinstance(s, tree.Aggregate))
        with self._running(viewed) as context:
            table = outcome_of(viewed, context)
            assert isinstance(table, Groups)
            assert table.figures
            teller, (kind, values) = Teller(table, context), table.figures
            return {
                group.key: _figure(
                    teller.fields(kind, value),
                    query=in_group(viewed, step.by, group.key),
                    cite=partial(table.evidence, np.array([row])),
                )
                for row, (group, value) in enumerate(zip(table.groups, values, strict=True))
            }

    def report(
        self,
        request: ReportRequest,
        title: str,
        period: Period,
        summary: str,
        sections: Sequence[Section],
    ) -> Report:
        """With all that was noted on the way. Empty sections are left out."""
        wanted = request.sections or [section.key for section in sections]
        return Report(
            request=request,
            title=title,
            period=period,
            today=self.context.today,
            summary=summary,
            sections=[s for s in sections if s.blocks and s.key in wanted],
            currency=self.currency,
            notes=[*self.notes],
            doubts=[*self.doubts],
            books=self.context.books,
        )


def chosen_sections(request: ReportRequest, keys: Sequence[str]) -> list[str]:
    """Those of a report's sections that a request asks for. Raises ReportError."""
    for key in request.sections:
        if key not in keys:
            known = listed(keys, len(keys))
            raise ReportError(f"This report has no section “{key[:60]}”. It has {known}.")
    return [key for key in keys if key in request.sections or not request.sections]
