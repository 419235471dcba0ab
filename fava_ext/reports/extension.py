"""The Reports page's endpoints. `report` in the URL is the JSON of a request. None writes."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from fava.core import FavaLedger
from flask import request

from beancount_rag.errors import StaleError
from beancount_rag.review.queue import Queue
from fava_ext.extension import Ask
from fava_ext.incognito import current_mask
from fava_ext.loader import Failed, Loading, unready
from fava_ext.page import Page
from fava_ext.responses import Json, RequestError, endpoint

if TYPE_CHECKING:
    from beancount_rag.reports.report import Report

_ASKED_BY = ("report", "time", "account", "filter", "conversion")


class Reports(Page):
    """The period in review, tax time and the months ahead."""

    report_title = "Reports"

    def __init__(self, ledger: FavaLedger, config: str | None = None) -> None:
        super().__init__(ledger)
        #: The latest report and what it was asked by, so that a figure opens at once.
        self._latest: tuple[object, Report] | None = None

    def after_load_file(self) -> None:
        """Fava's hook: the ledger was read again."""
        self._latest = None

    @property
    def ask(self) -> Ask:
        """The Ask page, whose engine this one shares."""
        return Ask.of(self.ledger)

    def _version(self) -> str:
        return f"{self.ask.engine().checksum}-{date.today()}"

    def _report(self, *, afresh: bool) -> Report:
        engine, args = self.ask.engine(), request.args
        # Fava's start need not wait for these.
        from beancount_rag.reports.making import make_report
        from beancount_rag.reports.request import read_request
        from fava_ext.filters import view_of

        key, latest = (self._version(), *map(args.get, _ASKED_BY)), self._latest
        if afresh or not latest or latest[0] != key:
            asked = read_request(args.get("report", ""))
            view, snapshot = view_of(args, self.ledger, engine.books), engine.pipeline.snapshot
            made = make_report(asked, snapshot, Queue(self._path), date.today(), view)
            self._latest = latest = key, made
        return latest[1]

    @endpoint("GET")
    def status(self) -> Json:
        """Whether reports can be made, or how far the engine has loaded."""
        state = self.ask.state()
        if isinstance(state, Loading | Failed):
            return unready(state, current_mask())
        return {"state": "ready"}

    @endpoint("GET")
    def report(self) -> Json:
        """The report, as HTML for the page."""
        report, mask = self._report(afresh=True), current_mask()
        from beancount_rag.reports.render.html import stylesheet
        from fava_ext.reports.showing import FavaHtml

        return {
            "title": mask(report.title),
            "html": FavaHtml(report, mask).body(),
            "style": stylesheet(),
            "version": self._version(),
        }

    @endpoint("GET")
    def figure(self) -> Json:
        """The query and the entries of the figure with this `number`, in this `version`."""
        if request.args.get("version") != self._version():
            raise StaleError("The ledger has changed since this report was made. Reload the page.")
        report, number = self._report(afresh=False), request.args.get("number", -1, int)
        from fava_ext.reports.showing import FavaHtml

        figures = [*report.figures()]
        if not 0 <= number < len(figures):
            raise RequestError("The report has no such figure.")
        return {"html": FavaHtml(report, current_mask()).details(figures[number])}

    @endpoint("GET")
    def csv(self) -> Json:
        """The report as CSV."""
        report = self._report(afresh=False)
        from beancount_rag.reports.render.csv_form import to_csv

        return {"text": current_mask().table(to_csv(report))}

    @endpoint("GET")
    def html(self) -> Json:
        """The report as a page of its own, to download."""
        report = self._report(afresh=False)
        from beancount_rag.reports.render.html import to_page

        return {"text": to_page(report, mask=current_mask())}
