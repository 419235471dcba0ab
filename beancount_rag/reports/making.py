"""Makes the report that a request asks for."""

from __future__ import annotations

from datetime import date

from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.collector import collector_paused
from beancount_rag.query.view import View
from beancount_rag.reports.forecast.report import forecast
from beancount_rag.reports.report import Report
from beancount_rag.reports.request import (
    ForecastRequest,
    ReportRequest,
    ReviewRequest,
    TaxRequest,
    UnreconciledRequest,
)
from beancount_rag.reports.review import review
from beancount_rag.reports.runner import Runner
from beancount_rag.reports.tax import tax
from beancount_rag.reports.unreconciled import unreconciled_report
from beancount_rag.review.queue import Queue


@collector_paused()
def make_report(
    request: ReportRequest, snapshot: Snapshot, queue: Queue, today: date, view: View | None = None
) -> Report:
    """Makes a report under Fava's filters, `view`. Writes nothing. Raises ReportError."""
    taught, warnings = queue.store.taught_or_warning()
    doubts = [snapshot.warning, *warnings] if snapshot.warning else warnings
    runner = Runner(Linker(snapshot, taught).context(today), view or View())
    runner.doubts |= dict.fromkeys(doubts)
    match request:
        case ForecastRequest():
            return forecast(request, runner)
        case ReviewRequest():
            return review(request, runner, snapshot.accounts.parties, queue)
        case TaxRequest():
            return tax(request, runner, snapshot.accounts, taught)
        case UnreconciledRequest():
            return unreconciled_report(request, runner)
