"""Hands a request for a report to that report, and anything else to the question's parser."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from beancount_rag.ask.answer import Answer, declined, doubted
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.errors import ReportError
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.intervals import when_of
from beancount_rag.query.parts import selecting
from beancount_rag.query.view import View
from beancount_rag.reports.report import Report
from beancount_rag.requests.answer import as_answer
from beancount_rag.requests.reading import Reader
from beancount_rag.requests.translation import report_request
from beancount_rag.requests.wanted import AHEAD, LAW, Wanted
from beancount_rag.review.queue import Queue
from beancount_rag.store.conversation import conversation_id

NEEDS_LAW = (
    "That depends on tax law, which is not in the books, so it gets no yes, no or figure here."
    " “Tax report” lists what the books do hold: income, withholding, and sales by lot."
)
MAY_NEED_LAW = "This may depend on tax law. The answer only says what is in the books."
_UNLIKELY = "It is not sure that this report is what was asked for."


@dataclass(frozen=True)
class _Answerer:
    """Serves one request."""

    pipeline: Pipeline
    queue: Queue
    request: Request

    def _query(self, query: tree.Expression, view: View) -> Answer:
        return self.pipeline.answer(Request.of_query(query, self.request.today, view))

    def _context(self) -> Context:
        return self.pipeline.tools(self.request.today)[1]

    def _with_accounts(self, wanted: Wanted) -> tuple[Wanted, tuple[str, ...]]:
        """Words that mean all cash name no account, and words that mean none are unused."""
        if not wanted.account:
            return wanted, ()
        query = selecting("balances", None, [tree.About(wanted.account)], tree.Aggregate("sum"))
        found, books = self._query(query, View()), self.pipeline.snapshot.books
        reading = None if found.nearest else found.reading
        names = tuple(name for name in reading.accounts if ":" in name) if reading else ()
        if not names and not (reading and '"cash"' in reading.query):
            return replace(wanted, unused=(*wanted.unused, wanted.account)), ()
        cash = self._context().with_role("cash")
        if names and wanted.kind in AHEAD and cash.isdisjoint(books.with_children(names)):
            wanted = replace(wanted, is_likely=False)  # "when is Acme due?" is about an invoice
        doubt = f"“{wanted.account}” was taken for {', '.join(names) or 'all cash'}."
        return replace(
            wanted, doubts=(*wanted.doubts, *[doubt] * (found.status != "answered"))
        ), names

    def _statement(self, report: Report) -> Answer:
        """The result of a period, with a row for each account."""
        when = when_of(report.period, report.books.fiscal_year_end)
        by_account = tree.Aggregate("sum", by=(tree.Column("account"),))
        view = replace(self.request.view, period=None)
        return self._query(selecting("profit", when, [], by_account), view)

    def _report(self, wanted: Wanted, accounts: tuple[str, ...]) -> Answer:
        from beancount_rag.reports.making import make_report  # no question waits for it

        snapshot, request = self.pipeline.snapshot, self.request
        asked = report_request(wanted, accounts, snapshot.books.fiscal_year_end)
        try:
            report = make_report(asked, snapshot, self.queue, request.today, request.view)
        except ReportError as error:
            return self._declined(str(error))
        figures = self._statement(report) if wanted.kind in ("review", "statement") else None
        doubts = (*wanted.doubts, *[_UNLIKELY] * (not wanted.is_likely))
        answer = as_answer(report, figures, snapshot.warning, doubts, wanted.unused)
        yes = None if answer.yes is None else answer.yes != wanted.asks_shortfall
        return replace(answer, yes=yes, follows=wanted.follows)

    def _declined(self, text: str) -> Answer:
        warnings = [*filter(None, [self.pipeline.snapshot.warning])]
        return replace(declined(text), warnings=warnings, is_request=True)

    def _has_bills(self) -> bool:
        """Whether these books enter bills before they are paid."""
        return bool(self._context().with_role("payable"))

    def answer(self, wanted: Wanted) -> Answer:
        if wanted.kind == LAW:
            return self._declined(NEEDS_LAW)
        if wanted.has_topic:
            return self.pipeline.answer(self.request)
        wanted, accounts = self._with_accounts(wanted)
        if not wanted.is_plain or (wanted.kind == "bills" and self._has_bills()):
            own = self.pipeline.answer(self.request)
            if own.status == "answered" or own.follows:
                return own
            report = self._report(wanted, accounts)
            return own if report.status == "declined" and not wanted.is_plain else report
        return self._report(wanted, accounts)


def answer_or_report(pipeline: Pipeline, queue: Queue, request: Request) -> Answer:
    """A question that the user has corrected, or whose reading they confirmed, stays one."""
    ids = {conversation_id(history, request.question) for history in (request.history, ())}
    if request.correction or request.route or not ids.isdisjoint(pipeline.remembered):
        return pipeline.answer(request)
    started, snapshot = time.perf_counter(), pipeline.snapshot
    reader = Reader(snapshot.books, snapshot.names, snapshot.models)
    # A question that was corrected was no request.
    history = () if len(request.history) - 1 in request.earlier else request.history
    wanted, may_need_law = reader.read(request.question, request.today, history)
    if wanted:
        answer = _Answerer(pipeline, queue, request).answer(wanted)
    else:
        answer = pipeline.answer(request)
    if may_need_law and answer.status != "declined":
        answer = doubted(answer, MAY_NEED_LAW)
    return replace(answer, ms=1000 * (time.perf_counter() - started))
